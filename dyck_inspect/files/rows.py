"""Reads JSONL, JSON, CSV, TSV and plain lists as flat rows. The content decides the format, not the name."""

import csv
import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from dyck_inspect.files.json_rows import json_rows
from dyck_inspect.files.text import RowError, open_text
from dyck_inspect.validation import MAX_ROWS, InputError, excerpt

logger = logging.getLogger(__name__)

_JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"\s*\w|\[\s*"[^"\n]*"\s*[,\]])')
_DELIMITERS = ",\t;|"
_OPENER = re.compile(r"[(\[{<]")
_NOT_A_LIST = re.compile(r"^[^\W\d]|[,;|]|\t\w")
_MAX_NESTING = 8
_TITLE_LINES = 30
# A whole JSON file may be one line, so a look at lines takes only so much at a time.
_HEAD_CHARS = 1 << 18
_MAX_CELL_CHARS = 1 << 26


class Row(NamedTuple):
    """Cells by column name, and the line on which the row starts. JSON's null is None."""

    line: int
    cells: dict[str, str | None]


@lru_cache(maxsize=1024)
def column_name(header: str) -> str:
    """Spell a header in one way: ` Bracket String` and `bracketString` are both `bracket_string`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", header).lower()
    return ".".join(re.sub(r"[\W_]+", "_", part).strip("_") for part in words.split("."))


def read_rows(path: Path, sequence_columns: Collection[str], encoding: str | None = None) -> Iterator[Row]:
    """Yield every row that is not blank. A table's header is the first line with one of `sequence_columns`."""
    with open_text(path, encoding) as file:
        head = list(islice(StringIO(file.read(_HEAD_CHARS), newline=""), _TITLE_LINES))
        above_json = _find_json(head)
        file.seek(0)
        _refuse_too_many_lines(file, path, above_json is not None)
        if above_json is not None:
            rows = _object_rows(file, path, above_json)
        elif header := _find_header(head, sequence_columns):
            rows = _table_rows(file, path, *header)
        else:
            rows = _listed_rows(file, path, sequence_columns)
        yield from islice(rows, MAX_ROWS)
        if extra := next(rows, None):
            raise RowError(path, extra.line, f"more than {MAX_ROWS:,} rows, which is the limit")


def _refuse_too_many_lines(file: TextIO, path: Path, is_json: bool) -> None:
    """Refuse before any grading, where a quick count shows that there are too many rows."""
    if path.stat().st_size < 2 * MAX_ROWS:
        return
    rows, inside_quotes = 0, False
    for line in iter(partial(file.readline, _HEAD_CHARS), ""):
        if is_json:
            rows += line.startswith("{")
        else:
            rows += not inside_quotes and bool(line.strip(f" \r\n{_DELIMITERS}"))
            inside_quotes ^= line.count('"') % 2 == 1
        if rows > MAX_ROWS + 1:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split the file.")
    file.seek(0)


def _find_json(lines: list[str]) -> int | None:
    """Return how many lines lie above the JSON, if the first line with a bracket begins some."""
    first = next((number for number, line in enumerate(lines) if _OPENER.search(line)), 0)
    return first if _JSON_START.match("".join(line[:1000] for line in lines[first:])) else None


def _skip_title(file: TextIO, path: Path, lines: int) -> None:
    if title := " ".join("".join(islice(file, lines)).split()).strip(_DELIMITERS + " "):
        logger.warning("%s: took %r, above the data, for a title.", path, excerpt(title))


def _object_rows(file: TextIO, path: Path, skipped: int) -> Iterator[Row]:
    _skip_title(file, path, skipped)
    for line, value in json_rows(file, path, skipped + 1):
        if isinstance(value, str):
            yield Row(line, {"sequence": value})
        elif not isinstance(value, dict):
            raise RowError(path, line, f"a row must be an object or a sequence, not {excerpt(json.dumps(value))}")
        elif value:
            yield Row(line, _unique(_flatten(value), path, line))


def _flatten(value: dict[str, object] | list[object], parent: str = "") -> list[tuple[str, str | None]]:
    """Name nested values by their path: `metadata.bracket_string`, `result.completions.0.text`."""
    cells: list[tuple[str, str | None]] = []
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        name = parent + column_name(str(key))
        if inner is None or isinstance(inner, str):
            cells.append((name, inner))
        elif name == "target_scores" and isinstance(inner, dict):
            # BIG-bench keeps its choices as keys, and marks the right one with 1.
            right = " or ".join(choice for choice, score in inner.items() if score in ("1", "1.0"))
            cells += [("choices", "\n".join(inner)), (name, right)]
        elif isinstance(inner, bool):
            cells.append((name, str(inner).lower()))
        elif isinstance(inner, dict | list) and parent.count(".") < _MAX_NESTING:
            cells += _flatten(inner, f"{name}.")
    return cells


def _unique(cells: Iterable[tuple[str, str | None]], path: Path, line: int) -> dict[str, str | None]:
    row: dict[str, str | None] = {}
    for name, value in cells:
        # Deep keys are often data, such as the tokens `A` and `a` among log-probabilities.
        if row.setdefault(name, value) != value and name and not name.endswith(".") and name.count(".") < 2:
            raise RowError(path, line, f"two columns are named {name!r}, and they differ")
    return row


def _table_rows(file: TextIO, path: Path, skipped: int, delimiter: str) -> Iterator[Row]:
    _skip_title(file, path, skipped)
    csv.field_size_limit(_MAX_CELL_CHARS)
    table = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        names = [column_name(header) for header in next(table)]
        needed = max(index for index, name in enumerate(names) if name) + 1
        line = skipped + table.line_num + 1
        for cells in table:
            if any(cell.strip() for cell in cells):
                if len(cells) < needed or any(cell.strip() for cell in cells[len(names) :]):
                    raise RowError(path, line, f"the row has {len(cells)} cells, but the header has {needed}")
                yield Row(line, _unique(zip(names, cells, strict=False), path, line))
            line = skipped + table.line_num + 1
    except csv.Error as error:
        raise RowError(path, line, f"broken quoting: {error}") from error


def _find_header(lines: list[str], sequence_columns: Collection[str]) -> tuple[int, str] | None:
    """Return how many lines lie above the header, and its delimiter."""
    lone_name = None
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            names = [name for cell in line[:10_000].split(delimiter) if (name := column_name(cell))]
            if any(name in sequence_columns for name in names):
                if len(names) > 1:
                    return number, delimiter
                # This may be a title that happens to be a column's name, so a wider header is preferred.
                if lone_name is None or delimiter in line:
                    lone_name = number, delimiter
        if lone_name and _OPENER.search(line):
            break
    return lone_name


def _listed_rows(file: TextIO, path: Path, sequence_columns: Collection[str]) -> Iterator[Row]:
    for line, text in enumerate(file, start=1):
        if sequence := text.strip().strip(_DELIMITERS).strip('"'):
            if _NOT_A_LIST.search(sequence):
                raise RowError(
                    path,
                    line,
                    f"{excerpt(sequence)!r} is neither a bracket sequence nor a header with one of these "
                    f"columns: {', '.join(name for name in sequence_columns if '.' not in name)}",
                )
            yield Row(line, {"sequence": sequence})
