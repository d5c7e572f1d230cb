"""How the closing brackets are written in a reply.

In simplified text a run of brackets is `«])»`, and one that first restates the prefix is `«=])»`.
"""

import re
from functools import partial

from dyck_inspect.brackets import CLOSERS, parse, spaced
from dyck_inspect.outcome import Ending, Reading
from dyck_inspect.reading import Reader, read
from dyck_inspect.reading.cues import END
from dyck_inspect.reading.form import AnswerForm, Prose

_CLOSER, _BRACKET = r"[)\]}>]", r"[()\[\]{}<>]"
_JOINER = r"(?:and|then|finally|followed by|add|an?|another|和|然后|再|接着|最后)"
_ASIDES_AND_JOINERS = re.compile(
    rf"\(\w[^()\[\]{{}}<>]{{0,200}}\)| :-?\)$|(?<={_CLOSER})[ ,]*+(?:{_JOINER}[ ,]*+){{1,4}}(?={_CLOSER})"
)
# A parenthesis that touches a word belongs to the words, as in "(see above" and "a)".
_RUN = re.compile(rf"(?={_BRACKET})(?:(?!\(\w)(?!(?<=[a-z\d])(?<!is)\)){_BRACKET}(?:[ ,]*+(?={_BRACKET}))?)++")

_ANY, _ONE = r"«[^«»]*+»", rf"«{_CLOSER}»"
_SEVERAL = rf"«(?:={_CLOSER}++|{_CLOSER}{{2,}}+)»"
_OVER_LINES = rf"{_ONE}(?: / (?:• )?{_ONE})++|«=» / «{_CLOSER}+»"  # a closer to a line, or the prefix and then closers
_ONE_BY_ONE = rf"{_ONE} ?\(?(?:to|for) [^«]*+(?:«[^«]*+|(?<=and ))«"  # "] to close [, and ) to close ("
_IS = r"(?:[^:«]|«=»){0,80}?(?:\b(?:is|are|be|becomes)(?: therefore)?\b[ :]*|[:=→是为] ?:? ?)(?:• )?"
_ONE_STEP = r"^[•◦]|\b(?:first|then|next|finally|last|innermost|outermost|top|step|process|pop)\b|先|然后|栈顶"
_NOT_THE_ANSWER = (
    r"(?:\b(?:not|instead of|so far|already|contains?|found|read|position)\b[^,:«]*+"
    r"|(?:input|stack|given|option \w)(?: is)?[ :]*|(?:不是|已[有经]|遇到|输入)[^,«]*+|^◦ )"
    r"«(?!=[^»])[^«]*$|» ?(?:(?:is|are|would be) (?:wrong|incorrect|not)|at position|是错)"
)
# A check lists the closers too, in any order: "Opening brackets: ( [. Closing brackets: ) ]."
_CHECK = r"\b(?:check|verif|confirm|expla|why|open(?:ing|ers)?\b)|验证|检查|说明|解[析释]|左括号"

_STATED = {
    "closers are": Prose(
        r"(?:\bclos(?:ing|e) (?:\w+ )?(?:bracket|parenthes|sequence|string|symbol|character|order)|closer|completion"
        r"|continuation|result|rest of|(?:missing|remaining|required|needed) \w|右括号|缺[少失]?的"
        rf"|补[全齐充]|剩余|结果){_IS}(?P<value>{_OVER_LINES}|{_SEVERAL}|{_ONE}){END}",
        {"The closing brackets are ] ). All is closed then.": "] )", "需要补上的右括号是：)": ")"},
        unless=rf"(?:{_ONE_STEP}|for the|is a )[^«]*+{_ONE}(?! /)|in the input",
    ),
    "closers to add": Prose(
        rf"^(?:(?:we|you) need to (?:add|append)|需要[补添][上加])[ :]*(?P<value>{_SEVERAL})\W*$",
        {"ANSWER: ) ]\nWe need to add ] ).": "] )"},
    ),
    "whole sequence is": Prose(
        r"(?:\b(?:completed?|full|final|whole|balanced|correct(?:ed)?|resulting) (?:sequence|string)"
        rf"|sequence with|completion|完整|补全后){_IS}(?P<value>{_ANY}){END}",
        {"The completed sequence is ( [ ] ). All is closed then.": "] )", "完整序列：( [": ""},
        unless="removing|inner",
    ),
    "already balanced": Prose(
        r"(?:sequence|string|input|it)(?: «=»)? is (?:already |(?=\w+ as it))(?:\w+ly )?"
        r"(?:balanced|complete|closed|valid)|input sequence itself|^none\b|^nothing needs"
        r"|^no (?:\w+ ){0,2}(?:brackets|closers) (?:are )?(?:needed|required)|序列已经?是?(?:平衡|完整|合法|闭合)",
        {"The sequence is already balanced.": "", "该序列已经平衡。": ""},
        can_be_aside=True,
    ),
}
_DESCRIBED = {
    "several closers": Prose(
        rf"(?P<value>{_SEVERAL}|{_OVER_LINES}|(?:(?<=: )|(?<=gives )|(?<=up with ))«[^«»]{{4,}}+(?<={_CLOSER})»)",
        {"Appending ] ) fixes it.": "] )", "Once closed, it reads ( [ ] ).": "] )", "在末尾补上 ] ) 即可。": "] )"},
        unless=_NOT_THE_ANSWER,
    ),
    "one closer is needed": Prose(
        r"^(?=.*(?:\b(?:need|add|append|requir|miss|put|finish|complet|takes)|[需缺少差加添补]))"
        rf"(?:[^«]|«=»)*+(?P<value>{_ONE})[^«]*$",
        {"Just one ) is missing.": ")", "只差一个 )。": ")"},
        unless=f"{_NOT_THE_ANSWER}|{_ONE_STEP}",
        can_be_aside=True,
    ),
}


def read_closers(prefix: str, reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read the spaced closers from a reply. The prefix serves only to recognise its restatement."""
    return read(closers_form(prefix), reply, ending, reader)


def closers_form(prefix: str) -> AnswerForm:
    """Return the form of the answers to one prefix."""
    symbols, value = parse(prefix), f"{_OVER_LINES}|(?!{_ONE_BY_ONE}){_ANY}"
    simplify = partial(_simplify, symbols)
    return AnswerForm(simplify, value, _SEVERAL, _parse, _STATED, _DESCRIBED, check=_CHECK, sequence=symbols)


def _simplify(prefix: str, clause: str) -> str:
    def as_token(run: re.Match[str]) -> str:
        symbols = run[0].replace(" ", "").replace(",", "")
        return f"«={symbols[len(prefix) :]}»" if prefix and symbols.startswith(prefix) else f"«{symbols}»"

    clause = re.sub(r"^\((\w.*)\)$", r"\1", _ASIDES_AND_JOINERS.sub("", clause))
    return re.sub(rf"» ?, not {_ANY}", "»", _RUN.sub(as_token, clause))


def _parse(value: str) -> Reading:
    added = re.sub("[«=» /•]", "", value)
    return Reading(reason="altered_sequence") if added.strip(CLOSERS) else Reading(spaced(added))
