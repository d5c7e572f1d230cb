"""`--against`: the number that places each run, and which runs a chart may join with a line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import isfinite
from typing import Any, Literal

from dyck_inspect.core.validation import InputError
from dyck_inspect.report.comparing.labels import name_of, traits_of, with_traits
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run

Source = Literal["metadata", "argument", "usage"]

# In the order in which they are searched.
_SOURCES: dict[Source, Callable[[Run], Mapping[str, Any]]] = {
    "metadata": lambda run: run.tested.metadata,
    "argument": lambda run: run.all_args,
    "usage": lambda run: run.usage["all"],
}


@dataclass(frozen=True)
class Against:
    """A number that runs are ordered and plotted by. All runs take it from one source, so that an axis has one unit."""

    name: str
    source: Source

    def place_of(self, run: Run) -> float | None:
        """Return a run's number, if it has one."""
        values = _SOURCES[self.source](run)
        return next((_number(value) for key, value in values.items() if self.is_named(key)), None)

    def is_named(self, key: str) -> bool:
        """Tell whether a key is this number's. Inspect's `--metadata` turns each hyphen into an underscore."""
        return key.replace("-", "_") == self.name.replace("-", "_")


def find_against(name: str, runs: Sequence[Run]) -> Against:
    """Look a name up in the user's metadata, then in the task's arguments, and then in our own counts."""
    for source, values_of in _SOURCES.items():
        against = Against(name, source)
        if any(against.is_named(key) for run in runs for key in values_of(run)):
            if any(against.place_of(run) is not None for run in runs):
                return against
            break
    raise InputError(
        f"No run has a number for {name!r}. --against takes a key that was given with --metadata, a task's argument, "
        "or reasoning_tokens, output_tokens or cost, where the logs hold it."
    )


def lines(runs: Sequence[Run], against: Against) -> list[tuple[str, list[Run]]]:
    """Divide a chart's runs into lines, each with its name and with its runs from left to right."""
    runs = sorted(runs, key=lambda run: run.place or 0)
    found = [line for part in grouped(runs, lambda run: _kept_apart(run, against)) for line in _joined(part, against)]
    every = [_traits(run, against) for run in runs]
    named = []
    for line in found:
        first, *others = (_traits(run, against) for run in line)
        name = name_of(line[0].tested)
        namesakes = [its for run, its in zip(runs, every, strict=True) if name_of(run.tested) == name]
        shared = {key: value for key, value in first.items() if all(its.get(key) == value for its in others)}
        differing = {key: value for key, value in shared.items() if any(its.get(key) != value for its in namesakes)}
        named.append((with_traits(name, differing), line))
    return named


def name_of_point(run: Run, line: Sequence[Run], against: Against) -> str:
    """Name a run by what tells it from the others of its line, beside the number that places it."""
    others = [_traits(one, against) for one in line]
    own = {key: value for key, value in _traits(run, against).items() if any(one.get(key) != value for one in others)}
    return with_traits("", own)[2:-1]


def _traits(run: Run, against: Against) -> dict[str, Any]:
    traits = traits_of(run.tested, run.args)
    return {key: value for key, value in traits.items() if not against.is_named(key.removeprefix("metadata."))}


def _kept_apart(run: Run, against: Against) -> str:
    """Return what the runs of one line always share."""
    if against.source == "argument":
        # Only the cap may change along a sweep, since longer prompts and items need more.
        return repr(sorted(item for item in _traits(run, against).items() if item[0] != "max_tokens"))
    texts = sorted(item for item in run.tested.metadata.items() if _number(item[1]) is None)
    # Checkpoints often have a name each, so by metadata a line may lead from one model to the next.
    return repr([texts, against.source == "usage" and run.tested.model])


def _joined(runs: list[Run], against: Against) -> list[list[Run]]:
    """Split runs by each trait that keeps a value over two places, such as a learning rate.

    Any other trait just changes with the number, as a checkpoint's revision does. If different runs still share a
    place, none are joined.
    """
    keys = dict.fromkeys(key for run in runs for key in _traits(run, against) if against.source != "argument")
    splits = [grouped(runs, partial(_trait, key)) for key in keys]
    if lasting := [parts for parts in splits if len(parts) > 1 and any(one[0].place != one[-1].place for one in parts)]:
        # The coarsest comes first, since a finer one, such as a loss, can repeat by chance in another training run.
        return [line for part in min(lasting, key=len) for line in _joined(part, against)]
    is_one_line = len({run.place for run in runs}) == len({(run.place, repr(run.tested)) for run in runs})
    return [runs] if is_one_line else [[run] for run in runs]


def _trait(key: str, run: Run) -> str:
    return repr(traits_of(run.tested, run.args).get(key))


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if isfinite(number) else None
