"""Opens a file, a pipe or standard input as bytes, and unpacks gzip within the limits."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import SEEK_END
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import BinaryIO

from dyck_inspect.validation import InputError

STANDARD_INPUT = Path("-")
CHUNK = 1 << 20
MAX_ROW_CHARS = 1 << 26

_ALWAYS_UNPACKED = 128 << 20
_MAX_UNPACKED = 4096 << 20
_MAX_RATIO = 200


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BinaryIO, int]]:
    """Yield the content in a file that can be read twice, and the size that it had before any unpacking."""
    with ExitStack() as files:
        try:
            file = sys.stdin.buffer if path == STANDARD_INPUT else files.enter_context(_opened(path))
            if path == STANDARD_INPUT or not file.seekable():
                stream, file = file, files.enter_context(TemporaryFile())
                copyfileobj(stream, file)
            packed = file.seek(0, SEEK_END)
            if starts_with(file, b"\x1f\x8b"):
                file = _gunzipped(file, files.enter_context(TemporaryFile()), path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged or unfinished gzip file: {error}.") from error
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        yield file, packed


def starts_with(file: BinaryIO, marks: bytes | tuple[bytes, ...]) -> bool:
    """Look at a file's first bytes, and leave it at its start."""
    file.seek(0)
    start = file.read(16)
    file.seek(0)
    return start.startswith(marks)


def check_unpacked_size(unpacked: int, packed: int, path: Path, most: int = _MAX_UNPACKED) -> None:
    """Refuse a file that unpacks to far more than real data does."""
    limit = min(most, max(_ALWAYS_UNPACKED, _MAX_RATIO * packed))
    if unpacked > limit:
        raise InputError(
            f"{path} unpacks to more than {limit >> 20:,} MB, which is the limit for a file of its size. "
            "If it is sound, save it as plain JSONL or CSV."
        )


def _opened(path: Path) -> BinaryIO:
    if path.exists() and not path.is_file() and not path.is_fifo():
        raise InputError(f"{path} is not a regular file. Give the path of a file, not a folder.")
    return path.open("rb")


def _gunzipped(file: BinaryIO, copy: BinaryIO, path: Path) -> BinaryIO:
    with gzip.GzipFile(fileobj=file, mode="rb") as content:
        while chunk := content.read(CHUNK):
            copy.write(chunk)
            # Going by what has been read so far stops a hostile file early.
            check_unpacked_size(copy.tell(), file.tell(), path)
    return copy
