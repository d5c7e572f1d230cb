"""Reads the position of the first error, or that there is none, out of a reply."""

import re
from collections.abc import Iterator
from itertools import islice

from dyck_inspect.items import VALID
from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, EMPTY
from dyck_inspect.reading.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading.position_phrases import BROKEN, FAULT, simplify
from dyck_inspect.reading.rules import read
from dyck_inspect.reading.sentences import LEAD_IN, REFUSAL, SENTENCE_END, SUPPOSITION, agreed, claims, qualified

_NUMBER = r"\d{1,9}(?!\d|\.\d|th)"
_PLACE = r"@(?:\d{1,9}|\?)"
_FIGURE = rf"(?:-1(?!\d|\.\d)|{EMPTY}|{_NUMBER})"
_GOOD = (
    r"(?:valid|balanced|well.formed|correct|legal|(?:properly|correctly|perfectly|fully) "
    r"(?:nested|matched|closed|paired|formed|balanced))"
)
_GOOD_ZH = r"(?:合法|有效|正确|平衡|(?:正确|完全|成功)?(?:匹配|配对|闭合|嵌套))"
_VALUE = (
    rf"(?P<value>{_PLACE}|#?{_FIGURE}|(?:{_GOOD}|none|empty|blank|faultless(?: +found)?)\b"
    r"|(?:合法|有效)(?:的?序列)?|正确|[无空](?!\w))"
)
_END = (
    rf"(?= ?(?:$|[.。!;,:(—{BOX_CLOSE})]|- |(?:because|since|as|where|which|when|with|due|for|in|and the)\b"
    r"|因为|由于|即|处|位|的?$))"
)

_EDGE = f" .。!,:>→•{BOX_OPEN}{BOX_CLOSE}"
_START = rf"(?:- )?{LEAD_IN}(?:(?:invalid|不合法|无效)[ ,:-]{{1,3}})?(?:at |在)?"
_ALONE = re.compile(rf"{_START}[(\[]? ?{_VALUE} ?[)\]]?(?: ?\([^()\d]{{1,80}}\))?")
_LINE = re.compile(rf"{LEAD_IN}\(?(?P<value>{_FIGURE})\)?(?: \([^()\d]{{1,80}}\))?")
_LEADING = re.compile(rf"[ :→]{{0,3}}{_START}[(\[]?{_VALUE}\]?")
_ENDS = re.compile(_END)
_ALTERNATIVE = re.compile(
    rf" ?\?| ?[,(]? ?(?:or\b|或|还是)|(?: ?(?:[-/]|to|and|和|到|至) ?|[ ,]{{1,2}})@?{_NUMBER} ?(?:$|[^\w ]|\d|or|and)"
)

