"""Compares the runs in which one model got the same sequences in different prompts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dyck_inspect.report.comparing.paired import Comparison, compare, corrected, on_shared_sequences
from dyck_inspect.report.comparing.settings_in_words import with_name
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.runs.identity import ModelUnderTest

# Those of a log's settings that change the prompt, and not the sequences.
_PROMPT = ("shots", "cot", "template", "language", "valid", "numbered")
_MOVED = ", at another address"


@dataclass(frozen=True)
class Variant:
    """A run against the reference of its group. Each is described by what it has that the other has not."""

    run: Run
    variant: str
    reference: str
    comparison: Comparison


def variants(runs: Sequence[Run]) -> Iterator[list[Variant]]:
    """Yield each group's comparisons with its reference, corrected together."""
    for group in grouped(sorted(runs, key=lambda run: run.order), all_but):
        reference = min(group, key=lambda run: len(run.args))
        if others := [run for run in group if _prompt(run) != _prompt(reference)]:
            others.sort(key=lambda run: run.described.get("shots", 0))
            pairs = corrected([compare(run, reference, on_shared_sequences) for run in others])
            yield [
                Variant(
                    run, _own(run, reference) + _MOVED * (run.address != reference.address), _own(reference, run), pair
                )
                for run, pair in zip(others, pairs, strict=True)
            ]


def at_one_address(runs: Sequence[Run]) -> list[Run]:
    """Take a model's variants for one model's, whatever their addresses. Two servers that got one prompt stay two."""
    moved: dict[int, ModelUnderTest] = {}
    for group in grouped(runs, lambda run: all_but(replace(run, tested=replace(run.tested, address_id=None)))):
        if all(len({run.address for run in same}) == 1 for same in grouped(group, lambda run: repr(_prompt(run)))):
            moved |= {run.order: replace(run.tested, address_id=group[0].address) for run in group}
    return [replace(run, tested=moved.get(run.order, run.tested)) for run in runs]


def _prompt(run: Run) -> list[Any]:
    return [run.described.get(name) for name in _PROMPT]


def all_but(run: Run, differing: Sequence[str] = _PROMPT) -> str:
    """Return what variants share. The token cap is not among it, since reasoning needs more."""
    who, setting = run.tested, run.setting
    who = replace(who, options={name: value for name, value in who.options.items() if name != "max_tokens"})
    settings = {name: value for name, value in run.described.items() if name not in differing}
    # Each search picks its own items, so for a horizon the pool has to be the same.
    items = setting.items_id if run.horizon else sorted(run.sequences)
    return json.dumps([vars(who), setting.task, setting.version, setting.scorer, settings, items], sort_keys=True)


def _own(run: Run, other: Run) -> str:
    ours, theirs = (_choices(one) for one in (run, other))
    names = [name for name, value in ours.items() if value != theirs.get(name, value) and value is not None]
    return ", ".join(with_name(name, ours[name]) for name in names) or "our wording"


def _choices(run: Run) -> dict[str, Any]:
    return {**run.all_args, "max_tokens": run.tested.options.get("max_tokens")}
