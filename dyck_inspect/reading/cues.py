"""Patterns for the English and Chinese words that mark an answer, hedge it, correct it or take it back.

They serve every kind of item. Long patterns are in verbose mode, `(?x:…)`, which ignores spaces. So a literal space is
escaped in them, and in every pattern that is interpolated into them. Capitals and `@` are tokens of `place_tokens.py`.
"""

import re

_SO = r"so(?!\ far)|therefore|thus|hence"

_MARKER_WORD = r"""(?x:
    (?<!long\ |this\ )answer|\boutput|\bsolution|return\ value  # but "this answer" speaks of an earlier one
    | 答案?|输出(?:结果)?|最终结果
)"""
_WHICH_ANSWER = r"\ (?:to|for)\ th\w+(?:\ [\w-]+){1,3}?|\ here|\ [a-d](?=:)|\ ?\([^()]{1,40}\)"
_ABOUT_THE_ANSWER = r"""(?x:
    correct|right|consistent|verified|unique|made|1.\w+ed|the\ reverse
    | \w+ed\ (?:on|by|from|(?:properly|correctly)(?=\.?$))  # how it was reached
)"""
_GIVES = rf"""(?x:
    (?:is|(?:would|should|will|must)(?:\ therefore)?\ be)\b(?!\ (?:{_ABOUT_THE_ANSWER})\b)\ ?:?  # not "is correct"
    | (?:就|即|应该?)?[是为取](?!正确|从)\ ?:?|如下:?  # the same in Chinese
    | [:=→—]|-\ |$  # a sign, or a heading with the answer below it
    | (?<=answer\ )(?=\d)  # nothing, as in "answer 7"
)"""
MARKER = re.compile(rf"⟦|^a ?:|\bans\b ?[:=]?|{_MARKER_WORD}(?:{_WHICH_ANSWER})? ?{_GIVES}")
SIGN_OF_A_MARKER = re.compile(r"⟦|a(?:\W{0,4}[:|]|nswer|(?<![a-z]a)ns)|output|solution|return|tl;dr|答|输出|最终")
"""A quick test on text that `plain_line` has not yet cleaned: without a match here, `MARKER` need not be tried."""

_FILLER = rf"""(?x:
    {_SO}|it\ is|it\ should\ be|just|simply|still|indeed|clearly  # it concludes
    | actually|i\ (?:mean|think|miscounted)|wait|yes|sorry|apologies|or|maybe|no,|correction|edit  # it corrects
    | 更正|不,|所以|因此|应?改为|应该?[是为]|就?是|有,
)"""
LEAD_IN = rf"(?:{_FILLER}[ ,:.]*){{0,4}}"
_AFTER_AN_ANSWER = r"""(?x:
    $|[.!?;,:=()\]}>—→/⟧]|-[ ]  # the end of its clause
    # a reason
    | (?:because|since|as|which|where|when|with|to|in(?!\ total)|out\ of|at|for|due|and\ (?:the|it|nothing))\b
    | 因为|[即就来以处]
)"""
END = rf"(?=\ ?{_AFTER_AN_ANSWER})"
"""What may follow an answer. A value followed by anything else is only mentioned, as in "2 brackets"."""

