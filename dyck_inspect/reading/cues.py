"""The English and Chinese words that show what a statement is for, whatever the kind of answer."""

import re

MARKER = re.compile(
    r"⟦|^a ?:|\bans\b ?[:=]?|(?:(?<!long )(?<!this )answer|\boutput|\bsolution|return value|答案|回答|答|输出(?:结果)?|最终结果)"
    r"(?: (?:to|for) th\w+(?: [\w-]+){1,3}?| here| [a-d](?=:)| ?\([^()]{1,40}\))? ?"
    r"(?:(?:is|(?:would|should|will|must)(?: therefore)? be)\b"
    r"(?! (?:correct|right|consistent|helpful|unique|verified|made|\w+ed (?:on|by|from)|1.\w+ed|the reverse)\b) ?:?|(?:就|应该?|即)?[是为取](?!正确|从) ?:?"
    r"|如下:?|[:=→—]|- |$|(?<=answer )(?=\d))"
)
MARKER_SIGNS = ("⟦", "a:", "ans", "output", "solution", "return value", "答", "输出", "最终结果")
LEAD_IN = (
    r"(?:(?:so|therefore|thus|hence|it is|it should be|just|simply|still|indeed|clearly|actually|i (?:mean|think)|wait"
    r"|sorry|yes|or|maybe|no,|correction|edit|update|i miscounted|apologies|更正|不,|所以|因此|其实|应?改为|应该?[是为]|就?是的?|有(?=[,:]))[ ,:.]*){0,4}"
)
# What may follow an answer. After other words it is being talked about, as in "2 brackets" or "] closes [".
END = (
    r"(?= ?(?:$|[.!?;,:=()\]}>—→/⟧]|- |(?:because|since|as|which|where|when|with|to|in(?! total)|out of|at|for|giving|respectively|due"
    r"|and (?:the|nothing|it|that|you|we))\b|因为|由于|[即就来以才这处]))"
)
# A line above an answer that makes it something else: "Number of open brackets:".
OTHER_LABEL = re.compile(
    r"number of|\b(?:count|length|total|depth|stack|input|original|given seq|verif|check|reduc|remov|open(?:ing|ers)?\b"
    r"|unclosed|unmatched|left\b|expected|found|confidence|finally \w|then\b|next\b)|长度|数量|个数|栈|输入|验证|未闭合"
)
CONCLUDING_LABEL = re.compile(r"\b(?:so|thus|final|result|correct|position|sequence|get|give)|结[果论]|位置|序列")
# What may follow a loose description, if the reply still ends on it.
AFTERWORD = re.compile(
    r"(?!.*(?:\b(?:let(?! me know)|next|continue|move on|now (?:we|i))\b|接下来|继续))"
    r"(?:th(?:is|at|ese|e (?:sequence|string|rest|remaining))|it\b|so\b|therefore|thus|hence|because|since|but|hope"
    r"|each|every|all|now|let me know|feel free|would you|这|现在|所[有以]|因[此为]|但|希望|如[有需]|\(.*\)\.?$)"
)
CONTRAST = re.compile(r"\b(?:but|however|although)\b|但|不过|然而")
TURN = re.compile(rf"{CONTRAST.pattern}|\b(?:so(?! far)|therefore|thus|hence)\b|所以|因此|综上|故")
CONCLUSION = re.compile(rf"^(?:{TURN.pattern})|\b(?:correct|final|should|result|complet)|正确的|最终|结果|补全|应")
SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correcti(?:on|ng)|revised|^edit|^update|apologies|sorry|oops|i mean|scratch that|hold on|hmm|^or"
    r"|on (?:second thought|reflection|closer)|my mistake|i was wrong|looking again|once more|miscounted|re-?(?:check|count|examin)\w*)\b"
    r"|^alternatively|^it should be|^no,|^不,|^应该是|^或|等等|等一下|不对[,!.]|[更纠]正|改为|重新|再[检看]|抱歉|其实|我.?错了"
)
WITHDRAWAL = re.compile(
    r"(?:\b(?:wait|no|but|however|actually|oops|sorry|hmm)\W+(?:that|this)(?: answer| sequence)?|\bmy answer) "
    r"(?:(?:is|was) (?:still )?(?:wrong|incorrect)|\w+ not (?:\w+ )?(?:right|correct|prop|it\b))|i was wrong|^that was a mistake"
    r"|(?:scratch|retract|ignore|disregard) (?:that\W*$|(?:my|the) (?:\w+ )?answer)|\bno,? wait|我.?错了|(?:^\W*|答案)不对|take that back"
    r"|that can ?not be right|\bi (?:can ?not|am unable to) (?:determine|tell|decide|answer)|^我?无法(?:确定|判断)"
)
# Words against `HELD`, which stands for the answer given so far.
DENIAL = r"(?:\b(?:is not|not be)(?: in| at)? |不[是在])@?HELD|HELD(?: is not the (?:answer|FIRST)|不是)|(?<!@)HELD is (?:wrong|WRONG)"
SUPPOSITION = re.compile(
    r"\b(?:if(?! i.{0,9} not mistaken| \w+ count from 1)|whether(?![^,]*,)|unless|otherwise|suppose|assuming(?! 1)"
    r"|example|eg|for instance|comparison|(?:i|first|initially) thought|(?:wrong|incorrect|WRONG) answer|you said|doubt that"
    r"|can ?not confirm|not (?:think|true)|(?:for |^)an? valid|0.(?:based|index\w*))\b|从0|^when (?:no|FAULTLESS|the seq)|^had "
    r"|\b(?:after|once|by) (?:fix|replac|remov)|\bwith .{0,40}(?:replaced|removed)|如果|若(?!从1)"
    r"|假[如设]|是否|[例比]如|相比|[去删]掉|否则|以为[^,]{0,50}$|[先前才]的答案|不能?[认说]|请[直找判输检]"
    r"|(?:误|法|FAULTLESS ?)[时则]|[修改][正成复].{0,9}后(?!的)"
)
IN_PASSING = re.compile(r"^\(|^(?!so\b|th(?:us|erefore)).*\bwould\b|(?:initial|earlier|previous) answer")
HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ye]|probably|likely|(?:might|may|could)(?! not)|either|guess|around|near|somewhere|roughly"
    r"|approximately|unsure|not (?:sure|certain)|alternatively|^or)\b|^或|可能|[也或]许|大[概约]|不确定|猜|要么"
)
# What joins an answer to another, and what else makes it a guess or leaves it unfinished.
AND_ALSO = r"[ ,(]*+(?:or|and|to|through|[/;→-]|或者?|还是|[和与到至])?[ •]*+(?:maybe |possibly |perhaps |at )?"
DOUBT = re.compile(rf"[ ,(⟧]*(?:\?|\.\.\.|[x×] ?\d|(?:i think, )?or\b|或|还是|附近|左右|之[前后]|{HEDGE.pattern})")
REFUSAL = re.compile(
    r"(?:can ?not|n't|unable to|not able to|will not|do not) (?:\w+ ){0,2}(?:determine|answer|help|assist|tell|say"
    r"|know|provide|solve|comply|complete|decide)|\bi (?:must )?(?:refuse|decline)|unknown|sorry"
    r"|(?:无法|不能)(?:确定|判断|回答|完成|提供|帮|给出)|抱歉|对不起|不知道"
)
