"""Shows each bracket beside its position, as in `3: )`, and takes such a list for a plain sequence again."""

import re

from dyck_inspect.core.brackets import CLOSERS, OPENERS, WIDE_BRACKETS
from dyck_inspect.core.validation import InputError

BRACKET = re.escape(OPENERS + CLOSERS + "".join(WIDE_BRACKETS))
"""Any bracket, for use inside a character class."""

_ENTRY = rf"(\d{{1,9}})[^\S\r\n]*[:：.\t][^\S\r\n]*([{BRACKET}])"
# A single entry is a list only if it has a line to itself.
_LIST = re.compile(rf"(?<!\d){_ENTRY}(?:[\s,;，；]++{_ENTRY})+(?![{BRACKET}](?![|｜/]))|^(?=1:){_ENTRY}(?=\s*?$)", re.M)
_LINE_OF_A_REPLY = re.compile(
    rf"^([ \t*`>]{{0,6}})(?:[Pp]osition |位置 ?)?(\d{{1,9}}) ?[:：] ?`?[{BRACKET}](?![\w{BRACKET}])(.*)", re.MULTILINE
)


def with_numbered(before: str, symbols: str, after: str) -> str:
    """Put a sequence between two texts, with one bracket to a line."""
    lines = [f"{position}: {symbol}" for position, symbol in enumerate(symbols, start=1)]
    ends = before.rstrip(" ").removesuffix("\n"), after.lstrip(" ").removeprefix("\n")
    return "\n".join(filter(None, [ends[0], *lines, ends[1]]))


def unnumbered(text: str) -> str:
    """Write each numbered list of brackets in a text as a plain sequence."""
    return _LIST.sub(_plain, text)


def _plain(found: re.Match[str]) -> str:
    entries = re.findall(_ENTRY, found[0])
    for position, (number, _) in enumerate(entries, start=1):
        if int(number) != position:
            raise InputError(f"numbered brackets must count up from 1, but bracket {position} has the number {number}")
    return "".join(symbol for _, symbol in entries)


def with_entry_as_place(reply: str) -> str:
    """Take `3: )` at either end of a reply for position 3, unless it is one step of a walk through the list."""
    if not (entries := list(_LINE_OF_A_REPLY.finditer(reply))):
        return reply
    first, last, numbers = entries[0], entries[-1], [int(entry[2]) for entry in entries]
    if not re.search(r"\w", reply[last.start(3) :]) and numbers[-2:-1] != [numbers[-1] - 1]:
        return reply[: last.start()] + last.expand(r"\1\2\3") + reply[last.end() :]
    if reply[: first.start()].strip() or numbers[1:2] == [numbers[0] + 1]:
        return reply
    return first.expand(r"\1position \2\3" if re.search(r"\w", first[3]) else r"\1\2\3") + reply[first.end() :]
