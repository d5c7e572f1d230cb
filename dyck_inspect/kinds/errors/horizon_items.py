"""Faulty sequences of a requested length or depth."""

import numpy as np
from numpy.random import RandomState

from dyck_inspect.kinds.base import HorizonItems
from dyck_inspect.sampling.stretches import ALL_TYPES, DEPTH_LIMIT, Axis, stretch
from dyck_inspect.sampling.words import TYPES, paint, spell

_SYMBOLS_PER_LEVEL = 8


def _error_positions(axis: Axis, size: int) -> range:
    length = size if axis == "length" else size * _SYMBOLS_PER_LEVEL
    window = length // 2 if axis == "length" else length // 4
    return range(length - window + 1, length + 1)


def _build(rng: RandomState, axis: Axis, size: int) -> str:
    """Close a spine bracket wrongly. A stretch lies between it and its opener, so no neighbour shows it."""
    positions = _error_positions(axis, size)
    before = positions[rng.randint(len(positions), dtype=np.int64)] - 1
    if axis == "length":
        spine, limit = [1] * (2 + before % 2), DEPTH_LIMIT
    else:
        # Down again by at least half, so that the opener was pushed before the deepest point.
        descents = [n for n in range((size - 1) // 2, size - 1) if (size - 1 + n) % 2 == before % 2]
        spine, limit = [1] * (size - 1) + [-1] * descents[rng.randint(len(descents), dtype=np.int64)], size
    head = stretch(rng, spine, (before - len(spine)) // 2, limit)
    still_open, after = sum(spine) - 1, positions[-1] - before - 1
    tail = stretch(rng, [-1] * still_open, max(0, after - still_open + 1) // 2, limit, still_open)
    codes = paint(rng, np.concatenate([head, [-1], tail])[None], ALL_TYPES)
    codes[0, before] = (codes[0, before] + rng.randint(1, TYPES, dtype=np.int64)) % TYPES + TYPES
    return spell(codes[:, : positions[-1]])[0]


HORIZON_ITEMS = HorizonItems(1, _SYMBOLS_PER_LEVEL, _build, lambda axis, size: 1 / len(_error_positions(axis, size)))
