"""The sentence forms that give a position or say valid. They match the output of `position_phrases.simplify`."""

import re

from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, EMPTY
from dyck_inspect.reading.position_phrases import BROKEN, FAULT
from dyck_inspect.reading.sentences import LEAD_IN

_NUMBER = r"\d{1,9}(?!\d|\.\d|th)"
_PLACE = r"@(?:\d{1,9}|\?)"
# An answer without words: a number, -1 or the empty string.
_FIGURE = rf"(?:-1(?!\d|\.\d)|{EMPTY}|{_NUMBER})"
_GOOD = (
    r"(?:valid|balanced|well.formed|correct|legal|(?:properly|correctly|perfectly|fully) "
    r"(?:nested|matched|closed|paired|formed|balanced))"
)
_GOOD_ZH = r"(?:合法|有效|正确|平衡|(?:正确|完全|成功)?(?:匹配|配对|闭合|嵌套))"
# Any answer, in the group `value`.
_VALUE = (
    rf"(?P<value>{_PLACE}|#?{_FIGURE}|(?:{_GOOD}|none|empty|blank|faultless(?: +found)?)\b"
    r"|(?:合法|有效)(?:的?序列)?|正确|[无空](?!\w))"
)
# What may follow an answer. After other words a number is a count, as in "2 brackets".
_END = (
    rf"(?= ?(?:$|[.。!;,:(—{BOX_CLOSE})]|- |(?:because|since|as|where|which|when|with|due|for|in|and the)\b"
    r"|因为|由于|即|处|位|的?$))"
)

# Punctuation around an answer that stands alone.
EDGE = f" .。!,:>→•{BOX_OPEN}{BOX_CLOSE}"
_START = rf"(?:- )?{LEAD_IN}(?:(?:invalid|不合法|无效)[ ,:-]{{1,3}})?(?:at |在)?"
ALONE = re.compile(rf"{_START}[(\[]? ?{_VALUE} ?[)\]]?(?: ?\([^()\d]{{1,80}}\))?")
LINE = re.compile(rf"{LEAD_IN}\(?(?P<value>{_FIGURE})\)?(?: \([^()\d]{{1,80}}\))?")
LEADING = re.compile(rf"[ :→]{{0,3}}{_START}[(\[]?{_VALUE}\]?")
ENDS = re.compile(_END)
# After an answer, this makes it a guess or a list: "?", "or 6", "-6".
ALTERNATIVE = re.compile(
    rf" ?\?| ?[,(]? ?(?:or\b|或|还是)|(?: ?(?:[-/]|to|and|和|到|至) ?|[ ,]{{1,2}})@?{_NUMBER} ?(?:$|[^\w ]|\d|or|and)"
)

