"""The overview: a row for each model, a column for each setting, and all that a reader must know of the figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dyck_inspect.horizon.estimate import describe_cause, describe_figure
from dyck_inspect.report import terms
from dyck_inspect.report.blocks import Cell, Grid, Rows, Section
from dyck_inspect.report.language_gaps import LanguageGap
from dyck_inspect.report.logged_run import Run, UnfinishedRun
from dyck_inspect.report.names import label_of, task_names
from dyck_inspect.report.paired import APART, TIED
from dyck_inspect.report.phrases import listed
from dyck_inspect.report.tables import FLOOR_LABELS, LANGUAGE_NAMES, Table, candidates
from dyck_inspect.report.troubles import Trouble, describe_limited, troubles
from dyck_inspect.runs.identity import ModelUnderTest
from dyck_inspect.tally import Figures, tally

# By the status of a log that gives no score.
_NO_SCORE = {"error": "crashed", "cancelled": "was cancelled", "started": "did not finish"}


def overview(tables: Sequence[Table], unfinished: Sequence[UnfinishedRun], gaps: Sequence[LanguageGap]) -> Section:
    """Return the report's first section."""
    columns: dict[str, dict[str, Cell]] = {
        table.column: {run.label: headline(table, run) for run in table.runs} for table in tables
    }
    warnings = [warning for table in tables for warning in _warnings(table)]
    warnings += [gap.sentence for gap in gaps if gap.causes] + list(_unexplained(tables, gaps))
    for run in unfinished:
        label, column = _place_of(run, tables, unfinished)
        if label not in columns.setdefault(column, {}):
            fate = _NO_SCORE.get(run.status, "failed at the provider on every sample")
            columns[column][label] = Cell("no score", flags=[f"the run {fate}"])
            warnings.append(f"{label}, {column}: the run {fate}, so it has no score.")
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows: Rows = [["model", *columns]]
    rows += [[label, *(column.get(label, "not run") for column in columns.values())] for label in labels]
    rows += [[*row, *[""] * (len(columns) - len(tables))] for row in floor_rows(tables)]
    return Section("Overview", [Grid(rows, terms=tuple(_terms(tables)))], warnings)


def headline(table: Table, run: Run) -> Cell:
    """Return a run's cell in the overview."""
    found, has_rivals = run.horizon, len(candidates(table.runs)) > 1
    flags = [trouble.flag for trouble in _troubles(table, run)]
    cause = describe_cause(found)[0] if found else ""
    return Cell(
        *(describe_figure(found) if found else describe_accuracy(run.figures)),
        flags=flags,
        note="" if cause in flags else cause,
        is_leader=has_rivals and run.label in table.leaders,
        is_top=has_rivals and run.label in table.top,
    )


def describe_accuracy(figures: Figures) -> tuple[str, str]:
    """Give an accuracy and its interval."""
    return f"{figures.accuracy:.1%}", f"{100 * figures.wilson_lower:.1f} to {100 * figures.wilson_upper:.1f}"


def floor_rows(tables: Sequence[Table]) -> list[list[str]]:
    """Return a row for each floor that any of the tables has."""
    rows = [
        [label, *("" if table.floors[name] is None else f"{table.floors[name]:.1%}" for table in tables)]
        for name, label in FLOOR_LABELS.items()
    ]
    return [row for row in rows if any(row[1:])]


def _troubles(table: Table, run: Run) -> Iterator[Trouble]:
    yield from troubles(run)
    if (pair := table.language_pairs.get(run.label)) and pair.finding != TIED:
        scores = [f"{tally(part).accuracy:.1%} in {LANGUAGE_NAMES[code]}" for code, part in run.languages().items()]
        yield Trouble(", ".join(scores), f"the languages differ, with {listed(scores)} (p {pair.shown_p})")


def _warnings(table: Table) -> Iterator[str]:
    for run in table.runs:
        sentences = [trouble.warning for trouble in _troubles(table, run)]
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


def _unexplained(tables: Sequence[Table], gaps: Sequence[LanguageGap]) -> Iterator[str]:
    explained = [gap.plain.tested.model for gap in gaps]
    for table in tables:
        for run in table.runs:
            pair, model = table.language_pairs.get(run.label), run.tested.model
            is_errors = table.setting.task == "dyck_language_errors"
            if is_errors and pair and pair.finding != TIED and model not in explained:
                explained.append(model)
                yield f"To learn the cause of that gap, run `dyck run --suite bilingual --model {model}`."


def _terms(tables: Sequence[Table]) -> Iterator[str]:
    runs = [run for table in tables for run in table.runs]
    if not all(table.is_horizon for table in tables):
        yield from (terms.ACCURACY, terms.FLOORS)
    if horizons := [run.horizon for run in runs if run.horizon]:
        yield terms.HORIZON
        yield from (term for cause, term in terms.CAUSES.items() if any(found.cause == cause for found in horizons))
    if any("cut_off" in run.figures.no_answer_reasons for run in runs):
        yield terms.CAPPED
    if any(table.leaders and len(candidates(table.runs)) > 1 for table in tables):
        yield terms.LEADERS
    if baselines := listed(run.tested.model for run in runs if run.is_baseline):
        yield f"Built-in baselines: programs, which are not ranked with language models ({baselines})."
    if any(run.languages() and not table.language_pairs for table in tables for run in table.runs):
        yield "English and Chinese: not compared where they had different items. language=both would compare them."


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
