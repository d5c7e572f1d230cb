"""Turns a file's bytes into text."""

import codecs
import logging
import re
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from dyck_inspect.files.unpacking import CHUNK
from dyck_inspect.validation import InputError

logger = logging.getLogger(__name__)

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030"]
# At a multiple of four bytes, these two end a character in each of the encodings.
_CHARACTER_END = re.compile(rb"[^0-9\x80-\xff]{2}")


class RowError(InputError):
    """A fault at a known line of a file."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line:,}: {cause}")


def as_text(file: BinaryIO, path: Path, encoding: str | None) -> TextIO:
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
