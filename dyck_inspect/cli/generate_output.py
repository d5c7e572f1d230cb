"""What the commands of `dyck generate` share: what to leave out, the form of a row, and where the rows go."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from dyck_inspect.cli.common import PATH, force_option, with_progress
from dyck_inspect.files.generated import Row, write_jsonl, write_parquet
from dyck_inspect.files.layouts import TRAINING_LAYOUTS
from dyck_inspect.files.records import Record, read_records
from dyck_inspect.files.writing import refuse_existing, refuse_inputs
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.suites.held_out import HeldOut
from dyck_inspect.validation import InputError

Command = Callable[..., None]

# A small request is made whole before its first row is printed, so that a failure prints nothing.
_ROWS_HELD_BACK = 5000

_OPTIONS = [
    click.option(
        "--exclude-tests", "--exclude_tests", is_flag=True, help="Leave out the tasks' and suites' sequences."
    ),
    click.option("--exclude", type=PATH, multiple=True, help="Leave out this file's sequences. May be repeated."),
    click.option(
        "--format", "layout", type=click.Choice(list(TRAINING_LAYOUTS), case_sensitive=False), help="For TRL or verl."
    ),
    click.option("--cot", is_flag=True, help="With --format, ask for reasoning before the answer."),
    click.option("--output", "-o", "path", type=PATH, help="A JSONL or .parquet file. Default: standard output."),
    force_option,
]


@dataclass(frozen=True)
class Output:
    """The values of the shared options."""

    exclude_tests: bool
    exclude: tuple[Path, ...]
    layout: str | None
    cot: bool
    path: Path | None
    force: bool

    def __post_init__(self) -> None:
        if self.cot and not self.layout:
            raise InputError("--cot changes the prompt of a training row, so it needs --format messages or verl.")
        if str(self.path) == "-":
            object.__setattr__(self, "path", None)
        refuse_inputs(self.path, self.exclude)
        if self.path and not self.path.is_dir():
            refuse_existing(self.path, self.force)

    @property
    def excludes(self) -> bool:
        """Whether anything is to be left out."""
        return self.exclude_tests or bool(self.exclude)

    def held_out(self) -> HeldOut:
        """Gather the sequences to leave out."""
        held_out = HeldOut()
        for path in self.exclude:
            records: Iterable[Record[Item]] = read_records(path)
            held_out.add(record.item for record in records)
        if self.exclude_tests:
            held_out.add_tests()
        return held_out

    def write(
        self,
        total: int,
        own_rows: Iterable[Row],
        items: Iterable[Item],
        style: Style = Style(),
        full_row: Row | None = None,
    ) -> None:
        """Write the items in the format that was asked for, or else the command's own rows. Only one is iterated.

        `full_row` is one of its own rows with no null in it, if some can hold one.
        """
        rows = own_rows
        if self.layout:
            layout, style, full_row = TRAINING_LAYOUTS[self.layout], replace(style, cot=self.cot), None
            rows = (layout(number, item, style) for number, item in enumerate(items))
        rows = with_progress(rows, total)
        if self.path and self.path.suffix.lower() == ".parquet":
            write_parquet(rows, self.path, self.force, full_row)
        else:
            # What is left after leaving out is not known beforehand, so such a request may fail at any row.
            write_jsonl(rows, self.path, self.force, total if self.excludes else _ROWS_HELD_BACK)


def output_options(command: Command) -> Command:
    """Add the shared options to a command, which gets them as one `Output`."""

    @wraps(command)
    def with_output(**options: Any) -> None:
        command(Output(**{field.name: options.pop(field.name) for field in fields(Output)}), **options)

    for option in reversed(_OPTIONS):
        option(with_output)
    return with_output
