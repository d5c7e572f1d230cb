"""How the position of the first error, or that there is none, is written in a reply."""

from functools import lru_cache, partial

from dyck_inspect.core.outcome import VALID, Ending, Reading
from dyck_inspect.kinds.numbering import with_entry_as_place
from dyck_inspect.reading import Reader, place_forms, read
from dyck_inspect.reading.cues import END
from dyck_inspect.reading.form import AnswerForm, Copying, Prose
from dyck_inspect.reading.formatting import EMPTY
from dyck_inspect.reading.place_tokens import FAULT, MENTION, NUMBER, PLACE, parse_place, simplifier
from dyck_inspect.reading.rewriting import Rewrites

_FROM_0 = r"(?:0.based|0.indexed|from 0|从0)"
_LENGTH = r"(?:(?:the )?(?:sequence )?length|(?<![a-z])[nl]|(?:序列的?)?长度)"
_SUM = rf"{_LENGTH}? ?(?:(?<!\d)\d++|\(\d+\))? ?\+ ?1(?!\d)"
_FIELD_OF_THE_ANSWER = "(?:final )?answer|(?:1th )?(?:error )?(?:position|index)|1th error|答案|(?:错误)?位置"
_BEFORE_PLACES: Rewrites = [
    # A field of JSON that holds no position says valid, as surely as one with a number names a place.
    ("null", rf"^({_FIELD_OF_THE_ANSWER}): ?null\b", r"\1: -1"),
    (":", rf"^(?:position|index|位置): ?(?:-1|none|{EMPTY})$", "-1"),
    ("(index", r"(?<=\d) \(index \d+\)", ""),  # the same place, counted from 0
    # "The length plus 1, which is 21" is 21, and a sum without its result is no position.
    ("1", r"(?:plus|加上?)(?= ?1(?!\d))", "+"),
    ("+", rf"{_SUM}(?: ?= ?{_SUM})?,? ?(?:[=:]|ie,?|which (?:is|equals)|即|也就是) ?", " "),
    ("+", _SUM, " SUM"),
]
_AFTER_PLACES: Rewrites = [
    # A count from 0 is not the position, and a note that the count is from 1 adds nothing.
    ("0", rf"@?(?<!\d)\d++ ?\({_FROM_0}\)|\([^()]{{0,30}}{_FROM_0}[^()]{{0,30}}\)(?::? @?\d+)?|0.based @\d+", ""),
    ("(", r"\((?:1.based|1.indexed|counting from 1|从1)[^()]{0,9}\)", ""),
    ("", rf"(?:(?:an? |the )?empty string|空的?字?[符元]?串)(?:,? ?(?:written |写作)?{EMPTY})?", EMPTY),
    ("1", r"(?:negative |负)1\b", "-1"),
    ("valid", r"valid ?: ?(?:false|no)\b", "invalid"),
    # This is firmer than "no mismatch", which leaves room for an error at the end.
    ("there", r"^there (?:is|are) no errors?\.?$", "it is valid"),
    ("=", r"\bat [ik] ?= ?(?=\d)", "at @"),
    # The position of an opener is not the answer.
    ("@", r"((?:[(\[{<]|open(?:er|ed|ing \w+)|左.?括号) ?(?:(?:at|from) |位于|在))@", r"\1#"),
    ("@", r"(?<=the bracket at )@(?=\d+ is unmatched)|@(?=\d+[处上]?的(?:左.?括号|[(\[{<]))", "#"),
]
_FULLY = "(?:properly|correctly|perfectly|fully|completely|actually|indeed|therefore|all|an?)"
_GOOD = rf"(?:valid|balanced|well.formed|correct|{_FULLY}\ (?:nested|matched|closed))\b|合法|有效|正确|平衡"
_FIGURE = rf"-1(?!\d|\.\d)|{EMPTY}|{NUMBER}"
_SAYS_VALID = rf"(?:完全)?(?:{_GOOD}|(?<=完全)匹配)(?: sequence|的?序列)?|FAULTLESS|none\b|empty\b|[无空]"
_VALUE = rf"(?:at )?{PLACE}|#\d{{1,9}}|{_FIGURE}|{_SAYS_VALID}"
_NOT_OF_THE_WHOLE = rf"""(?x:
    {FAULT}|UNCLOSED|\b(?:not|except|apart)\b|[除吗不]  # it names a fault, or asks
    | FIRST\ \d|\b(?:up\ to|until|so\ far|before|prefix|rest|other|at\ FIRST|initially|here|yet|step|^then)\b  # a part
    | through\ \#|子串|这是正确(?:的\W|的?答案)|前\d|[之目]前|前面|初看|其[余他]
    | ^[^—]*@(?!.*(?:whole|说明|整个))  # one place, with no word of the whole
    | \b(?:when|must|should|needs?|check|verify)\b|FAULTLESS时|法则|需要|要求|必须  # a rule or a plan
    | \b(?:would|corrected|replace)\b  # a mended sequence
)"""

