"""The graders of a completion."""

import re
from collections import Counter
from collections.abc import Collection

from dyck_inspect.brackets import CLOSERS
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.outcome import UNREADABLE, Ending, Reading, Verdict, verdict_on
from dyck_inspect.reading import Reader

_ONLY_BRACKETS = re.compile(r"[()\[\]{}<>\s]+")


def grade_strict(item: Item, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade by HELM's protocol: the first line, trimmed, equals the target."""
    return verdict_on(_first_line(reply, ending, item.target), item.target, _mistake)


def grade_last_bracket(item: Item, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade as HELM's `exact_match_indicator` does: only what follows the last space is compared."""
    expected = item.target[-1]
    last = reply.partition("\n")[0].strip().rpartition(" ")[2].strip()
    line = _first_line(reply, ending, item.target)
    reading = Reading(last, "last_word") if last == expected or line.answer else line
    return verdict_on(reading, expected, _mistake)


def grade_closers(item: Item, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the closers out of free text; all of them must match."""
    return verdict_on(read_closers(item.sequence, reply, ending, reader=reader), item.target, _mistake)


def grade_choice(
    item: Item, reply: str, choices: Collection[str], ending: Ending = "normal", reader: Reader = "rules"
) -> Verdict:
    """Grade a pick among listed closers. Closers that are not listed are no pick, but adding none is wrong."""
    reading = read_closers(item.sequence, reply, ending, reader=reader)
    if reading.answer and reading.answer not in choices:
        reading = UNREADABLE
    return verdict_on(reading, item.target, _mistake)


def _first_line(reply: str, ending: Ending, target: str) -> Reading:
    line = reply.partition("\n")[0].strip()
    # HELM's cap cuts most replies short, and what fits under it is the answer.
    if line == target or (_ONLY_BRACKETS.fullmatch(line) and ending in ("normal", "cut_off")):
        return Reading(line, "first_line")
    if ending != "normal":
        return Reading(reason=ending)
    return UNREADABLE if line else Reading(reason="no_response")


def _mistake(expected: str, answer: str) -> str:
    wanted, given = expected.replace(" ", ""), "".join(answer.split())
    if wanted == given:
        return "spacing"
    if given.strip(CLOSERS):
        return "wrong_bracket"
    if len(given) != len(wanted):
        return "too_few" if len(given) < len(wanted) else "too_many"
    return "wrong_order" if Counter(given) == Counter(wanted) else "wrong_bracket"
