"""Reads the closing brackets out of a reply to a completion item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dyck_inspect.brackets import OPENERS, parse, spaced
from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, EMPTY
from dyck_inspect.reading.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading.rules import read
from dyck_inspect.reading.sentences import LEAD_IN, REFUSAL, SENTENCE_END, agreed, claims, qualified

_CLOSER = r"[)\]}>]"
_OPENER = re.compile(r"[(\[{<]")
_RUN = re.compile(r"[()\[\]{}<>][()\[\]{}<> ,]*")
_JOINER = (
    r"(?:and|then|next|finally|lastly|followed by|add|append|with|an?|another"
    r"|和|与|以及|然后|再|接着|最后|是|加上?|补上?)"
)
_PREPARATIONS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (EMPTY, " "),
        (r"\(\w[^()\[\]{}<>\n]{0,200}\)| :-?\)(?= ?$)", " "),
        # Parentheses of prose that end in the answer: "(the answer is ] ))".
        (rf"\((\w[^()\[\]{{}}<>\n]{{0,200}}(?:{_CLOSER} {{0,2}}){{1,200}})\)", r" \1."),
        (rf"(?<={_CLOSER})[ ,]{{0,4}}(?:{_JOINER}[ ,]{{0,4}}){{1,4}}(?={_CLOSER})", " "),
        (rf"^ ?({_CLOSER}) ?\n(?= ?{_CLOSER} ?$)", r"\1"),
    ]
]

_EDGE = f" .。!:→•{BOX_OPEN}{BOX_CLOSE}"
_START = re.compile(rf"[- :→•]{{0,4}}{LEAD_IN}(?:(?:to )?(?:add|append) )?")
_ALTERNATIVE = re.compile(r"\?|\.\.\.|[x×] ?\d|\(?(?:or\b|或|还是|/)")
_AFTER_ANSWER = re.compile(
    rf"$|[.。!;:(—→{BOX_CLOSE}]|- "
    r"|(?:because|since|as|which|to|in|at|respectively|for|giving|so|and (?:the|nothing|it|that|you|we)|makes)\b"
    r"|因为|即可|就|来|以|即|才|这"
)
_SUBJECT = (
    r"(?:clos(?:ing|e) (?:\w{1,12} )?(?:brackets?|parenthes[ei]s|sequence|symbols?|characters?|string|order|part)"
    r"|closers?|completion|continuation|suffix|result|rest(?: of the sequence)?"
    r"|(?:missing|remaining|required|needed) (?:brackets?|parenthes[ei]s|symbols?|characters?|part|sequence)"
    r"|(?:complete|completed|full|final|whole|balanced|closed) (?:sequence|string|word))"
)
_STATED = re.compile(
    rf"\b{_SUBJECT}(?: [^:,]{{0,80}}?)? ?(?:\b(?:is|are|be|becomes)\b ?:?|[:=→]) ?$"
    r"|(?:[闭右]合?括号|缺[少失]的|补全|补齐|剩余|完整|结果)[^:,]{0,20}?(?:[是为] ?:?|:) ?$"
)
# One closer may be any bracket that the reply talks about, so it needs words that make it the answer.
_ONE_IS_NEEDED = re.compile(
    r"\b(?:need|add|append|requir|miss|writ|put|tack|finish|complet|clos(?:e it|ed (?:by|with))|follow|next|takes|be\b)"
    r"|需|缺|少|差|加|添|补|接|写|用|: ?$"
)
_NOT_THE_ANSWER = re.compile(
    r"\b(?:not|never|instead of|rather than|so far|found|present|existing|seen|already|contains?|step|read"
    r"|encounter\w*|position|(?:input|prefix) ends)\b|(?:input|stack|given)(?: is| was|:)? ?$|^[ \d.:-]{1,9}$"
    r"|不是|不需|不能|不要|而非|已有|已经|遇到|读入|(?:栈|输入)[为是:]? ?$"
)
_DISOWNED = re.compile(r"(?:is|are|would be) (?:wrong|incorrect|not)\b|at position|already|in the input|是错|不对|已")
_STEP = re.compile(r"\b(?:first|then|innermost|outermost|top)\b|先|然后|栈顶")
_LIST_NUMBER = re.compile(r"[a-z0-9:;]$")
_CONCLUSIONS = ("so", "therefore", "thus", "hence", "所以", "因此")
_LOOK_BACK = 120


class _Mention(NamedTuple):
    before: str
    rest: str
    reading: Reading
    ends_clause: bool


def read_closers(prefix: str, reply: str, ending: Ending = "normal") -> Reading:
    """Read the spaced closers from a reply. The prefix serves only to recognise its restatement."""
    return read(reply, ending, _Closers(parse(prefix)))


@dataclass(frozen=True)
class _Closers:
    prefix: str
    blank = Reading(reason="no_response")

    def prepare(self, text: str) -> str:
        for pattern, replacement in _PREPARATIONS:
            text = pattern.sub(replacement, text)
        return text

    def alone(self, text: str) -> Reading | None:
        if text.endswith("..."):
            return None
        run = _RUN.fullmatch(_without_lead_in(text).strip(_EDGE))
        return self._value(run[0]) if run else None

    def line(self, text: str) -> Reading | None:
        # A bullet is one step of a list, and a line with openers is the input or the stack.
        found = None if text.startswith(("-", "•")) else self.alone(text)
        return found if found and found.answer else None

    def leading(self, text: str) -> Reading | None:
        text = _without_lead_in(text)
        if not (run := _RUN.match(text)):
            return None
        symbols, rest = _split_at_prose(run, text)
        if _ALTERNATIVE.match(rest):
            return UNREADABLE
        if not _ends_clause(symbols, rest):
            return None
        return qualified(self._value(symbols), "", SENTENCE_END.split(rest)[0])

    def stated(self, text: str) -> Reading | None:
        found = [
            mention.reading
            for claim in claims(text)
            for mention in self._mentions(claim)
            if _STATED.search(mention.before) and mention.ends_clause and not self._is_one_step(mention)
        ]
        return found[-1] if found else None

    def described(self, text: str) -> Reading | None:
        if REFUSAL.search(text):
            return None
        by_claim = [mentions for claim in claims(text) if (mentions := list(self._mentions(claim)))]
        for mentions in reversed(by_claim):
            if several := agreed(m.reading for m in mentions if len(m.reading.answer or "many") > 1):
                return several
        singles = [mention for mentions in by_claim for mention in mentions]
        # A closing "so" sums up whatever came before it.
        if by_claim and by_claim[-1][0].before.startswith(_CONCLUSIONS):
            singles = by_claim[-1]
        needed = [m for m in singles if _ONE_IS_NEEDED.search(f"{m.rest} {m.before}") and not self._is_one_step(m)]
        return agreed(self._restatements(text)) or (agreed(m.reading for m in singles) if needed else None)

    def _mentions(self, claim: str) -> Iterator[_Mention]:
        """Yield each run of brackets in a statement that could be the answer."""
        for run in _RUN.finditer(claim):
            symbols, rest = _split_at_prose(run, claim)
            reading = self._value(symbols)
            before = claim[max(0, run.start() - _LOOK_BACK) : run.start()]
            is_list_number = run[0].strip() == ")" and _LIST_NUMBER.search(before)
            if not reading.answer or is_list_number or _DISOWNED.match(rest):
                continue
            if _NOT_THE_ANSWER.search(before.rpartition(",")[2] or before):
                continue
            if judged := qualified(UNREADABLE if _ALTERNATIVE.match(rest) else reading, before):
                yield _Mention(before, rest, judged, _ends_clause(symbols, rest) or not judged.answer)

    def _is_one_step(self, mention: _Mention) -> bool:
        """Spot a step such as `to close ( we need )` or `first add )`."""
        named = "".join(_OPENER.findall(mention.before))
        is_one = len(mention.reading.answer or "") == 1
        return is_one and (named not in ("", self.prefix) or bool(_STEP.search(mention.before)))

    def _restatements(self, text: str) -> Iterator[Reading]:
        for run in _RUN.finditer(text):
            reading = self._value(_split_at_prose(run, text)[0])
            if reading.answer and run[0][0] in OPENERS:
                yield reading

    def _value(self, run: str) -> Reading:
        symbols = run.replace(" ", "").replace(",", "")
        added = symbols.removeprefix(self.prefix)
        if not added:
            return UNREADABLE
        return Reading(reason="altered_sequence") if _OPENER.search(added) else Reading(spaced(added))


def _without_lead_in(text: str) -> str:
    start = _START.match(text)
    return text[start.end() :] if start else text


def _split_at_prose(run: re.Match[str], text: str) -> tuple[str, str]:
    """Return a run and the words after it. A last `(` that touches a word belongs to the words."""
    end = run.end()
    if run[0].endswith("(") and text[end : end + 1].isalnum():
        end -= 1
    return text[run.start() : end], text[end : end + _LOOK_BACK]


def _ends_clause(symbols: str, rest: str) -> bool:
    return bool(_AFTER_ANSWER.match(rest)) or symbols.rstrip().endswith(",")
