"""How many distinct sequences exist, and which of them have been handed out."""

from collections.abc import Callable, Container, Iterator
from hashlib import blake2b
from math import comb
from typing import TypeVar

from dyck_inspect.brackets import OPENERS

T = TypeVar("T")

MAX_ATTEMPTS = 1000

# With this many pairs every count is far above the row limit, and exact counts get slow.
_PLENTY_OF_PAIRS = 40
_LONGEST_KEPT_WHOLE = 40


def shapes(pairs: int) -> int:
    """Count the ways to nest `pairs` brackets of one type: the Catalan number, levelled off."""
    pairs = min(pairs, _PLENTY_OF_PAIRS)
    return comb(2 * pairs, pairs) // (pairs + 1)


def valid_words(pairs: int, n_types: int) -> int:
    """Count the valid words that use at most `n_types` of the four bracket types."""
    pairs = min(pairs, _PLENTY_OF_PAIRS)
    paintings = 0
    for used in range(1, n_types + 1):
        using_all = sum((-1) ** k * comb(used, k) * (used - k) ** pairs for k in range(used + 1))
        paintings += comb(len(OPENERS), used) * using_all
    return shapes(pairs) * paintings


def seen_key(sequence: str) -> str | bytes:
    """Stand in for a sequence in a set, so that memory does not grow with its length."""
    if len(sequence) <= _LONGEST_KEPT_WHOLE:
        return sequence
    return blake2b(sequence.encode(), digest_size=16).digest()


def first_new(
    draws: Iterator[T | None], symbols_of: Callable[[T], str], seen: set[str | bytes], excluded: Container[str]
) -> T | None:
    """Return the first draw that is neither seen nor excluded, or None after `MAX_ATTEMPTS` in a row were seen.

    An excluded set from the same seed comes as one long run, which is no sign that the supply has run out.
    """
    attempts = 0
    while attempts < MAX_ATTEMPTS:
        attempts += 1
        if (draw := next(draws)) is not None and (key := seen_key(symbols_of(draw))) not in seen:
            seen.add(key)
            if symbols_of(draw) not in excluded:
                return draw
            attempts = 0
    return None
