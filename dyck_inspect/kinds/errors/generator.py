"""Error-position items, after SynLogic's `dyck_language_errors` (Liu et al., 2025): valid words, and edited ones."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from dyck_inspect.core.arguments import as_typed
from dyck_inspect.core.brackets import OPENERS
from dyck_inspect.core.limits import MAX_ROWS, MAX_SEED, MAX_SYMBOLS
from dyck_inspect.core.outcome import VALID
from dyck_inspect.core.sampling import TYPES, Branch, Ints, draw_shapes, paint, seeded, seen_key, spell, valid_words
from dyck_inspect.core.validation import InputError, check_choice, check_fraction, check_whole
from dyck_inspect.kinds.errors.item import WORDINGS, ErrorItem
from dyck_inspect.kinds.prompting import (
    LANGUAGE_CHOICES,
    LANGUAGES,
    Language,
    Style,
    language_under,
    languages_per_sequence,
    valid_answer_asked,
)

PRESETS = ((3, 10), (3, 15), (4, 20), (4, 30))
"""SynLogic's settings, as (n_types, total_length)."""
PRESET_SIZE = 1000

_ANSWER_SHARE = 0.2
# No one position should be the answer to more than that share of the items. Short sequences have too few positions for
# that, so after this many draws are passed over, the last is taken anyway.
_MAX_PASSED_OVER = 30
_TEST_STREAM, _SHOT_STREAM, _WORDING_STREAM = range(3)

_Phrasing = tuple[Language, int]

CORRUPTIONS = ("replace", "remove", "add", "swap")
DEFAULT_CORRUPTIONS = CORRUPTIONS[:3]
Draw = tuple[str, str]
"""A sequence, and the openers of the types that it was drawn from."""

_Edit = Callable[[RandomState, Ints, int], Ints]
_SYMBOLS_PER_BATCH = 1 << 15
_SHORTEST_CROSSING = len("([)]")


@dataclass(frozen=True)
class ErrorSettings:
    """The arguments of the error-position generator."""

    n_types: int = 3
    total_length: int = 20
    num_of_data: int = 100
    max_attempts: int = 1000
    seed: int = 42
    language: str = "mixed"
    valid_fraction: float = 0.2
    corruptions: str | Sequence[str] = ",".join(DEFAULT_CORRUPTIONS)
    """A list or comma-separated text. It is kept as a tuple, in one fixed order."""

    def __post_init__(self) -> None:
        check_whole("n_types", self.n_types, 1, len(OPENERS))
        check_whole("total_length", self.total_length, 1, MAX_SYMBOLS)
        check_whole("num_of_data", self.num_of_data, 1, MAX_ROWS)
        check_whole("max_attempts", self.max_attempts, 1, 1_000_000)
        check_whole("seed", self.seed, 0, MAX_SEED)
        check_choice("language", self.language, LANGUAGE_CHOICES)
        check_fraction("valid_fraction", self.valid_fraction)
        if self.total_length % 2 and self.valid_fraction == 1:
            raise InputError("valid_fraction=1 needs an even total_length; no odd length is valid.")
        object.__setattr__(self, "corruptions", chosen_corruptions(self.corruptions, self.n_types, self.total_length))
        _check_supply(self)

    @property
    def rows(self) -> int:
        """How many items there are, counting a sequence once for each language that it is asked in."""
        return self.num_of_data * languages_per_sequence(self.language)

    def valid_among(self, count: int) -> int:
        """Return how many of the first `count` sequences are valid."""
        return 0 if self.total_length % 2 else int(count * self.valid_fraction + 0.5)


def generate_errors(
    settings: ErrorSettings, *, excluded: Container[str] = (), branch: Branch = ()
) -> Iterator[ErrorItem]:
    """Yield exactly `num_of_data` distinct sequences, none in `excluded`; with `language="both"`, each twice."""
    request = f"num_of_data={settings.num_of_data:,}"
    items = _distinct_items(settings, (*branch, _TEST_STREAM), set(), request, excluded)
    return _in_each_language(islice(items, settings.num_of_data), settings)


def error_shots(settings: ErrorSettings, shots: int, tests: Iterable[str]) -> list[ErrorItem]:
    """Draw demonstrations, none of which has one of the `tests` sequences."""
    taken = {seen_key(sequence) for sequence in tests}
    return list(islice(_distinct_items(settings, (_SHOT_STREAM,), taken, f"shots={shots}"), shots))


def fitted_to_template(settings: ErrorSettings, style: Style) -> tuple[ErrorSettings, Style]:
    """Let a template decide the language, and the answer that is asked for a valid sequence."""
    if not style.template:
        return settings, style
    valid_answer = "-1" if valid_answer_asked(style.template) == "-1" else style.valid_answer
    language = language_under(style.template, settings.language, may_differ=True)
    return replace(settings, language=language), replace(style, valid_answer=valid_answer)


