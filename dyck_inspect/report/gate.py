"""Checks new runs against a baseline, for CI. A check passes only where it could have seen a loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dyck_inspect.horizon.search import search_from
from dyck_inspect.report.logged_run import Run
from dyck_inspect.report.logs import Notice
from dyck_inspect.report.paired import APART, TIED, Comparison, compare, corrected, on_shared_samples
from dyck_inspect.report.tables import LANGUAGE_NAMES, Table
from dyck_inspect.runs.identity import Setting

_WHY_NOT_COMPARABLE = {"version": "the task's version", "scorer": "the scorer", "items_id": "the set of items"}


@dataclass(frozen=True)
class Check:
    """What became of one run of the baseline, or of one of its languages."""

    run: str
    passes: bool
    finding: str


@dataclass(frozen=True)
class _Test:
    """A check that waits for the correction over all of them."""

    run: str
    comparison: Comparison
    takes_margin: bool
    """True for a fixed set as a whole, and false for a horizon or a single language."""


def check_against(
    tables: Sequence[Table],
    notices: Sequence[Notice],
    *,
    baseline: Sequence[Table],
    baseline_notices: Sequence[Notice],
    margin: float | None = None,
) -> list[Check]:
    """Match each run of the baseline to new ones, and test them all together. The margin is in points of accuracy."""
    new, old = ([run for table in side for run in table.runs] for side in (tables, baseline))
    if any(notice.is_lost_run for notice in notices):
        # The new run that was lost may be the one to check, and the baseline's own log must not pass for it.
        new = _not_in(old, new)
    checks = [Check(str(one.path), False, f"{APART}: {one.reason}") for one in baseline_notices if one.is_lost_run]
    tests: list[_Test] = []
    for table in baseline:
        for before in table.runs:
            name, candidates = f"{before.label}, {table.column}", _candidates(before, new, old)
            comparable = [run for run in candidates if run.setting == before.setting]
            if not comparable:
                checks.append(Check(name, False, _why_unmatched(before.setting, candidates)))
            for after in _successors(before, comparable, table.runs):
                tests += _tests(name, after, before)
    decided = corrected([test.comparison for test in tests])
    return checks + [_verdict(replace(test, comparison=one), margin) for test, one in zip(tests, decided, strict=True)]


def _not_in(old: Sequence[Run], new: Sequence[Run]) -> list[Run]:
    """Leave out the baseline's own logs, which a folder of new runs may still hold."""
    known = {run.task_id for run in old}
    return [run for run in new if run.task_id not in known]


def _candidates(before: Run, new: Sequence[Run], old: Sequence[Run]) -> list[Run]:
    """Return the runs of the same task that may stand for a run of the baseline."""
    of_task = [run for run in new if run.setting.task == before.setting.task]
    fresh = _not_in(old, of_task)
    if itself := [run for run in of_task if run.task_id == before.task_id]:
        return fresh or itself
    if all(len({run.tested.model for run in side}) == 1 for side in (new, old)):
        # A new checkpoint often has a new name.
        return fresh
    return [run for run in fresh if run.tested.model == before.tested.model]


def _successors(before: Run, new: Sequence[Run], old: Sequence[Run]) -> list[Run]:
    """Choose the new runs that are most like this old one, and those that no other old one is more like."""
    return [
        after
        for after in new
        if _likeness(after, before) == max(_likeness(other, before) for other in new)
        or _likeness(after, before) == max(_likeness(after, other) for other in old)
    ]


def _likeness(after: Run, before: Run) -> tuple[bool, ...]:
    """Return what two runs have in common, most important first, so that the closer match sorts higher."""
    ours, theirs = after.tested, before.tested
    return ours == theirs, ours.model == theirs.model, ours.options == theirs.options


def _tests(name: str, after: Run, before: Run) -> Iterator[_Test]:
    """Compare two runs as a whole, and then in each language, since a gain in one can hide a loss in the other."""
    if reason := _why_blind(after, before):
        yield _Test(name, Comparison(after.label, before.label, APART, f"as {reason}"), takes_margin=False)
        return
    whole = compare(after, before)
    if whole.finding == APART:
        # Any doubt that is left is the baseline's, so the items that it did answer decide.
        whole = on_shared_samples(after, before)
    yield _Test(name, whole, takes_margin=not before.trials)
    for code, results in before.languages().items():
        in_language = on_shared_samples(after, replace(before, results=results))
        if in_language.figures:
            in_language = replace(in_language, basis=f"on {in_language.n:,} items in {LANGUAGE_NAMES[code]}")
            yield _Test(f"{name}, {LANGUAGE_NAMES[code]} only", in_language, takes_margin=False)


def _verdict(test: _Test, margin: float | None) -> Check:
    pair = test.comparison
    if pair.finding == APART:
        return Check(test.run, False, f"{pair.first} {pair.verdict}")
    passes, finding = pair.finding in ("better", TIED), f"{pair.first} is {pair.verdict}"
    if pair.figures:
        gap, interval = pair.shown_difference
        finding += f": {gap} ({interval}) {'points' if pair.n else 'doublings'}, p {pair.shown_p}"
    if margin is None:
        return Check(test.run, passes, finding)
    if not test.takes_margin or not pair.figures:
        return Check(test.run, passes, f"{finding}; by the ordinary test, as the margin is only for a whole fixed set")
    is_ruled_out = 100 * pair.figures.lower >= -margin
    finding += f"; a loss beyond the margin of {margin:g} points is {'ruled out' if is_ruled_out else 'not ruled out'}"
    return Check(test.run, passes and is_ruled_out, finding)


def _why_blind(after: Run, before: Run) -> str | None:
    """Say why the new run could not have shown a loss, if it could not."""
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


def _why_unmatched(setting: Setting, candidates: Sequence[Run]) -> str:
    for run in candidates:
        if run.setting.description == setting.description:
            names = [name for name in _WHY_NOT_COMPARABLE if getattr(run.setting, name) != getattr(setting, name)]
            return f"{APART}: the new run differs in {' and '.join(_WHY_NOT_COMPARABLE[name] for name in names)}"
    return "missing: no finished new run has this setting and model"
