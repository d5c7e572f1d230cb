"""Finds the first wrong step (a *slip*) in a reply that works through the prefix and shows its stack.

Such a *walk* has a line for each symbol, which ends with the stack after it. A slip is only a diagnosis, and never
changes a score. Where a line could be read in another way, none is reported.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dyck_inspect.core.brackets import OPENERS
from dyck_inspect.core.outcome import Slip
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.kinds.walks import BRACKET, Claim, Fault, brackets_in, ending_claims, first_fault

_NEXT_QUESTION = re.compile("\nQ:")
_STACK_LINE = re.compile(r"[-*\s]*+(?:stack|栈)[*\s]*+[:：=]", re.IGNORECASE)
# BBH's layout, `3: [ ; stack: ( [`, and that of our own demonstrations.
_TAUGHT = re.compile(rf"\d{{1,9}}[:.] {BRACKET} [; ] ?stack:")
_ARROW = re.compile(r"[-=]>|→")
# Quotation marks, a list's marker, and an aside such as `(push)`, whose brackets are not symbols.
_DECORATION = re.compile(r"""[`'"*,]|^(?:[-+•]|\d{1,9}[.):])\s|\((?!empty\))[A-Za-z]{3}[^()]{0,40}\)""")
_BEFORE_STACK = re.compile(r"[:：=|]|\bstack (?:is now|is|becomes|now)\b", re.IGNORECASE)
_FIRST_BRACKETS = re.compile(f"{BRACKET}(?: *+{BRACKET})?")
_ABOUT_THE_TOP = re.compile("pop|match|top|弹出|出栈", re.IGNORECASE)
_STACK = re.compile(rf"(?:{BRACKET}| )*+")
_EMPTY = re.compile(r"\(?(?:empty|空)\)?|∅|\[\]", re.IGNORECASE)
_LINES_OF_ENDING = 3

_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|oops|actually|mistake|error|wrong|incorrect|correction|redo|again|start over|re-?check)|不对|重新|更正",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Walk:
    """A reply's first unbroken run of steps, and the lines that end it."""

    claims: list[Claim]
    steps: int
    lines: list[str]
    """The reply from its first step on, so that step n is the nth line."""

    @property
    def is_taught(self) -> bool:
        """Whether it has a layout that a prompt teaches, which leaves no doubt about what a line means."""
        return bool(_TAUGHT.match(self.lines[0]))

    @property
    def symbols(self) -> str:
        """The symbols that its steps read."""
        return "".join(claim.brackets for claim in self.claims if claim.role == "symbol")


def slip_in(item: Item, reply: str) -> Slip | None:
    """Replay the reply's walk over a prefix, and put its first fault into words."""
    if not (walk := walk_in(reply, item.sequence[0])):
        return None
    fault = first_fault(item.symbols, walk.claims) or _fault_in_answer(item, reply, walk)
    if not fault or _may_be_cut_off(fault, walk) or _may_be_taken_back(fault, walk) or _may_be_notation(fault, walk):
        return None
    if fault.kind == "extra_symbol" and _only_tries_its_answer(item, reply, walk):
        return None
    place = f"at step {fault.claim.step}" if fault.claim.step <= walk.steps else "after its last step"
    return Slip(fault.kind, f"The reply's walk first goes wrong {place}: {fault.words()}.")


def _fault_in_answer(item: Item, reply: str, walk: Walk) -> Fault | None:
    is_whole_and_goes_on = len(item.symbols) == walk.steps < len(walk.lines)
    if not is_whole_and_goes_on or not (answer := read_closers(item.sequence, reply).answer):
        return None
    return first_fault(item.symbols, [*walk.claims, Claim(len(walk.lines), "closers", brackets_in(answer))])


def _may_be_cut_off(fault: Fault, walk: Walk) -> bool:
    is_last = fault.claim.step == len(walk.lines) and not walk.lines[-1].endswith(".")
    return is_last and fault.expected.startswith(fault.claim.brackets)


def _may_be_taken_back(fault: Fault, walk: Walk) -> bool:
    return any(map(_SECOND_THOUGHT.search, walk.lines[min(fault.claim.step, walk.steps) - 1 :]))


def _may_be_notation(fault: Fault, walk: Walk) -> bool:
    """A layout of the model's own may put the top first, keep a stack for each type, or list the openers alone."""
    if walk.is_taught or fault.claim.role == "closers":
        return False
    earlier = [claim.brackets for claim in walk.claims if claim.role == "stack" and claim.step < fault.claim.step]
    has_shown_its_order = any(stack != stack[::-1] for stack in earlier)
    lists_openers = fault.claim.role != "stack" and not walk.symbols.strip(OPENERS)
    has_become_a_list = fault.claim.brackets == f"[{fault.expected}]"
    return not has_shown_its_order or lists_openers or has_become_a_list


def _only_tries_its_answer(item: Item, reply: str, walk: Walk) -> bool:
    """Reading on past the input, through the right closers, is no fault unless it leads to a wrong answer."""
    reads_right_closers = (item.symbols + brackets_in(item.target)).startswith(walk.symbols)
    ends_on_another_stack = any(claim.role == "final_stack" for claim in walk.claims)
    answer = read_closers(item.sequence, reply).answer
    return reads_right_closers and (answer == item.target or (answer is None and not ends_on_another_stack))


def walk_in(reply: str, first_symbol: str) -> Walk | None:
    """Return the reply's walk, if it has one whose first step is right."""
    if "\n" not in reply or not _names_stack(reply):
        return None
    # A base model may go on to make up the next question, and walk through that.
    lines = _lines(_NEXT_QUESTION.split(reply, maxsplit=1)[0])
    for start, line in enumerate(lines):
        symbol, stack = _step_in(line) or ("", "")
        if symbol == first_symbol and stack in (symbol, f"[{symbol}]"):
            return _follow(lines[start:], is_list=stack != symbol)
        if stack:
            break
    return None


def _names_stack(text: str) -> bool:
    return "stack" in text or "Stack" in text or "栈" in text


def _lines(text: str) -> list[str]:
    """Drop blank lines, and join a stack that has a line of its own to the line that names its symbol."""
    lines: list[str] = []
    is_joined = False
    for line in filter(None, map(str.strip, text.split("\n"))):
        is_joined = bool(_STACK_LINE.match(line) and lines and not is_joined and not _step_in(lines[-1]))
        lines.append(f"{lines.pop()} {line}" if is_joined else line)
    return lines


def _follow(lines: list[str], is_list: bool) -> Walk:
    claims, steps = [], 0
    for steps, (symbol, stack) in enumerate(_steps(lines, is_list), start=1):
        claims += [Claim(steps, "symbol", symbol), Claim(steps, "stack", stack)]
    for number, line in enumerate(islice(lines, steps, steps + _LINES_OF_ENDING), start=steps + 1):
        # The answer is left to the reader that grades it.
        if not (ending := [claim for claim in ending_claims(number, line) if claim.role != "closers"]):
            break
        claims += ending
    return Walk(claims, steps, lines)


def _steps(lines: list[str], is_list: bool) -> Iterator[tuple[str, str]]:
    """Stop at the first other line, since it may hide a step. A list, as in `['(', '<']`, loses its own brackets."""
    for line in lines:
        if not (step := _step_in(line)):
            return
        symbol, stack = step
        if is_list and stack and stack[0] + stack[-1] != "[]":
            return
        yield symbol, stack[1:-1] if is_list else stack


def _step_in(line: str) -> tuple[str, str] | None:
    """Read a line that names one symbol first, and ends with a stack. A table's row need not say `stack`."""
    if not _names_stack(line) and not line.startswith("|"):
        return None
    text = _DECORATION.sub("", _ARROW.sub(":", line)).strip(" |.。")
    *before, stack = map(str.strip, _BEFORE_STACK.split(text))
    lead = ":".join(before)
    symbol = _FIRST_BRACKETS.search(lead)
    if not symbol or len(symbol[0]) > 1 or _ABOUT_THE_TOP.search(lead, 0, symbol.start()):
        return None
    if _EMPTY.fullmatch(stack):
        return symbol[0], ""
    return (symbol[0], brackets_in(stack)) if _STACK.fullmatch(stack) else None