_GAP = r"(?:(?!\b(?:because|since|until|after|before|up to|than|from|not)\b|因为|由于|之[前后]|不[在是])[^@#]){0,90}?"
_AT = rf"{_GAP}(?P<value>{_PLACE})(?! ?(?:is|are) (?:fine|ok|{_GOOD})|之[前后])"
_FIRST = r"(?:\b(?:1th|earliest|the|only)\b|第1[个处次]|首[个次处]|最[早先])"
_IS = (
    r"(?: ?(?:position|index|location|bracket|character|closer|closing|occurs"
    r"|occurred|appears|happens|found|located|detected|point|is|at|be"
    r"|would|should|therefore|actually|in (?:the|this) (?:[\w-]{1,14} ){0,2}(?:sequence|string)|[:=]"
    r"|的|位置|编号|出现|发生|应该?|就|是|为|在)){1,6} ?"
)
_STATED = [
    re.compile(pattern)
    for pattern in [
        # The first error is at position 7. / 错误位于第7位。
        rf"(?:{_FIRST}(?: ?\w{{1,10}} ){{0,4}}? ?{FAULT}|(?:sequence|string|it)(?: \w{{1,8}}){{0,2}} {BROKEN}"
        rf"|\berror(?= @)|(?:错误|出错)的?(?=@|[位出发在是为])){_AT}",
        # The position of the first error is 7.
        rf"{FAULT}(?<!unclosed)(?<!unmatched)(?<!errors)(?<!mismatches){_IS}{_VALUE}{_END}",
        # Position 7 is the first error.
        rf"(?P<value>{_PLACE}|(?:^|(?<=,)|(?<=, )){_NUMBER}(?= is|就?是))"
        rf"[^@#,]{{0,20}}?(?:\b(?:is|has|holds|causes|marks)\b|是|为|出现)"
        rf"(?! not)(?<!不是)[^@#,]{{0,30}}?"
        rf"(?:(?:1th|earliest|第1[个处次]|首[个次处])(?: \w{{1,10}}){{0,2}}? ?{FAULT}"
        r"|(?:the|my)(?: final)? answer|the error|答案)",
        # So I output 7.
        rf"(?:\b(?:output|return|report|respond with|reply with|answer with)|(?:result|conclusion|verdict)(?: is|:)"
        rf"|输出|返回|结[果论][是为:]|(?:correct|right|正确的?)(?= ?@)) ?{_VALUE}{_END}",
    ]
]
_DESCRIBED = [
    re.compile(pattern)
    for pattern in [
        # There is a mismatch at position 7.
        rf"{FAULT}{_AT}",
        # The ] at position 7 has no opener.
        rf"(?P<value>{_PLACE})(?! is not the|并?不是[第错])(?:(?!faultless)[^@]){{0,80}}?{FAULT}",
        # Position 7.
        rf"^{_START}(?:the |its )?(?P<value>{_PLACE})$",
    ]
]
_OPENING = re.compile(
    rf"\s*(?P<value>{_FIGURE}|{_PLACE}(?=[.。]))(?: ?[,:(—]| - | because| since|因为|。|\. (?=[a-z]))"
)
_ANY_VALUE = re.compile(_VALUE)
_ANY_PLACE = re.compile(rf"(?P<value>{_PLACE})")
_SOUND_PLACE = re.compile(
    rf"{_GOOD}|{_GOOD_ZH}|faultless|\b(?:fine|ok|okay|match\w*|pairs?|closes|open\w*|push\w*|pop\w*|after|from|let"
    r"|start\w* (?:with|from)|look\w*)\b|[入出]栈|之后|以后|从|左括号|看"
)
_LIST_ITEM = re.compile(r"(?:^|\s)2[.:,)]")
_LATER_FAULT = re.compile(
    r"\b(?:also|another|2th \w{0,12} ?error|later|subsequent\w{0,2}|further|too)\b|另|还有1|第2个错|后续|也"
)

_WHOLE_IS_VALID = re.compile(
    r"(?:\b(?:sequence|string|input|expression|it|this|that|nesting|brackets|parentheses)"
    r"(?: [^\w]{1,200}| of length \d{1,9})?"
    r" (?:is|are|looks|appears to be|seems)(?: (?:an?|all|indeed|therefore|actually|\w{4,9}ly)){0,2} "
    rf"{_GOOD}|\bvalid ?: ?(?:true|yes)"
    rf"|^{LEAD_IN}(?:an? )?{_GOOD}(?: (?:bracket )?(?:sequence|string))?(?=$|[,:]| [-(—]))"
    r"|(?:序列|字符串|串|它|这|(?:输入的?|这串)(?:括号)?)(?:[^\w]{1,200})?(?:是|为|完全|整体|均|都|1个|确实|其实|实际上|应该|属于){0,4}"
    r"(?:合法|有效|正确|平衡|匹配的|符合(?:所有|全部)?(?:规则|要求))"
    rf"|^{LEAD_IN}(?:(?:完全)?(?:合法|有效)|完全匹配)(?=$|[,(])|,(?:是|为|属于)(?:1个)?(?:合法|有效)|序列(?:完全|全部)(?:匹配|配对)"
)
_PARTS_ARE_VALID = re.compile(
    rf"faultless|\b(?:all|every|each|everything)\b[^,]{{0,40}}?\b(?:{_GOOD}|match(?:ed|es)?|close[ds]?|pair(?:ed|s)?|nest(?:ed|s)?)\b"
    rf"|(?:所有|全部|每1?个|均|都)[^,]{{0,10}}?(?:{_GOOD_ZH}|有对应)"
)
_ONLY_IN_PART = re.compile(
    r"\b(?:up to|until|so far|before|through|prefix|otherwise|rest|other|except|apart|1th \d|at 1th|initially"
    r"|when|must|should|needs?|requires?|means|sequences"
    r"|check|verify|ensure|determine|make sure|middle|here|yet|not|step)\b"
    r"|前\d|前面|[之此目]前|为止|其[余他它]|除|初看|乍|中间|需要|要求|必须|是指|判断|步骤|[吗不]"
)
_ENTIRE = re.compile(r",(?= ?(?:and )?the (?:whole|entire)|整个)")
_CLAUSE_BREAK = re.compile(rf" and (?=the|it)|—| because | since |{_ENTIRE.pattern}")
_FAULT = re.compile(FAULT)
_BROKEN = re.compile(BROKEN)


