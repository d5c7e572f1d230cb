"""Streams the rows of JSONL and JSON files, each with the line on which it starts."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from dyck_inspect.files.cells import column_name, is_messages
from dyck_inspect.files.opening import CHUNK, MAX_ROW_CHARS, OPENER, RowError

_ROW_LISTS = ("examples", "request_states", "data", "rows", "items", "records", "results")
# These may also be a row's own, as vLLM's `outputs` are.
_ROW_LISTS_UNLESS_IN_ROW = ("outputs", "requests", "details", "samples")
_LOOK_AHEAD = 1000
# Backticks are what is left of a Markdown fence around the file.
_NOT_SPACE = re.compile(r"[^\s\ufeff`]")
_OBJECT_LIST = re.compile(r"\[\s*\{")
_NUMBERED_OBJECTS = re.compile(r'\{\s*(?:"type":\s*"\w+",\s*)?"\d+"\s*:\s*\{')
# Numbers stay text, so that a position is the same whether it was stored as 3 or "3".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)

_Rows = Iterator[tuple[int, object]]


def json_rows(file: TextIO, path: Path, first_line: int, known: Collection[str]) -> _Rows:
    """Yield the rows of a list, of an object that holds rows or columns, or of one value after another."""
    stream = _Stream(file, path, first_line)
    if stream.at(_NUMBERED_OBJECTS):
        yield from _numbered_rows(stream)
    elif stream.peek() == "{":
        yield from _row_or_wrapper(stream, known)
    while symbol := stream.peek():
        if symbol == "[":
            yield from stream.elements()
        else:
            yield stream.line, stream.value()


def _numbered_rows(stream: "_Stream") -> _Rows:
    for key in stream.member_names():
        line, value = stream.line, stream.value()
        if isinstance(value, dict):
            yield line, {"index": key} | value
        elif key.isdecimal():
            yield line, value


def _row_or_wrapper(stream: "_Stream", known: Collection[str]) -> _Rows:
    line, members, wrapped, kept_chars = stream.line, dict[str, Any](), None, 0
    for key in stream.member_names():
        is_list = stream.at(_OBJECT_LIST)
        if (is_list or stream.at(_NUMBERED_OBJECTS)) and _names_the_rows(column_name(key), members, known):
            if wrapped:
                raise RowError(stream.path, stream.line, f"both {wrapped!r} and {key!r} could hold the rows")
            wrapped = key
            yield from stream.elements() if is_list else _numbered_rows(stream)
        else:
            start = stream.position
            members[key] = stream.value()
            kept_chars += stream.position - start
            stream.check_length(kept_chars)
    if wrapped:
        return
    try:
        rows = None if stream.peek() else _rows_of_table(members, known)
        yield from [(line, members)] if rows is None else enumerate(rows, start=1)
    except (ValueError, TypeError) as error:
        raise RowError(stream.path, line, "the columns do not all have the same rows") from error


def _names_the_rows(name: str, before: dict[str, Any], known: Collection[str]) -> bool:
    if name not in _ROW_LISTS_UNLESS_IN_ROW:
        return name in _ROW_LISTS
    return not any(column_name(key) in known and OPENER.search(str(value)) for key, value in before.items())


def _rows_of_table(members: dict[str, Any], known: Collection[str]) -> Iterator[dict[str, Any]] | None:
    """Return the rows of an object that is a whole table, in one of pandas' layouts or as a list for each column."""
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        return (dict(zip(map(str, members["columns"]), row, strict=True)) for row in members["data"])
    outermost = {name.partition(".")[0] for name in known}
    values = list(members.values())
    questions = [value for key, value in members.items() if column_name(key) in outermost]
    if len(values) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if questions:
            return ({key: column[index] for key, column in members.items()} for index in values[0])
        return ({"index": key} | row for key, row in members.items())
    questions = [value for value in questions if not isinstance(value, dict)]
    if questions and all(isinstance(value, list) and not is_messages(value) for value in questions):
        columns = {key: value for key, value in members.items() if isinstance(value, list)}
        return (members | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return None


class _Stream:
    """A window on the file. The standard decoder reads each value, so that only one row is in memory."""

    def __init__(self, file: TextIO, path: Path, line: int) -> None:
        self.path, self.line, self.position = path, line, 0
        self._file, self._text, self._at = file, "", 0

    def peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def at(self, start: re.Pattern[str]) -> bool:
        self.peek()
        while len(self._text) - self._at < _LOOK_AHEAD and self._read_more():
            pass
        return bool(start.match(self._text, self._at))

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

    def member_names(self) -> Iterator[str]:
        for _ in self.members("{", "}"):
            key = str(self.value())
            self.expect(":")
            self.peek()
            yield key

    def elements(self) -> _Rows:
        for _ in self.members("[", "]"):
            yield self.line, self.value()

    def value(self) -> object:
        """Read the value at which `peek` has stopped."""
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

    def check_length(self, chars: int) -> None:
        if chars > MAX_ROW_CHARS:
            cause = f"a row, or a table saved by columns, is longer than {MAX_ROW_CHARS:,} characters"
            raise RowError(self.path, self.line, cause)

    def _describe(self, error: json.JSONDecodeError) -> str:
        further = self._text.count("\n", self._at, error.pos)
        where = f" (noticed on line {self.line + further:,})" if further else ""
        return f"broken JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}{where}"

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self.position += to - self._at
        self._at = to

    def _read_more(self) -> bool:
        unread = len(self._text) - self._at
        self.check_length(unread)
        if more := self._file.read(max(CHUNK, unread)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
