"""Checks a *walk*: text that goes through a sequence one symbol at a time, and shows the stack after each.

A trace item shows a walk, and a reply to a completion item may hold one. Each line is parsed into claims, in English or
Chinese, in the layout of BBH's prompt: `[ ; stack: ( [`. The first false claim is the walk's fault.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Literal, NamedTuple

from dyck_inspect.core.brackets import CLOSERS, OPENERS, closing, spaced, stacks
from dyck_inspect.core.text import excerpt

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

FaultKind = Literal[
    "dropped_entry",
    "added_entry",
    "changed_entry",
    "swapped_entries",
    "skipped_symbol",
    "misread_symbol",
    "extra_symbol",
    "wrong_reversal",
]

_SUBJECTS: dict[Role, str] = {
    "symbol": "the next symbol",
    "stack": "the stack",
    "final_stack": "the final stack",
    "pops": "the order of popping",
    "closers": "the answer",
}
_LONGEST_GAP = 4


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


@dataclass(frozen=True, slots=True)
class Fault:
    """The first false claim of a walk."""

    claim: Claim
    kind: FaultKind
    expected: str
    read: int
    """How many symbols the steps before it had read."""
    depth: int
    """How many brackets were open before the step."""

    def words(self) -> str:
        """Give the kind, the depth and the correction."""
        given, expected = (excerpt(spaced(side)) or "nothing" for side in (self.claim.brackets, self.expected))
        correction = f"{_SUBJECTS[self.claim.role]} should be {expected} but is given as {given}"
        if self.kind == "skipped_symbol" and self.claim.role != "symbol":
            correction = f"the walk ends with {expected} still to read"
        return f"{self.kind.replace('_', ' ')} at depth {self.depth}, where {correction}"


def first_fault(symbols: str, claims: Sequence[Claim]) -> Fault | None:
    """Run the real stack over `symbols`, and return the first claim that disagrees with it. No closer may be bad."""
    true_stacks = stacks(symbols)
    stack, read = "", 0
    step, before = None, (0, 0)
    for claim in claims:
        if claim.step != step:
            step, before = claim.step, (read, len(stack))
        if claim.role == "symbol":
            if claim.brackets != (expected := symbols[read : read + 1]):
                shown = "".join(one.brackets for one in claims if one.role == "symbol")
                return Fault(claim, _symbol_fault(symbols[read:], shown[read:]), expected, *before)
            stack, read = next(true_stacks), read + 1
        elif claim.role != "stack" and read < len(symbols):
            return Fault(claim, "skipped_symbol", symbols[read:], *before)
        elif claim.brackets != (expected := _written_as(claim.role, stack)):
            is_stack = claim.role in ("stack", "final_stack")
            kind = _stack_fault(expected, claim.brackets) if is_stack else "wrong_reversal"
            return Fault(claim, kind, expected, *before)
    return None


def _written_as(role: Role, stack: str) -> str:
    if role == "closers":
        return closing(stack).replace(" ", "")
    return stack[::-1] if role == "pops" else stack


def _stack_fault(expected: str, given: str) -> FaultKind:
    if len(given) != len(expected):
        return "dropped_entry" if len(given) < len(expected) else "added_entry"
    return "swapped_entries" if sorted(given) == sorted(expected) else "changed_entry"


def _symbol_fault(unread: str, shown: str) -> FaultKind:
    """Tell whether a symbol was misread, skipped or added. Both texts start where the walk leaves the input.

    Each explanation aligns the rest of the two in its own way, and the one under which they agree for longest wins.
    """
    if not unread:
        return "extra_symbol"
    # The end marks match each other, which favours an alignment in which the walk and the input end together.
    unread, shown = f"{unread}.", f"{shown}."
    gaps = range(1, _LONGEST_GAP + 1)
    agreements: dict[FaultKind, int] = {
        "misread_symbol": agreement(unread[1:], shown[1:]),
        "skipped_symbol": max(agreement(unread[gap:], shown) for gap in gaps),
        "extra_symbol": max(agreement(unread, shown[gap:]) for gap in gaps),
    }
    return max(agreements, key=agreements.__getitem__)


def agreement(one: str, other: str) -> int:
    """Count the symbols at the start that two texts share."""
    return sum(takewhile(bool, map(eq, one, other)))
