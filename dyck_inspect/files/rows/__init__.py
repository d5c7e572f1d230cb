"""Reads any file as rows. The content decides the format, not the name."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import IO, TextIO

from dyck_inspect.core.limits import MAX_ROWS
from dyck_inspect.core.validation import InputError, needs_extra
from dyck_inspect.files.rows.cells import OPENER
from dyck_inspect.files.rows.csv_rows import delimited_rows, listed_rows
from dyck_inspect.files.rows.header import TITLE_LINES, find_header, note_title
from dyck_inspect.files.rows.json_rows import read_json
from dyck_inspect.files.rows.opening import CHUNK, open_bytes, starts_with
from dyck_inspect.files.rows.row import Row
from dyck_inspect.files.rows.text import decoded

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


def read_rows(
    path: Path, known: Collection[str], encoding: str | None = None, also_known: Collection[str] = ()
) -> Iterator[Row]:
    """Yield every row that is not blank.

    A table's header is the first line that names a `known` column, and any lines above it are taken for a title. In CSV
    and TSV, the names in `also_known` are tried if no line has a `known` one.
    """
    count = 0
    with open_bytes(path) as file, ExitStack() as stack:
        if not (rows := _binary_rows(file, path, known)):
            rows = _text_rows(stack.enter_context(decoded(file, path, encoding)), path, known, also_known)
        for count, row in enumerate(rows, start=1):
            if count > MAX_ROWS:
                raise row.error(f"more than {MAX_ROWS:,} rows, which is the limit")
            yield row
    if not count:
        raise InputError(f"{path} holds no rows.")


def _binary_rows(file: IO[bytes], path: Path, known: Collection[str]) -> Iterator[Row] | None:
    """Return the rows of Parquet or Excel, or None for text."""
    if starts_with(file, b"PAR1"):
        with needs_extra("files", f"{path} is Parquet, which"):
            from dyck_inspect.files.rows.parquet_rows import read_parquet
        return read_parquet(file, path)
    if starts_with(file, b"PK\x03\x04"):
        if path.suffix.lower() == ".eval":
            raise InputError(f"{path} is an Inspect log. Give it to dyck report, or regrade it with inspect score.")
        with needs_extra("files", f"{path} is a spreadsheet, which"):
            from dyck_inspect.files.rows.excel_rows import read_excel
        return read_excel(file, path, known)
    for mark, what in _NOT_READ.items():
        if starts_with(file, mark):
            raise InputError(f"{path} is {what}. Save it as JSONL, JSON, CSV, TSV, Parquet or .xlsx.")
    return None


def _text_rows(file: TextIO, path: Path, known: Collection[str], also_known: Collection[str]) -> Iterator[Row]:
    # A whole JSON file may be one line, so only so much of it is split into lines.
    head = list(islice(StringIO(file.read(CHUNK), newline=""), TITLE_LINES))
    above_json = _find_json(head)
    _refuse_too_many_rows(file, path, above_json is not None)
    if above_json is not None:
        note_title(islice(file, above_json), path)
        yield from read_json(file, path, above_json, known)
    elif header := find_header(head, known) or find_header(head, also_known):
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
