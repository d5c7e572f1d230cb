"""What answers share that say where something first goes wrong, in English and Chinese.

Each phrase is rewritten as a token, so that a prose form is short and serves both languages. `@7` is place 7, `@?` is
several places, and `#7` is a place that is only mentioned. Words in capitals are tokens too.
"""

import re
from collections.abc import Callable, Sequence

from dyck_inspect.outcome import UNREADABLE, Reading
from dyck_inspect.reading.cues import END, LEAD_IN, TURN
from dyck_inspect.reading.form import Prose

Rewrites = Sequence[tuple[str, str]]
NUMBER = r"(?<![\d.@#-])\d{1,9}(?!\d|\.\d|th)"
PLACE = r"@(?:\d{1,9}(?!\d)|\?)"
FAULT = r"(?:ERROR|WRONG)"
# "The 6th closing bracket" counts closers alone, and so names no place.
MENTION = r"@\?|(?<![\d.-])[@#]?\d{1,9}+(?!\.\d|个[左右闭开]|th (?:clos|open|right|left))"

LIMITS = r"""(?x:
    [ ,(]*(?:(?:only|except|apart|when)\b|除  # "valid except for"
    | (?:to|for|in|at|with)\ (?:.{0,20}?(?:part\b|half|point|except|FIRST|@)  # "valid for the most part"
    | (?!FAULTLESS|(?:th\w+|its?|an?y?|all|no|order)\b)))  # any such phrase but "in this case" or "with no errors"
)"""
CLEARS = r"""(?x:
    ^(?!.*\b(?:yes|indeed|would|before)\b|so\ @HELD\ is\ correct\W*$)[^@]*?  # it does not confirm the answer
    (?:FAULTLESS\ (?:\w+\ )?(?:in\ )?@HELD  # "no error at position 4"
    | @HELD\ ?(?:(?:is|has|was|does|actually)\ |[处并是]|其实)*  # "position 4 is"
      (?:FAULTLESS|不是ERROR|(?:fine|ok|valid|correct|match|an\ open|匹配|正确)  # "fine"
      (?!.*(?:WRONG|UNCLOSED|nothing|not\ have|without(?!\ FAULTLESS)|lack))))  # and no fault of that place follows
)"""

