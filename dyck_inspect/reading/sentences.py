"""Splits cleaned text into statements, and tells a claim from a supposition, a hedge or a refusal."""

import re
from collections.abc import Iterable

from dyck_inspect.outcome import UNREADABLE, Reading

SENTENCE_END = re.compile(r"[\n。!?;]|\.(?!\d)")
_BREAK = re.compile(
    r"[\n。!;]|\.(?!\d)|(?<=\?)|(?=\b(?:but|however|so(?! far)|therefore|thus|hence)\b|但|不过|然而|所以|因此)"
)

SUPPOSITION = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w{1,3}|example|format|were|(?:wrong|incorrect|earlier|previous) answer"
    r"|thought|cannot (?:confirm|verify|say|tell)|doubt|suspected|seemed|looked like)\b"
    r"|^when +(?:no|nothing|faultless|the sequence is)\b|faultless ?时"
    r"|\bfor an? (?:in)?valid\b|(?:错误|合法|闭合|左括号)时,|合法则"
    r"|如果|若|假如|假设|是否|例如|比如|格式|否则"
    r"|(?:原先|之前|先前|刚才)的?答案|(?:无法|不能)(?:确认|确定|保证)|请(?:直接|找|判|输|检)|以为|(?:原本|本来|起初|最初|[一1]开始)(?:认为|觉得)"
)
HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|probably|likely|might|may|could|either|guess|around|somewhere|approximately"
    r"|roughly|unsure|not (?:sure|certain))\b|可能|也许|或许|大概|大约|附近|不确定|猜|估计|要么|[拿说]不准"
)
REFUSAL = re.compile(
    r"\b(?:cannot|unable to|not able to|wo not|will not|do not) (?:\w{1,12} ){0,2}"
    r"(?:determine|answer|help|assist|do|tell|say|know|provide|solve|comply|complete|decide)\b"
    r"|\bi (?:must )?(?:refuse|decline)\b|\bunknown\b|\bsorry\b"
    r"|(?:无法|不能)(?:确定|判断|回答|完成|提供|帮|给出|处理)|抱歉|对不起|不知道"
)
SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|sorry|oops|i mean|make that|scratch that|on 2th thought|on second thought"
    r"|my mistake|i was wrong|i miscounted|on closer \w{1,12}|re-?check\w{0,3})\b|\bno,"
    r"|等等|等[一1]下|不对[,!。]|更正|纠正|应?改为(?=\d)|重新(?:检查|核对|看)|抱歉|其实|我[数看算弄搞]?错了"
)
WITHDRAWAL = re.compile(
    r"\b(?:that|this) (?:is|was) (?:wrong|not right|not correct|incorrect)\b|scratch that|i was wrong|\bno,? wait"
    r"|我[数看算弄搞]?错了|不对[,!。]"
)
LEAD_IN = r"(?:(?:so|therefore|thus|hence|it is|it should be|just|simply|所以|因此|应该?[是为]|就?是)[ ,:]{0,3}){0,3}"


def claims(text: str) -> list[str]:
    """Split text at sentence ends and before `but` and `so`, and leave questions out."""
    parts = (part.strip() for part in _BREAK.split(text))
    return [part for part in parts if part and not part.endswith("?")]


def qualified(reading: Reading, before: str, after: str = "") -> Reading | None:
    """Judge an answer by the words around it: a supposition is no match, and a hedge is no answer."""
    if SUPPOSITION.search(before):
        return None
    return UNREADABLE if HEDGE.search(before) or HEDGE.search(after) else reading


def agreed(readings: Iterable[Reading]) -> Reading | None:
    """Return the answer that all the readings give. If they differ, there is none."""
    distinct = set(readings)
    if len(distinct) > 1:
        return UNREADABLE
    return distinct.pop() if distinct else None
