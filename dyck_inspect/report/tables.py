"""Groups the runs that may be ranked together, names them, and ranks them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.report.paired import APART, TIED, Comparison, Competitor, by_sequence, compare, corrected
from dyck_inspect.report.runs import Run
from dyck_inspect.runs.record import Setting
from dyck_inspect.tally import Figures, tally
from dyck_inspect.validation import InputError, excerpt

LANGUAGE_NAMES = {"en": "English", "zh": "Chinese"}
_SEARCH_ARGUMENTS = ("budget", "max_size", "sizes", "limit")
_LONGEST_VALUE = 40


@dataclass(frozen=True)
class Table:
    """The runs of one setting."""

    setting: Setting
    entries: Sequence[Competitor]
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
        return self.entries[0].run.horizon is not None

    @property
    def fullest(self) -> Run:
        """The run with the most finished items, whose floors stand for the table."""
        return max((entry.run for entry in self.entries), key=lambda run: run.figures.n)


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
    return [_table(setting, _named(groups[setting], runs), against) for setting in sorted(groups)]


def by_language(run: Run) -> dict[str, Figures]:
    """Return a run's figures in each language, if it asked in both."""
    parts = {code: [result for result in run.results if result.language == code] for code in LANGUAGE_NAMES}
    return {code: tally(part) for code, part in parts.items()} if all(parts.values()) else {}


def _table(setting: Setting, entries: list[Competitor], against: str | None) -> Table:
    entries.sort(key=lambda one: (-_score(one.run), -one.run.figures.accuracy, one.label))
    pairs = [compare(*pair) for pair in combinations(entries, 2)]
    comparisons = corrected([*pairs, *filter(None, map(_language_pair, entries))])
    best, its_pairs = entries[0], comparisons[: len(entries) - 1]
    is_hidden = best.run.horizon and best.run.horizon.set_by_failures
    top, leaders = set(), set()
    # Nobody is best if all are at the bottom, or if the first is a mere bound that another may exceed.
    if _score(best.run) > 0 and not (is_hidden and any(pair.finding == APART for pair in its_pairs)):
        leaders = {best.label, *(pair.second for pair in its_pairs if pair.finding in (TIED, "worse"))}
        top = {one.label for one in entries if one.label in leaders and _score(one.run) == _score(best.run)}
    if against:
        entries.sort(key=lambda one: (one.run.number(against) is None, one.run.number(against) or 0))
    return Table(setting, entries, against, comparisons, top, leaders)


def _score(run: Run) -> float:
    if not run.horizon:
        return run.figures.accuracy
    return -1 if run.horizon.poor_fit else run.horizon.value_or_bound


def _language_pair(entry: Competitor) -> Comparison | None:
    parts = [[result for result in entry.run.results if result.language == code] for code in LANGUAGE_NAMES]
    both = set.intersection(*({result.key for result in part} for part in parts))
    if not both:
        return None
    figures = by_sequence(*([result for result in part if result.key in both] for part in parts))
    first, second = (f"{entry.label} in {name}" for name in LANGUAGE_NAMES.values())
    return Comparison(first, second, TIED, f"on these {len(both):,} sequences", figures, len(both))


def _named(runs: Sequence[Run], all_runs: Sequence[Run]) -> list[Competitor]:
    """Name each run by its model or its `label`, and by all in which it differs from other runs of that name."""
    entries = []
    seen: Counter[str] = Counter()
    for run in runs:
        name, who = _name(run), run.contestant
        rivals = [_traits(other, run) for other in all_runs if _name(other) == name]
        # A built-in model's name says too little without its arguments.
        always = who.model_args if name.startswith("dyck/") else ()
        telling = [
            f"{key}={_short(value)}"
            for key, value in sorted(_traits(run, run).items())
            if value is not None and (key in always or any(rival.get(key) != value for rival in rivals))
        ]
        label = f"{name} ({', '.join(telling)})" if telling else name
        seen[label] += 1
        entries.append(Competitor(label if seen[label] == 1 else f"{label}, run {seen[label]}", run))
    return entries


def _name(run: Run) -> str:
    return str(run.contestant.metadata.get("label") or run.contestant.model)


def _traits(run: Run, beside: Run) -> dict[str, Any]:
    """Return what may tell a run from the one `beside` it. An unknown address does not, nor another table's search."""
    who, search = run.contestant, run.args if run.setting == beside.setting else beside.args
    return {
        **who.metadata,
        **who.model_args,
        **who.options,
        **{name: search.get(name) for name in _SEARCH_ARGUMENTS if beside.horizon},
        "model": who.model,
        "address": who.address_id or beside.contestant.address_id,
    }


def _short(value: object) -> str:
    """Two long values may differ only in the part that is cut, so a digest stands in for it."""
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else f"{excerpt(text, _LONGEST_VALUE - 10)} #{fingerprint(text)[:6]}"
