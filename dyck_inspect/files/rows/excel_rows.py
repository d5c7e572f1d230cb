"""Streams the rows of an Excel workbook. Importing this needs the extra `files`."""

import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.cells import EmptyCell, table_cells, text_of
from dyck_inspect.files.rows.header import TITLE_LINES, find_header, note_title, one_of
from dyck_inspect.files.rows.opening import MAX_IN_MEMORY, check_unpacked_size
from dyck_inspect.files.rows.row import Row, RowError, new_row

_MAX_SHEET_ROWS = 1 << 20
_FULL_CELL = 32_767
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError)


def read_excel(file: IO[bytes], path: Path, known: Collection[str]) -> Iterator[Row]:
    """Yield the rows of the one sheet that has a known column, with their numbers in the sheet."""
    try:
        with closing(_open(file, path)) as book:
            tables = [(sheet, above) for sheet in book.worksheets if (above := _above_header(sheet, known)) is not None]
            if not tables:
                raise InputError(f"{path}: no header: no sheet has a header with {one_of(known)}")
            if len(tables) > 1:
                titles = " and ".join(repr(sheet.title) for sheet, _ in tables)
                raise InputError(f"{path}: the sheets {titles} could each hold the rows. Save them as separate files.")
            yield from _sheet_rows(*tables[0], path)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is a damaged or unfinished spreadsheet: {error}") from error


def _open(file: IO[bytes], path: Path) -> Any:
    with ZipFile(file) as archive:
        if not any(name.startswith("xl/") and name.endswith("workbook.xml") for name in archive.namelist()):
            raise InputError(f"{path} is an archive of some other kind than .xlsx. Inspect's logs go to dyck report.")
        # A workbook's texts are all held in memory.
        check_unpacked_size(sum(part.file_size for part in archive.infolist()), path, MAX_IN_MEMORY)
    # The warnings are about styles, which are not read.
    with warnings.catch_warnings(action="ignore"):
        return load_workbook(file, read_only=True, data_only=True)


def _texts(sheet: Any) -> Iterator[list[str]]:
    # Some writers state too small a size, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    for row in islice(sheet.iter_rows(values_only=True), _MAX_SHEET_ROWS):
        yield table_cells(unescape(text_of(value) or "") for value in row)


def _above_header(sheet: Any, known: Collection[str]) -> int | None:
    header = find_header(["\t".join(row) for row in islice(_texts(sheet), TITLE_LINES)], known)
    return header[0] if header else None


def _sheet_rows(sheet: Any, above: int, path: Path) -> Iterator[Row]:
    rows = _texts(sheet)
    note_title(map(" ".join, islice(rows, above)), path)
    headers = next(rows)
    for number, cells in enumerate(rows, start=above + 2):
        if any(len(cell) == _FULL_CELL for cell in cells):
            cause = f"a cell has {_FULL_CELL:,} characters, which is where Excel cuts text off"
            raise RowError(path, number, cause, "row")
        if any(cells):
            yield new_row(path, number, zip_longest(headers, cells, fillvalue=EmptyCell()), "row")
