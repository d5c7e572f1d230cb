"""What a report is made of, whichever format lays it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.rendering.glossary import key_to


@dataclass(frozen=True)
class Cell:
    """A figure, with its interval and any warnings."""

    text: str
    interval: str = ""
    flags: Sequence[str] = ()
    note: str = ""
    """A remark that is no warning, such as what sets a horizon."""
    is_leader: bool = False
    is_top: bool = False

    @property
    def figure(self) -> str:
        """The cell without its remarks."""
        return f"{self.text}{'*' if self.is_leader else ''}{f' ({self.interval})' if self.interval else ''}"

    @property
    def remarks(self) -> list[str]:
        """The flags and the note."""
        return list(filter(None, [*self.flags, self.note]))

    def __str__(self) -> str:
        return f"{self.figure} [{'; '.join(self.remarks)}]" if self.remarks else self.figure


Rows = list[Sequence[str | Cell]]


@dataclass(frozen=True)
class Grid:
    """A header row and the rows below it. The first column names the rows."""

    rows: Rows
    caption: str = ""
    is_folded: bool = False
    finding: str = ""
    """A sentence that stands below it."""

    @property
    def key(self) -> list[str]:
        """The entries of the key that explain it."""
        return key_to(str(cell) for row in self.rows for cell in row)


@dataclass(frozen=True)
class Section:
    """The overview, the variants, or one setting."""

    title: str
    grids: Sequence[Grid]
    warnings: Sequence[str] = ()
    details: str = ""
    table: Table | None = None
