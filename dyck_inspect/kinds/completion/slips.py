"""Says where a reply that walks the stack first loses it. When in doubt, it says nothing."""

import re

from dyck_inspect.brackets import OPENERS
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.kinds.walks.claims import Claim, brackets_in
from dyck_inspect.kinds.walks.replay import Fault, first_fault
from dyck_inspect.kinds.walks.replies import Walk, walk_in
from dyck_inspect.outcome import Slip

_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|oops|actually|mistake|error|wrong|incorrect|correction|redo|again|start over|re-?check)|不对|重新|更正",
    re.IGNORECASE,
)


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
