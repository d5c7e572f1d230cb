"""Fresh traces, each with one faulty step or none."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from dyck_inspect.core.brackets import CLOSER_OF, OPENERS, stack_after, stacks
from dyck_inspect.core.limits import MAX_ROWS, MAX_SEED
from dyck_inspect.core.sampling import MAX_ATTEMPTS, Branch, first_new, paint, seeded, spell
from dyck_inspect.core.validation import InputError, check_choice, check_fraction, check_whole
from dyck_inspect.kinds.prompting import LANGUAGES, Language, languages_per_sequence
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.kinds.trace.wording import Working, written_out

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
        return self.num_of_data * languages_per_sequence(self.language)

    def faultless_among(self, count: int) -> int:
        """Return how many of the first `count` traces are faultless."""
        return int(count * self.faultless_fraction + 0.5)


class Draft(NamedTuple):
    """An input, and the working that is shown for it."""

    sequence: str
    working: Working


@dataclass(frozen=True)
class Site:
    """A step of a faultless working at which to try a mistake."""

    working: Working
    index: int
    openers: str
    rng: RandomState

    @property
    def symbol(self) -> str:
        """The symbol that the step reads."""
        return self.working.symbols[self.index]

    @property
    def lasting(self) -> str:
        """The entries of the step's stack that no later symbol closes."""
        return min(self.working.stacks[self.index :], key=len)

    def an_opener(self, other_than: str = "") -> str:
        """Draw an opener."""
        options = [opener for opener in self.openers if opener != other_than]
        return options[self.rng.randint(len(options))]

    def input_with(self, symbols: str) -> str:
        """Return the input with these symbols in place of the step's own."""
        return _put(self.working.symbols, self.index, symbols)


Mistake = Callable[[Site], Draft | None]


def generate_traces(
    settings: TraceSettings, *, excluded: Container[str] = (), branch: Branch = ()
) -> Iterator[tuple[str, TraceItem]]:
    """Yield the ids and items of `num_of_data` traces, each over a sequence of its own that is not `excluded`."""
    language_rng = seeded(settings.seed, _LANGUAGE_STREAM)
    for number, (sequence, working) in enumerate(_drafts(settings, excluded, branch)):
        for language in _languages(settings.language, language_rng):
            yield f"{number:04d}-{language}", TraceItem(sequence, written_out(working, language), language)


def _languages(choice: str, rng: RandomState) -> list[Language]:
    if choice == "mixed":
        return [LANGUAGES[rng.randint(len(LANGUAGES))]]
    return [language for language in LANGUAGES if choice in (language, "both")]


def _drafts(settings: TraceSettings, excluded: Container[str], branch: Branch) -> Iterator[Draft]:
    rng, mistakes = seeded(settings.seed, *branch, _ITEM_STREAM), list(SHARES)
    seen: set[bytes] = set()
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


def faultless(symbols: str) -> Working:
    """Return the right working for a prefix."""
    return _finished(symbols, tuple(stacks(symbols)))


# Each function below takes a faultless working and makes one step wrong, or returns None if it cannot at that step. It
# edits the input or the types of the stack's entries, and never a stack's size, so that the sizes shown look the same
# whichever mistake was made. Its docstring describes the mistake as a reader of the trace sees it.


def _dropped_entry(site: Site) -> Draft | None:
    """An opener pops the stack."""
    return None if site.symbol in OPENERS else _reading(site, site.an_opener())


def _added_entry(site: Site) -> Draft | None:
    """A closer pushes its opener a second time."""
    is_second = site.symbol in OPENERS and site.working.stacks[site.index].endswith(site.symbol * 2)
    return _reading(site, CLOSER_OF[site.symbol]) if is_second else None


def _changed_entry(site: Site) -> Draft | None:
    """An entry is copied as another type."""
    if not (entries := site.lasting):
        return None
    place = site.rng.randint(len(entries))
    return _carried_on(site, _put(entries, place, site.an_opener(other_than=entries[place])))


def _swapped_entries(site: Site) -> Draft | None:
    """Two neighbouring entries change places."""
    entries = _swap_neighbours(site.lasting, site.rng)
    return _carried_on(site, entries) if entries else None


def _skipped_symbol(site: Site) -> Draft | None:
    """The walk passes over an opener, or over a pair, which leaves its answer right."""
    opener = site.an_opener(other_than=site.symbol)
    # Were a pair tried as often, it would crowd out the opener, which fits in few places.
    is_pair = site.rng.randint(4) == 0
    return Draft(site.input_with(opener + CLOSER_OF[opener] * is_pair + site.symbol), site.working)


def _misread_symbol(site: Site) -> Draft | None:
    """An opener is read, and pushed, as another."""
    if site.symbol not in OPENERS:
        return None
    return Draft(site.input_with(site.an_opener(other_than=site.symbol)), site.working)


def _wrong_reversal(site: Site) -> Draft | None:
    """Two neighbours change places, when the stack is popped or when the closers are written."""
    working = site.working
    if not (order := _swap_neighbours(working.pops, site.rng)):
        return None
    pops = order if site.rng.randint(2) else working.pops
    return Draft(working.symbols, replace(working, pops=pops, closed=order))


SHARES: dict[Mistake, float] = {
    _dropped_entry: 0.10,
    _added_entry: 0.05,
    _changed_entry: 0.20,
    _swapped_entries: 0.25,
    _skipped_symbol: 0.10,
    _misread_symbol: 0.20,
    _wrong_reversal: 0.10,
}
"""How often each is drawn. Those that one count of the open brackets can find are kept rare."""


def _reading(site: Site, symbol: str) -> Draft:
    """Let the step read another symbol, in the input and in the trace, and leave its stack as it is."""
    symbols = site.input_with(symbol)
    return Draft(symbols, replace(site.working, symbols=symbols))


def _carried_on(site: Site, bottom: str) -> Draft:
    """Overwrite the lowest entries of this step's stack and of all later ones, so that later steps keep the mistake."""
    symbols, shown = site.working.symbols, site.working.stacks
    later = (bottom + stack[len(bottom) :] for stack in shown[site.index :])
    return Draft(symbols, _finished(symbols, (*shown[: site.index], *later)))


def _finished(symbols: str, shown: tuple[str, ...]) -> Working:
    pops = shown[-1][::-1]
    return Working(symbols, shown, pops, pops)


def _swap_neighbours(entries: str, rng: RandomState) -> str | None:
    places = [place for place in range(len(entries) - 1) if entries[place] != entries[place + 1]]
    if not places:
        return None
    place = places[rng.randint(len(places))]
    return entries[:place] + entries[place + 1] + entries[place] + entries[place + 2 :]


def _put(text: str, index: int, replacement: str) -> str:
    return text[:index] + replacement + text[index + 1 :]
