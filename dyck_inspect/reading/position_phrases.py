"""The English and Chinese phrases for a place, a fault and a valid sequence.

`simplify` rewrites each phrase as one token, so that the patterns that follow stay short:
`@7` is position 7, `@?` is several positions, and `faultless` is a fault denied.
"""

import re

from dyck_inspect.reading.cleaning import BOX_CLOSE, EMPTY
from dyck_inspect.reading.numerals import to_digits

_N = r"\d{1,9}(?!\d|\.\d)"
_UNIT = r"(?:position|index|character|char|symbol|bracket|place|spot|element|token)"
_FROM_ZERO = r"(?:0.(?:based|indexed)|从 ?0 ?(?:开始|[算数]起))"
_THEN_NUMBER = rf"(?: index(?:ing)?| position|计数|编号|数|的索引)?(?: is|,? it is| ?[:=]|则?[是为])? ?{_N}"
_OR = r"(?:or|and|to|through|/|-|或者?|还是|和|与|到|至)(?: ?(?:maybe|possibly|perhaps|at|the|是|在)){0,2}"
_ERROR = (
    r"(?:errors?|mistakes?|mismatch(?:es)?|violations?|problems?|faults?|issues?|trouble|flaws?|defects?|错误|问题|错)"
)
_DENIED_ZH = r"(?:错误|问题|出错|不匹配|未闭合|未匹配|多余|非法|遗留|误|错)"
BROKEN = (
    r"(?:\b(?:invalid|incorrect(?:ly)?|illegal|unbalanced|malformed|wrong(?:ly)?|unmatched|mismatch(?:ed|es)?"
    r"|unexpected|unclosed|extra|stray|offending|erroneous|bad|fails?|failure|breaks?|broken|violat\w{2,4}"
    r"|(?:not|cannot|never)(?: (?:a|an|be|fully|properly|correctly|all)){0,2} "
    r"(?:valid|balanced|correct|well.formed|match\w{0,2}|close\w?|nested|pair\w{0,2}|fit|belong)"
    r"|(?:no|without an?|without) (?:match\w{0,3}|corresponding|open\w{0,3}|partner)|nothing to (?:close|match)"
    r"|(?:left|stays?|remains?|still) open|not empty)\b"
    r"|[不非](?:合法|正确|匹配|平衡|配对|符|对)|多了|非法|无效|不是(?:1个)?(?:合法|有效|正确)|多余|出错|有误|失败|违反|破坏"
    r"|(?:未|没有?|无法)(?:被|能|正确)?(?:闭合|匹配|配对|对应|与|可)|不为空|非空)"
)
FAULT = rf"(?:{BROKEN}|(?<![a-z]){_ERROR}(?![a-z]))"