_STATED = {
    **place_forms.STATED,
    "output": Prose(
        rf"""(?x:
            (?:\b(?:output|return|report)|输出|返回|回[报传]  # "I report"
            | (?:result|conclusion|verdict)(?:\ is|\ ?:)|结[果论]\ ?[是为:]  # "the result is"
            | (?:correct|正确的)(?=\ ?@)|^position\ ?:|^the(?=\ @\d+\.?$))  # "the correct position"
            [ ]?(?P<value>(?-x:{_VALUE})){END}
        )""",
        {"One bracket stays open, so I report 13.": "13", "因此应输出15。": "15"},
        unless="^[•◦].*(?:valid|合法)",  # one step of a list
    ),
    "sequence is valid": Prose(
        rf"""(?x:
            (?:\b(?:sequence|string|input|expression|nesting|(?:the|your|all)\ brackets)\b[^\w@]*+  # "the sequence"
              | ^(?:so\ |yes,\ )?(?:it|this|that)\ (?!is\ correct))  # or "it"
              (?:is|are|looks)(?:\ {_FULLY}){{0,3}}\ (?:{_GOOD})  # "is properly nested"
            | valid:\ (?:true|yes|-1)  # a field
            # the first, in Chinese
            | (?:序列|串|它|这|括号)[^\w@]*+[是为一个都确实其完全]*+(?:{_GOOD}|(?<=完全)匹配|符合[所全])
            | ^故?[是为]一?个?合法
        )""",
        {"The sequence is valid.": "", "该括号序列是合法的。": ""},
        unless=_NOT_OF_THE_WHOLE,
    ),
    "all brackets match": Prose(
        rf"""(?x:
            FAULTLESS  # "no errors"
            # "all of them match"
            | \b(?:all|every|each)\b[^,]{{0,40}}?\b(?:{_GOOD}|match|close[ds]?\b|pair(?:ed|s)?\ up|nest)
            | (?:所有|全部|每|均|都)[^,]{{0,10}}?(?:正确|匹配|配对|闭合|有对应)|^括号匹配正确  # the same in Chinese
        )""",
        {"All brackets were matched correctly.": "", "经过检查，未发现任何错误。": ""},
        unless=f"{_NOT_OF_THE_WHOLE}|^[•◦]",
        can_be_aside=True,
    ),
}
_COPYING = Copying(
    wanted="the position of the first error in a sequence",
    spelling="as a number in digits",
    examples={
        "The [ in slot 31 is still open, so the ) in slot 34 is what spoils it.": "34",
        "逐个检查之后，所有括号都能配上。": None,
        "从左往右数到第四十二个时就对不上了，它前面的 41 个都没事。": "42",
        "A stack is the usual way to check 50 brackets.": None,
    },
)
_UNITS = "position|index|pos|character|char|symbol|bracket|line", "字[符元]|括号|符号|位置|位|索引|下标|行"
POSITION_FORM = AnswerForm(
    simplify=simplifier(*_UNITS, before=_BEFORE_PLACES, after=_AFTER_PLACES),
    value=_VALUE,
    unmistakable=_FIGURE,
    parse=partial(parse_place, faultless=VALID),
    stated=_STATED,
    described=place_forms.DESCRIBED,
    mention=MENTION,
    fault=f"{FAULT}|UNCLOSED",
    limits=place_forms.LIMITS,
    clears=place_forms.CLEARS,
    may_correct=place_forms.MAY_CORRECT,
    copying=_COPYING,
    blank=Reading(VALID, "blank"),
    prepare=with_entry_as_place,
)
_read = partial(read, POSITION_FORM)
_read_remembered = lru_cache(maxsize=4096)(_read)  # In a large file the short replies repeat.


def read_position(reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read a position in digits, or the empty string if the reply holds the sequence to be valid."""
    is_short = isinstance(reply, str) and len(reply) <= 100
    return (_read_remembered if is_short else _read)(reply, ending, reader)
