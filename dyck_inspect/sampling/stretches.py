"""Shapes of a requested size: a spine, the brackets that decide the answer, with a balanced stretch in each gap."""

from typing import Literal

import numpy as np
from numpy.random import RandomState

from dyck_inspect.sampling.words import TYPES, Ints, draw_shapes

Axis = Literal["length", "depth"]
AXES: tuple[Axis, ...] = ("length", "depth")
DEPTH_LIMIT = 8
"""The deepest nesting on the length axis."""
ALL_TYPES = np.arange(TYPES)[None]


def stretch(rng: RandomState, spine: list[int], pairs: int, depth_limit: int, base: int = 0) -> Ints:
    """Spread `pairs` balanced pairs over the gaps of a spine that starts at depth `base`."""
    sizes = _share_out(rng, pairs, len(spine) + 1)
    floors = base + np.cumsum([0, *spine])
    starts = np.cumsum(2 * sizes + 1) - (2 * sizes + 1)
    steps = np.empty(len(spine) + 2 * pairs, dtype=np.int64)
    steps[starts[1:] - 1] = spine
    for size in np.unique(sizes[sizes > 0]).tolist():
        gaps = np.flatnonzero(sizes == size)
        room = depth_limit - floors[gaps, None]
        heights = draw_shapes(rng, len(gaps), size).cumsum(axis=1)
        # Reflecting the heights at the ceiling keeps every step at one up or one down.
        folded = room - np.abs(heights % (2 * room) - room)
        steps[starts[gaps, None] + np.arange(2 * size)] = np.diff(folded, axis=1, prepend=0)
    return steps


def _share_out(rng: RandomState, pairs: int, gaps: int) -> Ints:
    """Give each gap one pair while they last, the last gap and the first before others; cut up the rest."""
    sizes = np.zeros(gaps, dtype=np.int64)
    sizes[np.roll(np.arange(gaps), 1)[:pairs]] = 1
    spare = max(0, pairs - gaps)
    cuts = np.sort(rng.randint(spare + 1, size=gaps - 1, dtype=np.int64))
    return sizes + np.diff(cuts, prepend=0, append=spare)
