"""The alphabet, and the one stack walk from which every label comes."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from dyck_inspect.core.limits import MAX_SYMBOLS
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError

OPENERS = "([{<"
CLOSERS = ")]}>"
CLOSER_OF = dict(zip(OPENERS, CLOSERS, strict=True))
OPENER_OF = dict(zip(CLOSERS, OPENERS, strict=True))
WIDE_BRACKETS = dict(zip("（）［］【】｛｝＜＞〈〉⟨⟩\u2329\u232a", "()[][]{}<><><><>", strict=True))

_NARROW = str.maketrans(WIDE_BRACKETS)
_FOREIGN = re.compile(f"[^{re.escape(OPENERS + CLOSERS)}]")


class Scan(NamedTuple):
    """Where a left-to-right pass stops. Indexes count from 0."""

    bad_closer: int | None
    """The first closer that meets an empty stack or the wrong opener."""
    still_open: list[int]
    """The openers on the stack at that closer or at the end, outermost first."""


def narrowed(text: str) -> str:
    """Replace each full-width bracket with its ASCII form."""
    return text if text.isascii() else text.translate(_NARROW)


def parse(text: str) -> str:
    """Turn spaced, unspaced or full-width brackets into unspaced ASCII, and refuse anything else."""
    symbols = narrowed("".join(text.split()))
    if foreign := _FOREIGN.search(symbols):
        raise InputError(
            f"unknown symbol {foreign[0]!r} at position {foreign.end()} of {excerpt(text)!r}; "
            "a sequence holds only ( ) [ ] { } < >"
        )
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(f"the sequence has {len(symbols):,} symbols; the limit is {MAX_SYMBOLS:,}")
    return symbols


def spaced(symbols: str) -> str:
    """Write unspaced brackets as the completion tasks show them."""
    return " ".join(symbols)


def scan(symbols: str) -> Scan:
    """Run the stack over the result of `parse`, up to the first bad closer."""
    stack: list[int] = []
    for index, symbol in enumerate(symbols):
        if symbol in OPENERS:
            stack.append(index)
        elif stack and CLOSER_OF[symbols[stack[-1]]] == symbol:
            stack.pop()
        else:
            return Scan(index, stack)
    return Scan(None, stack)


def stack_after(symbols: str) -> str | None:
    """Return the openers left open, outermost first, or None if a closer cannot be matched."""
    bad_closer, still_open = scan(symbols)
    return "".join([symbols[index] for index in still_open]) if bad_closer is None else None


def stacks(symbols: str) -> Iterator[str]:
    """Yield the stack after each symbol, up to the first bad closer."""
    stack: str | None = ""
    for symbol in symbols:
        if (stack := stack_after(f"{stack}{symbol}")) is None:
            return
        yield stack


def closing(openers: str) -> str:
    """Return the spaced closers for a stack."""
    return " ".join([CLOSER_OF[opener] for opener in reversed(openers)])


def types_used(symbols: str) -> str:
    """Return the openers of the bracket types that occur."""
    return "".join(opener for opener, closer in CLOSER_OF.items() if opener in symbols or closer in symbols)


def heights(symbols: str) -> list[int]:
    """Return openers minus closers after each symbol, whatever their types."""
    return list(accumulate(1 if symbol in OPENERS else -1 for symbol in symbols))


def closers(prefix: str) -> str:
    """Return the spaced brackets that close a prefix: `( ( [` gives `] ) )`."""
    symbols = parse(prefix)
    bad_closer, still_open = scan(symbols)
    if bad_closer is not None:
        raise InputError(
            f"{excerpt(prefix)!r} cannot be completed: "
            f"the {symbols[bad_closer]!r} at position {bad_closer + 1} has no matching opener"
        )
    return closing("".join([symbols[index] for index in still_open]))


def first_error(sequence: str) -> int | None:
    """Return the first bad closer's position from 1, length + 1 if something stays open, or None if valid."""
    symbols = parse(sequence)
    bad_closer, still_open = scan(symbols)
    if bad_closer is not None:
        return bad_closer + 1
    return len(symbols) + 1 if still_open else None


def max_depth(sequence: str) -> int:
    """Return the deepest nesting before the first error."""
    symbols = parse(sequence)
    return max(heights(symbols[: scan(symbols).bad_closer]), default=0)
