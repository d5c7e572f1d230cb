"""What the report says, as sections of grids. Each format lays the same sections out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dyck_inspect.core.tally import Figures, describe_beyond, tally
from dyck_inspect.report.comparing.gate import Check
from dyck_inspect.report.comparing.language_gaps import LanguageGap, language_gaps
from dyck_inspect.report.comparing.paired import Comparison
from dyck_inspect.report.comparing.settings_in_words import LANGUAGE_NAMES
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.comparing.task_names import task_names
from dyck_inspect.report.comparing.variants import Variant, variants
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run, unfinished_run_of
from dyck_inspect.report.loading.logs import Notice
from dyck_inspect.report.rendering.blocks import Cell, Grid, Rows, Section
from dyck_inspect.report.rendering.methods import methods
from dyck_inspect.report.rendering.overview import describe_accuracy, floor_rows, headline, overview, without_score
from dyck_inspect.report.rendering.to_repeat import to_repeat

_MOST_RUNS_WITH_ALL_PAIRS = 3
_SPENDING = {"tokens": "{:,}", "output_tokens": "{:,}", "reasoning_tokens": "{:,}", "cost": "${:,.4f}"}


@dataclass(frozen=True)
class Document:
    """The whole report, and what it was made from."""

    sections: Sequence[Section]
    methods: str
    tables: Sequence[Table] = ()
    variants: Sequence[Variant] = ()
    notices: Sequence[Notice] = ()
    checks: Sequence[Check] = ()
    gaps: Sequence[LanguageGap] = ()

    @property
    def key(self) -> list[str]:
        """Each term that the sections use, once."""
        return list(dict.fromkeys(term for section in self.sections for grid in section.grids for term in grid.key))

    @property
    def to_repeat(self) -> Grid:
        """The table that follows the methods."""
        return to_repeat(self.tables)

    @property
    def verdicts(self) -> list[str]:
        """What the gate found."""
        return [f"{'ok' if check.passes else 'FAIL'}: {check.run}: {check.finding}." for check in self.checks]

    def overview(self) -> "Document":
        """Return only the overview, with its warnings, the methods and the gate's verdicts."""
        return replace(self, sections=self.sections[:1])


def document(tables: Sequence[Table], notices: Sequence[Notice], checks: Sequence[Check] = ()) -> Document:
    """Put the overview first, then any variants, the accuracies and the horizons."""
    ordered = sorted(tables, key=lambda table: table.is_horizon)
    lost = without_score(ordered, [unfinished_run_of(notice.unfinished) for notice in notices if notice.unfinished])
    runs = [run for table in tables for run in table.runs]
    groups, gaps = list(variants(runs)), list(language_gaps(runs))
    compared = [variant for group in groups for variant in group]
    sections = [overview(ordered, lost, compared, gaps)]
    sections += [_gaps(gaps, tables)] if gaps else []
    sections += [Section("Variants of the prompt", list(map(_variants, groups)))] if groups else []
    sections += map(_section, ordered)
    return Document(sections, methods(ordered, compared, gaps, lost), tables, compared, notices, checks, gaps)


def _gaps(gaps: Sequence[LanguageGap], tables: Sequence[Table]) -> Section:
    columns = {table.setting: table.column for table in tables}
    grids = []
    for gap in gaps:
        parts = {"the gap": gap.whole} | {name.replace("_", " "): part for name, part in gap.parts.items()}
        rows: Rows = [[name, Cell(*part.shown_difference), part.shown_p] for name, part in parts.items()]
        caption = f"{gap.plain.label}, {columns[gap.plain.setting]}: English minus Chinese, {gap.whole.basis}"
        grids.append(Grid([["part", "points", "p"], *rows], caption, finding=gap.sentence))
    return Section("Why the languages differ", grids)


def _variants(group: Sequence[Variant]) -> Grid:
    run, model = group[0].run, group[0].comparison.second
    rows = _pair_rows(["variant", "reference"], [(one.variant, one.reference, one.comparison) for one in group])
    axis = f" by {run.described.get('axis')}" if run.horizon else ""
    return Grid(rows, f"{task_names(run.setting.task)[0]}{axis}, {model}")


def _pair_rows(names: Sequence[str], pairs: Sequence[tuple[str, str, Comparison]]) -> Rows:
    """The header names the unit of the differences. Where they have two, each says its own."""
    units = {pair.unit for *_, pair in pairs if pair.unit}
    rows: Rows = [[*names, min(units) if len(units) == 1 else "difference", "p", "verdict"]]
    for first, second, pair in pairs:
        gap, interval = pair.shown_difference
        unit = f" {pair.unit}" if pair.unit and len(units) > 1 else ""
        rows.append([first, second, Cell(gap + unit, interval), pair.shown_p, pair.verdict])
    return rows


