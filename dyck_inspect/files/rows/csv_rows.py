"""Streams the rows of CSV and TSV files, and of plain lists of sequences."""

import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

from dyck_inspect.core.text import excerpt
from dyck_inspect.files.rows.cells import column_name, table_cells
from dyck_inspect.files.rows.header import DELIMITERS, one_of
from dyck_inspect.files.rows.opening import MAX_ROW_CHARS
from dyck_inspect.files.rows.row import Row, RowError, new_row
from dyck_inspect.files.rows.text import lines_of

_MARKDOWN_FENCE = "```"
_NOT_A_LIST = re.compile(r"^[^\W\d]|[,;|]|\t\w|[^\t]{2}\t")


def delimited_rows(file: TextIO, path: Path, header_line: int, delimiter: str) -> Iterator[Row]:
    """Yield the rows below the header, which is the file's next line."""
    csv.field_size_limit(MAX_ROW_CHARS)
    table = csv.reader(lines_of(file, path, header_line), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line
    try:
        headers = next(table)
        needed = max(index for index, header in enumerate(headers) if column_name(header)) + 1
        line = header_line + table.line_num
        for cells in map(table_cells, table):
            # A run that was resumed may have written the header again.
            if any(cells) and cells not in (headers, [_MARKDOWN_FENCE]):
                if len(cells) < needed or any(cells[len(headers) :]):
                    raise RowError(path, line, f"the row has {len(cells)} cells, but the header has {needed}")
                values = map(_with_decimal_point, cells) if delimiter == ";" else cells
                yield new_row(path, line, zip(headers, values, strict=False))
            line = header_line + table.line_num
    except csv.Error as error:
        raise RowError(path, line, f"broken quoting: {error}") from error


def _with_decimal_point(cell: str) -> str:
    """Where semicolons part the cells, a column of positions with a gap in it may be saved as `3,0`."""
    return cell.replace(",", ".") if re.fullmatch(r"-?\d+,0+", cell) else cell


def listed_rows(file: TextIO, path: Path, known: Collection[str]) -> Iterator[Row]:
    """Yield a row for each line of a file that holds only sequences."""
    for line, text in enumerate(lines_of(file, path, 1), start=1):
        if (sequence := text.strip().strip(DELIMITERS).strip('"')) and not sequence.startswith(_MARKDOWN_FENCE):
            if _NOT_A_LIST.search(sequence):
                cause = f"no header: {excerpt(sequence)!r} is neither a sequence nor a header with {one_of(known)}"
                raise RowError(path, line, cause)
            yield new_row(path, line, [("sequence", sequence)])
