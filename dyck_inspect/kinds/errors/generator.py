"""Error-position items, after SynLogic's `dyck_language_errors` (Liu et al., 2025)."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from dyck_inspect.brackets import OPENERS
from dyck_inspect.kinds.errors.corruptions import (
    DEFAULT_CORRUPTIONS,
    Draw,
    chosen_corruptions,
    edited_draws,
    most_edited,
    valid_draws,
)
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.errors.prompts import WORDINGS
from dyck_inspect.kinds.prompting import LANGUAGES, Language
from dyck_inspect.outcome import VALID
from dyck_inspect.sampling.counting import seen_key, valid_words
from dyck_inspect.sampling.words import seeded
from dyck_inspect.validation import (
    MAX_ROWS,
    MAX_SEED,
    MAX_SYMBOLS,
    InputError,
    check_choice,
    check_fraction,
    check_whole,
)

PRESETS = ((3, 10), (3, 15), (4, 20), (4, 30))
"""SynLogic's settings, as (n_types, total_length)."""
PRESET_SIZE = 1000
LANGUAGE_CHOICES = ("mixed", *LANGUAGES, "both")

_ANSWER_SHARE = 0.2
# Short sequences have too few answers to keep to that share, so an item passes over only so many draws.
_MAX_PASSED_OVER = 30
_TEST_STREAM, _SHOT_STREAM, _WORDING_STREAM = range(3)

_Phrasing = tuple[Language, int]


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
    def unusual_corruptions(self) -> str | None:
        """The corruptions as text, unless they are the default ones."""
        return None if self.corruptions == DEFAULT_CORRUPTIONS else ",".join(self.corruptions)

    def valid_among(self, count: int) -> int:
        """Return how many of the first `count` sequences are valid."""
        return 0 if self.total_length % 2 else int(count * self.valid_fraction + 0.5)


def generate_errors(settings: ErrorSettings, *, excluded: Container[str] = ()) -> Iterator[ErrorItem]:
    """Yield exactly `num_of_data` distinct sequences, none in `excluded`; with `language="both"`, each twice."""
    items = _distinct_items(settings, _TEST_STREAM, set(), f"num_of_data={settings.num_of_data:,}", excluded)
    return _with_twins(islice(items, settings.num_of_data), settings)


def error_shots(settings: ErrorSettings, shots: int, tests: Iterable[str]) -> list[ErrorItem]:
    """Draw demonstrations, none of which has one of the `tests` sequences."""
    taken = {seen_key(sequence) for sequence in tests}
    return list(islice(_distinct_items(settings, _SHOT_STREAM, taken, f"shots={shots}"), shots))


def phrase(items: Iterable[ErrorItem], settings: ErrorSettings) -> Iterator[ErrorItem]:
    """Give other people's sequences the languages and wordings that generated ones would get."""
    phrased = (
        replace(item, language=language, wording=wording)
        for item, (language, wording) in zip(items, _phrasings(settings), strict=False)
    )
    return _with_twins(phrased, settings)


def _with_twins(items: Iterable[ErrorItem], settings: ErrorSettings) -> Iterator[ErrorItem]:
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
    settings: ErrorSettings, stream: int, seen: set[str | bytes], request: str, excluded: Container[str] = ()
) -> Iterator[ErrorItem]:
    size = settings.n_types, settings.total_length
    valid = valid_draws(seeded(settings.seed, stream, 0), *size)
    edited = edited_draws(seeded(settings.seed, stream, 1), *size, settings.corruptions)
    answers: Counter[str] = Counter()
    valid_so_far = 0
    for count, phrasing in enumerate(_phrasings(settings), start=1):
        if wants_valid := settings.valid_among(count) > valid_so_far:
            valid_so_far += 1
            item = _next_item(valid, phrasing, seen, excluded, settings.max_attempts, None)
        else:
            spread = answers, max(1, count * _ANSWER_SHARE)
            item = _next_item(edited, phrasing, seen, excluded, settings.max_attempts, spread)
        if item is None:
            raise InputError(
                f"{request} cannot be met: after {count - 1:,} items, max_attempts={settings.max_attempts:,} "
                f"draws gave no new {'valid' if wants_valid else 'invalid'} sequence. Ask for at most "
                f"{count - 1:,}, or raise total_length, n_types or max_attempts."
            )
        answers[item.target] += 1
        yield item


def _next_item(
    draws: Iterator[Draw],
    phrasing: _Phrasing,
    seen: set[str | bytes],
    excluded: Container[str],
    max_attempts: int,
    spread: tuple[Counter[str], float] | None,
) -> ErrorItem | None:
    """Return the next unseen draw. With `spread`, it is invalid and its answer is below the quota."""
    repeats = passed_over = 0
    reserve = None
    while repeats < max_attempts and passed_over <= _MAX_PASSED_OVER:
        sequence, openers = next(draws)
        item = ErrorItem(sequence, *phrasing, openers)
        if spread and item.target == VALID:
            continue
        if seen_key(sequence) in seen:
            repeats += 1
            continue
        if sequence in excluded:
            # A set from the same seed is met as one long run, which is no sign that the supply has run out.
            seen.add(seen_key(sequence))
            repeats = 0
            continue
        reserve = item
        if not spread or spread[0][item.target] < spread[1]:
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
