"""The grader of an error's position."""

from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.errors.answer import read_position
from dyck_inspect.outcome import VALID, Ending, Verdict, verdict_on
from dyck_inspect.reading import Reader


def grade_position(item: Item, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the error position out of free text."""
    return verdict_on(read_position(reply, ending, reader=reader), item.target, _mistake)


def _mistake(expected: str, answer: str) -> str:
    if answer == VALID:
        return "false_valid"
    if expected == VALID:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_position"
