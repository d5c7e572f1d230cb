"""The grader of a first faulty step."""

from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.trace.answer import NO_MISTAKE, read_step
from dyck_inspect.outcome import Ending, Verdict, verdict_on
from dyck_inspect.reading import Reader


def grade_step(item: Item, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the step's number, or No, out of free text."""
    return verdict_on(read_step(reply, ending, reader=reader), item.label, _mistake)


def _mistake(expected: str, answer: str) -> str:
    if answer == NO_MISTAKE:
        return "missed_fault"
    if expected == NO_MISTAKE:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_step"
