"""A row's values, which may be nested, and how to reach them by a name such as `metadata.id`."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError

Names = tuple[str, ...]

OPENER = re.compile(r"[(\[{<]")
_SAVED_AS_TEXT = re.compile(r"""\[*(?:\[['"]|\{['"]\w|\[[\[(]-\d)""")
_LONGEST_SAVED_AS_TEXT = 1 << 22

MAX_NESTING = 16


class EmptyCell(str):
    """An empty cell of CSV or Excel. Those formats have no null, so it may be blank text or a missing value."""


def table_cells(texts: Iterable[str]) -> list[str]:
    """Mark the empty cells in a row of CSV or Excel."""
    return [text if text.strip() else EmptyCell() for text in texts]


class Cells:
    """The values of one row, by column name."""

    def __init__(self, pairs: Iterable[tuple[str, Any]]) -> None:
        self.as_saved = list(pairs)
        """Each header as the file spells it, with its value."""
        headers, values = zip(*self.as_saved, strict=True)
        names, is_flat = _layout(headers)
        self.values = dict(zip(names, values, strict=True)) if is_flat else _nested(zip(names, values, strict=True))

    def trail(self, name: str) -> list[Any]:
        """Return the row, each value that a dotted name passes through, and the name's own. A missing name gives []."""
        if name in self.values:
            return [self.values, self.values[name]]
        trail: list[Any] = [self.values]
        for step in name.split("."):
            holder = restored(trail[-1]) if isinstance(trail[-1], str) else trail[-1]
            if isinstance(holder, dict) and (step in holder or step in (holder := with_column_names(holder))):
                trail[-1:] = holder, holder[step]
            elif isinstance(holder, list) and step.isdecimal() and int(step) < len(holder):
                trail.append(holder[int(step)])
            else:
                return []
        return trail

    def among(self, names: Names) -> list[tuple[str, Any]]:
        """Return those of the names that the row has, in order, with their values."""
        return [(name, trail[-1]) for name in _possible(names, tuple(self.values)) if (trail := self.trail(name))]

    def value(self, name: str) -> Any:
        """Return a value of any type, or None."""
        return trail[-1] if (trail := self.trail(name)) else None

    def get(self, *names: str) -> str | None:
        """Return the first plain value, as text."""
        for _, value in self.among(names):
            if (text := text_of(value)) is not None:
                return text
        return None


@lru_cache(maxsize=1024)
def column_name(header: str) -> str:
    """Spell a header in one way: ` Bracket String` and `bracketString` are both `bracket_string`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", header).lower()
    return ".".join(re.sub(r"[\W_]+", "_", part).strip("_") for part in words.split("."))


def with_column_names(holder: dict[Any, Any]) -> dict[str, Any]:
    """Respell the keys of a nested object."""
    keys = tuple(holder)
    names = _layout(keys)[0]
    return holder if names == keys else dict(zip(names, holder.values(), strict=True))


def text_of(value: object) -> str | None:
    """Return a plain value as text. A null, a NaN, a list and an object have none."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict | list | tuple) or str(value) == "nan":
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).lower() if isinstance(value, bool) else str(value)


def restored(value: Any) -> Any:
    """Return the list or object that a table holds as JSON or as Python's own spelling, or else the value."""
    if not isinstance(value, str) or not _SAVED_AS_TEXT.match(value) or len(value) > _LONGEST_SAVED_AS_TEXT:
        return value
    return _parsed(value)


def refuse_unrestored(name: str, value: object) -> None:
    """Refuse a list that was saved as text in a spelling that cannot be undone."""
    if isinstance(value, str) and value.startswith("[") and _SAVED_AS_TEXT.match(value):
        raise InputError(f"{name!r} is a list that was saved as text, {excerpt(value)}; save the rows as JSONL")


@lru_cache(maxsize=8)
def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # NumPy leaves out the commas, and Python would join such strings into one.
        if repr(value := ast.literal_eval(text)) == text:
            return json.loads(json.dumps(value))  # Turns tuples into lists.
    return text


@lru_cache(maxsize=256)
def _layout(headers: tuple[Any, ...]) -> tuple[Names, bool]:
    """Work out, once for all rows with these headers, their names and whether those are plain and distinct."""
    names = tuple(column_name(str(header)) for header in headers)
    return names, len(set(names)) == len(names) and "." not in "".join(names)


@lru_cache(maxsize=1024)
def _possible(wanted: Names, columns: Names) -> list[str]:
    """Keep the names that are worth looking for in a row with these columns."""
    return [name for name in wanted if name in columns or name.partition(".")[0] in columns]


def _nested(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Give flattened names, such as `result.text`, their nesting back, and refuse a name with two values."""
    row: dict[str, Any] = {}
    for name, value in pairs:
        *parents, last = name.split(".")
        holder = row
        for parent in parents:
            if not last or not isinstance(holder := holder.setdefault(parent, {}), dict):
                holder, last = row, name
                break
        if holder.setdefault(last, value) != value and name and not isinstance(value, dict):
            raise InputError(f"two columns are named {name!r}, and they differ")
    return row
