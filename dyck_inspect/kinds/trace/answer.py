"""Reads the number of a step, or `No`, from a reply."""

import re

from dyck_inspect.outcome import Ending, Reading
from dyck_inspect.reading import Reader
from dyck_inspect.reading.numerals import to_digits
from dyck_inspect.reading.rules import read, read_by

NO_MISTAKE = "No"

_ANSWER = re.compile(r"(?:(?:thought|step|第) ?)?([0-9]{1,9})(?: ?步)?|no(?: mistakes?)?|没有错误?|无")
_CLAUSE_END = re.compile(r"[.。!](?!\d)|⟧")


def read_step(reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read a bare or marked answer: a step's number in digits, or `NO_MISTAKE`."""
    return read_by(reader, read(reply, ending, _Step()))


class _Step:
    blank = Reading(reason="no_response")

    def prepare(self, text: str) -> str:
        return to_digits(text)

    def is_own_item(self, brackets: str) -> bool:
        return True

    def alone(self, text: str) -> Reading | None:
        if not (match := _ANSWER.fullmatch(text.strip(" .。!"))):
            return None
        return Reading(str(int(match[1])) if match[1] else NO_MISTAKE)

    def leading(self, text: str) -> Reading | None:
        return self.alone(_CLAUSE_END.split(text)[0])

    def line(self, text: str) -> Reading | None:
        return None

    stated = described = line
