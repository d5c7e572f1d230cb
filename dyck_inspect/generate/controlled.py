"""Items of a requested length or depth that no shortcut solves, for the horizon.

A shape is a spine, the brackets that decide the answer, with a balanced stretch in every gap of it.
"""

from typing import Literal

import numpy as np
from numpy.random import RandomState

from dyck_inspect.generate.sampler import TYPES, Ints, draw_shapes, paint, seeded, spell
from dyck_inspect.items import KINDS, CompletionItem, ErrorItem, Item, Kind
from dyck_inspect.validation import MAX_ROWS, MAX_SEED, check_choice, check_whole

Axis = Literal["length", "depth"]
AXES: tuple[Axis, ...] = ("length", "depth")
MAX_LENGTH = 100_000
DEPTH_LIMIT = 8
"""The deepest nesting on the length axis."""

_SYMBOLS_PER_LEVEL: dict[Kind, int] = {"completion": 4, "errors": 8}
_PALETTE = np.arange(TYPES)[None]
_MAX_REPAINTS = 200


def size_range(kind: Kind, axis: Axis) -> tuple[int, int]:
    """Return the smallest and the largest size on an axis."""
    return (8, MAX_LENGTH) if axis == "length" else (4, MAX_LENGTH // _SYMBOLS_PER_LEVEL[kind])


def controlled_item(
    size: int, index: int = 0, *, kind: Kind = "completion", axis: Axis = "length", seed: int = 42
) -> Item:
    """Return the item with exactly that length or depth. It depends on the arguments alone."""
    check_choice("kind", kind, KINDS)
    check_choice("axis", axis, AXES)
    check_whole("size", size, *size_range(kind, axis))
    check_whole("index", index, 0, MAX_ROWS)
    check_whole("seed", seed, 0, MAX_SEED)
    rng = seeded(seed, KINDS.index(kind), AXES.index(axis), size, index)
    return _completion(rng, axis, size) if kind == "completion" else _error(rng, axis, size)


def item_name(axis: Axis, size: int, index: int) -> str:
    """Return an id that sorts by size."""
    return f"{axis}-{size:06d}-{index:03d}"


def chance_level(kind: Kind, axis: Axis, size: int) -> float:
    """Return the share of items at a size that one constant answer gets right."""
    if kind == "completion":
        return float(TYPES ** -_left_open(axis, size))
    return 1 / len(_error_positions(axis, size))


def _left_open(axis: Axis, size: int) -> int:
    return 4 + size % 2 if axis == "length" else size - 1


def _error_positions(axis: Axis, size: int) -> range:
    length = size if axis == "length" else size * _SYMBOLS_PER_LEVEL["errors"]
    window = length // 2 if axis == "length" else length // 4
    return range(length - window + 1, length + 1)


def _completion(rng: RandomState, axis: Axis, size: int) -> CompletionItem:
    left_open = _left_open(axis, size)
    pairs = (size - left_open) // 2 if axis == "length" else size + size // 2
    shape = _stretch(rng, [1] * left_open, pairs, DEPTH_LIMIT if axis == "length" else size)
    whole = np.concatenate([shape, np.full(left_open, -1)])[None]
    for _ in range(_MAX_REPAINTS):
        codes = paint(rng, whole, _PALETTE)[0]
        prefix, answer = codes[: len(shape)], codes[len(shape) :][::-1] - TYPES
        openers = prefix[prefix < TYPES]
        shortcuts = prefix[:left_open] % TYPES, openers[:left_open], openers[-left_open:]
        if not any(np.array_equal(guess, answer) for guess in shortcuts):
            return CompletionItem(spell(prefix[None])[0])
    raise AssertionError("Stretches come before and after the spine, so a shortcut seldom fits.")


def _error(rng: RandomState, axis: Axis, size: int) -> ErrorItem:
    """Close a spine bracket wrongly. A stretch lies between it and its opener, so no neighbour shows it."""
    positions = _error_positions(axis, size)
    before = positions[rng.randint(len(positions), dtype=np.int64)] - 1
    if axis == "length":
        spine, limit = [1] * (2 + before % 2), DEPTH_LIMIT
    else:
        # Down again by at least half, so that the opener was pushed before the deepest point.
        descents = [n for n in range((size - 1) // 2, size - 1) if (size - 1 + n) % 2 == before % 2]
        spine, limit = [1] * (size - 1) + [-1] * descents[rng.randint(len(descents), dtype=np.int64)], size
    head = _stretch(rng, spine, (before - len(spine)) // 2, limit)
    still_open, after = sum(spine) - 1, positions[-1] - before - 1
    tail = _stretch(rng, [-1] * still_open, max(0, after - still_open + 1) // 2, limit, still_open)
    codes = paint(rng, np.concatenate([head, [-1], tail])[None], _PALETTE)
    codes[0, before] = (codes[0, before] + rng.randint(1, TYPES, dtype=np.int64)) % TYPES + TYPES
    return ErrorItem(spell(codes[:, : positions[-1]])[0])


def _stretch(rng: RandomState, spine: list[int], pairs: int, depth_limit: int, base: int = 0) -> Ints:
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
