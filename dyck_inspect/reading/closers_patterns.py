"""The sentence forms that give closing brackets. They match the output of `cleaning.clean`."""

import re

from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, EMPTY
from dyck_inspect.reading.sentences import LEAD_IN

_CLOSER = r"[)\]}>]"
OPENER = re.compile(r"[(\[{<]")
RUN = re.compile(r"[()\[\]{}<>][()\[\]{}<> ,]*")
# Words between the closers of one answer: "] and then )".
_JOINER = (
    r"(?:and|then|next|finally|lastly|followed by|add|append|with|an?|another"
    r"|和|与|以及|然后|再|接着|最后|是|加上?|补上?)"
)
# Drop the parentheses of prose, and join closers that words or line ends keep apart.
PREPARATIONS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (EMPTY, " "),
        (r"\(\w[^()\[\]{}<>\n]{0,200}\)| :-?\)(?= ?$)", " "),
        # Parentheses of prose that end in the answer: "(the answer is ] ))".
        (rf"\((\w[^()\[\]{{}}<>\n]{{0,200}}(?:{_CLOSER} {{0,2}}){{1,200}})\)", r" \1."),
        (rf"(?<={_CLOSER})[ ,]{{0,4}}(?:{_JOINER}[ ,]{{0,4}}){{1,4}}(?={_CLOSER})", " "),
        (rf"^ ?({_CLOSER}) ?\n(?= ?{_CLOSER} ?$)", r"\1"),
    ]
]

# Punctuation around an answer that stands alone.
EDGE = f" .。!:→•{BOX_OPEN}{BOX_CLOSE}"
START = re.compile(rf"[- :→•]{{0,4}}{LEAD_IN}(?:(?:to )?(?:add|append) )?")
# After brackets, this makes them a guess or leaves them unfinished.
ALTERNATIVE = re.compile(r"\?|\.\.\.|[x×] ?\d|\(?(?:or\b|或|还是|/)")
# What may follow an answer. After other words a bracket is being talked about, as in "] closes [".
AFTER_ANSWER = re.compile(
    rf"$|[.。!;:(—→{BOX_CLOSE}]|- "
    r"|(?:because|since|as|which|to|in|at|respectively|for|giving|so|and (?:the|nothing|it|that|you|we)|makes)\b"
    r"|因为|即可|就|来|以|即|才|这"
)
_SUBJECT = (
    r"(?:clos(?:ing|e) (?:\w{1,12} )?(?:brackets?|parenthes[ei]s|sequence|symbols?|characters?|string|order|part)"
    r"|closers?|completion|continuation|suffix|result|rest(?: of the sequence)?"
    r"|(?:missing|remaining|required|needed) (?:brackets?|parenthes[ei]s|symbols?|characters?|part|sequence)"
    r"|(?:complete|completed|full|final|whole|balanced|closed) (?:sequence|string|word))"
)
# Words before the answer that name it outright: "the closing brackets are".
STATED = re.compile(
    rf"\b{_SUBJECT}(?: [^:,]{{0,80}}?)? ?(?:\b(?:is|are|be|becomes)\b ?:?|[:=→]) ?$"
    r"|(?:[闭右]合?括号|缺[少失]的|补全|补齐|剩余|完整|结果)[^:,]{0,20}?(?:[是为] ?:?|:) ?$"
)
# One closer may be any bracket that the reply talks about, so it needs words that make it the answer.
ONE_IS_NEEDED = re.compile(
    r"\b(?:need|add|append|requir|miss|writ|put|tack|finish|complet|clos(?:e it|ed (?:by|with))|follow|next|takes|be\b)"
    r"|需|缺|少|差|加|添|补|接|写|用|: ?$"
)
# Words before, and then after, brackets that belong to the input or are being rejected.
NOT_THE_ANSWER = re.compile(
    r"\b(?:not|never|instead of|rather than|so far|found|present|existing|seen|already|contains?|step|read"
    r"|encounter\w*|position|(?:input|prefix) ends)\b|(?:input|stack|given)(?: is| was|:)? ?$|^[ \d.:-]{1,9}$"
    r"|不是|不需|不能|不要|而非|已有|已经|遇到|读入|(?:栈|输入)[为是:]? ?$"
)
DISOWNED = re.compile(r"(?:is|are|would be) (?:wrong|incorrect|not)\b|at position|already|in the input|是错|不对|已")
STEP = re.compile(r"\b(?:first|then|innermost|outermost|top)\b|先|然后|栈顶")
LIST_NUMBER = re.compile(r"[a-z0-9:;]$")
CONCLUSIONS = ("so", "therefore", "thus", "hence", "所以", "因此")