# A long run of brackets or blank lines says nothing about a position, and every later pattern would scan it.
_WORDLESS_RUN = re.compile(rf"(?<![^\w{EMPTY}])([^\w{EMPTY}]{{40}})[^\w{EMPTY}]+([^\w{EMPTY}]{{40}})")
_SIMPLIFICATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\b(pos|idx|char|no)\. ?(?=\d)", r"\1 "),
        ("字元", "字符"),
        (r"\bnothing is (?:wrong|mismatched|unmatched|out of place)", "no error"),
        (r"\bno (?:position|place|point|index) (?:at which|where|with) (?:an? )?", "no "),
        ("no longer|stops being|ceases to be", "not"),
        (r"\bno (?:position|bracket|character) is (?:in error|wrong|unmatched|out of place)", "no error"),
        (r"\bat [ik] ?= ?(?=\d)", "at position "),
        (r"\b(?:valid|balanced|合法|有效) ?[:?] ?(?:false|no\b|否)", "invalid"),
        # A count from 0 is not the position, and a note that the count is from 1 adds nothing.
        (
            rf"{_N} ?\(?(?:in |using |with )?{_FROM_ZERO}(?!{_THEN_NUMBER})\)?"
            rf"|,? ?\(?(?:in |using |with )?{_FROM_ZERO}\)?{_THEN_NUMBER}\)?",
            "",
        ),
        (r",? ?\(?(?:using |with |in )?1.(?:based|indexed)(?: indexing| index(?=\))| counting)?\)?", " "),
        (r",? ?\(?(?:counting|starting|counted) (?:from|at) 1\)?|\(?从 ?1 ?(?:开始|[算数]起)(?:计数|编号|数)?\)?", " "),
        (r"  +", " "),
        (r"(?<=[\u4e00-\u9fff]) | (?=[\u4e00-\u9fff])", ""),
        # "length + 1 = 21" is 21. A sum without its result is no position.
        (
            rf"(?:(?:the )?(?:sequence |string |total )?(?:length|len|(?<![a-z])[nl]\b)(?: ?\(?{_N}\)?)?"
            rf"|(?:序列的?|总)?长度 ?\(?(?:{_N})?\)?|(?<!\d){_N}) ?(?:\+|plus|加上?) ?1(?!\d)",
            "⊕",
        ),
        (rf"⊕(?: ?= ?⊕)?,? ?(?:=|ie|which is|that is|or|即|也就是|等于|为) ?|⊕ ?\((?={_N}\))", ""),
        (r"\(⊕\)", ""),
        (r"\b(?:an? |the )?empty string\b|空的?字?[符元]?串|ε", EMPTY),
        (rf"{EMPTY}[ ,:]{{0,3}}(?:{EMPTY}|\({EMPTY}\))", EMPTY),
        (
            rf"\b(?:no|without(?: any)?|not (?:\w{{1,9}} )?(?:any|an?)|free of) (?:(?!match)\w{{1,10}} )?{_ERROR}\b"
            r"(?: or \w{1,12})?|\berror.free\b"
            r"|\b(?:no|without(?: any)?|not any) (?:(?:unmatched|unclosed|mismatched|extra|stray)(?:,| or| and)? ){1,3}"
            r"|\b(?:nothing|none|no \w{1,12})(?: is| are)? (?:left|stays?|remains?) (?:open|unclosed|unmatched)"
            r"|(?:没有?|无|不存在|未|不含|不包含|[找看]不[到出])(?:发现|出现|找到|检测到|任何|匹配|括号){0,3}"
            rf"{_DENIED_ZH}(?:[或和]{_DENIED_ZH}){{0,3}}",
            " faultless ",
        ),
        (
            rf"(?<![a-z])(?:(?:character|char) )?"
            r"(?:positions?|index|indices|pos|idx|characters?|char|symbol|location|(?<=is )number)"
            rf"(?: number| no)? ?(?:(?:is|would be|should be|of)(?: at)? |[:=#] ?)?(?:is:? )?({_N})(?!th)",
            r"@\1",
        ),
        (
            r"(?:位置|索引|下标|序号)(?:编号|数字)?"
            rf"(?:[就则即]?是|(?:应该?|[记定视即]|等于)[是为]?|为|在|[:=])?:? ?({_N})(?![个种])",
            r"@\1",
        ),
        # "The first position where ..." asks for a position, and does not name position 1.
        (
            rf"\b1th(?= {_UNIT} (?:where|that|which|at which|to|with|without|causing|of(?! the s))\b)",
            "earliest",
        ),
        (rf"(?:the )?(?<!\d)({_N})th {_UNIT}\b", r"@\1"),
        (rf"(?:the )?(?<!\d)({_N})th(?: 1\b)?(?= ?(?:$|[.\n{BOX_CLOSE}]|or\b|is\b))", r"@\1"),
        (
            rf"第({_N})(?:个?(?:字符|括号(?!错误的)|符号|位置)|号?位置?|处(?!错)|个?(?=[,。.\n或到至和是就最首{BOX_CLOSE}]|$)"
            r"|个(?=(?:出错|有误|错了)了?(?:$|[,。\n])))",
            r"@\1",
        ),
        (
            rf"@{_N}(?:(?!, and @)(?: ?,)? ?\(?{_OR} ?@?{_N}| ?, ?@?{_N}(?= ?(?:$|[,.。\n]|and|or|和|或))){{1,50}}",
            "@?",
        ),
        # "Not at 4 but at 8" is "at 8".
        (r"\bnot (?:at )?@?\d{1,9}(?:,? as [\w ]{1,30})?,? but |不[在是]@?\d{1,9},?而", ""),
        # The position of an opener is not the answer.
        (
            r"((?:[(\[{<]|\bopen(?:er|ed|ing \w{1,12})|[左开]括号) ?"
            r"(?:(?:opened |that is |that was )?(?:at|in|from|on) |位于|在| \())@\d{1,9}",
            r"\1#",
        ),
        (r"\b((?:unclosed|left open|still open)(?: brackets?)?:? (?:from )?)@\d{1,9}", r"\1#"),
        (r"@\d{1,9}((?:处|上)?(?:的|打开的)(?:[左开]括号|[(\[{<]))", r"#\1"),
    ]
]


def simplify(text: str) -> str:
    """Rewrite numbers as digits and known phrases as tokens."""
    text = to_digits(_WORDLESS_RUN.sub(r"\1\2", text))
    for pattern, replacement in _SIMPLIFICATIONS:
        text = pattern.sub(replacement, text)
    return text
