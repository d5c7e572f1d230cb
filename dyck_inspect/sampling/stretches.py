"""Sequences of a requested size: a spine, the brackets that are placed on purpose, with balanced stretches between."""

from typing import Literal

import numpy as np
from numpy.random import RandomState

from dyck_inspect.sampling.words import TYPES, Ints, draw_shapes, paint, spell

Axis = Literal["length", "depth"]
AXES: tuple[Axis, ...] = ("length", "depth")

_ALL_TYPES = np.arange(TYPES)[None]
# Up to this depth, items get twice the symbols for each level, since shallow ones need more room to hide the answer.
_SHALLOW = 16


def length_at_depth(depth: int, symbols_per_level: int) -> int:
    """Return how long the items of a depth are."""
    return symbols_per_level * max(depth, 2 * min(depth, _SHALLOW))


def random_types(rng: RandomState, count: int) -> Ints:
    """Draw each type on its own."""
    return rng.randint(TYPES, size=count, dtype=np.int64)


def closing(openers: Ints) -> Ints:
    """Return the codes that close the openers."""
    return openers[::-1] + TYPES


def with_stretches(rng: RandomState, spine: Ints, pairs: int, depth: int, leading: int = 0) -> str:
    """Spell a spine with `pairs` more pairs in its gaps, none deeper than `depth`. At least `leading` come first."""
    room = depth - np.cumsum(np.concatenate([[0], np.where(spine < TYPES, 1, -1)]))
    sizes = np.zeros_like(room)
    sizes[room > 0] = share_out(rng, pairs - leading, int((room > 0).sum()))
    sizes[0] += leading
    stretches = paint(rng, _shapes(rng, sizes, room)[None], _ALL_TYPES)[0] if pairs else spine[:0]
    return spell(np.insert(stretches, 2 * sizes.cumsum()[:-1], spine)[None])[0]


def share_out(rng: RandomState, pairs: int, gaps: int) -> Ints:
    """Split pairs among gaps, by cuts at random places. Even shares would put the spine at fixed places."""
    cuts = np.sort(rng.randint(pairs + 1, size=gaps - 1, dtype=np.int64))
    return np.diff(cuts, prepend=0, append=pairs)


def _shapes(rng: RandomState, sizes: Ints, room: Ints) -> Ints:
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
