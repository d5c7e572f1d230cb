"""The mistakes that a generated trace may hold.

Each starts from a faultless working, and keeps the size of every stack that it shows. It changes the input, or what
the entries are, so that one step no longer follows. It returns None where that cannot be done at the given place.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from numpy.random import RandomState

from dyck_inspect.brackets import CLOSER_OF, OPENERS, stacks
from dyck_inspect.kinds.trace.prompts import Working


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


def faultless(symbols: str) -> Working:
    """Return the right working for a prefix."""
    return _finished(symbols, tuple(stacks(symbols)))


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
    return Draft(working.symbols, replace(working, pops=pops, closers=_closers_of(order)))


Mistake = Callable[[Site], Draft | None]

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
    """Give this stack and all later ones another bottom."""
    symbols, shown = site.working.symbols, site.working.stacks
    later = (bottom + stack[len(bottom) :] for stack in shown[site.index :])
    return Draft(symbols, _finished(symbols, (*shown[: site.index], *later)))


def _finished(symbols: str, shown: tuple[str, ...]) -> Working:
    pops = shown[-1][::-1]
    return Working(symbols, shown, pops, _closers_of(pops))


def _closers_of(openers: str) -> str:
    return "".join(CLOSER_OF[opener] for opener in openers)


def _swap_neighbours(entries: str, rng: RandomState) -> str | None:
    places = [place for place in range(len(entries) - 1) if entries[place] != entries[place + 1]]
    if not places:
        return None
    place = places[rng.randint(len(places))]
    return entries[:place] + entries[place + 1] + entries[place] + entries[place + 2 :]


def _put(text: str, index: int, replacement: str) -> str:
    return text[:index] + replacement + text[index + 1 :]
