"""The sequences that training rows must not hold: those of the tests that we generate, and any others."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from dyck_inspect.brackets import stack_after
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.horizon.items import HORIZON_KINDS, Pool, Probe
from dyck_inspect.horizon.search import HorizonSettings, possible_sizes, search_from
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.generator import CompletionSettings, generate_completion
from dyck_inspect.kinds.errors.generator import ErrorSettings, generate_errors
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.sampling import AXES, seen_key
from dyck_inspect.validation import settings_from

Settings = TypeVar("Settings")
_Outline = tuple[int, int]
_Size = tuple[int, Pool]


class HeldOut:
    """A set of unspaced sequences, whatever the kinds of their items.

    The horizon can ask tens of thousands of long items. All those of one size share an outline, so they are built only
    when a sequence with that outline is looked up.
    """

    def __init__(self) -> None:
        self._keys: set[str | bytes] = set()
        self._budgets: dict[_Size, int] = {}
        self._sizes_ahead: list[_Size] = []
        self._unbuilt: dict[_Outline, list[_Size]] = {}

    def add(self, items: Iterable[Item]) -> None:
        """Hold out the sequences of some items."""
        self._keys.update(seen_key(item.symbols) for item in items)

    def add_tests(self) -> None:
        """Hold out all that the tasks ask or show, by default and in every suite."""
        self.add(_listed_items())
        self._budgets = _budgets()
        self._sizes_ahead = sorted(self._budgets, key=lambda one: -one[0])

    def __contains__(self, symbols: Any) -> bool:
        # No item is shorter than its size, on either axis.
        while self._sizes_ahead and self._sizes_ahead[-1][0] <= len(symbols):
            size, pool = self._sizes_ahead.pop()
            self._unbuilt.setdefault(outline(pool.item(Probe(size, 0)).symbols), []).append((size, pool))
        if self._unbuilt:
            for size, pool in self._unbuilt.pop(outline(symbols), []):
                self.add(pool.item(Probe(size, number)) for number in range(self._budgets[size, pool]))
        return bool(self._keys) and seen_key(symbols) in self._keys


def outline(symbols: str) -> _Outline:
    """Return a sequence's length, and how many brackets it leaves open, or -1 if a closer cannot be matched."""
    stack = stack_after(symbols)
    return len(symbols), -1 if stack is None else len(stack)


def _listed_items() -> Iterator[Item]:
    for completion in _settings(CompletionSettings, "dyck_language"):
        yield from (item for _, item in generate_completion(completion))
    for errors in _settings(ErrorSettings, "dyck_language_errors"):
        yield from generate_errors(errors)
    for traces in _settings(TraceSettings, "dyck_trace"):
        yield from (item for _, item in generate_traces(traces))


def _budgets() -> dict[_Size, int]:
    """Return how many items a search can ask at each size: it may spend all its budget on one."""
    defaults = [HorizonSettings(Pool(kind, axis)) for kind in HORIZON_KINDS for axis in AXES]
    searches = sorted([*defaults, *map(search_from, _arguments("dyck_horizon"))], key=lambda search: search.budget)
    return {(size, one.pool): one.budget for one in searches for size in possible_sizes(one)}


def _settings(settings: Callable[..., Settings], task: str) -> set[Settings]:
    return {settings_from(settings, args) for args in _arguments(task)}


def _arguments(task: str) -> list[Mapping[str, Any]]:
    """Return a task's default arguments, which are none, and those that the suites give it."""
    return [{}, *(part.args for suite in SUITES for part in load_suite(suite).parts if part.raw_task == task)]
