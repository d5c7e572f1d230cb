"""Prefixes of a requested length or depth, whose answer counts and a window do not give away.

The brackets left open hold each type equally often, in a shuffled order, so the counts are the same whatever the
answer. Peaks, which are nested pairs too high for a window to see across, stand at random places among them. Their
openers look like those of the answer until they are matched.
"""

from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from dyck_inspect.kinds.base import HorizonItems
from dyck_inspect.sampling.stretches import Axis, closing, length_at_depth, random_types, share_out, with_stretches
from dyck_inspect.sampling.words import TYPES, Ints

_SYMBOLS_PER_LEVEL = 4
# Length 64 has room for three peaks. With fewer places for them, a learned model guesses where they stand.
_MOST_LEFT_OPEN = 20
_LOWEST_PEAK = 6
_ROOM_ABOVE_OPEN = 12
# No floor is stated below these: a share of all items, and one that falls with the length. Both are set above what
# benchmarks/shortcuts.py reaches.
_LOWEST_FLOOR = 0.01
_FLOOR_TIMES_LENGTH = 1.6


class _Plan(NamedTuple):
    length: int
    left_open: int
    depth: int


def _plan(axis: Axis, size: int) -> _Plan:
    if axis == "depth":
        return _Plan(length_at_depth(size, _SYMBOLS_PER_LEVEL), max(4, size - 3 * size // 8), size)
    left_open = min(_MOST_LEFT_OPEN, 2 + size // 7 * 2) + size % 2
    return _Plan(size, left_open, left_open + _ROOM_ABOVE_OPEN)


def _types_left_open(left_open: int) -> Ints:
    """Use each type at least twice: the order in which counts left zero would place a type that occurs once."""
    return np.arange(left_open) % min(TYPES, left_open // 2)


def _build(rng: RandomState, axis: Axis, size: int) -> str:
    length, left_open, depth = _plan(axis, size)
    pairs = (length - left_open) // 2
    openers = rng.permutation(TYPES)[rng.permutation(_types_left_open(left_open))]
    heights = _peak_heights(rng, left_open, pairs, depth, reach_depth=axis == "depth")
    parts, start = [], 0
    for gap, height in sorted(heights.items()):
        parts += [openers[start:gap], _peak(rng, height, neighbours=openers[gap - 1 : gap + 1].tolist())]
        start = gap
    return with_stretches(rng, np.concatenate([*parts, openers[start:]]), pairs - sum(heights.values()), depth)


def _peak_heights(rng: RandomState, left_open: int, pairs: int, depth: int, reach_depth: bool) -> dict[int, int]:
    """Return each peak's height, by the number of open brackets below it."""
    # A peak at either end would hide nothing from a solver that reads from the other end.
    margin = min(2, left_open // 4)
    gaps = rng.permutation(np.arange(margin, left_open - margin + 1)).tolist()
    heights = {}
    if reach_depth:
        gap = gaps.pop()
        heights[gap] = depth - gap
        pairs -= heights[gap]
    gaps = gaps[: max(1, pairs // (_LOWEST_PEAK + 1))]
    lowest = min(_LOWEST_PEAK, pairs)
    extras = share_out(rng, min(pairs - lowest * len(gaps), lowest * len(gaps)), len(gaps)).tolist()
    return heights | {gap: min(lowest + extra, depth - gap) for gap, extra in zip(gaps, extras, strict=True)}


def _peak(rng: RandomState, height: int, neighbours: list[int]) -> Ints:
    """Start with another type than the open brackets on either side, so that mistaking it for one of them costs."""
    openers = random_types(rng, height)
    openers[0] = next(kind for kind in rng.permutation(TYPES).tolist() if kind not in neighbours)
    return np.concatenate([openers, closing(openers)])


def _chance_level(axis: Axis, size: int) -> float:
    """Return a bound on the chance of a guess that knows the counts, and the order in which they last left zero."""
    length, left_open, _ = _plan(axis, size)
    counts = np.bincount(_types_left_open(min(_MOST_LEFT_OPEN, left_open))).tolist()
    answers = factorial(sum(counts)) // prod(map(factorial, counts))
    return max(factorial(len(counts)) / answers, _FLOOR_TIMES_LENGTH / length, _LOWEST_FLOOR)


HORIZON_ITEMS = HorizonItems(0, _SYMBOLS_PER_LEVEL, _build, _chance_level)
