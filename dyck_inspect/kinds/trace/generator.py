"""Fresh traces, each with one faulty step or none."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import repeat
from math import isqrt

import numpy as np
from numpy.random import RandomState

from dyck_inspect.brackets import OPENERS, stack_after
from dyck_inspect.kinds.prompting import LANGUAGES, Language
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.kinds.trace.mistakes import SHARES, Draft, Mistake, Site, faultless
from dyck_inspect.kinds.trace.prompts import written_out
from dyck_inspect.sampling.counting import MAX_ATTEMPTS, first_new
from dyck_inspect.sampling.words import paint, seeded, spell
from dyck_inspect.validation import MAX_ROWS, MAX_SEED, InputError, check_choice, check_fraction, check_whole

MIN_LENGTH, MAX_LENGTH = 10, 1000
_ITEM_STREAM, _LANGUAGE_STREAM = range(2)


@dataclass(frozen=True)
class TraceSettings:
    """The arguments of the trace generator."""

    length: int = 40
    faultless_fraction: float = 0.1
    num_of_data: int = 100
    n_types: int = 4
    seed: int = 42
    language: str = "mixed"

    def __post_init__(self) -> None:
        check_whole("length", self.length, MIN_LENGTH, MAX_LENGTH)
        check_fraction("faultless_fraction", self.faultless_fraction)
        check_whole("num_of_data", self.num_of_data, 1, MAX_ROWS)
        # With one type, nothing can be changed, swapped, misread or wrongly reversed.
        check_whole("n_types", self.n_types, 2, len(OPENERS))
        check_whole("seed", self.seed, 0, MAX_SEED)
        check_choice("language", self.language, ("mixed", *LANGUAGES, "both"))

    @property
    def rows(self) -> int:
        """How many items there are, counting a trace once for each language that it is asked in."""
        return self.num_of_data * (len(LANGUAGES) if self.language == "both" else 1)

    def faultless_among(self, count: int) -> int:
        """Return how many of the first `count` traces are faultless."""
        return int(count * self.faultless_fraction + 0.5)


def generate_traces(settings: TraceSettings, *, excluded: Container[str] = ()) -> Iterator[tuple[str, TraceItem]]:
    """Yield the ids and items of `num_of_data` traces, each over a sequence of its own that is not `excluded`."""
    language_rng = seeded(settings.seed, _LANGUAGE_STREAM)
    for number, (sequence, working) in enumerate(_drafts(settings, excluded)):
        for language in _languages(settings.language, language_rng):
            yield f"{number:04d}-{language}", TraceItem(sequence, written_out(working, language), language)


def _languages(choice: str, rng: RandomState) -> list[Language]:
    if choice == "mixed":
        return [LANGUAGES[rng.randint(len(LANGUAGES))]]
    return [language for language in LANGUAGES if choice in (language, "both")]


def _drafts(settings: TraceSettings, excluded: Container[str]) -> Iterator[Draft]:
    rng, mistakes = seeded(settings.seed, _ITEM_STREAM), list(SHARES)
    seen: set[str | bytes] = set()
    for count in range(settings.num_of_data):
        is_faultless = settings.faultless_among(count + 1) > settings.faultless_among(count)
        mistake = None if is_faultless else mistakes[rng.choice(len(mistakes), p=list(SHARES.values()))]
        attempts = (_draft(rng, settings, mistake) for _ in repeat(None))
        draft = first_new(attempts, lambda one: one.sequence, seen, excluded)
        if draft is None:
            raise InputError(
                f"num_of_data={settings.num_of_data:,} cannot be met: after {count:,} traces, {MAX_ATTEMPTS:,} "
                f"draws gave no new sequence. Ask for at most {count:,}, or raise length or n_types."
            )
        yield draft


def _draft(rng: RandomState, settings: TraceSettings, mistake: Mistake | None) -> Draft | None:
    """Draw the walk that is shown before the mistake is placed, so that its shape says nothing of the mistake."""
    types = rng.permutation(len(OPENERS))[: settings.n_types]
    shape = _closed_shape(rng, settings.length)
    symbols = spell(paint(rng, np.array([shape]), types[None]))[0][: settings.length]
    working = faultless(symbols)
    if mistake is None:
        return Draft(symbols, working)
    openers = "".join(OPENERS[code] for code in types)
    drafts = (mistake(Site(working, index, openers, rng)) for index in rng.permutation(settings.length).tolist())
    return next((draft for draft in drafts if draft and stack_after(draft.sequence)), None)


def _closed_shape(rng: RandomState, length: int) -> list[int]:
    """Draw `length` steps up and down, and then the steps down that close them.

    From √length to 2√length brackets stay open, since most mistakes have to sit among those. The steps are drawn from
    the last to the first, by the ratio of two ballot numbers, which makes every prefix as likely as any other.
    """
    options = [size for size in range(isqrt(length), 2 * isqrt(length) + 1) if size % 2 == length % 2]
    height = left_open = options[rng.randint(len(options))]
    steps = []
    for remaining, chance in zip(range(length, 0, -1), rng.random_sample(length).tolist(), strict=True):
        came_down = chance < (height + 2) * (remaining - height) / (2 * remaining * (height + 1))
        steps.append(-1 if came_down else 1)
        height -= steps[-1]
    return steps[::-1] + [-1] * left_open
