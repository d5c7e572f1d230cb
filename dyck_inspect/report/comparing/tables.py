"""Groups the runs that may be ranked together, and ranks them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from dyck_inspect.report.comparing.against import Against, find_against
from dyck_inspect.report.comparing.labels import labelled, titles
from dyck_inspect.report.comparing.paired import APART, TIED, Comparison, compare, corrected, on_shared_sequences
from dyck_inspect.report.comparing.settings_in_words import LANGUAGE_NAMES
from dyck_inspect.report.comparing.variants import at_one_address
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.runs.identity import Setting

FLOOR_LABELS = {"blind_floor": "blind floor (best constant answer)", "counter_floor": "counter floor (counting alone)"}


@dataclass(frozen=True)
class Table:
    """The runs of one setting."""

    setting: Setting
    fullest: Run
    """The run with the most finished items, whose floors stand for the table."""
    title: str
    column: str
    """What the overview calls the setting."""
    runs: Sequence[Run]
    """Best first, or else from low to high in the number that `against` names."""
    against: Against | None
    best: Run
    """The first in rank. It is a built-in baseline only if all the runs are."""
    pairs: Sequence[Comparison]
    """Each pair of runs, with the higher in rank first."""
    language_pairs: Mapping[str, Comparison]
    """English against Chinese, by the label of each run that asked the same sequences in both."""
    top: Collection[str]
    """The runs with the top score, if one can be called the best."""
    leaders: Collection[str]
    """Those, and the other runs that none is significantly better than."""

    @property
    def is_horizon(self) -> bool:
        """Whether the runs are ranked by their horizons, and not by accuracy."""
        return self.fullest.horizon is not None

    @property
    def unit(self) -> str:
        """That of a horizon."""
        return "levels" if self.fullest.described.get("axis") == "depth" else "symbols"

    @property
    def comparisons(self) -> list[Comparison]:
        """All the tests, which are corrected together."""
        return [*self.pairs, *self.language_pairs.values()]

    @property
    def floors(self) -> dict[str, float | None]:
        """The floors of an accuracy. The horizon's fit allows for its own, which differ from size to size."""
        return {name: None if self.is_horizon else getattr(self.fullest.figures, name) for name in FLOOR_LABELS}


def build_tables(runs: Sequence[Run], against: str | None = None) -> list[Table]:
    """Return one table for each setting, of runs that are given from the oldest."""
    axis = find_against(against, runs) if against else None
    runs = [replace(run, order=order, place=axis.place_of(run) if axis else None) for order, run in enumerate(runs)]
    runs = at_one_address(runs)
    groups = {group[0].setting: group for group in grouped(runs, lambda run: run.setting)}
    fullest = [max(groups[setting], key=lambda run: run.figures.n) for setting in sorted(groups)]
    if axis and axis.source == "argument":
        fullest.sort(key=lambda run: (run.setting.task, run.place or 0))
    return [_table(one, labelled(groups[one.setting], runs), axis, fullest) for one in fullest]


def candidates(runs: Sequence[Run]) -> Sequence[Run]:
    """Return the runs that may be called the best. A built-in baseline is no rival to a language model."""
    return [run for run in runs if not run.is_baseline] or runs


def _table(fullest: Run, runs: list[Run], against: Against | None, all_settings: Sequence[Run]) -> Table:
    runs.sort(key=lambda one: (-_score(one), -one.figures.accuracy, one.is_baseline, one.label))
    by_runs = [compare(*pair) for pair in combinations(runs, 2)]
    by_language = {run.label: pair for run in runs if (pair := _language_pair(run))}
    tested = corrected([*by_runs, *by_language.values()])
    pairs, rivals = tested[: len(by_runs)], candidates(runs)
    leaders = _leaders(rivals, pairs)
    by_language = dict(zip(by_language, tested[len(by_runs) :], strict=True))
    p_values = {label: pair.shown_p for label, pair in by_language.items() if pair.finding != TIED}
    runs = [replace(run, p_of_languages=p_values.get(run.label, "")) for run in runs]
    title, column = titles(fullest, all_settings)
    return Table(
        setting=fullest.setting,
        fullest=fullest,
        title=title,
        column=column,
        runs=sorted(runs, key=lambda one: (one.place is None, one.place or 0)),
        against=against,
        best=rivals[0],
        pairs=pairs,
        language_pairs=by_language,
        top={one.label for one in rivals if one.label in leaders and _score(one) == _score(rivals[0])},
        leaders=leaders,
    )


def _leaders(rivals: Sequence[Run], pairs: Sequence[Comparison]) -> set[str]:
    best, labels = rivals[0], {run.label for run in rivals}
    pairs = [pair for pair in pairs if pair.first in labels and pair.second in labels]
    apart = {pair.second for pair in pairs if pair.first == best.label and pair.finding == APART}
    # Nobody is best if all are at the bottom, or if the first is a mere bound that another may exceed.
    if _score(best) <= 0 or (best.horizon and best.horizon.set_by_failures and apart):
        return set()
    beaten = {pair.second for pair in pairs if pair.finding == "better"}
    beaten |= {pair.first for pair in pairs if pair.finding == "worse"}
    return labels - apart - beaten


def _score(run: Run) -> float:
    """Return what a run is ranked by. Samples that failed must not raise it above a run that answered them."""
    if not run.horizon:
        return run.figures.accuracy_min
    return -1 if run.horizon.poor_fit else run.horizon.value_or_bound


def _language_pair(run: Run) -> Comparison | None:
    sides = [
        replace(run, label=f"{run.label} in {LANGUAGE_NAMES[code]}", results=results)
        for code, results in run.languages().items()
    ]
    pair = on_shared_sequences(*sides) if sides else None
    return pair if pair and pair.figures else None