def read_position(reply: str, ending: Ending = "normal") -> Reading:
    """Read a position in digits, or the empty string if the reply holds the sequence to be valid."""
    return read(reply, ending, _Position())


class _Position:
    blank = Reading(VALID, "blank")

    def prepare(self, text: str) -> str:
        return simplify(text)

    def alone(self, text: str) -> Reading | None:
        match = _ALONE.fullmatch(text.strip(_EDGE))
        return qualified(_value(match), "", text) if match else None

    def line(self, text: str) -> Reading | None:
        match = None if text.endswith(":") else _LINE.fullmatch(text.strip(_EDGE))
        return _value(match) if match else None

    def leading(self, text: str) -> Reading | None:
        if not (match := _LEADING.match(text)):
            return None
        return _judged(match, text) if _ENDS.match(text, match.end()) or _has_rival(match, text) else None

    def stated(self, text: str) -> Reading | None:
        fault_follows = False
        for claim in reversed(claims(text)):
            if found := list(_matches(_STATED, claim)):
                return found[0]
            if not fault_follows and (valid := _holds_valid(_WHOLE_IS_VALID, claim)):
                return valid
            fault_follows = fault_follows or _asserts(_FAULT, claim)
        return None

    def described(self, text: str) -> Reading | None:
        if (opening := _OPENING.match(text)) and not _LIST_ITEM.search(text, opening.end()):
            return _judged(opening, text)
        statements = claims(text)
        if found := agreed(reading for claim in statements for reading in _matches(_DESCRIBED, claim)):
            return found
        if any(_asserts(_BROKEN, claim) for claim in statements):
            return _sole_place(statements)
        for claim in reversed(statements):
            if _asserts(_FAULT, claim):
                break
            if valid := _holds_valid(_PARTS_ARE_VALID, claim):
                return valid
        return _sole_place(statements)


def _sole_place(statements: list[str]) -> Reading | None:
    """Read the only position that a reply names, unless it is named as a sound one or as a bound."""
    places = [(claim, match) for claim in statements for match in islice(_ANY_PLACE.finditer(claim), 2)]
    if len(places) != 1 or any(REFUSAL.search(claim) for claim in statements):
        return None
    claim, match = places[0]
    return None if _ONLY_IN_PART.search(claim) or _SOUND_PLACE.search(claim) else _judged(match, claim)


def _value(match: re.Match[str]) -> Reading:
    written = match["value"].lstrip("@#")
    if written == "?":
        return UNREADABLE
    return Reading(str(int(written)) if written.isdecimal() else VALID)


def _has_rival(match: re.Match[str], text: str) -> bool:
    return bool(_ALTERNATIVE.match(text, match.end("value")))


def _judged(match: re.Match[str], text: str) -> Reading | None:
    if _has_rival(match, text):
        return UNREADABLE
    after = SENTENCE_END.split(text[match.end() :], maxsplit=1)[0]
    return qualified(_value(match), text[: match.end()], after[:30])


def _matches(patterns: list[re.Pattern[str]], claim: str) -> Iterator[Reading]:
    """Yield the last match of the first pattern that fits a statement."""
    for pattern in patterns if _ANY_VALUE.search(claim) else ():
        if matches := list(pattern.finditer(claim)):
            match = matches[0] if _LATER_FAULT.search(claim) else matches[-1]
            if not _LATER_FAULT.search(claim, 0, match.end()) and (found := _judged(match, claim)):
                yield found
            return


def _asserts(pattern: re.Pattern[str], claim: str) -> bool:
    return bool(pattern.search(claim)) and not SUPPOSITION.search(claim)


def _holds_valid(pattern: re.Pattern[str], claim: str) -> Reading | None:
    """Read a statement that the whole sequence, and not only a part of it, is valid."""
    about_whole = any(pattern.search(clause) and "@" not in clause for clause in _CLAUSE_BREAK.split(claim))
    if not about_whole or _FAULT.search(claim) or _ONLY_IN_PART.search(_ENTIRE.split(claim)[-1]):
        return None
    return qualified(Reading(VALID), claim)
