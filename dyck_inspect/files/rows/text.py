"""Turns a file's bytes into lines of text."""

import codecs
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import IO, TextIO

from charset_normalizer import from_bytes

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.opening import CHUNK, MAX_ROW_CHARS
from dyck_inspect.files.rows.row import RowError

logger = logging.getLogger(__name__)

_OTHER_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp950", "cp1252"]
# Two such bytes that end at a multiple of four are a safe place to cut, in UTF-8 and in each encoding above.
_CHARACTER_END = re.compile(rb"[^0-9\x80-\xff]{2}")


@contextmanager
def decoded(file: IO[bytes], path: Path, encoding: str | None) -> Iterator[TextIO]:
    """Give the file as text. Line ends are kept, as the csv module needs."""
    name = encoding or _detected(file)
    if not encoding and name != "utf-8":
        shown = {"gb18030": "GBK", "cp950": "Big5"}.get(name, name.upper())
        logger.warning("%s is not UTF-8, so it is read as %s. If that is wrong, name its --encoding.", path, shown)
    file.seek(0)
    try:
        text = TextIOWrapper(file, "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name, newline="")
    except LookupError as error:
        raise InputError(f"{name!r} is not a known text encoding.") from error
    try:
        yield text
    except UnicodeError as error:
        text.seek(0)
        text.reconfigure(errors="replace")
        line = next((number for number, words in enumerate(lines_of(text, path, 1), 1) if "\ufffd" in words), 1)
        remedy = "Save the file as UTF-8, or name its encoding (dyck score --encoding cp1252)."
        raise RowError(path, line, f"the text is not {name}. {remedy}") from error
    finally:
        text.close()


def lines_of(file: TextIO, path: Path, line: int) -> Iterator[str]:
    """Yield the remaining lines, of which the first has the number `line`. One past the limit is never read whole."""
    while text := file.readline(MAX_ROW_CHARS):
        if len(text) == MAX_ROW_CHARS:
            raise RowError(path, line, f"a row is longer than {MAX_ROW_CHARS:,} characters")
        yield text
        line += 1


def _detected(file: IO[bytes]) -> str:
    head = file.read(CHUNK)
    if len(head) == CHUNK:
        # Cut inside a character, the text would not decode. A JSON file may have no line end to cut at.
        head = head[: next((end for end in range(CHUNK, 0, -4) if _CHARACTER_END.match(head, end - 2)), CHUNK)]
    # The detector would take a loop of （［ in UTF-8 for GBK, and 答案：3 in GBK for Big5. These two are strict.
    for strict, encoding in ("utf-8", "utf-8"), ("gb2312", "gb18030"):
        with suppress(UnicodeDecodeError):
            head.decode(strict)
            return encoding
    # By default it rejects text that is mostly punctuation, as ours is.
    match = from_bytes(head, cp_isolation=_OTHER_ENCODINGS, threshold=1).best()
    return match.encoding if match else "utf-8"