OTHER_LABEL = re.compile(
    r"""(?x:
        number\ of|\bcount|长度|数量  # the line below it is an amount, and no answer
        # or a step
        | \b(?:length|depth|stack|input|verif|check|open|unclosed|unmatched|finally\ \w|then\b)|栈|输入|验证
    )"""
)
AFTERWORD = re.compile(
    rf"""(?x:
        (?!.*(?:\b(?:let(?!\ me\ know)|next|continue)\b|接下来|继续))  # the work does not go on
        # it comments on the answer
        (?:(?:{_SO}|this|that|the\ (?:sequence|rest)|it|each|all|now)\b|这|该?序列[是为]|现在|所以|因[此为]
        | (?:hope|let\ me\ know|feel\ free|would\ you)\b|希望)  # or takes its leave
    )"""
)
CONTRAST = re.compile(r"\b(?:but|however|although)\b|但|不过|然而")
TURN = re.compile(rf"{CONTRAST.pattern}|\b(?:{_SO})\b|所以|因此|综上|故")
CONCLUSION = re.compile(rf"{TURN.pattern}|\b(?:correct|final|result|complet|position|sequence|give)|最终|结[果论]|序列")
REASON = re.compile(r"^(?:(?:this|that|it) is )?(?:because|since)\b|^(?:the )?reason\b|^这?是?因为|^由于|^原因")
SECOND_THOUGHT = re.compile(
    r"""(?x:
        \b(?:wait|actually|hold\ on|hmm|^or|second\ thought|on\ reflection)\b|等等|等一下|其实  # it hesitates
        | \b(?:looking\ again|re-?(?:check|count|examin)\w*)\b|重新  # it looks again
        | \b(?:correction|^edit|i\ mean)\b|^it\ should\ be|^no,|^不,|不对[,!.]|[更纠]正|改为  # it corrects itself
        | \b(?:sorry|oops|my\ mistake|miscounted)\b|抱歉  # it apologises
    )"""
)
EXPLANATION = re.compile(r"\W*(?:(?:explanation|note|reason\w*) ?:|why\?|(?:解[释析]|说明|原因|理由) ?:)")
STILL_WORKING = re.compile(
    r"""(?x:
        \b(?:let(?:\ me|\ us|\W?s)|i(?:\ will|\ ll|\ need\ to|\ should|\ must|\ want\ to))\b  # a plan
          (?!\ (?:know|explain|show|walk|break|elaborate))  # other than to explain
        | \b(?:(?:(?<!you\ want\ )to|double.?)\ ?(?:check|verify|confirm|be\ sure|make\ sure)|^(?:check|verify)ing)\b
        | 让我(?!们?来?(?:解释|说明))|(?:再|我来|需要)(?:检查|验证|确认|核对|看)|(?:检查|验证|确认|核对)一[下遍]|^嗯
        | \b(?:double.?check\w*|again|maybe|perhaps|alternatively|unless)\b|[也或]许|除非|再次|\?  # a doubt
    )"""
)
"""Words which show that an answer before them, or beside them, is a draft in reasoning that has no tags."""
WITHDRAWAL = re.compile(
    r"""(?x:
        \b(?:wait|no|but|however|actually|sorry|hmm)\W+(?:that|this)[ ]  # "wait, that"
          (?:(?:is|was)\ (?:still\ )?(?:wrong|incorrect)|\w+\ not\ (?:\w+\ )?(?:right|correct|it\b))  # "is wrong"
        # it admits a mistake
        | i\ was\ wrong|^that\ (?:was\ a\ mistake|can\ ?not\ be\ right)|^no$|this\ answer\ is\ (?:wrong|inc)
        | 我.?错了|(?:^|答案)不对
        | (?:scratch|retract|ignore|take)\ (?:that(?:\ back)?(?:,|\W*$)|(?:my|the)\ answer)  # it takes the answer back
        | \bi\ can\ ?not\ (?:determine|tell)|^我?无法确定  # it gives up
    )"""
)
# Words against `HELD`, which stands for the answer given so far.
DENIAL = r"(?:\bis not(?: at)? |不[是在])@?HELD|HELD is not the (?:answer|FIRST)|(?<!@)HELD is (?i:wrong)"
_LEADS_TO_PRONOUN = (
    r"(?:(?:but|however|(?:al)?though|except|actually|hmm|wait|no|on\ \w+\ thought|不过|但是?|然而|其实),?\ ?){0,3}"
)
PRONOUN = re.compile(
    rf"""(?x:
        ^{_LEADS_TO_PRONOUN}
        (?:(?:that|this|it)\b(?:\ (?:1|position|bracket|closer|character|symbol|step|thought)\b)?  # "that bracket"
          | [那这它][里个1一]?(?:位置|括号|步)?)
        | (?<=is\ FAULTLESS\ )there\b  # "there is no error there"
    )"""
)
RETRACTION = re.compile(
    rf"""(?x:
        {_LEADS_TO_PRONOUN}
        (?:(?:that|this)\ (?:(?:is|was)\ (?:wrong|incorrect)|\w+\ not\ (?:\w+\ )?(?:right|correct|true|it|work))
          (?:,?\ (?:though|however|actually))?  # with no reason after it, which would make it an explanation
        | (?:that|this|it)\ \w+\ not\ (?!the\ only).*,\ though  # "that does not close it, though"
        | [那这]并?不对
        )\W*$
    )"""
)
# Here "that is correct" speaks of the answer, and not of the bracket at that place.
CONFIRMATION = re.compile(
    r"(?:that|this|it) (?:is (?:correct|right|fine|ok|valid)|match)(?!.*\b(?:though|however|actually)\b)"
    r"|[那这它]是?正确"
)
AMOUNT = re.compile(
    r"""(?x:
        \b(?:length|depth|count|total|size|number\ of\ \w+)(?:\ of\ \w+\ \w+)?\ (?:is|was)\ (?:not\ )?\d++
        | (?<![@\d])\d++\ (?:brackets|characters|symbols|steps|thoughts)
        | (?:长度|深度|数量|[个总]数)并?不?[是为]\d++
    )"""
)
ENDS_ON_AMOUNT = re.compile(rf"{AMOUNT.pattern}(?: long)?\W*+$")
OTHER_AMOUNT = re.compile(
    r"(?:but|sorry|wait|i mean|no|it is|不|应?改为)\D{0,16}(?<!@)(?<!answer is )(?<!answer: )\d+\W*"
)
# The words between two answers of which either may be meant.
OR = re.compile(r"\bor\b|或|还是")
BETWEEN_ALTERNATIVES = re.compile(rf"[^,]{{0,24}}?[ ,(]*(?:{OR.pattern})[^,]{{0,40}}| ?/ ?")
SUPPOSITION = re.compile(
    r"""(?x:
        # a condition, and no mere phrase
        \b(?:if(?!\ i.{0,9}\ not\ mistaken|\ \w+\ count\ from\ 1)|whether(?![^,]{0,200},))\b
        | \b(?:unless|otherwise|suppose|assuming(?![^,]{0,40}\b1\b))\b|如果|若(?!从1)|假[如设]|是否|否则
        | \b(?:example|eg|for\ instance|comparison)\b|[例比]如|相比  # an example
        | \b(?:for\ |^)an?\ valid\b|^when\ FAULTLESS|FAULTLESS\ ?[时则]  # the task's rule
        # a view not held
        | \b(?:(?:i|initially)\ thought|you\ said|(?:(?i:wrong)|incorrect)\ answer|doubt\ that|not\ think)\b
        | 以为(?!.{0,50},)
        | \b0.(?:based|index\w*)\b|从0  # another way to count
        | \b(?:after|once|by)\ (?:fix|replac|remov)|\bwith\ .{0,40}replaced|修[正改].{0,9}后(?!的)  # a mended sequence
    )"""
)
IN_PASSING = re.compile(rf"^\(|^(?!(?:{_SO})\b).*\bwould\b|(?:initial|earlier|previous) answer|[前才]的答案")
HEDGE = re.compile(
    r"""(?x:
        \b(?:maybe|perhaps|possibl[ye]|probably|likely|(?:might|may|could)(?!\ not))\b|可能|[也或]许  # it may be so
        | \b(?:guess|unsure|not\ (?:sure|certain))\b|不确定|猜  # the model does not know
        | \b(?:around|near|approximately)\b|大[概约]  # it is roughly so
        | \b(?:either|alternatively|^or|^so\ does)\b|^或|要么  # it is one of several
    )"""
)
# What joins an answer to another, and what else makes it a guess or leaves it unfinished.
AND_ALSO = r"[ ,(]*+(?:or|and|to|[/;→或和与到至-])?[ •]*+"
DOUBT = re.compile(rf"[ ,(⟧]*(?:\?|\.\.\.|[x×] ?\d|(?:i think, )?or\b|或|还是|附近|左右|之[前后]|{HEDGE.pattern})")
REFUSAL = re.compile(
    r"""(?x:
        (?:can\ ?not|n't|unable\ to|will\ not|do\ not)\ (?:\w+\ ){0,2}  # "I cannot really"
          (?:determine|answer|help|assist|tell|know|provide|complete|decide)  # "tell"
        | unknown|sorry|(?:无法|不能)(?:确定|判断|回答|完成|提供)|抱歉|不知道
    )"""
)
