"""What a line of a walk claims, in the layout that BBH's prompt teaches, in English or Chinese."""

import re
from typing import Literal, NamedTuple

from dyck_inspect.brackets import CLOSERS, OPENERS

Role = Literal["symbol", "stack", "final_stack", "pops", "closers"]

BRACKET = f"[{re.escape(OPENERS + CLOSERS)}]"
_LIST = rf'((?:{BRACKET}|[ ",、]|and\b|empty\b|nothing\b|空)*+)'
_STEP = re.compile(rf"(?:({BRACKET}) *+)?[;；]? *+(?:stack|栈)[:：]{_LIST}")
_LIST_ENDS = r"(?=[.。]|$|(?:one by one )?in that order)"
_ENDING: dict[Role, re.Pattern[str]] = {
    "final_stack": re.compile(rf"(?:final stack is|最终的栈是){_LIST}{_LIST_ENDS}"),
    "pops": re.compile(rf"(?:pop out|依次弹出){_LIST}{_LIST_ENDS}"),
    "closers": re.compile(rf"(?:So, we need|the answer is|答案是){_LIST}{_LIST_ENDS}"),
}
_BRACKETS = re.compile(BRACKET)


class Claim(NamedTuple):
    """One thing that a step says: which symbol it reads, what the stack holds, or how the stack is emptied."""

    step: int
    role: Role
    brackets: str


def claims_of(step: int, line: str) -> list[Claim]:
    """Return all that a line claims. Its number has been taken off."""
    if not (match := _STEP.fullmatch(line.rstrip(".。"))):
        return ending_claims(step, line)
    stack = Claim(step, "stack", brackets_in(match[2]))
    return [Claim(step, "symbol", match[1]), stack] if match[1] else [stack]


def ending_claims(step: int, line: str) -> list[Claim]:
    """Return what a line claims about the end of a walk."""
    return [
        Claim(step, role, brackets_in(match[1]))
        for role, pattern in _ENDING.items()
        for match in pattern.finditer(line)
    ]


def brackets_in(text: str) -> str:
    """Keep the brackets of a text, and drop all else."""
    return "".join(_BRACKETS.findall(text))
