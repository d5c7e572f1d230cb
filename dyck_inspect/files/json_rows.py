"""Streams the rows of JSONL and JSON files, each with the line on which it starts."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from dyck_inspect.files.text import RowError

_ROW_LISTS = frozenset(["examples", "outputs", "request_states", "data", "rows", "items", "records", "results"])
_CHUNK = 1 << 20
_MAX_ROW_CHARS = 1 << 26
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_OBJECT_LIST = re.compile(r"\[\s*\{")
# Numbers stay text, so that a position is the same whether it was stored as 3 or "3".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def json_rows(file: TextIO, path: Path, first_line: int) -> Iterator[tuple[int, object]]:
    """Yield the rows of a list, of a list inside an object, or of one value after another."""
    stream = _Stream(file, path, first_line)
    first = True
    while symbol := stream.peek():
        if symbol == "[":
            yield from stream.elements()
        elif symbol == "{" and first:
            yield from _row_or_wrapper(stream)
        else:
            yield stream.line, stream.value()
        first = False


def _row_or_wrapper(stream: "_Stream") -> Iterator[tuple[int, object]]:
    line, row, wrapped = stream.line, {}, None
    for _ in stream.members("{", "}"):
        key = str(stream.value())
        stream.expect(":")
        if key.strip().lower() in _ROW_LISTS and stream.at_object_list():
            if wrapped:
                raise RowError(stream.path, stream.line, f"both {wrapped!r} and {key!r} could hold the rows")
            wrapped = key
            yield from stream.elements()
        else:
            row[key] = stream.value()
    if not wrapped:
        yield line, row


class _Stream:
    """A window on the file. The standard decoder reads each value, so that only one row is in memory."""

    def __init__(self, file: TextIO, path: Path, line: int) -> None:
        self.path, self.line = path, line
        self._file, self._text, self._at = file, "", 0

    def peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def at_object_list(self) -> bool:
        self.peek()
        self._read_more()
        return bool(_OBJECT_LIST.match(self._text, self._at))

    def expect(self, symbols: str) -> str:
        symbol = self.peek()
        if not symbol or symbol not in symbols:
            wanted = " or ".join(map(repr, symbols))
            raise RowError(self.path, self.line, f"broken JSON: expected {wanted}, found {symbol or 'the end'!r}")
        self._at += 1
        return symbol

    def members(self, opener: str, closer: str) -> Iterator[None]:
        self.expect(opener)
        while self.peek() != closer:
            yield
            if self.expect("," + closer) == closer:
                return
        self._at += 1

    def elements(self) -> Iterator[tuple[int, object]]:
        for _ in self.members("[", "]"):
            yield self.line, self.value()

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
                if may_go_on and self._read_more():
                    continue
                raise RowError(self.path, self.line, self._describe(error)) from error
            except RecursionError as error:
                raise RowError(self.path, self.line, "broken JSON: nested too deeply") from error
            if end < len(self._text) or not self._read_more():
                self._advance(end)
                return value

    def _describe(self, error: json.JSONDecodeError) -> str:
        further = self._text.count("\n", self._at, error.pos)
        where = f" (noticed on line {self.line + further:,})" if further else ""
        return f"broken JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}{where}"

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        unread = len(self._text) - self._at
        if unread > _MAX_ROW_CHARS:
            raise RowError(self.path, self.line, f"a row is longer than {_MAX_ROW_CHARS:,} characters")
        if more := self._file.read(max(_CHUNK, unread)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
