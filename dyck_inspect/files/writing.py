"""Writes without harm: a whole file or nothing, never over an input, and no cell that a spreadsheet would run."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from secrets import token_hex
from typing import TextIO

from dyck_inspect.core.validation import InputError


@contextmanager
def output(path: Path | None, force: bool = False) -> Iterator[TextIO]:
    """Yield standard output, or a draft that becomes `path` only if the block ends without an error."""
    if path is None or str(path) == "-":
        # The same bytes on every system, whatever its locale and line ends.
        stream = TextIOWrapper(sys.stdout.buffer, encoding="utf-8", errors="backslashreplace", newline="")
        try:
            yield stream
        finally:
            stream.detach()
        return
    refuse_existing(path, force)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
        refuse_existing(path, force)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_bytes(path: Path, content: bytes, force: bool) -> None:
    """Write a whole binary file, or nothing."""
    with output(path, force) as file:
        file.buffer.write(content)


def refuse_existing(path: Path, force: bool) -> None:
    """Raise unless writing to `path` would replace nothing, or was asked to."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give the name of a file to write.")
    if path.exists() and not force:
        raise InputError(f"{path} already exists. Pass --force to replace it.")


def refuse_inputs(path: Path | None, inputs: Iterable[Path]) -> None:
    """Raise if writing to `path` would replace a file that the command reads, under any of its names."""
    if path and path.is_file() and (same := next((one for one in inputs if one.exists() and one.samefile(path)), None)):
        raise InputError(f"Writing to {path} would replace {same}, which this command reads. Choose another name.")


def csv_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(value, str) and (value.startswith(("\t", "\r", "\n")) or value.lstrip()[:1] in tuple("=+-@＝＋－＠")):
        return f"'{value}"
    return value
