"""The sequences that training rows must not hold. Their draws are their own, so only chance could repeat a test's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.core.arguments import settings_from
from dyck_inspect.core.sampling import seen_key
from dyck_inspect.core.validation import InputError
from dyck_inspect.horizon.items import HORIZON_KINDS, Pool, Probe
from dyck_inspect.horizon.settings import HorizonSettings
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.generator import CompletionSettings, generate_completion
from dyck_inspect.kinds.errors.generator import ErrorSettings, generate_errors
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces

Arguments = Mapping[str, Any]

_ITEMS_OF: dict[str, Callable[[Arguments], Iterable[Item]]] = {
    "dyck_language": lambda args: (item for _, item in generate_completion(settings_from(CompletionSettings, args))),
    "dyck_language_errors": lambda args: generate_errors(settings_from(ErrorSettings, args)),
    "dyck_trace": lambda args: (item for _, item in generate_traces(settings_from(TraceSettings, args))),
}
# Longer sequences are too many for chance to repeat one, and are slow to build.
_SHORT_LENGTHS, _SHORT_SIZES = range(201), range(8, 33)


class HeldOut:
    """A set of unspaced sequences, whatever the kinds of their items."""

    def __init__(self) -> None:
        self._keys: set[bytes] = set()
        self._unbuilt: dict[int, set[Pool]] = {}

    def add(self, items: Iterable[Item]) -> None:
        """Hold out the sequences of some items."""
        self._keys.update(seen_key(item.symbols) for item in items)

    def add_tests(self, task: str, own: Sequence[Arguments]) -> None:
        """Hold out what the tasks ask by default and in every suite, and what `task` asks with the `own` arguments."""
        for name, args in [*_fixed_sets(), *((task, args) for args in own)]:
            if name in _ITEMS_OF and args.get("total_length", args.get("length", 0)) in _SHORT_LENGTHS:
                with suppress(InputError):  # No such task can be built, so nobody is tested on it.
                    self.add(list(_ITEMS_OF[name](args)))
        pools = {settings_from(Pool, args) for args in own if args.get("axis") == "length"}
        self._unbuilt = dict.fromkeys(_SHORT_SIZES, pools | set(map(Pool, HORIZON_KINDS)))

    def __contains__(self, symbols: Any) -> bool:
        # A search may spend its whole budget on one size.
        for pool in self._unbuilt.pop(len(symbols), ()):
            self.add(pool.item(Probe(len(symbols), number)) for number in range(HorizonSettings.budget))
        return bool(self._keys) and seen_key(symbols) in self._keys


def _fixed_sets() -> list[tuple[str, Arguments]]:
    in_suites = [(part.raw_task, part.args) for suite in SUITES for part in load_suite(suite).parts]
    return [*in_suites, *((name, {}) for name in _ITEMS_OF)]
