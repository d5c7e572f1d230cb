"""Reads the position of the first error, or that there is none, out of a reply."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from dyck_inspect.outcome import UNREADABLE, VALID, Ending, Reading
from dyck_inspect.reading import Reader
from dyck_inspect.reading import position_patterns as patterns
from dyck_inspect.reading.position_phrases import simplify
from dyck_inspect.reading.rules import read, read_by
from dyck_inspect.reading.sentences import REFUSAL, SENTENCE_END, SUPPOSITION, agreed, claims, qualified


def read_position(reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read a position in digits, or the empty string if the reply holds the sequence to be valid."""
    is_short = isinstance(reply, str) and len(reply) <= _LONGEST_REMEMBERED
    return read_by(reader, (_read_remembered if is_short else _read)(reply, ending))


def _read(reply: str, ending: Ending) -> Reading:
    return read(reply, ending, _Position())


# In a large file the short replies repeat.
_read_remembered = lru_cache(maxsize=4096)(_read)
_LONGEST_REMEMBERED = 100


class _Position:
    blank = Reading(VALID, "blank")

    def prepare(self, text: str) -> str:
        return simplify(text)

    def is_own_item(self, brackets: str) -> bool:
        return False

    def alone(self, text: str) -> Reading | None:
        match = patterns.ALONE.fullmatch(text.strip(patterns.EDGE))
        return qualified(_value(match), "", text) if match else None

    def line(self, text: str) -> Reading | None:
        match = None if text.endswith(":") else patterns.LINE.fullmatch(text.strip(patterns.EDGE))
        return _value(match) if match else None

    def leading(self, text: str) -> Reading | None:
        if not (match := patterns.LEADING.match(text)):
            return None
        return _judged(match, text) if patterns.ENDS.match(text, match.end()) or _has_rival(match, text) else None

    def stated(self, text: str) -> Reading | None:
        fault_follows = False
        for claim in reversed(claims(text)):
            if found := list(_matches(patterns.STATED, claim)):
                return found[0]
            if not fault_follows and (valid := _holds_valid(patterns.WHOLE_IS_VALID, claim)):
                return valid
            fault_follows = fault_follows or _asserts(patterns.ANY_FAULT, claim)
        return None

    def described(self, text: str) -> Reading | None:
        if (opening := patterns.OPENING.match(text)) and not patterns.LIST_ITEM.search(text, opening.end()):
            return _judged(opening, text)
        statements = claims(text)
        if found := agreed(reading for claim in statements for reading in _matches(patterns.DESCRIBED, claim)):
            return found
        if any(_asserts(patterns.ANY_BROKEN, claim) for claim in statements):
            return _sole_place(statements)
        for claim in reversed(statements):
            if _asserts(patterns.ANY_FAULT, claim):
                break
            if valid := _holds_valid(patterns.PARTS_ARE_VALID, claim):
                return valid
        return _sole_place(statements)


def _sole_place(statements: list[str]) -> Reading | None:
    """Read the only position that a reply names, unless it is named as a sound one or as a bound."""
    places = [(claim, match) for claim in statements for match in islice(patterns.ANY_PLACE.finditer(claim), 2)]
    if len(places) != 1 or any(REFUSAL.search(claim) for claim in statements):
        return None
    claim, match = places[0]
    return None if patterns.ONLY_IN_PART.search(claim) or patterns.SOUND_PLACE.search(claim) else _judged(match, claim)


def _value(match: re.Match[str]) -> Reading:
    written = match["value"].lstrip("@#")
    if written == "?":
        return UNREADABLE
    return Reading(str(int(written)) if written.isdecimal() else VALID)


def _has_rival(match: re.Match[str], text: str) -> bool:
    return bool(patterns.ALTERNATIVE.match(text, match.end("value")))


def _judged(match: re.Match[str], text: str) -> Reading | None:
    if _has_rival(match, text):
        return UNREADABLE
    after = SENTENCE_END.split(text[match.end() :], maxsplit=1)[0]
    return qualified(_value(match), text[: match.end()], after[:30])


def _matches(forms: list[re.Pattern[str]], claim: str) -> Iterator[Reading]:
    """Yield the last match of the first pattern that fits a statement."""
    for pattern in forms if patterns.ANY_VALUE.search(claim) else ():
        if matches := list(pattern.finditer(claim)):
            match = matches[0] if patterns.LATER_FAULT.search(claim) else matches[-1]
            if not patterns.LATER_FAULT.search(claim, 0, match.end()) and (found := _judged(match, claim)):
                yield found
            return


def _asserts(pattern: re.Pattern[str], claim: str) -> bool:
    return bool(pattern.search(claim)) and not SUPPOSITION.search(claim)


def _holds_valid(pattern: re.Pattern[str], claim: str) -> Reading | None:
    """Read a statement that the whole sequence, and not only a part of it, is valid."""
    about_whole = any(pattern.search(clause) and "@" not in clause for clause in patterns.CLAUSE_BREAK.split(claim))
    if (
        not about_whole
        or patterns.ANY_FAULT.search(claim)
        or patterns.ONLY_IN_PART.search(patterns.ENTIRE.split(claim)[-1])
    ):
        return None
    return qualified(Reading(VALID), claim)
