"""Groups the runs that may be ranked together, and compares them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from dyck_inspect.report.paired import Comparison, corrected, horizon_difference, paired_difference, scores_by_key
from dyck_inspect.report.runs import Run, Setting
from dyck_inspect.tally import Figures, tally
from dyck_inspect.validation import excerpt

LANGUAGE_NAMES = {"en": "English", "zh": "Chinese"}


@dataclass(frozen=True)
class Competitor:
    """One run's line in a table."""

    label: str
    run: Run

    @cached_property
    def scores(self) -> dict[str, float]:
        """The run's score on each item that it finished."""
        return scores_by_key(self.run.results)

    @cached_property
    def by_language(self) -> dict[str, Figures]:
        """The figures in each language, if the run asked in both."""
        parts = {code: [result for result in self.run.results if result.language == code] for code in LANGUAGE_NAMES}
        return {code: tally(part) for code, part in parts.items()} if all(parts.values()) else {}


@dataclass(frozen=True)
class Table:
    """The runs of one setting, best first."""

    setting: Setting
    is_horizon: bool
    entries: Sequence[Competitor]
    comparisons: Sequence[Comparison]

    @property
    def fullest(self) -> Run:
        """The run with the most finished items, whose floors stand for the table."""
        return max((entry.run for entry in self.entries), key=lambda run: run.figures.n)

    @cached_property
    def leaders(self) -> set[str]:
        """The best run, and those that cannot be told from it."""
        best = self.entries[0]
        findings = {pair.second: pair.finding for pair in self.comparisons if pair.first == best.label}
        return {
            entry.label
            for entry in self.entries
            if findings.get(entry.label) != "better"
            and not _is_off_the_ranking(entry)
            and not is_plainly_below(entry, best)
        }


def build_tables(runs: Iterable[Run]) -> list[Table]:
    """Return one table for each setting."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.setting].append(run)
    return [_table(setting, groups[setting]) for setting in sorted(groups)]


def compare(first: Competitor, second: Competitor) -> Comparison | None:
    """Compare two horizons if both were measured, and any other two runs on the items that both finished."""
    ours, theirs = first.run.horizon, second.run.horizon
    if ours and theirs and ours.value and theirs.value:
        return Comparison(first.label, second.label, horizon_difference(ours.fit, theirs.fit), "at these budgets")
    if not (shared := [key for key in first.scores if key in second.scores]):
        return None
    count, basis = first.run.planned, "on these {:,} items"
    if ours or first.run.figures.failed or second.run.figures.failed:
        count = len({result.sample for result in first.run.results} & {result.sample for result in second.run.results})
        basis = "on the {:,} items that both finished"
    figures = paired_difference([first.scores[key] for key in shared], [second.scores[key] for key in shared])
    return Comparison(first.label, second.label, figures, basis.format(count), count)


def is_plainly_below(first: Competitor, second: Competitor) -> bool:
    """Tell whether one horizon lies below another although one of them is only a bound, which no test takes."""
    ours, theirs = first.run.horizon, second.run.horizon
    return bool(ours and theirs and not (ours.value and theirs.value) and ours.high <= theirs.low)


def _table(setting: Setting, runs: Sequence[Run]) -> Table:
    entries = sorted(map(Competitor, _labels(runs), runs), key=_rank)
    is_horizon = runs[0].horizon is not None
    compared = [entry for entry in entries if not entry.run.horizon or entry.run.horizon.value]
    pairs = [compare(*pair) for pair in combinations(compared, 2)]
    languages = [] if is_horizon else _language_pairs(entries)
    return Table(setting, is_horizon, entries, corrected([*filter(None, pairs), *languages]))


def _rank(entry: Competitor) -> tuple[bool, float, str]:
    horizon = entry.run.horizon
    return _is_off_the_ranking(entry), -(horizon.fit.centre if horizon else entry.run.figures.accuracy), entry.label


def _is_off_the_ranking(entry: Competitor) -> bool:
    return bool(entry.run.horizon and entry.run.horizon.poor_fit)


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


def _language_pairs(entries: Sequence[Competitor]) -> Iterator[Comparison]:
    for entry in entries:
        english, chinese = (
            scores_by_key(result for result in entry.run.results if result.language == code) for code in LANGUAGE_NAMES
        )
        if both := [key for key in english if key in chinese]:
            figures = paired_difference([english[key] for key in both], [chinese[key] for key in both])
            first, second = (f"{entry.label} in {name}" for name in LANGUAGE_NAMES.values())
            yield Comparison(first, second, figures, f"on these {len(both):,} sequences", len(both))
