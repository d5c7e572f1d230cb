"""Options and progress that the commands share."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import click

T = TypeVar("T")

PATH = click.Path(path_type=Path)
force_option = click.option("--force", is_flag=True, help="Replace an output file that exists.")

_QUIET_SECONDS = 2


def with_progress(rows: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Pass rows through. Once the work is long, count them on standard error: in place, or a line now and then."""
    in_place = sys.stderr.isatty()
    due, shown = time.monotonic() + _QUIET_SECONDS, False
    try:
        for done, row in enumerate(rows, start=1):
            yield row
            if (now := time.monotonic()) >= due:
                text = f"{done:,} of {total:,} rows ({done / total:.0%})" if total else f"{done:,} rows"
                click.echo(f"\r{text}" if in_place else text, err=True, nl=not in_place)
                due, shown = now + (0.2 if in_place else 10), True
    finally:
        if shown and in_place:
            click.echo("\r\x1b[K", err=True, nl=False)