# The words between a fault and its place. They name no other place, and no bound or cause.
_GAP = r"(?:(?!\b(?:because|since|until|after|before|up to|than|from|not)\b|因为|由于|之[前后]|不[在是])[^@#]){0,90}?"
_AT = rf"{_GAP}(?P<value>{_PLACE})(?! ?(?:is|are) (?:fine|ok|{_GOOD})|之[前后])"
_FIRST = r"(?:\b(?:1th|earliest|the|only)\b|第1[个处次]|首[个次处]|最[早先])"
# The words between a fault and a bare number.
_IS = (
    r"(?: ?(?:position|index|location|bracket|character|closer|closing|occurs"
    r"|occurred|appears|happens|found|located|detected|point|is|at|be"
    r"|would|should|therefore|actually|in (?:the|this) (?:[\w-]{1,14} ){0,2}(?:sequence|string)|[:=]"
    r"|的|位置|编号|出现|发生|应该?|就|是|为|在)){1,6} ?"
)
# Sentences that name the first error outright.
STATED = [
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
# Sentences that put some fault at a place.
DESCRIBED = [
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
# A reply that begins with its answer: "7, because ...".
OPENING = re.compile(rf"\s*(?P<value>{_FIGURE}|{_PLACE}(?=[.。]))(?: ?[,:(—]| - | because| since|因为|。|\. (?=[a-z]))")
ANY_VALUE = re.compile(_VALUE)
ANY_PLACE = re.compile(rf"(?P<value>{_PLACE})")
# Words which show that a place is named for some other reason than a fault.
SOUND_PLACE = re.compile(
    rf"{_GOOD}|{_GOOD_ZH}|faultless|\b(?:fine|ok|okay|match\w*|pairs?|closes|open\w*|push\w*|pop\w*|after|from|let"
    r"|start\w* (?:with|from)|look\w*)\b|[入出]栈|之后|以后|从|左括号|看"
)
# A reply that goes on to "2." began a list, not an answer.
LIST_ITEM = re.compile(r"(?:^|\s)2[.:,)]")
# "There is also an error at ..." is not the first.
LATER_FAULT = re.compile(
    r"\b(?:also|another|2th \w{0,12} ?error|later|subsequent\w{0,2}|further|too)\b|另|还有1|第2个错|后续|也"
)

# "The sequence is valid."
WHOLE_IS_VALID = re.compile(
    r"(?:\b(?:sequence|string|input|expression|it|this|that|nesting|brackets|parentheses)"
    r"(?: [^\w]{1,200}| of length \d{1,9})?"
    r" (?:is|are|looks|appears to be|seems)(?: (?:an?|all|indeed|therefore|actually|\w{4,9}ly)){0,2} "
    rf"{_GOOD}|\bvalid ?: ?(?:true|yes)"
    rf"|^{LEAD_IN}(?:an? )?{_GOOD}(?: (?:bracket )?(?:sequence|string))?(?=$|[,:]| [-(—]))"
    r"|(?:序列|字符串|串|它|这|(?:输入的?|这串)(?:括号)?)(?:[^\w]{1,200})?(?:是|为|完全|整体|均|都|1个|确实|其实|实际上|应该|属于){0,4}"
    r"(?:合法|有效|正确|平衡|匹配的|符合(?:所有|全部)?(?:规则|要求))"
    rf"|^{LEAD_IN}(?:(?:完全)?(?:合法|有效)的?|完全匹配)(?=$|[,(])|,(?:是|为|属于)(?:1个)?(?:合法|有效)|序列(?:完全|全部)(?:匹配|配对)"
)
# "No errors." or "All brackets match." These count only if nothing is called broken.
PARTS_ARE_VALID = re.compile(
    rf"faultless|\b(?:all|every|each|everything)\b[^,]{{0,40}}?\b(?:{_GOOD}|match(?:ed|es)?|close[ds]?|pair(?:ed|s)?|nest(?:ed|s)?)\b"
    rf"|(?:所有|全部|每1?个|均|都)[^,]{{0,10}}?(?:{_GOOD_ZH}|有对应)"
    rf"|^{LEAD_IN}括号(?:匹配|配对|闭合|嵌套)(?:完全)?正确$"
)
# "Valid so far", and rules or plans that mention validity.
ONLY_IN_PART = re.compile(
    r"\b(?:up to|until|so far|before|through|prefix|otherwise|rest|other|except|apart|1th \d|at 1th|initially"
    r"|when|must|should|needs?|requires?|means|sequences"
    r"|check|verify|ensure|determine|make sure|middle|here|yet|not|step)\b"
    r"|前\d|前面|[之此目]前|为止|其[余他它]|除|初看|乍|中间|需要|要求|必须|是指|判断|步骤|[吗不]"
)
# After this, a statement is about the whole sequence, whatever part it began with.
ENTIRE = re.compile(r",(?: ?(?:which means|meaning)|这?(?:说明|表明|意味着)|(?= ?(?:and )?the (?:whole|entire)|整个))")
CLAUSE_BREAK = re.compile(rf" and (?=the|it)|—| because | since |{ENTIRE.pattern}")
ANY_FAULT = re.compile(FAULT)
ANY_BROKEN = re.compile(BROKEN)
