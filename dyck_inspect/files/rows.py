"""Reads any file as rows. The content decides the format, not the name."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

from dyck_inspect.files.cells import Cells
from dyck_inspect.files.harnesses.replies import REPLIES
from dyck_inspect.files.json_rows import json_rows
from dyck_inspect.files.opening import CHUNK, OPENER, RawRow, RowError, decoded, open_bytes, starts_with
from dyck_inspect.files.tables import TITLE_LINES, delimited_rows, find_header, listed_rows, note_title
from dyck_inspect.validation import MAX_ROWS, InputError, excerpt, needs_extra

_JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"\s*\w|(?:\[\s*){1,2}"[^"\n]*"\s*[,\]])')
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an .xls or a locked spreadsheet",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"\xfd7zXZ": "packed with xz",
    b"BZh": "packed with bzip2",
    b"\x1f\x8b": "packed twice",
    b"ARROW1": "an Arrow file",
    b"\xff\xff\xff\xff": "an Arrow file",
}


@dataclass(frozen=True)
class Row:
    """A row, and where it starts. A format without lines counts its rows."""

    path: Path
    line: int
    cells: Cells

    def error(self, cause: str) -> RowError:
        """Return an error that names this row."""
        return RowError(self.path, self.line, cause)


def read_rows(path: Path, known: Collection[str], encoding: str | None = None) -> Iterator[Row]:
    """Yield every row that is not blank. One of the `known` columns tells a header from a title."""
    with open_bytes(path) as (file, packed):
        count = 0
        for count, (line, pairs) in enumerate(_raw_rows(file, path, packed, known, encoding), start=1):
            if count > MAX_ROWS:
                raise RowError(path, line, f"more than {MAX_ROWS:,} rows, which is the limit")
            try:
                cells = Cells(pairs)
            except InputError as error:
                raise RowError(path, line, error.message) from error
            yield Row(path, line, cells)
    if not count:
        raise InputError(f"{path} holds no rows.")


def _raw_rows(
    file: BinaryIO, path: Path, packed: int, known: Collection[str], encoding: str | None
) -> Iterator[RawRow]:
    if starts_with(file, b"PAR1"):
        with needs_extra("files", f"{path} is Parquet, which"):
            from dyck_inspect.files.parquet_rows import parquet_rows
        return parquet_rows(file, path, packed)
    if starts_with(file, b"PK\x03\x04"):
        if path.suffix.lower() == ".eval":
            raise InputError(f"{path} is an Inspect log. Give it to dyck report, or regrade it with inspect score.")
        with needs_extra("files", f"{path} is a spreadsheet, which"):
            from dyck_inspect.files.excel_rows import excel_rows
        return excel_rows(file, path, packed, known)
    for mark, what in _NOT_READ.items():
        if starts_with(file, mark):
            raise InputError(f"{path} is {what}. Save it as JSONL, JSON, CSV, TSV, Parquet or .xlsx.")
    return _text_rows(decoded(file, path, encoding), path, known)


def _text_rows(file: TextIO, path: Path, known: Collection[str]) -> Iterator[RawRow]:
    with file:
        # A whole JSON file may be one line, so only so much of it is split into lines.
        head = list(islice(StringIO(file.read(CHUNK), newline=""), TITLE_LINES))
        above_json = _find_json(head)
        _refuse_too_many_rows(file, path, above_json is not None)
        if above_json is not None:
            note_title(islice(file, above_json), path)
            yield from _object_rows(file, path, above_json + 1, known)
        elif header := find_header(head, known) or find_header(head, REPLIES):
            above, delimiter = header
            note_title(islice(file, above), path)
            yield from delimited_rows(file, path, above + 1, delimiter)
        else:
            yield from listed_rows(file, path, known)


def _refuse_too_many_rows(file: TextIO, path: Path, is_json: bool) -> None:
    """Refuse before any grading, where a quick count shows that there are too many rows."""
    file.seek(0)
    rows, quotes = 0, 0
    while chunk := file.read(CHUNK):
        if is_json:
            rows += chunk.count("\n{")
        else:
            pieces = chunk.split('"')
            unquoted = "".join(pieces[quotes % 2 :: 2])
            rows += unquoted.count("\n") or unquoted.count("\r")
            quotes += len(pieces) - 1
        if rows > MAX_ROWS + TITLE_LINES:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split the file.")
    file.seek(0)


def _find_json(lines: list[str]) -> int | None:
    """Return how many lines lie above the JSON, if the first line with a bracket begins some."""
    first = next((number for number, line in enumerate(lines) if OPENER.search(line)), 0)
    return first if _JSON_START.match("".join(line[:1000] for line in lines[first:])) else None


def _object_rows(file: TextIO, path: Path, first_line: int, known: Collection[str]) -> Iterator[RawRow]:
    for line, value in json_rows(file, path, first_line, known):
        if isinstance(value, str):
            yield line, [("sequence", value)]
        elif not isinstance(value, dict):
            shown = excerpt(json.dumps(value))
            raise RowError(path, line, f"a row must be an object with named columns, or a sequence, not {shown}")
        elif value:
            yield line, value.items()
