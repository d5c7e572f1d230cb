"""Simplifies a clause about a *place*, which is a position in a sequence or a step of a trace.

Each phrase is rewritten as a token, so that a pattern is short and serves both English and Chinese. `@7` is place 7,
`@?` is several places, and `#7` is a place that is only mentioned. Words in capitals, such as `ERROR`, are tokens too.
"""

from collections.abc import Callable

from dyck_inspect.core.outcome import UNREADABLE, Reading
from dyck_inspect.reading.numerals import to_digits
from dyck_inspect.reading.rewriting import Rewrites, rewriter

NUMBER = r"(?<![\d.@#-])\d{1,9}(?!\d|\.\d|th)"
PLACE = r"@(?:\d{1,9}(?!\d)|\?)"
FAULT = r"(?:ERROR|WRONG)"
# "The 6th closing bracket" counts closers alone, and so names no place.
MENTION = r"@\?|(?<![\d.-])[@#]?\d{1,9}+(?!\.\d|个[左右闭开]|th (?:clos|open|right|left))"

_ERROR = r"(?:error|mistake|mismatch|violation|problem|fault|issue|trouble|culprit)(?:e?s)?(?![a-z])"
_NONE = (
    r"no(?:\ \w+){1,2}\ (?:is(?:\ in)?|at\ which\ an?)|no|without|not\ (?:\w+\ ){0,2}?an?y?|nothing(?:\ is)?|none\ are"
)
_AMISS = rf"{_ERROR}|unmatched|unclosed|mismatched|invalid|wrong|left\ (?:open|over|on\ the\ stack)"
_AMISS_ZH = "(?:错误?|问题|出错|不匹配|未闭合|未匹配|多余|非法|误)"
_TOKENS = {
    "FAULTLESS": rf"""(?x:
        \b(?:{_NONE})\ (?:(?!match)\w+\ )??(?:{_AMISS})(?:\ or\ (?:{_AMISS}))*  # "no unmatched or unclosed"
        | error.free|(?:not|never)\ (?:fails?|wrong)\b|不会?[报出]错
        # the first, in Chinese
        | (?:没有?|无|不存在|不包?含|未|找不到)(?:发现|出现|找到|任何){{0,3}}{_AMISS_ZH}(?:[或和]{_AMISS_ZH})*
    )""",
    "UNCLOSED": r"""(?x:
        unclosed|unmatched\ open|(?:never|not)(?:\ \w+)?\ closed|(?:未|没有?)被?(?:闭合|关)  # said of a bracket
        | not\ empty|(?:left|remains?|stays?|still)\ (?:open|over|on\ the\ stack)  # said of what is left
    )""",
    "WRONG": r"""(?x:
        # an adjective
        (?<![a-z])(?:invalid|incorrect|illegal|unbalanced|wrong|unmatched|mismatched|unexpected|extra\b|stray
          | offending|erroneous|faulty|bad\b|fail|break(?!down)|violat  # or a verb
          | nothing\ to\ close|no\ (?:match|corresp|open|partner)  # it has no partner
          | (?:not|no\ longer|stops\ being)(?:\ \w+){0,2}?  # "not properly"
            \ (?:valid|balanced|correct|well.formed|nested|match|close\b|fit)
        )[a-z]*
        | 不是?(?:合法|有效|正确|匹配|符)|多[了余]|非法|无效|有误|失[败配]|违反  # the same in Chinese
        | (?:没有|无法|不能).{0,12}?(?:匹配|配对|对应|闭合)
    )""",
    "ERROR": rf"(?<![a-z]){_ERROR}|错误|问题|出错|错",
    "FIRST": r"(?<![a-z\d])(?:1th|earliest)\b|第1[个处次]|首[个次处先]?|最[早先]",
}


def simplifier(units: str, units_zh: str, before: Rewrites = (), after: Rewrites = ()) -> Callable[[str], str]:
    """Build a form's `simplify`, given the words for a place. The kind's rewrites go before and after places."""
    rewrites: Rewrites = [
        (" ", r" (?:(?<=[一-鿿] )|(?=[一-鿿]))", ""),  # Chinese needs no spaces.
        *before,
        # "The first position where ..." asks for a place, and does not name place 1.
        (
            "1th",
            rf"1th(?= (?:{units})(?: (?:where|that|which|with)\b|\D{{0,100}}(?:at|is|in) (?:\w+ )?\d))",
            "earliest",
        ),
        # "Position 7", "the 7th character", and the two Chinese orders.
        ("", rf"(?:{units})s?(?: number)?(?: is| would be)?[ :=#]{{1,4}}({NUMBER}|(?<=#)\d+)", r"@\1"),
        ("th", rf"(?:the )?(?<!\d)(\d++)th(?: (?:{units})\b|(?<!the 1th)(?: 1)?(?= ?(?:$|[.⟧]|or\b|is\b)))", r"@\1"),
        ("第", rf"第(\d+)(?:个?(?:{units_zh})|个?(?=[,.⟧或到至和是就最首]|$)|(?<!第1)个(?=出错))", r"@\1"),
        ("", rf"(?:{units_zh})(?:应该?|就)?[是为在]?[ :=—]{{0,3}}(\d++)(?![个种])", r"@\1"),
        # A list or a range of places.
        ("@", r"@\d++(?: ?(?:or|and|to|through|[/和与或到至-]) ?@?\d+|, ?\d+(?=$|[,.]| and))+", "@?"),
        # Brackets around a whole answer.
        ("", r"(?:^|(?<=:)) ?[(\[{<]([^()\[\]{}<>]{1,60})[)\]}>](?=\.?$)", r"\1"),
        ("(", r"(?:(?<=\bis)|(?<=\bbe)|(?<=[:=是为⟦])) ?\( ?([@-]?\d{1,9}) ?\)", r" \1"),
        (" @", r"\b(up to|until|before|after) @", r"\1 #"),  # A bound is only mentioned.
        ("而", r"不[在是]@?\d+,?而", ""),  # "Not 7 but"
        *after,
        *(("", pattern, token) for token, pattern in _TOKENS.items()),
    ]
    rewrite = rewriter(rewrites)
    return lambda clause: " ".join(rewrite(to_digits(clause)).split())


def parse_place(value: str, faultless: str) -> Reading:
    """Read a place in digits. Any other value says that there is no fault."""
    number = value.lstrip("at @#")
    return UNREADABLE if number == "?" else Reading(str(int(number)) if number.isdecimal() else faultless)
