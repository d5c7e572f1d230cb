"""Groups the runs that may be ranked together, and ranks them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from dyck_inspect.report.names import labelled, titles
from dyck_inspect.report.paired import APART, TIED, Comparison, by_sequence, compare, corrected
from dyck_inspect.report.runs import Run
from dyck_inspect.runs.record import Setting
from dyck_inspect.validation import InputError

FLOOR_LABELS = {"blind_floor": "blind floor (best constant answer)", "counter_floor": "counter floor (counting alone)"}
LANGUAGE_NAMES = {"en": "English", "zh": "Chinese"}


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
    against: str | None
    comparisons: Sequence[Comparison]
    """Each pair, with the higher in rank first."""
    top: Collection[str]
    """The runs with the top score, if one can be called the best."""
    leaders: Collection[str]
    """Those, and the runs that cannot be told from the best."""

    @property
    def is_horizon(self) -> bool:
        """Whether the runs are ranked by their horizons, and not by accuracy."""
        return self.fullest.horizon is not None

    @property
    def floors(self) -> dict[str, float | None]:
        """The floors of an accuracy. The horizon's fit allows for its own, which differ from size to size."""
        return {name: None if self.is_horizon else getattr(self.fullest.figures, name) for name in FLOOR_LABELS}


def build_tables(runs: Sequence[Run], against: str | None = None) -> list[Table]:
    """Return one table for each setting. A contestant has the same name in all of them."""
    if against and all(run.number(against) is None for run in runs):
        raise InputError(
            f"No run has a number for {against!r}. --against takes reasoning_tokens, output_tokens, cost, or a key "
            "that was given with --metadata, where the logs hold it."
        )
    groups = defaultdict(list)
    for run in runs:
        groups[run.setting].append(run)
    fullest = [max(groups[setting], key=lambda run: run.figures.n) for setting in sorted(groups)]
    return [_table(one, titles(one, fullest), labelled(groups[one.setting], runs), against) for one in fullest]


def _table(fullest: Run, names: tuple[str, str], runs: list[Run], against: str | None) -> Table:
    runs.sort(key=lambda one: (-_score(one), -one.figures.accuracy, one.label))
    pairs = [compare(*pair) for pair in combinations(runs, 2)]
    comparisons = corrected([*pairs, *filter(None, map(_language_pair, runs))])
    best, its_pairs = runs[0], comparisons[: len(runs) - 1]
    is_hidden = best.horizon and best.horizon.set_by_failures
    top, leaders = set(), set()
    # Nobody is best if all are at the bottom, or if the first is a mere bound that another may exceed.
    if _score(best) > 0 and not (is_hidden and any(pair.finding == APART for pair in its_pairs)):
        leaders = {best.label, *(pair.second for pair in its_pairs if pair.finding in (TIED, "worse"))}
        top = {one.label for one in runs if one.label in leaders and _score(one) == _score(best)}
    if against:
        runs.sort(key=lambda one: (one.number(against) is None, one.number(against) or 0))
    return Table(fullest.setting, fullest, *names, runs, against, comparisons, top, leaders)


def _score(run: Run) -> float:
    if not run.horizon:
        return run.figures.accuracy
    return -1 if run.horizon.poor_fit else run.horizon.value_or_bound


def _language_pair(run: Run) -> Comparison | None:
    parts = run.languages().values()
    both = parts and set.intersection(*({result.key for result in part} for part in parts))
    if not both:
        return None
    figures = by_sequence(*([result for result in part if result.key in both] for part in parts))
    first, second = (f"{run.label} in {name}" for name in LANGUAGE_NAMES.values())
    return Comparison(first, second, TIED, f"on these {len(both):,} sequences", figures, len(both))
