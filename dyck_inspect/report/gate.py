"""Checks new runs against a baseline, for CI."""

from collections.abc import Sequence
from dataclasses import dataclass

from dyck_inspect.horizon.search import search_from
from dyck_inspect.report.logs import Notice
from dyck_inspect.report.paired import APART, TIED, Comparison, compare, corrected, on_shared_samples
from dyck_inspect.report.runs import Run
from dyck_inspect.report.tables import Table
from dyck_inspect.runs.record import Setting

_WHY_NOT_COMPARABLE = {"version": "the task's version", "scorer": "the scorer", "items_id": "the set of items"}


@dataclass(frozen=True)
class Check:
    """What became of one run of the baseline."""

    run: str
    passes: bool
    finding: str


def check_against(
    tables: Sequence[Table], baseline: Sequence[Table], notices: Sequence[Notice], has_lost_run: bool
) -> list[Check]:
    """Match each run of the baseline to new ones, and test them all together. The notices are the baseline's."""
    new, old = ([run for table in side for run in table.runs] for side in (tables, baseline))
    if has_lost_run:
        # The new run that was lost may be the one to check, and the baseline's own log must not pass for it.
        new = [run for run in new if all(run.task_id != one.task_id for one in old)]
    by_setting_alone = all(len({run.contestant.model for run in side}) == 1 for side in (new, old))
    checks = [Check(str(notice.path), False, f"{APART}: {notice.reason}") for notice in notices if notice.is_lost_run]
    tested = []
    for table in baseline:
        for before in table.runs:
            name, model = f"{before.label}, {table.column}", before.contestant.model
            candidates = [run for run in new if by_setting_alone or run.contestant.model == model]
            same = [run for run in candidates if run.setting == table.setting]
            if not same:
                checks.append(Check(name, False, _why_unmatched(table.setting, [one.setting for one in candidates])))
            tested += [(name, _gated(after, before)) for after in _successors(before, same, table.runs)]
    for (name, _), pair in zip(tested, corrected([pair for _, pair in tested]), strict=True):
        finding = f"{pair.first} {pair.verdict}" if pair.finding == APART else f"{pair.first} is {pair.verdict}"
        if pair.figures:
            gap, interval = pair.shown_difference
            finding += f": {gap} ({interval}) {'points' if pair.n else 'doublings'}, p {pair.shown_p}"
        checks.append(Check(name, pair.finding in ("better", TIED), finding))
    return checks


def _successors(before: Run, new: Sequence[Run], old: Sequence[Run]) -> Sequence[Run]:
    """Choose the same contestant's new runs, or else those of contestants that the baseline lacks, or else all.

    A folder may still hold the baseline's own log, which must not pass in place of a newer run.
    """
    fresh = [run for run in new if run.task_id != before.task_id]
    unknown = [run for run in fresh if all(run.contestant != one.contestant for one in old)]
    who = before.contestant
    return (
        [run for run in fresh if run.contestant == who]
        or [run for run in unknown if run.contestant.options == who.options]
        or [run for run in new if run.contestant == who]
        or unknown
        or new
    )


def _gated(after: Run, before: Run) -> Comparison:
    """Compare two runs only if the new one could have shown a loss."""
    if reason := _why_blind(after, before):
        return Comparison(after.label, before.label, APART, f"as {reason}")
    pair = compare(after, before)
    # Any doubt that is left is the baseline's, so the items that it did answer decide.
    return on_shared_samples(after, before) if pair.finding == APART else pair


def _why_blind(after: Run, before: Run) -> str | None:
    if not after.horizon or not before.horizon or "sizes" in before.args:
        lacking = {result.question for result in before.results} - {result.question for result in after.results}
        if lacking:
            return f"it lacks {len(lacking):,} of the items that the baseline finished"
    elif any(ours < theirs for ours, theirs in zip(_reach(after), _reach(before), strict=True)):
        return "it is a shorter search than the baseline's, by its max_size, its budget or a --limit"
    if after.horizon and after.horizon.set_by_failures:
        return "failures at the provider hide its horizon"
    if after.horizon and before.horizon and after.horizon.poor_fit and not before.horizon.poor_fit:
        return "it has a poor fit, and the baseline has none"
    return None


def _reach(run: Run) -> tuple[int, int]:
    """Return the largest size and the most items that a search was allowed."""
    search = search_from(run.args)
    is_cut = "limit" in run.args or "sample_id" in run.args
    return max(search.sizes or [search.max_size]), run.planned if is_cut else search.budget


def _why_unmatched(setting: Setting, others: Sequence[Setting]) -> str:
    for other in others:
        if (other.task, other.description) == (setting.task, setting.description):
            differing = [
                words for name, words in _WHY_NOT_COMPARABLE.items() if getattr(other, name) != getattr(setting, name)
            ]
            return f"cannot be compared: the new run differs in {' and '.join(differing)}"
    return "missing: no finished new run has this setting and model"
