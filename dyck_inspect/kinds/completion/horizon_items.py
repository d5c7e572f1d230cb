"""Prefixes of a requested length or depth."""

import numpy as np
from numpy.random import RandomState

from dyck_inspect.kinds.base import HorizonItems
from dyck_inspect.sampling.stretches import ALL_TYPES, DEPTH_LIMIT, Axis, stretch
from dyck_inspect.sampling.words import TYPES, paint, spell

_MAX_REPAINTS = 200


def _left_open(axis: Axis, size: int) -> int:
    return 4 + size % 2 if axis == "length" else size - 1


def _build(rng: RandomState, axis: Axis, size: int) -> str:
    left_open = _left_open(axis, size)
    pairs = (size - left_open) // 2 if axis == "length" else size + size // 2
    shape = stretch(rng, [1] * left_open, pairs, DEPTH_LIMIT if axis == "length" else size)
    whole = np.concatenate([shape, np.full(left_open, -1)])[None]
    for _ in range(_MAX_REPAINTS):
        codes = paint(rng, whole, ALL_TYPES)[0]
        prefix, answer = codes[: len(shape)], codes[len(shape) :][::-1] - TYPES
        openers = prefix[prefix < TYPES]
        shortcuts = prefix[:left_open] % TYPES, openers[:left_open], openers[-left_open:]
        if not any(np.array_equal(guess, answer) for guess in shortcuts):
            return spell(prefix[None])[0]
    raise AssertionError("Stretches come before and after the spine, so a shortcut seldom fits.")


HORIZON_ITEMS = HorizonItems(0, 4, _build, lambda axis, size: TYPES ** -_left_open(axis, size))
