"""The sequences that training rows must not hold: those of the tests that we generate, and any others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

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


class HeldOut:
    """A set of unspaced sequences, whatever the kinds of their items.

    The horizon can ask tens of thousands of long items. Those of one size close equally many pairs and leave
    equally many brackets open, so they are built only when such a sequence is looked up.
    """

    def __init__(self) -> None:
        self._keys: set[bytes] = set()
        self._unbuilt: defaultdict[tuple[int, int], list[Iterator[Item]]] = defaultdict(list)

    def add(self, items: Iterable[Item]) -> None:
        """Hold out the sequences of some items."""
        self._keys.update(seen_key(item.symbols) for item in items)

    def add_tests(self) -> None:
        """Hold out all that the tasks ask or show, by default and in every suite."""
        for completion in {settings_from(CompletionSettings, args) for args in _arguments("dyck_language")}:
            self.add(item for _, item in generate_completion(completion))
        for args in _arguments("dyck_language_errors"):
            self.add(generate_errors(settings_from(ErrorSettings, args)))
        for args in _arguments("dyck_trace"):
            self.add(item for _, item in generate_traces(settings_from(TraceSettings, args)))
        for (size, pool), budget in _budgets().items():
            length, _, left_open = pool.usual_shape(size)
            self._unbuilt[(length - left_open) // 2, left_open].append(
                map(pool.item, map(partial(Probe, size), range(budget)))
            )

    def __contains__(self, symbols: Any) -> bool:
        if not self._keys:
            return False
        left_open = len(stack_after(symbols) or "")
        for items in self._unbuilt.pop(((len(symbols) - left_open) // 2, left_open), []):
            self.add(items)
        return seen_key(symbols) in self._keys


def _budgets() -> dict[tuple[int, Pool], int]:
    """Return how many items a search can ask at each size: it may spend all its budget on one."""
    defaults = [HorizonSettings(Pool(kind, axis)) for kind in HORIZON_KINDS for axis in AXES]
    searches = sorted([*defaults, *map(search_from, _arguments("dyck_horizon"))], key=lambda search: search.budget)
    return {(size, one.pool): one.budget for one in searches for size in possible_sizes(one)}


def _arguments(task: str) -> list[Mapping[str, Any]]:
    """Return a task's default arguments, which are none, and those that the suites give it."""
    return [{}, *(part.args for suite in SUITES for part in load_suite(suite).parts if part.raw_task == task)]
