"""Shows each bracket beside its position, as in `3: )`, and takes such a list for a plain sequence again."""

import re

from dyck_inspect.core.brackets import CLOSERS, OPENERS, WIDE_BRACKETS
from dyck_inspect.core.validation import InputError

BRACKET = re.escape(OPENERS + CLOSERS + "".join(WIDE_BRACKETS))
"""Any bracket, for use inside a character class."""

_ENTRY = rf"(\d{{1,9}})[^\S\r\n]*[:：.\t][^\S\r\n]*([{BRACKET}])"
# A single entry is a list only if it has a line to itself.
_LIST = re.compile(rf"(?<!\d){_ENTRY}(?:[\s,;，；]++{_ENTRY})+(?![{BRACKET}](?![|｜/]))|^(?=1:){_ENTRY}(?=\s*?$)", re.M)
# Each line may begin with the same words, such as `Position`.
_LABELLED_LIST = re.compile(rf"^([^\d\n]{{1,20}})(?=1\D){_ENTRY}(?:[^\S\n]*+\n+\1{_ENTRY})+(?=[^\S\n]*$)", re.MULTILINE)
_LATER_SEQUENCE = re.compile(rf"[:：]\s*(?:[{BRACKET}] ?){{2}}")
_LINE_OF_A_REPLY = re.compile(
    rf"""(?xm)
    ^(?P<lead>(?:-\ )?[ \t*`>]{{0,6}})(?:[Pp]osition\ |位置\ ?)?(?P<number>\d{{1,9}})\ ?[:：]\ ?
    (?P<quote>[`"']?)(?P<bracket>[{BRACKET}])(?![\w{BRACKET}])(?P=quote)?(?P<rest>.*)
    """
)


def with_numbered(before: str, symbols: str, after: str) -> str:
    """Put a sequence between two texts, with one bracket to a line."""
    lines = [f"{position}: {symbol}" for position, symbol in enumerate(symbols, start=1)]
    ends = before.rstrip(" ").removesuffix("\n"), after.lstrip(" ").removeprefix("\n")
    return "\n".join(filter(None, [ends[0], *lines, ends[1]]))


def unnumbered(text: str) -> str:
    """Write each numbered list of brackets in a text as a plain sequence."""
    return _LIST.sub(_plain, _LABELLED_LIST.sub(_plain, text))


def _plain(found: re.Match[str]) -> str:
    entries = re.findall(_ENTRY, found[0])
    for position, (number, _) in enumerate(entries, start=1):
        if int(number) == position:
            continue
        if int(entries[0][0]) > 1 or _LATER_SEQUENCE.search(found.string, found.end(), found.end() + 2000):
            return found[0]  # An example quotes some positions.
        raise InputError(f"numbered brackets must count up from 1, but bracket {position} has the number {number}")
    return "".join(symbol for _, symbol in entries)


def with_entry_as_place(reply: str) -> str:
    """Take `3: )` at either end of a reply for position 3, unless it is one line of a list or of a walk."""
    if not (entries := list(_LINE_OF_A_REPLY.finditer(reply))):
        return reply
    first, last = entries[0], entries[-1]
    # After other words an opener is only quoted, since it is never the first error. So is a bracket's partner.
    is_opener = WIDE_BRACKETS.get(last["bracket"], last["bracket"]) in OPENERS
    is_quoted = is_opener or reply[: last.start()].rstrip(":\n ").endswith((" by", " with"))
    if not is_quoted and not re.search(r"\w", reply[last.start("rest") :]) and not _are_one_list(*entries[-2:]):
        return reply[: last.start()] + last.expand(r"\g<lead>\g<number>\g<rest>") + reply[last.end() :]
    if reply[: first.start()].strip() or _are_one_list(*entries[:2]):
        return reply
    place = "position " if re.search(r"\w", first["rest"]) else ""
    return first.expand(rf"\g<lead>{place}\g<number>\g<rest>") + reply[first.end() :]


def _are_one_list(one: re.Match[str], other: re.Match[str] | None = None) -> bool:
    return other is not None and (other.start() == one.end() + 1 or int(other["number"]) == int(one["number"]) + 1)
