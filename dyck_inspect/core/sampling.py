"""Draws random bracket sequences with NumPy, for every kind of item, and counts how many distinct ones exist.

A *word* is a balanced sequence. It is made in two steps: first its *shape*, a row of +1 (opener) and -1 (closer), and
then its bracket types. A row's *palette* is the types that it may use.
"""

from collections.abc import Callable, Container, Iterator
from hashlib import blake2b
from math import comb
from typing import Literal, TypeVar

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from dyck_inspect.core.brackets import CLOSERS, OPENERS

Ints = NDArray[np.int64]
TYPES = len(OPENERS)
"""A symbol's code is its type for an opener, and its type + TYPES for a closer."""

_ASCII = np.frombuffer((OPENERS + CLOSERS).encode(), dtype=np.uint8)

Axis = Literal["length", "depth"]
AXES: tuple[Axis, ...] = ("length", "depth")

_ALL_TYPES = np.arange(TYPES)[None]
# Up to this depth, items get twice the symbols for each level, since shallow ones need more room to hide the answer.
_SHALLOW = 16

T = TypeVar("T")

MAX_ATTEMPTS = 1000

# With this many pairs every count is far above the row limit, and exact counts get slow.
_PLENTY_OF_PAIRS = 40


Branch = tuple[int, ...]
"""Put before the numbers of a stream, it gives other draws from the same seed."""
TRAINING: Branch = (1 << 31,)
"""The branch of rows for a trainer. No task's stream starts with this number."""


def seeded(seed: int, *stream: int) -> RandomState:
    """Return an independent generator. Unlike `Generator`, `RandomState` draws the same in every NumPy."""
    return RandomState(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=stream)))


def draw_shapes(rng: RandomState, rows: int, pairs: int) -> Ints:
    """Draw balanced shapes, each as likely as any other.

    By the cycle lemma, a shuffle of n openers and n + 1 closers has exactly one rotation that is a balanced
    word and a last closer: the one that starts after the first lowest point.
    """
    width = 2 * pairs + 1
    keys = rng.random_sample((rows, width))
    steps = np.full((rows, width), -1)
    np.put_along_axis(steps, keys.argpartition(pairs, axis=1)[:, :pairs], 1, axis=1)
    start = steps.cumsum(axis=1).argmin(axis=1) + 1
    return np.take_along_axis(steps, (start[:, None] + np.arange(2 * pairs)) % width, axis=1)


def paint(rng: RandomState, shapes: Ints, palettes: Ints) -> Ints:
    """Give each pair of a balanced shape a random type from its row's palette, and return the codes."""
    rows, width = shapes.shape
    level = shapes.cumsum(axis=1) + (shapes < 0)
    # Sorted by level, each opener is followed by its closer. Narrow integers sort in linear time.
    order = level.astype(np.min_scalar_type(int(level.max()))).argsort(axis=1, kind="stable")
    picks = rng.randint(palettes.shape[1], size=(rows, width // 2), dtype=np.int64)
    types = np.take_along_axis(palettes, picks, axis=1)
    codes = np.empty_like(shapes)
    np.put_along_axis(codes, order[:, 0::2], types, axis=1)
    np.put_along_axis(codes, order[:, 1::2], types + TYPES, axis=1)
    return codes


def spell(codes: Ints) -> list[str]:
    """Turn rows of codes into unspaced sequences."""
    text, width = _ASCII[codes].tobytes().decode(), codes.shape[1]
    return [text[start : start + width] for start in range(0, len(text), width)]


def length_at_depth(depth: int, symbols_per_level: int) -> int:
    """Return how long the items of a depth are."""
    return symbols_per_level * max(depth, 2 * min(depth, _SHALLOW))


def random_types(rng: RandomState, count: int) -> Ints:
    """Draw each type on its own."""
    return rng.randint(TYPES, size=count, dtype=np.int64)


def closer_codes(openers: Ints) -> Ints:
    """Return the codes that close the openers."""
    return openers[::-1] + TYPES


def with_stretches(rng: RandomState, placed: Ints, pairs: int, depth: int, leading: int = 0) -> str:
    """Return the `placed` codes as text, with a random balanced word (a *stretch*) before, between and after them.

    The stretches hold `pairs` pairs in all, and never take the nesting deeper than `depth`. At least `leading` of those
    pairs come before the first placed bracket.
    """
    room = depth - np.cumsum(np.concatenate([[0], np.where(placed < TYPES, 1, -1)]))
    sizes = np.zeros_like(room)
    sizes[room > 0] = share_out(rng, pairs - leading, int((room > 0).sum()))
    sizes[0] += leading
    stretches = paint(rng, _shapes_of_stretches(rng, sizes, room)[None], _ALL_TYPES)[0] if pairs else placed[:0]
    return spell(np.insert(stretches, 2 * sizes.cumsum()[:-1], placed)[None])[0]


def share_out(rng: RandomState, pairs: int, gaps: int) -> Ints:
    """Split pairs among gaps at random. With even shares, the brackets between the gaps would have fixed positions."""
    cuts = np.sort(rng.randint(pairs + 1, size=gaps - 1, dtype=np.int64))
    return np.diff(cuts, prepend=0, append=pairs)


def _shapes_of_stretches(rng: RandomState, sizes: Ints, room: Ints) -> Ints:
    """Return one balanced shape after another, each with its number of pairs and no higher than its room."""
    steps = np.empty(2 * sizes.sum(), dtype=np.int64)
    starts = 2 * (sizes.cumsum() - sizes)
    for size in np.unique(sizes[sizes > 0]).tolist():
        gaps = np.flatnonzero(sizes == size)
        ceiling = room[gaps, None]
        heights = draw_shapes(rng, len(gaps), size).cumsum(axis=1)
        # Reflecting the heights at the ceiling keeps every step at one up or one down.
        folded = ceiling - np.abs(heights % (2 * ceiling) - ceiling)
        steps[starts[gaps, None] + np.arange(2 * size)] = np.diff(folded, axis=1, prepend=0)
    return steps


def shapes(pairs: int) -> int:
    """Count the ways to nest `pairs` pairs of one type: the Catalan number, capped at that of `_PLENTY_OF_PAIRS`."""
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


def seen_key(sequence: str) -> bytes:
    """Stand in for a sequence in a set, so that memory does not grow with its length."""
    return blake2b(sequence.encode(), digest_size=16).digest()


def first_new(
    draws: Iterator[T | None], symbols_of: Callable[[T], str], seen: set[bytes], excluded: Container[str]
) -> T | None:
    """Return the first draw that is neither seen nor excluded, or None after `MAX_ATTEMPTS` repeats or failed draws.

    A new but excluded draw resets that count. If the excluded sequences were drawn with the same seed, they all come up
    in a row, which does not mean that no new ones are left.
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