def _section(table: Table) -> Section:
    setting = table.setting
    items = "item pool" if table.is_horizon else f"{table.fullest.planned:,} items"
    described = setting.description and f"{setting.description}; "
    details = f"{setting.task} v{setting.version}: {described}{items} [{setting.items_id}]; {setting.scorer}"
    grids = [_runs(table), _controls(table), _languages(table), *_comparisons(table), _mistakes(table), _costs(table)]
    return Section(table.title, [grid for grid in grids if len(grid.rows) > 1], details=details, table=table)


def _runs(table: Table) -> Grid:
    records = [_record(table, run) for run in table.runs]
    names = [name for name in records[0] if any(record.get(name) for record in records)]
    rows: Rows = [names, *([record.get(name, "") for name in names] for record in records)]
    rows += [[*row, *[""] * (len(names) - len(row))] for row in floor_rows([table])]
    return Grid(rows)


def _record(table: Table, run: Run) -> dict[str, str | Cell]:
    """Return a run's cells by their columns."""
    figures, cell = run.figures, headline(table, run)
    record: dict[str, str | Cell] = {"model": run.label}
    if run.horizon:
        controls = len({trial.item for trial in run.trials if trial.control})
        record |= {f"horizon, in {table.unit}": cell, "fitted items": f"{run.horizon.fitted_items:,}"}
        record["controls"] = f"{controls:,}"
    else:
        record |= {"accuracy": cell, "beyond the counter": describe_beyond(figures.numbers())}
    record |= {
        "no answer": f"{figures.no_answer:.1%}",
        "from prose": f"{figures.read_from_prose:.1%}",
        "output tokens a reply": _per_reply(run.usage["all"]["output_tokens"], len(run.results)),
    }
    if table.against and table.against.source != "argument":
        record[f"against: {table.against.name}"] = "" if run.place is None else f"{run.place:,.10g}"
    return record


def _per_reply(tokens: int | None, replies: int) -> str:
    return "" if tokens is None else f"{tokens / replies:,.0f}"


def _controls(table: Table) -> Grid:
    """Give a row for each round of controls."""
    judged = [(run, run.horizon.controls) for run in table.runs if run.horizon]
    names = list(dict.fromkeys(score.name for _, scores in judged for score in scores))
    rows: Rows = [["model", "as hard as size", *(f"{name} control" for name in names)]]
    for run, scores in judged:
        for of_round in grouped(scores, lambda score: score.round):
            shown = {score.name: f"{score.accuracy:.0%} of {score.items:,}" for score in of_round}
            rows.append([run.label, f"{of_round[0].size:,}", *(shown.get(name, "") for name in names)])
    return Grid(rows, "Accuracy on the controls")


def _costs(table: Table) -> Grid:
    totals = {run.label: run.usage["all"] for run in table.runs}
    if all(total["cost"] is None for total in totals.values()):
        return Grid([])
    names = [name for name in _SPENDING if any(total[name] is not None for total in totals.values())]
    rows = [
        [label, *("" if total[name] is None else _SPENDING[name].format(total[name]) for name in names)]
        for label, total in totals.items()
    ]
    return Grid([["model", *(name.replace("_", " ") for name in names)], *rows], "What each score cost, in all")


def _languages(table: Table) -> Grid:
    rows: Rows = [["model", *LANGUAGE_NAMES.values()]]
    for run in table.runs:
        cells = []
        for code, results in run.languages().items():
            figures, tokens = tally(results), _per_reply(run.usage[code]["output_tokens"], len(results))
            note = f"{figures.n:,} items{tokens and f'; output tokens a reply: {tokens}'}"
            cells.append(Cell(*describe_accuracy(figures), note=note))
        rows += [[run.label, *cells]] if cells else []
    return Grid(rows, "Accuracy in each language" + ("" if table.language_pairs else ", on different items"))


def _comparisons(table: Table) -> Iterator[Grid]:
    is_few = len(table.runs) <= _MOST_RUNS_WITH_ALL_PAIRS
    shown = [pair for pair in table.pairs if is_few or table.best.label in (pair.first, pair.second)]
    parts = {
        "Each pair" if is_few else f"The {'best' if table.top else 'first'} model against each other run": shown,
        "English against Chinese": list(table.language_pairs.values()),
        "The other pairs": [pair for pair in table.pairs if pair not in shown],
    }
    for caption, pairs in parts.items():
        rows = _pair_rows(["model", "against"], [(pair.first, pair.second, pair) for pair in pairs])
        yield Grid(rows, caption, is_folded=caption == "The other pairs")


def _mistakes(table: Table) -> Grid:
    names = {"mistakes": "wrong answers", "no_answer_reasons": "no answer", "slips": "first faulty step"}
    seen = [name for name in names if any(getattr(run.figures, name) for run in table.runs)]
    figures: dict[str, Figures] = {}
    for run in table.runs:
        parts = {f"{run.label} in {LANGUAGE_NAMES[code]}": tally(part) for code, part in run.languages().items()}
        figures |= parts or {run.label: run.figures}
    rows = [[label, *(_counts(getattr(own, name)) for name in seen)] for label, own in figures.items()]
    header = ["model", *map(names.__getitem__, seen)]
    return Grid([header, *(row for row in rows if any(row[1:]))], "What went wrong, in replies")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
