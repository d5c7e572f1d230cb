"""Reads CSV, TSV and plain lists, and finds the header of any table."""

import csv
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from dyck_inspect.files.cells import column_name
from dyck_inspect.files.opening import MAX_ROW_CHARS, OPENER, RawRow, RowError
from dyck_inspect.validation import excerpt

logger = logging.getLogger(__name__)


TITLE_LINES = 30
DELIMITERS = ",\t;|"
_MARKDOWN_FENCE = "```"
_NOT_A_LIST = re.compile(r"^[^\W\d]|[,;|]|\t\w|[^\t]{2}\t")
_SEQUENCE = r"[ \"]*[()\[\]{}<>][()\[\]{}<> \"]*"
_ROW_OF_DATA = re.compile(rf"(?:^|[:：,\t;|]){_SEQUENCE}[,\t;|] *[^,\t;|\s]|[,\t;|]{_SEQUENCE}\s*$")


def find_header(lines: Sequence[str], known: Collection[str]) -> tuple[int, str] | None:
    """Return how many lines lie above the first with a known column, and that line's delimiter."""
    lone_name = None
    for number, line in enumerate(lines):
        if _ROW_OF_DATA.search(line[:10_000]):
            # No header comes after the data, although a reply may hold a column's name.
            break
        for delimiter in DELIMITERS:
            names = [name for cell in line[:10_000].split(delimiter) if (name := column_name(cell))]
            if any(name in known for name in names):
                if len(names) > 1:
                    return number, delimiter
                # This may be a title that happens to be a column's name, so a wider header is preferred.
                if lone_name is None or delimiter in line:
                    lone_name = number, delimiter
        if lone_name and OPENER.search(line):
            break
    return lone_name


def note_title(lines: Iterable[str], path: Path) -> None:
    """Say which text above the data is not read."""
    if title := " ".join(" ".join(lines).split()).strip(DELIMITERS + " "):
        logger.warning("%s: took %r, above the data, for a title.", path, excerpt(title))


def delimited_rows(file: TextIO, path: Path, header_line: int, delimiter: str) -> Iterator[RawRow]:
    """Yield the rows below the header, which is the file's next line."""
    csv.field_size_limit(MAX_ROW_CHARS)
    table = csv.reader(_lines(file, path, header_line), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line
    try:
        names = [column_name(header) for header in next(table)]
        needed = max(index for index, name in enumerate(names) if name) + 1
        line = header_line + table.line_num
        for cells in table:
            if any(cell.strip() for cell in cells) and cells != [_MARKDOWN_FENCE]:
                if len(cells) < needed or any(cell.strip() for cell in cells[len(names) :]):
                    raise RowError(path, line, f"the row has {len(cells)} cells, but the header has {needed}")
                yield line, zip(names, cells, strict=False)
            line = header_line + table.line_num
    except csv.Error as error:
        raise RowError(path, line, f"broken quoting: {error}") from error


def listed_rows(file: TextIO, path: Path, known: Collection[str]) -> Iterator[RawRow]:
    """Yield a row for each line of a file that holds only sequences."""
    for line, text in enumerate(_lines(file, path, 1), start=1):
        if (sequence := text.strip().strip(DELIMITERS).strip('"')) and not sequence.startswith(_MARKDOWN_FENCE):
            if _NOT_A_LIST.search(sequence):
                cause = f"no header: {excerpt(sequence)!r} is neither a sequence nor a header with {one_of(known)}"
                raise RowError(path, line, cause)
            yield line, [("sequence", sequence)]


def one_of(known: Collection[str]) -> str:
    """Name the commonest columns for a message."""
    plain = [name for name in known if "." not in name] or list(known)
    return f"one of these columns: {', '.join(plain[:8])}"


def _lines(file: TextIO, path: Path, line: int) -> Iterator[str]:
    while text := file.readline(MAX_ROW_CHARS):
        if len(text) == MAX_ROW_CHARS:
            raise RowError(path, line, f"a row is longer than {MAX_ROW_CHARS:,} characters")
        yield text
        line += 1
