"""Groups runs that may be ranked together, and compares them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from dyck_inspect.horizon.estimate import Horizon, estimate_horizon
from dyck_inspect.report.paired import Difference, holm, horizon_difference, paired_difference
from dyck_inspect.report.runs import Run, Setting
from dyck_inspect.tally import Figures, Result, tally
from dyck_inspect.validation import excerpt

_LEVEL = 0.05


@dataclass(frozen=True)
class Entry:
    """One run's line in a table."""

    label: str
    run: Run
    figures: Figures
    horizon: Horizon | None


@dataclass(frozen=True)
class Comparison:
    """Two runs, or one run's two languages."""

    first: str
    second: str
    figures: Difference
    p_corrected: float
    verdict: str


@dataclass(frozen=True)
class Table:
    """The runs of one setting, best first."""

    setting: Setting
    entries: Sequence[Entry]
    comparisons: Sequence[Comparison]
    is_horizon: bool

    @property
    def blind_floor(self) -> float:
        """The score of the best constant answer."""
        return self.entries[0].figures.blind_floor

    @property
    def title(self) -> str:
        """Name everything that the runs share."""
        setting = self.setting
        items = "item pool" if self.is_horizon else f"{self.entries[0].figures.n:,} items"
        return (
            f"{setting.task} v{setting.version}: {setting.description}; {items} [{setting.items_id}]; {setting.scorer}"
        )


class _Pair(NamedTuple):
    first: str
    second: str
    figures: Difference
    basis: str


def build_tables(runs: Iterable[Run]) -> list[Table]:
    """Return one table for each setting."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.setting].append(run)
    return sorted((_table(setting, group) for setting, group in groups.items()), key=lambda table: table.title)


def _table(setting: Setting, runs: Sequence[Run]) -> Table:
    entries = [_entry(label, run) for label, run in zip(_labels(runs), runs, strict=True)]
    entries.sort(key=lambda entry: -(entry.horizon.fit.centre if entry.horizon else entry.figures.accuracy))
    is_horizon = entries[0].horizon is not None
    pairs = _horizon_pairs(entries) if is_horizon else [*_run_pairs(entries), *_language_pairs(entries)]
    return Table(setting, entries, _corrected(pairs), is_horizon)


def _labels(runs: Sequence[Run]) -> list[str]:
    """Name each run by its model, plus the options in which runs of that model differ."""
    labels = []
    seen: Counter[str] = Counter()
    for run in runs:
        rivals = [other.options for other in runs if other.model == run.model]
        telling = [
            f"{key}={excerpt(str(value), 30)}"
            for key, value in sorted(run.options.items())
            if key in run.always_named or any(options.get(key) != value for options in rivals)
        ]
        label = f"{run.model} ({', '.join(telling)})" if telling else run.model
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label}, run {seen[label]}")
    return labels


def _entry(label: str, run: Run) -> Entry:
    trials = [result.trial for result in run.results if result.trial]
    return Entry(label, run, tally(run.results), estimate_horizon(trials) if trials else None)


def _by_sequence(results: Iterable[Result]) -> dict[str, float]:
    """Average each sequence's epochs and languages, which are not independent."""
    values = defaultdict(list)
    for result in results:
        values[result.key].append(result.value)
    return {key: fmean(values[key]) for key in sorted(values)}


def _run_pairs(entries: Sequence[Entry]) -> Iterable[_Pair]:
    scores = [(entry.label, list(_by_sequence(entry.run.results).values())) for entry in entries]
    for (first, ours), (second, theirs) in combinations(scores, 2):
        yield _Pair(first, second, paired_difference(ours, theirs), f"on these {entries[0].figures.n:,} items")


def _language_pairs(entries: Sequence[Entry]) -> Iterable[_Pair]:
    for entry in entries:
        english, chinese = (
            _by_sequence(result for result in entry.run.results if result.language == language)
            for language in ("en", "zh")
        )
        if both := [key for key in english if key in chinese]:
            figures = paired_difference([english[key] for key in both], [chinese[key] for key in both])
            basis = f"on these {len(both):,} sequences"
            yield _Pair(f"{entry.label} in English", f"{entry.label} in Chinese", figures, basis)


def _horizon_pairs(entries: Sequence[Entry]) -> list[_Pair]:
    measured = [(entry.label, entry.horizon.fit) for entry in entries if entry.horizon and entry.horizon.value]
    return [
        _Pair(first, second, horizon_difference(ours, theirs), "at these budgets")
        for (first, ours), (second, theirs) in combinations(measured, 2)
    ]


def _corrected(pairs: Sequence[_Pair]) -> list[Comparison]:
    comparisons = []
    for pair, p_value in zip(pairs, holm([pair.figures.p_value for pair in pairs]), strict=True):
        finding = "not distinguishable" if p_value >= _LEVEL else "better" if pair.figures.difference > 0 else "worse"
        comparisons.append(Comparison(pair.first, pair.second, pair.figures, p_value, f"{finding} {pair.basis}"))
    return comparisons
