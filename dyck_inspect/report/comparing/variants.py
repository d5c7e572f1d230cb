"""Compares the runs in which one model got the same sequences in different prompts."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dyck_inspect.report.comparing.paired import Comparison, compare, corrected, on_shared_sequences
from dyck_inspect.report.comparing.settings_in_words import with_name
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run

# Those of a log's settings that change the prompt, and not the sequences.
_PROMPT = ("shots", "cot", "template", "language", "valid", "numbered")


@dataclass(frozen=True)
class Variant:
    """A run against the reference of its group. Each is described by what it has that the other has not."""

    run: Run
    variant: str
    reference: str
    comparison: Comparison
    is_in_the_other_language: bool


def variants(runs: Sequence[Run]) -> Iterator[list[Variant]]:
    """Yield each group's comparisons with its reference, corrected together."""
    for group in grouped(sorted(runs, key=lambda run: run.order), all_but):
        reference = min(group, key=lambda run: len(run.args))
        if others := [run for run in group if _prompt(run) != _prompt(reference)]:
            others.sort(key=lambda run: run.described.get("shots", 0))
            pairs = corrected([compare(run, reference, on_shared_sequences) for run in others])
            yield [_variant(run, reference, pair) for run, pair in zip(others, pairs, strict=True)]


def _variant(run: Run, reference: Run, pair: Comparison) -> Variant:
    moved = "" if run.address == reference.address else ", at another address"
    in_chinese = {one.planned_in_chinese / one.planned for one in (run, reference)}
    return Variant(run, _own(run, reference) + moved, _own(reference, run), pair, in_chinese == {0, 1})


def at_one_address(runs: Sequence[Run]) -> list[Run]:
    """Take a model's addresses for one if it moved, or its variants lie apart. Two that got one setting stay two."""
    homes: dict[int, str | None] = {}
    for own in grouped((_placed(run, None) for run in runs), _who):
        has_moved = any(run.has_moved for run in own) or _lie_apart(own, all_but)
        if has_moved and not _lie_apart(own, lambda run: run.setting):
            homes |= {run.order: own[0].address for run in own}
    return [_placed(run, homes.get(run.order, run.address)) for run in runs]


def _placed(run: Run, address: str | None) -> Run:
    return replace(run, tested=replace(run.tested, address_id=address))


def _lie_apart(runs: Sequence[Run], alike: Callable[[Run], Hashable]) -> bool:
    return any(len({run.address for run in same}) > 1 for same in grouped(runs, alike))


def _prompt(run: Run) -> list[Any]:
    return [run.described.get(name) for name in _PROMPT]


def _who(run: Run) -> str:
    """Identify the model. The token cap is no part of that here, since reasoning needs more."""
    options = {name: value for name, value in run.tested.options.items() if name != "max_tokens"}
    return json.dumps(vars(replace(run.tested, options=options)), sort_keys=True)


def all_but(run: Run, differing: Sequence[str] = _PROMPT) -> str:
    """Return what variants share."""
    setting, settings = run.setting, {name: value for name, value in run.described.items() if name not in differing}
    # Each search picks its own items, so for a horizon the pool has to be the same.
    items = setting.items_id if run.horizon else sorted(run.sequences)
    return json.dumps([_who(run), setting.task, setting.version, setting.scorer, settings, items], sort_keys=True)


def _own(run: Run, other: Run) -> str:
    ours, theirs = (_choices(one) for one in (run, other))
    names = [name for name, value in ours.items() if value != theirs.get(name, value) and value is not None]
    return ", ".join(with_name(name, ours[name]) for name in names) or "our wording"


def _choices(run: Run) -> dict[str, Any]:
    return {**run.all_args, "max_tokens": run.tested.options.get("max_tokens")}
