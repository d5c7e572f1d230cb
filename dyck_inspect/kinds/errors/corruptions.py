"""Valid words of one length, and the edits that break them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import RandomState

from dyck_inspect.sampling.counting import valid_words
from dyck_inspect.sampling.words import TYPES, Ints, draw_shapes, paint, spell
from dyck_inspect.validation import InputError, check_choice

CORRUPTIONS = ("replace", "remove", "add", "swap")
DEFAULT_CORRUPTIONS = CORRUPTIONS[:3]
Draw = tuple[str, str]
"""A sequence, and the openers of the types that it was drawn from."""

_Edit = Callable[[RandomState, Ints, int], Ints]
_SYMBOLS_PER_BATCH = 1 << 15
_SHORTEST_CROSSING = len("([)]")


def chosen_corruptions(given: object, n_types: int, length: int) -> tuple[str, ...]:
    """Read a list or comma-separated text, in any order or letter case, and refuse what cannot be made."""
    parts = given if isinstance(given, list | tuple | set | frozenset) else [given]
    names = [name.strip().lower() for part in parts for name in str(part).split(",")]
    wanted = {check_choice("each of corruptions", name, CORRUPTIONS) for name in names if name}
    if not wanted:
        raise InputError(f"corruptions must name one or more of {', '.join(CORRUPTIONS)}.")
    if n_types == 1 and ("swap" in wanted or wanted == {"replace"}):
        name = "swap" if "swap" in wanted else "replace"
        raise InputError(f"corruptions={name} needs two bracket types or more, and n_types is 1.")
    if "swap" in wanted and (length % 2 or length < _SHORTEST_CROSSING):
        raise InputError(
            f"corruptions=swap needs an even total_length of {_SHORTEST_CROSSING} or more, not {length:,}: "
            "it crosses two pairs, and leaves every count balanced."
        )
    return tuple(name for name in CORRUPTIONS if name in wanted)


def valid_draws(rng: RandomState, n_types: int, length: int) -> Iterator[Draw]:
    """Yield valid words of an even length without end."""
    return _draws(rng, n_types, length, [_word])


def edited_draws(
    rng: RandomState, n_types: int, length: int, corruptions: Sequence[str] = DEFAULT_CORRUPTIONS
) -> Iterator[Draw]:
    """Yield words with one edit to their closers, cut to `length`. The cut can undo the edit."""
    # This order decides which items a seed gives.
    edits: dict[str, _Edit] = {"remove": _remove, "add": _add, "replace": _replace, "swap": _swap}
    if n_types == 1:
        del edits["replace"]
    return _draws(rng, n_types, length, [edit for name, edit in edits.items() if name in corruptions])


def most_edited(n_types: int, length: int, corruptions: Sequence[str] = DEFAULT_CORRUPTIONS) -> int:
    """Return an upper bound on how many distinct sequences `edited_draws` yields."""
    most = {
        "remove": valid_words(_pairs_for(length + 1), n_types) * _pairs_for(length + 1),
        "add": valid_words(_pairs_for(length - 1), n_types) * length * n_types,
        "replace": valid_words(_pairs_for(length), n_types) * _pairs_for(length) * (n_types - 1),
        "swap": valid_words(_pairs_for(length), n_types) * (_pairs_for(length) - 1),
    }
    return sum(most[name] for name in corruptions)


def _draws(rng: RandomState, n_types: int, length: int, edits: Sequence[_Edit]) -> Iterator[Draw]:
    # The batch size depends on the length alone, so a larger request starts with the same draws.
    rows = max(1, _SYMBOLS_PER_BATCH // length)
    while True:
        palettes = np.sort(rng.random_sample((rows, TYPES)).argsort(axis=1)[:, :n_types], axis=1)
        chosen = rng.randint(len(edits), size=rows, dtype=np.int64)
        codes = np.empty((rows, length), dtype=np.int64)
        for number, edit in enumerate(edits):
            if (mine := chosen == number).any():
                codes[mine] = edit(rng, palettes[mine], length)[:, :length]
        yield from zip(spell(codes), spell(palettes), strict=True)


def _pairs_for(length: int) -> int:
    return max(1, (length + 1) // 2)


def _word(rng: RandomState, palettes: Ints, length: int) -> Ints:
    return paint(rng, draw_shapes(rng, len(palettes), _pairs_for(length)), palettes)


def _pick(rng: RandomState, allowed: np.ndarray) -> Ints:
    """Return one random allowed column of each row, as a column vector."""
    columns: Ints = np.where(allowed, rng.random_sample(allowed.shape), -1).argmax(axis=1)
    return columns[:, None]


def _remove(rng: RandomState, palettes: Ints, length: int) -> Ints:
    word = _word(rng, palettes, length + 1)
    columns = np.arange(length)
    return np.take_along_axis(word, columns + (columns >= _pick(rng, word >= TYPES)), axis=1)


def _add(rng: RandomState, palettes: Ints, length: int) -> Ints:
    word = _word(rng, palettes, length - 1)
    columns = np.arange(length)
    place = rng.randint(length, size=(len(word), 1), dtype=np.int64)
    shifted = np.take_along_axis(word, np.maximum(columns - (columns >= place), 0), axis=1)
    closer = np.take_along_axis(palettes, _pick(rng, palettes >= 0), axis=1) + TYPES
    return np.where(columns == place, closer, shifted)


def _replace(rng: RandomState, palettes: Ints, length: int) -> Ints:
    word = _word(rng, palettes, length)
    place = _pick(rng, word >= TYPES)
    others = palettes + TYPES != np.take_along_axis(word, place, axis=1)
    np.put_along_axis(word, place, np.take_along_axis(palettes, _pick(rng, others), axis=1) + TYPES, axis=1)
    return word


def _swap(rng: RandomState, palettes: Ints, length: int) -> Ints:
    """Exchange two neighbouring closers of different types. A word that has none stays valid."""
    word = _word(rng, palettes, length)
    left, right = word[:, :-1], word[:, 1:]
    can_cross = (left >= TYPES) & (right >= TYPES) & (left != right)
    rows = np.flatnonzero(can_cross.any(axis=1))
    place = _pick(rng, can_cross)[rows, 0]
    word[rows, place], word[rows, place + 1] = word[rows, place + 1], word[rows, place]
    return word
