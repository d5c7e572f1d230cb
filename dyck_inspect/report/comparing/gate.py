"""Checks new runs against a baseline, for CI. A check passes only where it could have seen a loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from operator import lt
from typing import NamedTuple

from dyck_inspect.report.comparing.labels import traits_of
from dyck_inspect.report.comparing.paired import APART, TIED, Comparison, compare, corrected, on_shared_samples
from dyck_inspect.report.comparing.settings_in_words import LANGUAGE_NAMES
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.loading.logged_run import Reach, Run
from dyck_inspect.report.loading.logs import Notice
from dyck_inspect.runs.identity import Setting

_PARTS = {"version": "the task's version", "scorer": "the scorer", "items_id": "the set of items"}


@dataclass(frozen=True)
class Check:
    """What became of one run of the baseline, or of one of its languages."""

    run: str
    passes: bool
    finding: str


class _Test(NamedTuple):
    """A check that waits for the correction over all of them."""

    run: str
    comparison: Comparison
    takes_margin: bool
    """True for a fixed set as a whole, and false for a horizon or a single language."""


def check_against(
    tables: Sequence[Table],
    notices: Sequence[Notice],
    baseline: Sequence[Table],
    baseline_notices: Sequence[Notice],
    margin: float | None,
) -> tuple[list[Check], list[Run]]:
    """Test each run of the baseline against the new ones. Also return the runs that are history, and not checked."""
    given, old = ([run for table in side for run in table.runs] for side in (tables, baseline))
    others = [run for run in given if run.task_id not in {one.task_id for one in old}]
    # A folder that holds the baseline may hold earlier weeks too.
    dated = old if len(others) < len(given) else []
    history = [run for run in others if _is_before(run.began, _namesakes(run, dated) or dated)]
    new = [run for run in others if run not in history]
    lost = [*baseline_notices, *(one for one in notices if not _is_before(one.began, dated))]
    checks, tests = [Check(str(one.path), False, f"{APART}: {one.reason}") for one in lost if one.is_lost_run], []
    for table in baseline:
        for before in table.runs:
            # A lone model's new checkpoint often has a new name.
            successors = _namesakes(before, new) or (new if _namesakes(before, old) == old else [])
            name = f"{before.label}, {table.column}"
            later = [run for run in successors if not (dated and _is_before(run.began, [before]))]
            matched = [run for run in later if _stands_for(run, before, table.runs)]
            checks += [] if matched else [Check(name, False, _why_unmatched(before.setting, successors))]
            tests += [test for after in matched for test in _tests(name, after, before)]
    decided = corrected([test.comparison for test in tests])
    checks += [_verdict(test._replace(comparison=one), margin) for test, one in zip(tests, decided, strict=True)]
    return checks, history


def _namesakes(run: Run, runs: Sequence[Run]) -> list[Run]:
    return [other for other in runs if other.tested.model == run.tested.model]


def _is_before(began: datetime | None, runs: Sequence[Run]) -> bool:
    return bool(began and runs and all(began < run.began for run in runs))


def _stands_for(after: Run, before: Run, old: Sequence[Run]) -> bool:
    """Where the baseline has several runs of a model in one setting, a new run stands only for the nearest."""

    def distance(run: Run) -> int:
        ours, theirs = (set(map(repr, traits_of(one.tested, one.args).items())) for one in (after, run))
        return len(ours ^ theirs)

    return after.setting == before.setting and distance(before) == min(map(distance, _namesakes(before, old)))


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
        finding += f": {gap} ({interval}) {pair.unit}, p {pair.shown_p}"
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
    elif any(map(lt, _reach(after), _reach(before))):
        return "it is a shorter search than the baseline's, by its max_size, budget, token_budget or --limit"
    if not (ours := after.horizon) or not (theirs := before.horizon):
        return None
    if ours.set_by_failures:
        return "failures at the provider hide its horizon"
    if ours.stopped_early and ours.low < theirs.high:
        return f"its search stopped early; raise {after.ended_by}"
    return "it has a poor fit, and the baseline has none" if ours.poor_fit and not theirs.poor_fit else None


def _reach(run: Run) -> Reach:
    return run.reach._replace(items=run.planned) if run.ended_by == "--limit" else run.reach


def _why_unmatched(setting: Setting, candidates: Sequence[Run]) -> str:
    for other in (run.setting for run in candidates):
        parts = [words for name, words in _PARTS.items() if getattr(other, name) != getattr(setting, name)]
        if parts and (other.task, other.description) == (setting.task, setting.description):
            return f"{APART}: the new run differs in {' and '.join(parts)}"
    return "missing: no finished new run has this setting and model"
