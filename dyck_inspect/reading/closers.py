"""Reads the closing brackets out of a reply to a completion item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dyck_inspect.brackets import OPENERS, parse, spaced
from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, EMPTY
from dyck_inspect.reading.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading.rules import read
from dyck_inspect.reading.sentences import LEAD_IN, SENTENCE_END, agreed, claims, qualified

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
    rf"$|[.。!;:(—→{BOX_CLOSE}]|- |(?:because|since|as|which|to|in|at|respectively|for|giving|so|and the)\b"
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
_DESCRIBED = re.compile(
    r"(?:\b(?:needs?|needed|add|adding|append|appending|requires?|missing|get|gives?|with|write|use)"
    r"(?: (?:is|are|the|an?|just|only|these|following|closing|brackets?|closers?|\w{3,5} more|to it)){0,4}"
    r"|需要|缺少?|添加|[加补]上?|补[全齐充]|得到|用|[:→]) ?$"
)
_PREDICATE = re.compile(
    r"(?:is|are) (?:the|my|what|needed|required|missing)\b|(?:will |would )?(?:closes?|completes?) "
    r"(?:it|them|everything|all|the (?:\w{1,12} )?(?:sequence|string))\b"
)
_NOT_THE_ANSWER = re.compile(
    r"\b(?:not|never|instead of|rather than|so far|found|present|existing|seen|next|first|then|innermost"
    r"|outermost|step|pop|pops|popped|read|position|top)\b|(?:input|stack|given)[^,]{0,20}$|^[ \d.:-]{0,9}$"
    r"|不是|不需|而非|已有|首先|然后|栈|输入"
)
_LOOK_BACK = 120


def read_closers(prefix: str, reply: str, ending: Ending = "normal") -> Reading:
    """Read the spaced closers from a reply. The prefix serves only to recognise its restatement."""
    return read(reply, ending, _Closers(parse(prefix)))


@dataclass(frozen=True)
class _Closers:
    prefix: str
    blank: Reading = Reading(reason="no_response")  # noqa: RUF009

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
        if not _AFTER_ANSWER.match(rest) and not symbols.rstrip().endswith(","):
            return None
        return qualified(self._value(symbols), "", SENTENCE_END.split(rest)[0])

    def stated(self, text: str) -> Reading | None:
        found = [reading for before, _, reading in self._mentions(text) if _is_claim(_STATED, before)]
        return found[-1] if found else None

    def described(self, text: str) -> Reading | None:
        found: list[Reading] = []
        for before, rest, reading in self._mentions(text):
            if before.startswith(("so", "therefore", "thus", "hence", "所以", "因此")):
                found.clear()
            if _is_claim(_DESCRIBED, before) or _PREDICATE.match(rest) or (not before and rest):
                found.append(reading)
        return agreed(found) or agreed(self._restatements(text))

    def _mentions(self, text: str) -> Iterator[tuple[str, str, Reading]]:
        """Yield each run of brackets that could be an answer, with the words before and after it."""
        for claim in claims(text):
            for run in _RUN.finditer(claim):
                symbols, rest = _split_at_prose(run, claim)
                reading = self._value(symbols)
                before = claim[max(0, run.start() - _LOOK_BACK) : run.start()]
                ends = _AFTER_ANSWER.match(rest) or _PREDICATE.match(rest) or symbols.rstrip().endswith(",")
                if reading.answer and _ALTERNATIVE.match(rest):
                    reading, ends = UNREADABLE, True
                elif not reading.answer or self._closes_one_of_many(before, reading.answer):
                    continue
                if ends and (judged := qualified(reading, before)):
                    yield before, rest, judged

    def _closes_one_of_many(self, before: str, answer: str) -> bool:
        """Spot a step such as `to close ( we need )`."""
        named = "".join(_OPENER.findall(before))
        return len(answer) == 1 and len(named) > 0 and named != self.prefix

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


def _is_claim(cue: re.Pattern[str], before: str) -> bool:
    return bool(cue.search(before)) and not _NOT_THE_ANSWER.search(before.rpartition(",")[2] or before)
