"""Opens a file, a pipe or standard input: unpacks gzip within the limits, and turns bytes into text."""

import codecs
import gzip
import logging
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from io import SEEK_END, TextIOWrapper
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any, BinaryIO, TextIO

from charset_normalizer import from_bytes

from dyck_inspect.validation import InputError

logger = logging.getLogger(__name__)

RawRow = tuple[int, Iterable[tuple[str, Any]]]
"""The line on which a row starts, and its headers with their values."""

OPENER = re.compile(r"[(\[{<]")
STANDARD_INPUT = Path("-")
CHUNK = 1 << 20
MAX_ROW_CHARS = 1 << 26

_ALWAYS_UNPACKED = 128 << 20
_MAX_UNPACKED = 4096 << 20
_MAX_RATIO = 200


_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030"]
# At a multiple of four bytes, these two end a character in each of the encodings.
_CHARACTER_END = re.compile(rb"[^0-9\x80-\xff]{2}")


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BinaryIO, int]]:
    """Yield the content in a file that can be read twice, and the size that it had before any unpacking."""
    with ExitStack() as files:
        try:
            if path != STANDARD_INPUT and path.exists() and not path.is_file() and not path.is_fifo():
                raise InputError(f"{path} is not a regular file. Give the path of a file, not a folder.")
            file = sys.stdin.buffer if path == STANDARD_INPUT else files.enter_context(path.open("rb"))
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


def _gunzipped(file: BinaryIO, copy: BinaryIO, path: Path) -> BinaryIO:
    with gzip.GzipFile(fileobj=file, mode="rb") as content:
        while chunk := content.read(CHUNK):
            copy.write(chunk)
            # Going by what has been read so far stops a hostile file early.
            check_unpacked_size(copy.tell(), file.tell(), path)
    return copy


class RowError(InputError):
    """A fault at a known line of a file."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line:,}: {cause}")


def decoded(file: BinaryIO, path: Path, encoding: str | None) -> TextIO:
    """Wrap a file whose every byte is known to decode. Line ends are kept, as the csv module needs."""
    name = _codec_name(encoding or _detected(file))
    if not encoding and name != "utf-8":
        shown = "GBK" if name == "gb18030" else name.upper()
        logger.warning("%s is not UTF-8, so it is read as %s. If that is wrong, name its --encoding.", path, shown)
    _refuse_bad_bytes(file, path, name)
    file.seek(0)
    return TextIOWrapper(file, encoding="utf-8-sig" if name == "utf-8" else name, newline="")


def _detected(file: BinaryIO) -> str:
    head = file.read(CHUNK)
    if len(head) == CHUNK:
        head = head[: next((end for end in range(CHUNK, 0, -4) if _CHARACTER_END.match(head, end - 2)), CHUNK)]
    # All of the head has to decode, but only its header has to look like text: a model's reply may not.
    match = from_bytes(
        head, steps=1, chunk_size=14, threshold=1.0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    return match.encoding if match else "utf-8"


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known text encoding.") from error
    return codecs.lookup(encoding).name


def _refuse_bad_bytes(file: BinaryIO, path: Path, encoding: str) -> None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    file.seek(0)
    try:
        while chunk := file.read(CHUNK):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        remedy = "Save the file as UTF-8, or name its encoding (dyck score --encoding cp1252)."
        raise RowError(path, line, f"the text is not {encoding}. {remedy}") from error
