"""Builds the horizon's prefixes, of a requested length or depth.

The answer must be out of reach of a solver that only counts each bracket type and looks at a short window of symbols.

The brackets left open hold each type about equally often, in a shuffled order, so the counts say nothing of that order.
Balanced words of random lengths (*stretches*) stand at random places among them, and their openers look like those of
the answer until they are matched. Each stretch is built around a *peak*: some pairs nested in one another. A short
window cannot see across a tall peak, and the irregular stretches around low peaks keep a trained model from finding the
open brackets by their positions.
"""

from functools import partial
from math import factorial, perm, prod

import numpy as np
from numpy.random import RandomState

from dyck_inspect.core.sampling import (
    TYPES,
    Axis,
    Ints,
    closer_codes,
    length_at_depth,
    random_types,
    share_out,
    spell,
    with_stretches,
)
from dyck_inspect.kinds.base import HorizonItems, Recipe, Shape

_SYMBOLS_PER_LEVEL = 4
# With 8 or 12 left open, a learned model finds too many of them at length 64.
_MOST_LEFT_OPEN = 20
# Counts give a shorter answer away, whatever its types.
_FEWEST_TO_HIDE = 4
_TALL = 7
_PAIRS_FOR_A_TALL_PEAK = 11
_MOST_STRETCHES = 12
_ROOM_ABOVE_OPEN = 12
# The chance level is never put below _LOWEST_FLOOR, or below _FLOOR_TIMES_LENGTH / length. Both are set above what the
# solvers in benchmarks/shortcuts.py reach.
_LOWEST_FLOOR = 0.01
_FLOOR_TIMES_LENGTH = 1.6


def _of_size(axis: Axis, size: int) -> Recipe:
    if axis == "depth":
        shape = Shape(length_at_depth(size, _SYMBOLS_PER_LEVEL), size, max(4, size - size // 4))
    else:
        left_open = min(_MOST_LEFT_OPEN, 2 + size // 7 * 2) + size % 2
        shape = Shape(size, left_open + _ROOM_ABOVE_OPEN, left_open)
    return Recipe(shape, _chance_level(shape), partial(_build, shape, axis == "depth"))


def _of_shape(shape: Shape, reach_depth: bool) -> Recipe:
    return Recipe(shape, _chance_level(shape), partial(_build_shaped, shape, reach_depth))


def _types_left_open(left_open: int) -> Ints:
    """Return the types of the brackets that stay open, each at least twice if there are enough of them.

    A solver that notes when each type's count last left zero could tell where a type that occurs only once belongs.
    """
    if left_open < _FEWEST_TO_HIDE:
        return np.arange(left_open)
    return np.arange(left_open) % min(TYPES, left_open // 2)


def _build(shape: Shape, reach_depth: bool, rng: RandomState) -> str:
    length, depth, left_open = shape
    pairs = (length - left_open) // 2
    openers = rng.permutation(TYPES)[rng.permutation(_types_left_open(left_open))]
    heights = _peak_heights(rng, left_open, pairs, depth, reach_depth)
    spare = share_out(rng, pairs - sum(heights.values()), len(heights)).tolist()
    parts = list(spell(openers[None])[0])
    for (gap, height), more in zip(heights.items(), spare, strict=True):
        peak = _peak(rng, height, neighbours=openers[gap - 1 : gap + 1].tolist())
        parts[gap - 1] += with_stretches(rng, peak, more, depth - gap)
    return "".join(parts)


def _peak_heights(rng: RandomState, left_open: int, pairs: int, depth: int, reach_depth: bool) -> dict[int, int]:
    """Return each peak's height, by the number of open brackets below it."""
    # A peak at either end would hide nothing from a solver that reads from the other end.
    margin = min(2, left_open // 4)
    gaps = rng.permutation(np.arange(margin, left_open - margin + 1)).tolist()
    gaps = gaps[: min(_MOST_STRETCHES, 1 + 2 * len(gaps) // 3)]
    tall = max(1, min(len(gaps) // 3, pairs // _PAIRS_FOR_A_TALL_PEAK))
    heights = [min(_TALL, pairs)] * tall
    if reach_depth:
        heights[0] = depth
    # A low peak is a single pair, and needs as many again to grow.
    heights += [1] * ((pairs - sum(heights)) // 2)
    return {gap: min(height, depth - gap) for gap, height in zip(gaps, heights, strict=False)}


def _peak(rng: RandomState, height: int, neighbours: list[int]) -> Ints:
    """Return `height` nested pairs. The outermost differs in type from the open brackets on either side.

    A solver that mistakes it for one of those then gives a wrong answer, and not the right one by luck.
    """
    openers = random_types(rng, height)
    openers[0] = next(kind for kind in rng.permutation(TYPES).tolist() if kind not in neighbours)
    return np.concatenate([openers, closer_codes(openers)])


def _build_shaped(shape: Shape, reach_depth: bool, rng: RandomState) -> str:
    """Place the brackets that stay open, and one peak if the depth has to be reached. Stretches fill the rest."""
    placed = rng.permutation(TYPES)[rng.permutation(_types_left_open(shape.answer))]
    if reach_depth:
        peak = random_types(rng, shape.depth - shape.answer)
        placed = np.concatenate([placed, peak, closer_codes(peak)])
    return with_stretches(rng, placed, (shape.length - len(placed)) // 2, shape.depth)


def _chance_level(shape: Shape) -> float:
    """Return an upper bound on the accuracy of a guess that knows the counts, and the order in which they left zero.

    Such a guess is always right on an answer shorter than `_FEWEST_TO_HIDE`. For those, this returns the accuracy of a
    guess that knows only the answer's length.
    """
    if shape.answer < _FEWEST_TO_HIDE:
        return 1 / perm(TYPES, shape.answer)
    counts = np.bincount(_types_left_open(min(_MOST_LEFT_OPEN, shape.answer))).tolist()
    answers = factorial(sum(counts)) // prod(map(factorial, counts))
    return max(factorial(len(counts)) / answers, _FLOOR_TIMES_LENGTH / shape.length, _LOWEST_FLOOR)


HORIZON_ITEMS = HorizonItems(stream=0, symbols_per_level=_SYMBOLS_PER_LEVEL, of_size=_of_size, of_shape=_of_shape)
