"""Valid words of one length, and the three edits that break them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import RandomState

from dyck_inspect.sampling.counting import valid_words
from dyck_inspect.sampling.words import TYPES, Ints, draw_shapes, paint, spell

Draw = tuple[str, str]
"""A sequence, and the openers of the types that it was drawn from."""

_Edit = Callable[[RandomState, Ints, int], Ints]
_SYMBOLS_PER_BATCH = 1 << 15


def valid_draws(rng: RandomState, n_types: int, length: int) -> Iterator[Draw]:
    """Yield valid words of an even length without end."""
    return _draws(rng, n_types, length, [_word])


def edited_draws(rng: RandomState, n_types: int, length: int) -> Iterator[Draw]:
    """Yield words with one closer removed, added or replaced, cut to `length`. The cut can undo the edit."""
    edits = [_remove, _add, _replace] if n_types > 1 else [_remove, _add]
    return _draws(rng, n_types, length, edits)


def most_edited(n_types: int, length: int) -> int:
    """Return an upper bound on how many distinct sequences `edited_draws` yields."""
    removed = valid_words(_pairs_for(length + 1), n_types) * _pairs_for(length + 1)
    added = valid_words(_pairs_for(length - 1), n_types) * length * n_types
    replaced = valid_words(_pairs_for(length), n_types) * _pairs_for(length) * (n_types - 1)
    return removed + added + replaced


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