def phrase(items: Iterable[ErrorItem], settings: ErrorSettings) -> Iterator[ErrorItem]:
    """Give other people's sequences the languages and wordings that generated ones would get."""
    phrased = (
        replace(item, language=language, wording=wording)
        for item, (language, wording) in zip(items, _phrasings(settings), strict=False)
    )
    return _in_each_language(phrased, settings)


def _in_each_language(items: Iterable[ErrorItem], settings: ErrorSettings) -> Iterator[ErrorItem]:
    for item in items:
        yield item
        if settings.language == "both":
            yield replace(item, language="zh")


def _phrasings(settings: ErrorSettings) -> Iterator[_Phrasing]:
    rng = seeded(settings.seed, _WORDING_STREAM)
    fixed: Language = "zh" if settings.language == "zh" else "en"
    options = [
        (drawn if settings.language == "mixed" else fixed, wording)
        for drawn in LANGUAGES
        for wording in range(WORDINGS)
    ]
    while True:
        yield from [options[pick] for pick in rng.randint(len(options), size=1024, dtype="int64").tolist()]


def _distinct_items(
    settings: ErrorSettings, stream: Branch, seen: set[bytes], request: str, excluded: Container[str] = ()
) -> Iterator[ErrorItem]:
    size = settings.n_types, settings.total_length
    valid = _draws(seeded(settings.seed, *stream, 0), *size, [_word])
    edited = edited_draws(seeded(settings.seed, *stream, 1), *size, settings.corruptions)
    answers: Counter[str] = Counter()
    valid_so_far = 0
    for count, phrasing in enumerate(_phrasings(settings), start=1):
        if wants_valid := settings.valid_among(count) > valid_so_far:
            valid_so_far += 1
            item = _next_item(valid, phrasing, seen, excluded, settings.max_attempts)
        else:
            quota = _Quota(used=answers, most=max(1, count * _ANSWER_SHARE))
            item = _next_item(edited, phrasing, seen, excluded, settings.max_attempts, quota)
        if item is None:
            raise InputError(
                f"{request} cannot be met: after {count - 1:,} items, max_attempts={settings.max_attempts:,} "
                f"draws gave no new {'valid' if wants_valid else 'invalid'} sequence. Ask for at most "
                f"{count - 1:,}, or raise total_length, n_types or max_attempts."
            )
        answers[item.target] += 1
        yield item


class _Quota(NamedTuple):
    """How often each answer has been used, and how often one may be."""

    used: Counter[str]
    most: float


def _next_item(
    draws: Iterator[Draw],
    phrasing: _Phrasing,
    seen: set[bytes],
    excluded: Container[str],
    max_attempts: int,
    quota: _Quota | None = None,
) -> ErrorItem | None:
    """Return the next draw that is neither seen nor excluded, or None if `max_attempts` repeats bring none.

    With a quota, valid draws are skipped, and a draw whose answer has reached it is taken only if no better one comes
    soon.
    """
    repeats = passed_over = 0
    reserve = None
    while repeats < max_attempts and passed_over <= _MAX_PASSED_OVER:
        sequence, openers = next(draws)
        item = ErrorItem(sequence, *phrasing, openers)
        if quota and item.target == VALID:
            continue
        if seen_key(sequence) in seen:
            repeats += 1
            continue
        if sequence in excluded:
            # Excluded sequences from the same seed all come up in a row, which does not mean that no new ones are left.
            # So the count of repeats starts again.
            seen.add(seen_key(sequence))
            repeats = 0
            continue
        reserve = item
        if not quota or quota.used[item.target] < quota.most:
            break
        passed_over += 1
    if reserve:
        seen.add(seen_key(reserve.sequence))
    return reserve


def _check_supply(settings: ErrorSettings) -> None:
    n_types, length = settings.n_types, settings.total_length
    valid = settings.valid_among(settings.num_of_data)
    for kind, needed, supply in (
        ("valid", valid, valid_words(length // 2, n_types) if valid else 0),
        ("invalid", settings.num_of_data - valid, most_edited(n_types, length, settings.corruptions)),
    ):
        if needed > supply:
            raise InputError(
                f"num_of_data={settings.num_of_data:,} with valid_fraction={settings.valid_fraction} needs "
                f"{needed:,} distinct {kind} sequences, but no more than {supply:,} exist with "
                f"n_types={n_types} and total_length={length}. Ask for fewer, or raise total_length."
            )


def chosen_corruptions(given: object, n_types: int, length: int) -> tuple[str, ...]:
    """Read a list or comma-separated text, in any order or letter case, and refuse what cannot be made."""
    names = [name.strip().lower() for name in str(as_typed(given)).split(",")]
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
