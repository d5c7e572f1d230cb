"""Random bracket words in NumPy, many at a time.

A word is made in two steps: its shape, a row of +1 (opener) and -1 (closer), and then its bracket types.
"""

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from dyck_inspect.brackets import CLOSERS, OPENERS

Ints = NDArray[np.int64]
TYPES = len(OPENERS)
"""A symbol's code is its type for an opener, and its type + TYPES for a closer."""

_ASCII = np.frombuffer((OPENERS + CLOSERS).encode(), dtype=np.uint8)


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
