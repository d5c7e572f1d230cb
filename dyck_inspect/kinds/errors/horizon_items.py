"""Faulty sequences of a requested length or depth, whose error counts and a window do not give away.

A sequence starts with guards, one opener of each type that is never closed, so that no count returns to zero. Then come
mountains: a chain of nested pairs around a peak, which keeps each closer of the chain far from its opener. One such
closer changes places with its parent's. All types are drawn independently, so the closers look just as random after
the swap as before it, and every pair of unequal neighbours in a chain is as likely as any other to be the error.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from dyck_inspect.kinds.base import HorizonItems
from dyck_inspect.sampling.stretches import Axis, closing, length_at_depth, random_types, with_stretches
from dyck_inspect.sampling.words import TYPES, Ints

_SYMBOLS_PER_LEVEL = 8
_FULL_PEAK = 8
_MOST_MOUNTAINS = 5
_HIGHEST_MOUNTAIN = 28
# Three in four neighbours differ in type. Counting on fewer allows for the odd place that a fixed position settles.
_SHARE_OF_SUSPECTS = 0.6


class _Plan(NamedTuple):
    length: int
    guards: int
    mountains: int
    chain: int
    peak: int

    @property
    def places(self) -> int:
        """The closers that may be the error: all of a chain but the outermost, whose parent is a guard."""
        return self.mountains * (self.chain - 1)


def _plan_for_length(length: int) -> _Plan:
    guards = min(TYPES, (length - 8) // 4)
    mountains = min(_MOST_MOUNTAINS, max(1, isqrt(length // 32)))
    width = (length - guards) // mountains
    # Some of the width is left to stretches.
    height = min(_HIGHEST_MOUNTAIN, width // 2 - width // 15)
    peak_height = min(_FULL_PEAK, (height - 2) // 3)
    return _Plan(length, guards, mountains, height - peak_height, peak_height)


def _plan_for_depth(depth: int) -> _Plan:
    length = length_at_depth(depth, _SYMBOLS_PER_LEVEL)
    guards = min(TYPES, depth // 4)
    height = depth - guards
    peak_height = max(3 * depth // 8, min(_FULL_PEAK, height - 4))
    mountains = (3 * length // 4) // (2 * height)
    return _Plan(length, guards, mountains, height - peak_height, peak_height)


def _plan(axis: Axis, size: int) -> _Plan:
    return _plan_for_length(size) if axis == "length" else _plan_for_depth(size)


def _build(rng: RandomState, axis: Axis, size: int) -> str:
    plan = _plan(axis, size)
    faulty_mountain, place = divmod(int(rng.randint(plan.places, dtype=np.int64)), plan.chain - 1)
    parts = [rng.permutation(TYPES)[: plan.guards]]
    for mountain in range(plan.mountains):
        openers = random_types(rng, plan.chain)
        closed_as = openers.copy()
        if mountain == faulty_mountain:
            parent, child = place, place + 1
            openers[child] = (openers[parent] + rng.randint(1, TYPES, dtype=np.int64)) % TYPES
            closed_as[[parent, child]] = openers[[child, parent]]
        parts += [openers, _peak(rng, plan.peak), closing(closed_as)]
    pairs, odd = divmod(plan.length - sum(map(len, parts)), 2)
    spine = np.concatenate([*parts, random_types(rng, odd)])
    # With two pairs and the guards first, the first eight symbols hold no opener of a chain.
    return with_stretches(rng, spine, pairs, plan.guards + plan.chain + plan.peak, leading=min(2, pairs // 2))


def _peak(rng: RandomState, height: int) -> Ints:
    """Nest `height` pairs in one another, which no window, and no fewer rounds of deleting pairs, can see across.

    The innermost are one of each type, so that the order in which types were last opened starts afresh.
    """
    openers = np.concatenate([random_types(rng, height), rng.permutation(TYPES)])[TYPES:]
    return np.concatenate([openers, closing(openers)])


def _chance_level(axis: Axis, size: int) -> float:
    """Return a bound on the chance of a guess among the closers that may be the error."""
    return min(0.5, 1 / (_SHARE_OF_SUSPECTS * _plan(axis, size).places))


HORIZON_ITEMS = HorizonItems(1, _SYMBOLS_PER_LEVEL, _build, _chance_level)
