"""Builds the horizon's faulty sequences, of a requested length or depth.

The error must be out of reach of a solver that only counts each bracket type and looks at a short window of symbols.

A sequence starts with up to one opener of each type that is never closed, so that those counts never return to zero.
Then come *chains* of nested pairs. Inside each is a *peak* of further nested pairs, which keeps the chain's closers far
from their openers. The error is made by swapping one closer of a chain with that of the pair around it. All types are
drawn independently, so the closers look just as random after the swap as before it, and every pair of unequal
neighbours in a chain is as likely as any other to be the error.
"""

from functools import partial
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from dyck_inspect.core.sampling import TYPES, Ints, closer_codes, length_at_depth, random_types, spell, with_stretches
from dyck_inspect.kinds.base import HorizonItems, Recipe, Shape

_SYMBOLS_PER_LEVEL = 8
_FULL_PEAK = 8
_MOST_CHAINS = 5
_GREATEST_HEIGHT = 28
# The share of a chain's closers that a guess has to choose among. Three in four differ in type from their neighbour,
# and so could be the error. This is set lower, since a closer's position alone sometimes rules it in or out.
_SHARE_OF_SUSPECTS = 0.6


class _Plan(NamedTuple):
    length: int
    kept_open: int
    chains: int
    links: int
    """The pairs in each chain."""
    peak: int
    is_spread: bool = False
    """Whether all the stretches stand inside the peaks, which then keep closers far from openers at any depth."""

    @property
    def places(self) -> int:
        """The closers that may be the error: all of a chain but the outermost, whose parent is never closed."""
        return self.chains * (self.links - 1)

    @property
    def shape(self) -> Shape:
        return Shape(self.length, self.kept_open + self.links + self.peak, 0)


def _plan_for_length(length: int) -> _Plan:
    kept_open = min(TYPES, (length - 8) // 4)
    chains = min(_MOST_CHAINS, max(1, isqrt(length // 32)))
    width = (length - kept_open) // chains
    # Some of the width is left to stretches.
    height = min(_GREATEST_HEIGHT, width // 2 - width // 15)
    peak_height = min(_FULL_PEAK, (height - 2) // 3)
    return _Plan(length, kept_open, chains, links=height - peak_height, peak=peak_height)


def _plan_for_depth(depth: int) -> _Plan:
    length = length_at_depth(depth, _SYMBOLS_PER_LEVEL)
    kept_open = min(TYPES, depth // 4)
    height = depth - kept_open
    peak_height = max(3 * depth // 8, min(_FULL_PEAK, height - 4))
    chains = (3 * length // 4) // (2 * height)
    return _Plan(length, kept_open, chains, links=height - peak_height, peak=peak_height)


def _plan_for_shape(shape: Shape) -> _Plan:
    """Every chain reaches the depth. They are as many as leave each error as far from its opener as is usual."""
    usual, peak_height = _plan_for_length(max(8, shape.length)), shape.depth // 3
    # Stretches draw the usual chains out evenly, and the median error is in the middle of one.
    distance = shape.length * (usual.links + 2 * usual.peak) // (2 * usual.chains * (usual.links + usual.peak))
    chains = max(1, shape.length // (distance + 2 * shape.depth))
    return _Plan(shape.length, 0, chains, links=shape.depth - peak_height, peak=peak_height, is_spread=True)


def _build(plan: _Plan, rng: RandomState) -> str:
    faulty_chain, place = divmod(int(rng.randint(plan.places, dtype=np.int64)), plan.links - 1)
    parts = [rng.permutation(TYPES)[: plan.kept_open]]
    for number in range(plan.chains):
        openers = random_types(rng, plan.links)
        closed_as = openers.copy()
        if number == faulty_chain:
            parent, child = place, place + 1
            openers[child] = (openers[parent] + rng.randint(1, TYPES, dtype=np.int64)) % TYPES
            closed_as[[parent, child]] = openers[[child, parent]]
        parts += [openers, _peak(rng, plan.peak), closer_codes(closed_as)]
    pairs, odd = divmod(plan.length - sum(map(len, parts)), 2)
    if plan.is_spread:
        texts = [spell(part[None])[0] for part in parts[1:]]
        shares = [(pairs + number) // plan.chains for number in range(plan.chains)]
        texts[1::3] = [
            with_stretches(rng, peak, share, plan.peak) for peak, share in zip(parts[2::3], shares, strict=True)
        ]
        return "".join(texts) + "(" * odd
    placed = np.concatenate([*parts, random_types(rng, odd)])
    # With two pairs and the openers that stay open first, the first eight symbols hold no opener of a chain.
    return with_stretches(rng, placed, pairs, plan.shape.depth, leading=min(2, pairs // 2))


def _peak(rng: RandomState, height: int) -> Ints:
    """Return `height` pairs nested in one another, to separate a chain's openers from its closers.

    A short window cannot see across them, and a solver that deletes adjacent pairs needs `height` rounds to clear them.
    The innermost are one of each type, so that remembering which types were opened last says nothing about the chain.
    """
    openers = np.concatenate([random_types(rng, height), rng.permutation(TYPES)])[TYPES:]
    return np.concatenate([openers, closer_codes(openers)])


def _recipe(plan: _Plan) -> Recipe:
    """Return a plan's recipe. Its chance level bounds that of a guess among the closers that may be the error."""
    # A spread chain shows only which of its neighbouring closers differ, so there the chance is known exactly.
    exact = (1 - 0.25**plan.places) / (0.75 * plan.places)
    chance = exact if plan.is_spread else min(0.5, 1 / (_SHARE_OF_SUSPECTS * plan.places))
    return Recipe(plan.shape, chance, partial(_build, plan))


HORIZON_ITEMS = HorizonItems(
    stream=1,
    symbols_per_level=_SYMBOLS_PER_LEVEL,
    of_size=lambda axis, size: _recipe(_plan_for_length(size) if axis == "length" else _plan_for_depth(size)),
    of_shape=lambda shape, reach_depth: _recipe(_plan_for_shape(shape)),
    # With less, a chain has a single closer that could be the error, and counting the depth finds it.
    least_depth=4,
)
