"""The overview: a row for each model, a column for each setting, and all that a reader must know of the figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dyck_inspect.core.tally import Figures
from dyck_inspect.horizon.estimate import describe_cause, describe_figure
from dyck_inspect.report.comparing.labels import label_of
from dyck_inspect.report.comparing.language_gaps import LanguageGap
from dyck_inspect.report.comparing.paired import APART, TIED, is_above_counting
from dyck_inspect.report.comparing.tables import FLOOR_LABELS, Table, candidates
from dyck_inspect.report.comparing.task_names import task_names
from dyck_inspect.report.comparing.troubles import describe_limited, troubles
from dyck_inspect.report.comparing.variants import Variant
from dyck_inspect.report.loading.logged_run import Run, UnfinishedRun
from dyck_inspect.report.rendering.blocks import Cell, Grid, Rows, Section
from dyck_inspect.runs.identity import ModelUnderTest

# By the status of a log that gives no score.
_NO_SCORE = {"error": "crashed", "cancelled": "was cancelled", "started": "did not finish"}


def overview(
    tables: Sequence[Table],
    lost: Mapping[tuple[str, str], str],
    variants: Sequence[Variant],
    gaps: Sequence[LanguageGap],
) -> Section:
    """Return the report's first section."""
    columns: dict[str, dict[str, Cell]] = {
        table.column: {run.label: headline(table, run) for run in table.runs} for table in tables
    }
    warnings = [warning for table in tables for warning in _warnings(table)]
    warnings += [gap.sentence for gap in gaps if gap.causes] + list(_unexplained(tables, variants, gaps))
    for (label, column), fate in lost.items():
        columns.setdefault(column, {})[label] = Cell("no score", flags=[f"the run {fate}"])
        warnings.append(f"{label}, {column}: the run {fate}, so it has no score.")
    units = {table.column: f" ({table.unit})" for table in tables if table.is_horizon}
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows: Rows = [["model", *(column + units.get(column, "") for column in columns)]]
    rows += [[label, *(column.get(label, "not run") for column in columns.values())] for label in labels]
    rows += [[*row, *[""] * (len(columns) - len(tables))] for row in floor_rows(tables)]
    return Section("Overview", [Grid(rows)], warnings)


def without_score(tables: Sequence[Table], unfinished: Sequence[UnfinishedRun]) -> dict[tuple[str, str], str]:
    """Say what became of each run that no later one made good, by its row and its column."""
    scored = {(run.label, table.column) for table in tables for run in table.runs}
    fates = {_place_of(run, tables, unfinished): run.status for run in unfinished}
    every = "failed at the provider on every sample"
    return {place: _NO_SCORE.get(status, every) for place, status in fates.items() if place not in scored}


def headline(table: Table, run: Run) -> Cell:
    """Return a run's cell in the overview."""
    found, has_rivals = run.horizon, len(candidates(table.runs)) > 1
    flags = [trouble.flag for trouble in troubles(run)]
    notes = [describe_cause(found)[0]] if found else ["not above counting"] * (not is_above_counting(run))
    notes += ["{} {} ({})".format(name, *describe_accuracy(figures)) for name, figures in run.other_scorers.items()]
    return Cell(
        *(describe_figure(found) if found else describe_accuracy(run.figures)),
        flags=flags,
        note="; ".join(note for note in notes if note and note not in flags),
        is_leader=has_rivals and run.label in table.leaders,
        is_top=has_rivals and run.label in table.top,
    )


def describe_accuracy(figures: Figures) -> tuple[str, str]:
    """Give an accuracy and its interval."""
    return f"{figures.accuracy:.1%}", f"{100 * figures.wilson_lower:.1f} to {100 * figures.wilson_upper:.1f}"


def floor_rows(tables: Sequence[Table]) -> Rows:
    """Return a row for each floor that any of the tables has."""
    rows = [[label, *(_floor(table, name) for table in tables)] for name, label in FLOOR_LABELS.items()]
    return [row for row in rows if any(row[1:])]


def _floor(table: Table, name: str) -> str:
    """A second scorer has floors of its own, which may lie far from the headline's."""
    if table.floors[name] is None:
        return ""
    others = table.fullest.other_scorers.items()
    return f"{table.floors[name]:.1%}" + "".join(f" [{scorer} {getattr(its, name):.1%}]" for scorer, its in others)


def _warnings(table: Table) -> Iterator[str]:
    for run in table.runs:
        sentences = [trouble.warning for trouble in troubles(run)]
        leading = [pair.first for pair in table.pairs if pair.second == run.label and pair.finding == "better"]
        if table.best.label in leading and describe_limited(run):
            sentences.append(f"the lead of {table.best.label} may be due to the limit")
        if sentences:
            first, *others = sentences
            yield (
                ". ".join([f"{run.label}, {table.column}: {first}", *(one[0].upper() + one[1:] for one in others)])
                + "."
            )
    for pair in table.pairs:
        if pair.finding == APART and table.best.label in (pair.first, pair.second):
            yield f"{table.column}: {pair.first} and {pair.second} {pair.verdict}."


def _unexplained(tables: Sequence[Table], variants: Sequence[Variant], gaps: Sequence[LanguageGap]) -> Iterator[str]:
    runs = [run for table in tables for run in table.runs if run.p_of_languages]
    runs += [one.run for one in variants if one.is_in_the_other_language and one.comparison.finding != TIED]
    plain = [run for run in runs if run.setting.task == "dyck_language_errors" and "numbered" not in run.described]
    if models := sorted({run.tested.model for run in plain} - {gap.plain.tested.model for gap in gaps}):
        yield (
            "To learn the cause of that gap, repeat these error items with -T numbered=true, or run: "
            f"dyck run --suite bilingual{''.join(f' --model {model}' for model in models)}"
        )


def _place_of(run: UnfinishedRun, tables: Sequence[Table], unfinished: Sequence[UnfinishedRun]) -> tuple[str, str]:
    """Return the row and the column of a run with no score. Its header does not say which items it asked."""
    same = [table for table in tables if (table.setting.task, table.setting.description) == (run.task, run.description)]
    column = same[0].column if same else ", ".join(filter(None, [task_names(run.task)[0], run.description]))
    finished = [one for table in [*same, *tables] for one in table.runs]
    for one in finished:
        if _is_same(run.tested, one.tested):
            return one.label, column
    rivals = [one.tested for one in finished] + [one.tested for one in unfinished]
    label = label_of(run.tested, {}, [(who, {}) for who in rivals])
    return (f"{label}, another run" if any(one.label == label for one in finished) else label), column


def _is_same(unfinished: ModelUnderTest, finished: ModelUnderTest) -> bool:
    """A header holds the address only if the user gave one."""
    return replace(unfinished, address_id=unfinished.address_id or finished.address_id) == finished
