"""Patterns for a sentence that names the place of the first fault, in the tokens of `place_tokens.py`."""

from dyck_inspect.reading.cues import END, LEAD_IN, TURN
from dyck_inspect.reading.form import Prose
from dyck_inspect.reading.place_tokens import FAULT, NUMBER, PLACE

LIMITS = r"""(?x:
    [ ,(]*(?:(?:only|except|apart|when)\b|除  # "valid except for"
    | (?:to|for|in|at|with)\ (?:.{0,20}?(?:part\b|half|point|except|FIRST|@)  # "valid for the most part"
    | (?!FAULTLESS|(?:th\w+|its?|an?y?|all|no|order)\b)))  # any such phrase but "in this case" or "with no errors"
)"""
CLEARS = r"""(?x:
    ^(?!.*\b(?:yes|indeed|would|before)\b|so\ @HELD\ is\ correct\W*$)[^@]*?  # it does not confirm the answer
    (?:FAULTLESS\ (?:\w+\ )?(?:in\ )?@HELD  # "no error at position 4"
    | @HELD\ ?(?:(?:is|has|was|does|actually)\ |[处并是]|其实)*  # "position 4 is"
      (?:FAULTLESS|不是ERROR|(?:can\ )?not\ (?:be\ |where\ )?the\ ERROR
      | (?:fine|ok|valid|correct|right(?!\ \w)|match|an\ open|匹配|正确)  # "fine"
      (?!.*(?:WRONG|UNCLOSED|nothing|not\ have|without(?!\ FAULTLESS)|lack))))  # and no fault of that place follows
)"""

_FIGURE = rf"-1|{NUMBER}"
MAY_CORRECT = rf"""(?x:
    ^(?!.*(?:\beither\b|WRONG\ clos))(?:{TURN.pattern})?[ ,]*  # no further fault, and no opener that lacks a closer
    (?:(?:the\ (?:(?:clos\w+|bracket|character|symbol|stack|[)\]}}>])\ )+(?:at|in)\ )?@\d+  # "the ] at position 7"
        (?:(?!FIRST)[^@(\[{{<]){{0,80}}?{FAULT}  # "is wrong"
      | {FAULT}[^@]{{0,20}}@)  # "unexpected ] at position 7"
)"""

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
