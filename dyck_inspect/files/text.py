"""Opens a text file in whichever encoding it was saved."""

import codecs
import logging
import re
from functools import partial
from pathlib import Path
from typing import TextIO

from dyck_inspect.validation import InputError

logger = logging.getLogger(__name__)

_CHUNK = 1 << 20
# UTF-32's mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_STARTS = (b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\xd0\xcf\x11\xe0")


class RowError(InputError):
    """A fault at a known line of a file."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line:,}: {cause}")


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """Open a file whose every byte is known to decode. Line ends are kept, as the csv module needs."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. Give the path of one file, not a folder or a pipe.")
        return path.open(encoding=_working_encoding(path, encoding), newline="")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _working_encoding(path: Path, asked: str | None) -> str:
    candidates = [_known(asked)] if asked else _candidates(path)
    bad_lines = []
    for encoding in candidates:
        if (line := _first_bad_line(path, encoding)) is None:
            if encoding != candidates[0]:
                logger.warning("%s is not UTF-8, so it is read as GBK. If that is wrong, save it as UTF-8.", path)
            return encoding
        bad_lines.append(line)
    raise RowError(
        path,
        max(bad_lines),
        f"the text is not {' or '.join(candidates)}. Save the file as UTF-8, or name its encoding "
        "(dyck score --encoding cp1252).",
    )


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known text encoding.") from error
    return "utf-8-sig" if name == "utf-8" else name


def _candidates(path: Path) -> list[str]:
    with path.open("rb") as file:
        head = file.read(_CHUNK)
    if head.startswith(_BINARY_STARTS):
        raise InputError(f"{path} is a spreadsheet, an archive or Parquet. Save it as JSONL, JSON, CSV or TSV.")
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return [encoding]
    if head.count(0) > len(head) // 8:
        return ["utf-16-le" if head[1::2].count(0) > head[0::2].count(0) else "utf-16-be"]
    # Much damaged UTF-8 also decodes as GBK, into other characters, so mostly sound UTF-8 stays UTF-8.
    as_utf8 = head.decode(errors="replace")
    damaged = as_utf8.count("\ufffd")
    sound = len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore")) - damaged
    # So does Western text: Windows-1252's `’s` is one GBK character. Chinese text has high bytes side by side.
    is_western = damaged and not re.search(rb"[\xa1-\xfe]{2}", head)
    return ["utf-8"] if sound > 4 * damaged or is_western else ["utf-8", "gb18030"]


def _first_bad_line(path: Path, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with path.open("rb") as file:
        try:
            for chunk in iter(partial(file.read, _CHUNK), b""):
                line += decoder.decode(chunk).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
    return None
