"""Opens a file, a pipe or standard input, and unpacks gzip. The limits on a file's size are here."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO

import click

from dyck_inspect.core.validation import InputError

STANDARD_INPUT = Path("-")
CHUNK = 1 << 20
MAX_ROW_CHARS = 1 << 26
MAX_UNPACKED = 1024 << 20
MAX_IN_MEMORY = 256 << 20
"""The most bytes of a format that has to be read whole."""


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Yield the unpacked content, in a file that can be read more than once."""
    with ExitStack() as files:
        try:
            if path != STANDARD_INPUT and path.exists() and not path.is_file() and not path.is_fifo():
                raise InputError(f"{path} is not a regular file. Give the path of a file, not a folder.")
            file = files.enter_context(click.open_file(str(path), "rb"))
            if path == STANDARD_INPUT or not file.seekable():
                stream, file = file, files.enter_context(TemporaryFile())
                copyfileobj(stream, file)
            if starts_with(file, b"\x1f\x8b"):
                content, file = gzip.GzipFile(fileobj=file, mode="rb"), files.enter_context(TemporaryFile())
                while file.write(content.read(CHUNK)):
                    check_unpacked_size(file.tell(), path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged or unfinished gzip file: {error}.") from error
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        yield file


def starts_with(file: IO[bytes], mark: bytes) -> bool:
    """Look at a file's first bytes, and leave it at its start."""
    file.seek(0)
    start = file.read(len(mark))
    file.seek(0)
    return start == mark


def check_unpacked_size(size: int, path: Path, limit: int = MAX_UNPACKED) -> None:
    """Refuse a file whose content is too large for its format."""
    if size > limit:
        raise InputError(
            f"{path} unpacks to more than {limit >> 20:,} MB, which is the limit for its format. "
            "Save it as plain JSONL or CSV, which may be of any size."
        )
