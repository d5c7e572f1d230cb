"""Reads JSONL a line at a time, and any other JSON as one document."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from io import SEEK_END
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.cells import OPENER, column_name
from dyck_inspect.files.rows.messages import is_messages
from dyck_inspect.files.rows.opening import MAX_IN_MEMORY, MAX_ROW_CHARS
from dyck_inspect.files.rows.row import Row, RowError, new_row
from dyck_inspect.files.rows.text import lines_of

_ROW_LISTS = ("examples", "request_states", "data", "rows", "items", "records", "results")
# These may also be a row's own, as vLLM's `outputs` are.
_ROW_LISTS_UNLESS_IN_ROW = ("outputs", "requests", "details", "samples")
# Backticks are what is left of a Markdown fence around the file.
_NOT_SPACE = re.compile(r"[^\s\ufeff`]")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def read_json(file: TextIO, path: Path, above: int, known: Collection[str]) -> Iterator[Row]:
    """Yield the rows below a title of `above` lines, which has been read."""
    # Within one document, a comma would stand between two such lines.
    ends_value = file.readline(MAX_ROW_CHARS).rstrip().endswith(("}", "]"))
    is_jsonl = ends_value and file.read(100).lstrip().startswith(("{", "[", "\ufeff"))
    if not is_jsonl and file.seek(0, SEEK_END) > MAX_IN_MEMORY:
        limit = f"{MAX_IN_MEMORY >> 20} MB, which is the limit for one JSON document"
        raise InputError(f"{path} is larger than {limit}. Save it as JSONL, with a whole row on each line.")
    file.seek(0)
    list(islice(file, above))
    if is_jsonl:
        for line, text in enumerate(lines_of(file, path, above + 1), start=above + 1):
            yield from (_row(value, path, line, "line") for value in _values(text.rstrip(), path, line) if value != {})
        return
    values = _values(file.read(), path, above + 1)
    rows = _rows_within(values[0], path, known) if len(values) == 1 and isinstance(values[0], dict) else values
    yield from (_row(value, path, number, "row") for number, value in enumerate(rows, start=1) if value != {})


def _values(text: str, path: Path, line: int) -> list[Any]:
    """Return the values that follow one another in a text, with a list's elements in its place."""
    values, end = [], 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise RowError(path, line + error.lineno - 1, f"broken JSON: {error.msg}: column {error.colno}") from error
        except (RecursionError, ValueError) as error:
            raise RowError(path, line, "broken JSON: nested too deeply, or a number is too long") from error
        values += value if isinstance(value, list) else [value]
    return values


def _row(value: object, path: Path, number: int, unit: str) -> Row:
    if isinstance(value, str):
        value = {"sequence": value}
    if not isinstance(value, dict):
        cause = f"a row must be an object with named columns, or a sequence, not {excerpt(json.dumps(value))}"
        raise RowError(path, number, cause, unit)
    return new_row(path, number, value.items(), unit)


def _rows_within(whole: dict[str, Any], path: Path, known: Collection[str]) -> Iterable[Any]:
    """Return the rows of a file that is one object: those that it holds, or else the object itself."""
    is_row = any(column_name(key) in known and OPENER.search(str(value)) for key, value in whole.items())
    names = _ROW_LISTS if is_row else _ROW_LISTS + _ROW_LISTS_UNLESS_IN_ROW
    held = {key: rows for key, value in whole.items() if column_name(key) in names and (rows := _objects_in(value))}
    if len(held) > 1:
        raise InputError(f"{path}: both {' and '.join(map(repr, held))} could hold the rows")
    try:
        return next(iter(held.values()), []) or _objects_in(whole) or _rows_of_table(whole, known) or [whole]
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: the columns do not all have the same rows") from error


def _objects_in(value: object) -> list[Any]:
    """Return a list of objects, or the objects that stand under their numbers."""
    if isinstance(value, dict):
        is_numbered = next((key for key in value if key != "type"), "").isdecimal()  # OpenCompass adds a `type`.
        members = [(key, row) for key, row in value.items() if is_numbered and key != "type"]
        value = [{"index": key} | row if isinstance(row, dict) else row for key, row in members]
    return value if isinstance(value, list) and value and isinstance(value[0], dict) else []


def _rows_of_table(members: dict[str, Any], known: Collection[str]) -> list[dict[str, Any]]:
    """Return the rows of an object that is a whole table, in one of pandas' layouts or as a list for each column."""
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        return [dict(zip(map(str, members["columns"]), row, strict=True)) for row in members["data"]]
    outermost = {name.partition(".")[0] for name in known}
    values = list(members.values())
    questions = [value for key, value in members.items() if column_name(key) in outermost]
    if len(values) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if questions:
            return [{key: column[index] for key, column in members.items()} for index in values[0]]
        return [{"index": key} | row for key, row in members.items()]
    questions = [value for value in questions if not isinstance(value, dict)]
    if questions and all(isinstance(value, list) and not is_messages(value) for value in questions):
        columns = {key: value for key, value in members.items() if isinstance(value, list)}
        return [members | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return []