_FIGURE = rf"-1|{NUMBER}"
_ERROR = r"(?:error|mistake|mismatch|violation|problem|fault|issue|trouble|culprit)(?:e?s)?(?![a-z])"
_NONE = (
    r"no(?:\ \w+){1,2}\ (?:is(?:\ in)?|at\ which\ an?)|no|without|not\ (?:\w+\ ){0,2}?an?y?|nothing(?:\ is)?|none\ are"
)
_AMISS = rf"{_ERROR}|unmatched|unclosed|mismatched|invalid|wrong|left\ (?:open|over|on\ the\ stack)"
_AMISS_ZH = "(?:错误?|问题|出错|不匹配|未闭合|未匹配|多余|非法|误)"
_TOKENS = {
    "FAULTLESS": rf"""(?x:
        \b(?:{_NONE})\ (?:(?!match)\w+\ )??(?:(?:{_AMISS})(?:\ or\ )?)+  # "no unmatched or unclosed"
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
# The words between a fault and its place name no other place, and no bound or cause.
_GAP = r"(?:(?!\b(?:because|since|than|(?:can)?not\ (?:be\ )?(?:at|in))\b|因为|之[前后]|不[在是])[^@]){0,120}?"
_FIRST_FAULT = rf"(?:FIRST[^@#]{{0,90}}?{FAULT}|FIRST\ (?:\w+\ )?bracket(?=\ that)|FIRST\ of\ them|其中FIRST)"
_IS = r"(?:\ ?(?:position|index|location|is|at|should\ be|[:=的记就是为在]|位置|索引|应该?)){1,9}\ ?"
_LATER = r"""(?x:
    \b(?:also|another|next\ ERROR|later|too|repeated|propagat\w+|carrie\w+|not\ the)\b
    | 另|也(?!就是)|后续|不是ERROR  # 也就是 is "that is", and not "also"
)"""

STATED = {
    "place is the first fault": Prose(
        rf"""(?x:
            (?P<value>{PLACE}|{NUMBER}(?=\ is|就?是))[^@#]{{0,80}}?(?:\bis|\bhas|\bcontains|[是为,])  # "position 8 is"
            [^@#,]{{0,30}}?(?:FIRST[^@#,]{{0,25}}?{FAULT}|(?:the|my)(?:\ final)?\ answer  # "the first error"
              | FIRST\ closing\ bracket\ that\ (?:meets|has|does)\ WRONG)  # the question's own words
            (?![^,]*@)  # with no other place after it
        )""",
        {"Position 8 is where the first error occurs.": "8", "由此可知，19 就是第一个错误的位置。": "19"},
        unless=_LATER,
    ),
    "first fault at a place": Prose(
        rf"""(?x:
            (?:{_FIRST_FAULT}|{FAULT}\ ?FIRST  # "the first error"
            # "the error", if a place is near
            | (?:\bthe|\ban?|^)\ ?ERROR(?=[^@,]{{0,22}}@)|ERROR的?(?=[@位出发在是为就点])
            | \b(?:sequence|string|parser|it)(?:\ \w+){{0,2}}\ (?:WRONG|FIRST\ occurs))  # "the parser fails"
            {_GAP}(?P<value>{PLACE})
        )""",
        {"The first closing bracket that does not fit is at position 3.": "3", "错误位于第6个字符。": "6"},
        unless=rf"^(?:(?!FIRST).)*(?:{_LATER})",
    ),
    "at a place it fails": Prose(
        rf"(?:解析器?|序列|字符串|^它)(?:[会将]|FIRST){{0,2}}在(?P<value>{PLACE})[处上]?(?:报|发生|出现)?{FAULT}",
        {"该解析器会在第 5 个位置报错。此时栈顶是别的括号。": "5"},
        unless=f"{_LATER}|^(?:{TURN.pattern})",  # left to the rules for a description
        can_be_aside=True,
    ),
    "first fault is a number": Prose(
        rf"""(?x:
            (?:{_FIRST_FAULT}{_GAP}(?:\b(?:is|at|number)|[是为:])\ ?  # "the first error is"
            | ERROR{_IS}(?<!^ERROR:\ )|WRONG\ at\ )  # "error position:" or "fails at"
            (?P<value>{_FIGURE}){END}
        )""",
        {"The position of the first error is 19.": "19"},
    ),
}
DESCRIBED = {
    "place has a fault": Prose(
        rf"^(?:(?!{FAULT}[^,:]*@).)*?(?P<value>{PLACE})(?:(?!FAULTLESS)[^@]){{0,80}}?{FAULT}",
        {
            "The ] at position 7 has no opener.": "7",
            "第10位的“>”与第7位的“(”不匹配。": "10",
            "At position 1, the string is incorrect because the closing bracket is not the first one opened.": "1",
        },
        unless=rf"^(?:(?!because).)*(?:{_LATER})",
        can_be_aside=True,
    ),
    "fault at a place": Prose(
        rf"{FAULT}{_GAP}(?P<value>{PLACE})", {"Unexpected ] at position 14.": "14"}, unless=_LATER, can_be_aside=True
    ),
    "place alone": Prose(
        rf"^(?:but )?{LEAD_IN}(?:at |the |i get |the FIRST closing bracket is at )?"
        rf"(?P<value>{PLACE}|{_FIGURE})(?: ?\.?$| \(| —)",
        {"Invalid. Position 9.": "9", "The answer is 5, no wait, 7.": "7"},
    ),
}

_ONES = "one|first two|second three|third four five|fifth six seven eight|eighth nine|ninth"
_TEENS = "ten eleven twelve|twelfth thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NAMES = zip(f"zero {_ONES} {_TEENS} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True)
_DIGITS = {name: value for names, value in _NAMES for name in names.split("|")} | {"〇": 0, "两": 2}
_DIGITS |= {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_MAGNITUDES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}

_SMALL = "(?:(?:{2})(?:[ -](?:{0}))?|{1}|{0}|zero)".format(*(row.replace(" ", "|") for row in (_ONES, _TEENS, _TENS)))
_ENGLISH = re.compile(rf"\b(?=[efnostz]){_SMALL}(?: (?:hundred|thousand)(?: (?:and )?{_SMALL})?){{0,2}}(th)?\b")
# A lone 一 is more often part of a word, and 五六 is "five or six".
_CHINESE = re.compile(r"(?:[零〇一二两三四五六七八九十百千]{2,9}|(?<=[第加负])一|一(?!\w)|[二两三四五六七八九十])")
_SPELLING = re.compile(r"(\d)(?:(st|nd|rd)\b|,(?=\d{3}\b)|\.0+\b)")


def simplifier(units: str, units_zh: str, before: Rewrites = (), after: Rewrites = ()) -> Callable[[str], str]:
    """Build a form's `simplify`, given the words for a place. The kind's rewrites go before and after places."""
    rewrites = [
        (r" (?:(?<=[一-鿿] )|(?=[一-鿿]))", ""),  # Chinese needs no spaces.
        *before,
        # "The first position where ..." asks for a place, and does not name place 1.
        (rf"1th(?= (?:{units})(?: (?:where|that|which|with)\b|\D{{0,100}}(?:at|is|in) (?:\w+ )?\d))", "earliest"),
        # "Position 7", "the 7th character", and the two Chinese orders.
        (rf"(?:{units})s?(?: number)?(?: is| would be)?[ :=#]{{1,4}}({NUMBER}|(?<=#)\d+)", r"@\1"),
        (rf"(?:the )?(?<!\d)(\d++)th(?: (?:{units})\b|(?<!the 1th)(?: 1)?(?= ?(?:$|[.⟧]|or\b|is\b)))", r"@\1"),
        (rf"第(\d+)(?:个?(?:{units_zh})|个?(?=[,.⟧或到至和是就最首]|$)|(?<!第1)个(?=出错))", r"@\1"),
        (rf"(?:{units_zh})(?:应该?|就)?[是为在]?[ :=—]{{0,3}}(\d++)(?![个种])", r"@\1"),
        # A list or a range of places.
        (r"@\d++(?: ?(?:or|and|to|through|[/和与或到至-]) ?@?\d+|, ?\d+(?=$|[,.]| and))+", "@?"),
        # Brackets around a whole answer.
        (r"(?:^|(?<=:)) ?[(\[{<]([^()\[\]{}<>]{1,60})[)\]}>](?=\.?$)", r"\1"),
        (r"\b(up to|until|before|after) @", r"\1 #"),  # A bound is only mentioned.
        (r"不[在是]@?\d+,?而", ""),  # "Not 7 but"
        *after,
        *((pattern, token) for token, pattern in _TOKENS.items()),
    ]
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rewrites]

    def simplify(clause: str) -> str:
        clause = to_digits(clause)
        for pattern, replacement in compiled:
            clause = pattern.sub(replacement, clause)
        return " ".join(clause.split())

    return simplify


def parse_place(value: str, faultless: str) -> Reading:
    """Read a place in digits. Any other value says that there is no fault."""
    number = value.lstrip("at @#")
    return UNREADABLE if number == "?" else Reading(str(int(number)) if number.isdecimal() else faultless)


def to_digits(text: str) -> str:
    """Rewrite every number in lower-case text: `twenty-first` becomes `21th`, and `二十一` becomes `21`."""
    text = _CHINESE.sub(_chinese, _ENGLISH.sub(_english, text.replace("tieth", "tyth")))
    return _SPELLING.sub(lambda spelling: spelling[1] + ("th" if spelling[2] else ""), text)


def _english(match: re.Match[str]) -> str:
    words = re.split("[ -](?:and )?", match[0].removesuffix(match[1] or ""))
    return _value(words) + ("th" if match[0].endswith(("first", "second", "third", "th")) else "")


def _chinese(match: re.Match[str]) -> str:
    return match[0] if re.search("[^零〇十百千]{2}", match[0]) else _value(list(match[0]))


def _value(words: list[str]) -> str:
    total = part = 0
    for word in words:
        total, part = (
            (total + (part or 1) * _MAGNITUDES[word], 0) if word in _MAGNITUDES else (total, part + _DIGITS[word])
        )
    return str(total + part)
