"""Item and reply to verdict: the one place where right and wrong is decided."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

from dyck_inspect.brackets import CLOSERS
from dyck_inspect.items import VALID, CompletionItem, ErrorItem, Item, Kind
from dyck_inspect.reading.closers import read_closers
from dyck_inspect.reading.outcome import UNREADABLE, Ending, Reading, Reason
from dyck_inspect.reading.position import read_position

_ONLY_BRACKETS = re.compile(r"[()\[\]{}<>\s]+")


@dataclass(frozen=True, slots=True)
class Verdict:
    """How a reply was graded. One that is not correct has either a `mistake` or, with no answer, a `reason`."""

    correct: bool
    expected: str
    answer: str | None = None
    rule: str | None = None
    mistake: str | None = None
    reason: Reason | None = None


def check_completion(prefix: str, reply: str) -> bool:
    """Return whether a free-text reply gives exactly the brackets that close the prefix."""
    return grade_closers(CompletionItem(prefix), reply).correct


def check_error_position(sequence: str, reply: str) -> bool:
    """Return whether a free-text reply gives the first error's position, or rightly says there is none."""
    return grade_position(ErrorItem(sequence), reply).correct


def grade_strict(item: Item, reply: str, ending: Ending = "normal") -> Verdict:
    """Grade by HELM's protocol: the first line, trimmed, equals the target."""
    return _verdict(item.target, _first_line(reply, ending, item.target), _closers_mistake)


def grade_last_bracket(item: Item, reply: str, ending: Ending = "normal") -> Verdict:
    """Grade as HELM's `exact_match_indicator` does: only what follows the last space is compared."""
    expected = item.target[-1]
    last = reply.partition("\n")[0].strip().rpartition(" ")[2].strip()
    line = _first_line(reply, ending, item.target)
    reading = Reading(last, "last_word") if last == expected or line.answer else line
    return _verdict(expected, reading, _closers_mistake)


def grade_closers(item: Item, reply: str, ending: Ending = "normal") -> Verdict:
    """Read the closers out of free text; all of them must match."""
    return _verdict(item.target, read_closers(item.sequence, reply, ending), _closers_mistake)


def grade_choice(item: Item, reply: str, choices: Collection[str], ending: Ending = "normal") -> Verdict:
    """Grade a pick among listed closers. Closers that are not listed are no pick."""
    reading = read_closers(item.sequence, reply, ending)
    if reading.answer is not None and reading.answer not in choices:
        reading = UNREADABLE
    return _verdict(item.target, reading, _closers_mistake)


def grade_position(item: Item, reply: str, ending: Ending = "normal") -> Verdict:
    """Read the error position out of free text."""
    return _verdict(item.target, read_position(reply, ending), _position_mistake)


Grader = Callable[[Item, str, Ending], Verdict]
GRADERS: dict[Kind, dict[str, Grader]] = {
    "completion": {
        "closers_match": grade_closers,
        "strict_match": grade_strict,
        "exact_match_indicator": grade_last_bracket,
    },
    "errors": {"error_position": grade_position},
}
"""The graders that need only an item and a reply, by scorer name."""


def _verdict(expected: str, reading: Reading, name_mistake: Callable[[str, str], str]) -> Verdict:
    if reading.answer is None:
        return Verdict(False, expected, reason=reading.reason)
    correct = reading.answer == expected
    mistake = None if correct else name_mistake(expected, reading.answer)
    return Verdict(correct, expected, reading.answer, reading.rule, mistake)


def _first_line(reply: str, ending: Ending, target: str) -> Reading:
    line = reply.partition("\n")[0].strip()
    # HELM's cap cuts most replies short, and what fits under it is the answer.
    if line == target or (_ONLY_BRACKETS.fullmatch(line) and ending in ("normal", "cut_off")):
        return Reading(line, "first_line")
    if ending != "normal":
        return Reading(reason=ending)
    return UNREADABLE if line else Reading(reason="no_response")


def _closers_mistake(expected: str, answer: str) -> str:
    wanted, given = expected.replace(" ", ""), "".join(answer.split())
    if wanted == given:
        return "spacing"
    if given.strip(CLOSERS):
        return "wrong_bracket"
    if len(given) != len(wanted):
        return "too_few" if len(given) < len(wanted) else "too_many"
    return "wrong_order" if Counter(given) == Counter(wanted) else "wrong_bracket"


def _position_mistake(expected: str, answer: str) -> str:
    if answer == VALID:
        return "false_valid"
    if expected == VALID:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_position"
