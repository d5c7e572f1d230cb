"""The English and Chinese words that show what a statement is for, whatever the kind of answer."""

import re

_SO = r"so(?! far)|therefore|thus|hence"
_ABOUT_THE_ANSWER = r"correct|right|consistent|verified|unique|made|\w+ed (?:on|by|from)|1.\w+ed|the reverse"
MARKER = re.compile(
    r"⟦|^a ?:|\bans\b ?[:=]?|(?:(?<!long |this )answer|\boutput|\bsolution|return value|答案?|输出(?:结果)?|最终结果)"
    r"(?: (?:to|for) th\w+(?: [\w-]+){1,3}?| here| [a-d](?=:)| ?\([^()]{1,40}\))? ?"
    rf"(?:(?:is|(?:would|should|will|must)(?: therefore)? be)\b(?! (?:{_ABOUT_THE_ANSWER})\b) ?:?"
    r"|(?:就|即|应该?)?[是为取](?!正确|从) ?:?|如下:?|[:=→—]|- |$|(?<=answer )(?=\d))"
)
MARKER_SIGNS = ("⟦", "a:", "ans", "output", "solution", "return value", "答", "输出", "最终结果")
LEAD_IN = (
    rf"(?:(?:{_SO}|it is|it should be|just|simply|still|indeed|clearly|actually|i (?:mean|think|miscounted)|wait|yes"
    r"|sorry|apologies|or|maybe|no,|correction|edit|更正|不,|所以|因此|应?改为|应该?[是为]|就?是|有,)[ ,:.]*){0,4}"
)
# What may follow an answer. After other words it is being talked about, as in "2 brackets" or "] closes [".
END = (
    r"(?= ?(?:$|[.!?;,:=()\]}>—→/⟧]|- |(?:because|since|as|which|where|when|with|to|in(?! total)|out of|at|for|due"
    r"|and (?:the|it|nothing))\b|因为|[即就来以处]))"
)
# A line above an answer that makes it something else: "Number of open brackets:".
OTHER_LABEL = re.compile(
    r"number of|\b(?:length|depth|stack|input|verif|check|open|unclosed|unmatched|finally \w|then\b)"
    r"|\bcount|长度|数量|栈|输入|验证"
)
# What may follow a loose description, if the reply still ends on it.
AFTERWORD = re.compile(
    r"(?!.*(?:\b(?:let(?! me know)|next|continue)\b|接下来|继续))"
    rf"(?:(?:{_SO}|this|that|the (?:sequence|rest)|it|hope|each|all|now|let me know|feel free|would you)\b"
    r"|这|现在|所以|因[此为]|希望)"
)
CONTRAST = re.compile(r"\b(?:but|however|although)\b|但|不过|然而")
TURN = re.compile(rf"{CONTRAST.pattern}|\b(?:{_SO})\b|所以|因此|综上|故")
CONCLUSION = re.compile(rf"{TURN.pattern}|\b(?:correct|final|result|complet|position|sequence|give)|最终|结[果论]|序列")
SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|^edit|sorry|oops|i mean|hold on|hmm|^or|second thought|my mistake"
    r"|on reflection|miscounted|looking again|re-?(?:check|count|examin)\w*)\b"
    r"|^it should be|^no,|^不,|等等|等一下|其实|不对[,!.]|[更纠]正|改为|重新|抱歉"
)
WITHDRAWAL = re.compile(
    r"\b(?:wait|no|but|however|actually|sorry|hmm)\W+(?:that|this) (?:(?:is|was) (?:still )?(?:wrong|incorrect)"
    r"|\w+ not (?:\w+ )?(?:right|correct|it\b))|i was wrong|^that (?:was a mistake|can ?not be right)|^no$"
    r"|(?:scratch|retract|ignore|take) (?:that(?: back)?(?:,|\W*$)|(?:my|the) answer)|this answer is (?:wrong|inc)"
    r"|\bi can ?not (?:determine|tell)|我.?错了|(?:^|答案)不对|^我?无法确定"
)
# Words against `HELD`, which stands for the answer given so far.
DENIAL = r"(?:\bis not(?: at)? |不[是在])@?HELD|HELD is not the (?:answer|FIRST)|(?<!@)HELD is (?i:wrong)"
SUPPOSITION = re.compile(
    r"\b(?:if(?! i.{0,9} not mistaken| \w+ count from 1)|whether(?![^,]{0,200},)|unless|otherwise|suppose|example|eg"
    r"|assuming(?![^,]{0,40}\b1\b)|for instance|comparison|(?:i|initially) thought|you said"
    r"|(?:(?i:wrong)|incorrect) answer|doubt that|not think|(?:for |^)an? valid|0.(?:based|index\w*))\b|^when FAULTLESS"
    r"|\b(?:after|once|by) (?:fix|replac|remov)|\bwith .{0,40}replaced"
    r"|从0|如果|若(?!从1)|假[如设]|是否|[例比]如|相比|以为(?!.{0,50},)|否则|FAULTLESS ?[时则]|修[正改].{0,9}后(?!的)"
)
IN_PASSING = re.compile(rf"^\(|^(?!(?:{_SO})\b).*\bwould\b|(?:initial|earlier|previous) answer|[前才]的答案")
HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ye]|probably|likely|(?:might|may|could)(?! not)|either|guess|around|near|unsure"
    r"|approximately|not (?:sure|certain)|alternatively|^or)\b|^或|可能|[也或]许|大[概约]|不确定|猜|要么"
)
# What joins an answer to another, and what else makes it a guess or leaves it unfinished.
AND_ALSO = r"[ ,(]*+(?:or|and|to|[/;→或和与到至-])?[ •]*+"
DOUBT = re.compile(rf"[ ,(⟧]*(?:\?|\.\.\.|[x×] ?\d|(?:i think, )?or\b|或|还是|附近|左右|之[前后]|{HEDGE.pattern})")
REFUSAL = re.compile(
    r"(?:can ?not|n't|unable to|will not|do not) (?:\w+ ){0,2}(?:determine|answer|help|assist|tell|know|provide"
    r"|complete|decide)|unknown|sorry|(?:无法|不能)(?:确定|判断|回答|完成|提供)|抱歉|不知道"
)
