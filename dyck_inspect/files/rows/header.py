"""Finds the header of a table, which may stand below a title."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from dyck_inspect.core.text import excerpt
from dyck_inspect.files.rows.cells import OPENER, column_name

logger = logging.getLogger(__name__)

TITLE_LINES = 30
DELIMITERS = ",\t;|"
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


def one_of(known: Collection[str]) -> str:
    """Name the commonest columns for a message."""
    plain = [name for name in known if "." not in name] or list(known)
    return f"one of these columns: {', '.join(plain[:8])}"
