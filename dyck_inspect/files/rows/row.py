"""A row of a file, and the error that names its place."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.cells import Cells


class RowError(InputError):
    """A fault at a known place in a file."""

    def __init__(self, path: Path, line: int, cause: str, unit: str = "line") -> None:
        super().__init__(f"{path}, {unit} {line:,}: {cause}")


@dataclass(frozen=True)
class Row:
    """A row, and where it starts."""

    path: Path
    line: int
    unit: str
    """What `line` counts, from 1: "line", or "row" in a format that is not read by lines."""
    cells: Cells

    def error(self, cause: str) -> RowError:
        """Return an error that names this row."""
        return RowError(self.path, self.line, cause, self.unit)


def new_row(path: Path, line: int, pairs: Iterable[tuple[str, Any]], unit: str = "line") -> Row:
    """Build a row from its headers and their values."""
    try:
        return Row(path, line, unit, Cells(pairs))
    except InputError as error:
        raise RowError(path, line, error.message, unit) from error
