"""What the report says, as sections of grids. Each format lays the same sections out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from dyck_inspect.horizon.estimate import describe_cause, describe_figure
from dyck_inspect.outcome import LIMITS, MISTAKES
from dyck_inspect.report.gate import Check
from dyck_inspect.report.logs import Notice
from dyck_inspect.report.methods import describe_baselines, methods
from dyck_inspect.report.paired import APART
from dyck_inspect.report.runs import DEFAULT_CAP, Run
from dyck_inspect.report.tables import FLOOR_LABELS, LANGUAGE_NAMES, Table
from dyck_inspect.tally import Figures, describe_beyond, describe_failures, tally

_MOST_RUNS_WITH_ALL_PAIRS = 3
_SPENDING = {"tokens": "{:,.0f}", "output_tokens": "{:,.0f}", "reasoning_tokens": "{:,.0f}", "cost": "${:,.4f}"}

_ACCURACY = (
    "A percentage is the share of items answered rightly, and brackets hold its 95% interval. The blind floor is the "
    "score of the best constant answer. The counter floor is the score of a solver that only counts each type of "
    "bracket: a score up to it does not show that a model tracks nesting."
)
_HORIZON = (
    "A horizon is the size of item, in symbols (length) or levels of nesting (depth), at which a model is halfway "
    "between guessing and perfect. Where the sizes tried do not show it, only a bound is known: at least and at most "
    "are the ends of its 95% interval. Set by length, depth or answer: items that are hard in that way alone are "
    "enough to make the model fail."
)
_LEADERS = (
    "* marks the best in a column, and those that cannot be told from it. A column in which all are at the bottom has "
    "no best. The columns are not averaged."
)
_BEYOND = "Beyond the counter: the accuracy on the items that the counting solver gets wrong, with their number."
_REPLIES = (
    "No answer: replies that commit to nothing, such as refusals and cut-off replies; they count as wrong. From prose: "
    "replies whose answer was read out of a sentence, and not from a bare or marked answer."
)
_LANGUAGES = "Unless they are compared below, the two languages were asked different items."
_SLIPS = "A first faulty step is named only where a reply writes out its stack of open brackets step by step."
_PAIRS = (
    "The difference is the first minus the second: in percentage points on the same items, or for horizons in "
    "doublings of size. p is the chance of so large a difference between equal models, corrected for the number of "
    "comparisons (Holm). Below 0.05 the two differ. The 95% interval is not corrected, so it can leave out zero "
    "where p finds no difference. Not distinguishable does not mean equal: the interval shows how large a difference "
    "could have been missed."
)


@dataclass(frozen=True)
class Cell:
    """A figure, with its interval and any warnings."""

    text: str
    interval: str = ""
    is_leader: bool = False
    flags: Sequence[str] = ()
    note: str = ""
    """What sets a horizon, where that is no warning."""
    is_top: bool = False

    def __str__(self) -> str:
        interval = f" ({self.interval})" if self.interval else ""
        remarks = "; ".join(filter(None, [*self.flags, self.note]))
        flags = f" [{remarks}]" if remarks else ""
        return f"{self.text}{'*' if self.is_leader else ''}{interval}{flags}"


Rows = list[Sequence[str | Cell]]


@dataclass(frozen=True)
class Grid:
    """A header row and the rows below it. The first column names the rows."""

    rows: Rows
    caption: str = ""
    terms: tuple[str, ...] = ()
    """Explanations of the grid's terms. Each is shown where it first appears."""
    is_folded: bool = False


@dataclass(frozen=True)
class Section:
    """The overview, or one setting."""

    title: str
    grids: Sequence[Grid]
    warnings: Sequence[str] = ()
    details: str = ""
    table: Table | None = None


@dataclass(frozen=True)
class Document:
    """The whole report, and what it was made from."""

    sections: Sequence[Section]
    methods: str
    how_made: Sequence[Sequence[str]] = ()
    """Where runs differ, the methods' rows of model, settings and options. They are also the last section."""
    tables: Sequence[Table] = ()
    notices: Sequence[Notice] = ()
    checks: Sequence[Check] = ()

    def overview(self) -> "Document":
        """Return only the overview, with its warnings, the methods and the gate's verdicts."""
        return replace(self, sections=self.sections[:1])

    def terms_of(self, grid: Grid) -> str:
        """Return a grid's explanations, less those that an earlier grid has given."""
        grids = (other for section in self.sections for other in section.grids)
        given = {term for other in takewhile(lambda other: other is not grid, grids) for term in other.terms}
        return " ".join(term for term in grid.terms if term not in given)


def document(tables: Sequence[Table], notices: Sequence[Notice], checks: Sequence[Check] = ()) -> Document:
    """Put the overview first, then the accuracies, then the horizons."""
    ordered = sorted(tables, key=lambda table: table.is_horizon)
    sections = [_overview(ordered), *map(_section, ordered)]
    paragraph, how_made = methods(ordered)
    if how_made:
        sections.append(
            Section("Methods of each run", [Grid([["model", "on", "used"], *how_made], "Where runs differ")])
        )
    return Document(sections, paragraph, how_made, tables, notices, checks)


def headline(table: Table, run: Run) -> Cell:
    """Return a run's cell in the overview."""
    found, has_rivals = run.horizon, len(table.runs) > 1
    text, interval = describe_figure(found) if found else _accuracy(run.figures)
    flags = [flag for flag, _ in _troubles(run)]
    cause = describe_cause(found)[0] if found else ""
    is_leader, is_top = (has_rivals and run.label in labels for labels in (table.leaders, table.top))
    return Cell(text, interval, is_leader, flags, "" if cause in flags else cause, is_top)


def _overview(tables: Sequence[Table]) -> Section:
    columns = [{run.label: headline(table, run) for run in table.runs} for table in tables]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows: Rows = [["model", *(table.column for table in tables)]]
    rows += [[label, *(column.get(label, "not run") for column in columns)] for label in labels]
    rows += _floor_rows(tables)
    terms = [_ACCURACY if not tables[0].is_horizon else "", _HORIZON if tables[-1].is_horizon else "", _LEADERS]
    terms.append(describe_baselines(run.contestant.model for table in tables for run in table.runs))
    warnings = []
    for table in tables:
        for run in table.runs:
            warnings += [f"{run.label}, {table.column}: {sentence}." for _, sentence in _troubles(run)]
        warnings += [
            f"{table.column}: {pair.first} and {pair.second} {pair.verdict}."
            for pair in table.comparisons[: len(table.runs) - 1]
            if pair.finding == APART
        ]
    return Section("Overview", [Grid(rows, terms=tuple(filter(None, terms)))], warnings)


def _floor_rows(tables: Sequence[Table]) -> list[list[str]]:
    rows = [
        [label, *(_shown(table.floors[name], "{:.1%}") for table in tables)] for name, label in FLOOR_LABELS.items()
    ]
    return [row for row in rows if any(row[1:])]


def _shown(number: float | None, form: str) -> str:
    return "" if number is None else form.format(number)


def _section(table: Table) -> Section:
    setting = table.setting
    items = "item pool" if table.is_horizon else f"{table.fullest.planned:,} items"
    details = (
        f"{setting.task} v{setting.version}: {setting.description}; {items} [{setting.items_id}]; {setting.scorer}"
    )
    grids = [_runs(table), _languages(table), *_comparisons(table), _mistakes(table), _spending(table)]
    return Section(table.title, [grid for grid in grids if len(grid.rows) > 1], (), details, table)


def _runs(table: Table) -> Grid:
    figures = ["horizon", "items"] if table.is_horizon else ["accuracy", "beyond the counter"]
    rows: Rows = [["model", *figures, "no answer", "from prose"]]
    for run in table.runs:
        counted = run.figures
        second = f"{counted.n:,}" if table.is_horizon else describe_beyond(counted.numbers())
        shares = f"{counted.no_answer:.1%}", f"{counted.read_from_prose:.1%}"
        rows.append([run.label, headline(table, run), second, *shares])
    rows += [[*row, "", "", ""] for row in _floor_rows([table])]
    return Grid(rows, terms=(_REPLIES,) if table.is_horizon else (_BEYOND, _REPLIES))


def _spending(table: Table) -> Grid:
    """Give the totals that any log holds, and the number that orders the runs."""
    forms = {table.against: "{:,.10g}"} | _SPENDING if table.against else _SPENDING
    names = [name for name in forms if any(run.number(name) is not None for run in table.runs)]
    rows = [[one.label, *(_shown(one.number(name), forms[name]) for name in names)] for one in table.runs]
    return Grid([["model", *(name.replace("_", " ") for name in names)], *rows], "What each score cost, in all")


def _languages(table: Table) -> Grid:
    rows: Rows = [["model", *LANGUAGE_NAMES.values()]]
    for run in table.runs:
        cells = []
        for code, results in run.languages().items():
            figures, tokens = tally(results), run.usage[code]["output_tokens"]
            note = f"{figures.n:,} items"
            if tokens is not None:
                note += f"; output tokens a reply: {tokens / len(results):,.0f}"
            cells.append(Cell(*_accuracy(figures), note=note))
        rows += [[run.label, *cells]] if cells else []
    return Grid(rows, "Accuracy in each language", (_LANGUAGES,))


def _comparisons(table: Table) -> Iterator[Grid]:
    labels = {run.label for run in table.runs}
    runs = [pair for pair in table.comparisons if pair.first in labels]
    is_few = len(labels) <= _MOST_RUNS_WITH_ALL_PAIRS
    parts = {
        "Each pair" if is_few else f"The {'best' if table.top else 'first'} against each other model": [
            pair for pair in runs if is_few or pair.first == runs[0].first
        ],
        "English against Chinese": [pair for pair in table.comparisons if pair.first not in labels],
        "The other pairs": [pair for pair in runs if not is_few and pair.first != runs[0].first],
    }
    header = ["model", "against", "doublings" if table.is_horizon else "points", "p", "verdict"]
    for caption, pairs in parts.items():
        rows: Rows = [
            [pair.first, pair.second, Cell(*pair.shown_difference), pair.shown_p, pair.verdict] for pair in pairs
        ]
        yield Grid([header, *rows], caption, (_PAIRS,), is_folded=caption == "The other pairs")


def _mistakes(table: Table) -> Grid:
    names = {"mistakes": "wrong answers", "no_answer_reasons": "no answer", "slips": "first faulty step"}
    seen = [name for name in names if any(getattr(run.figures, name) for run in table.runs)]
    rows = [[run.label, *(_counts(getattr(run.figures, name)) for name in seen)] for run in table.runs]
    header = ["model", *map(names.__getitem__, seen)]
    made = {name for run in table.runs for name in run.figures.mistakes}
    terms = (*(describe_mistake(name) for name in MISTAKES if name in made), *([_SLIPS] if "slips" in seen else []))
    return Grid([header, *(row for row in rows if any(row[1:]))], "What went wrong, in replies", terms)


def describe_mistake(name: str) -> str:
    """Define a kind of mistake."""
    return f"{name.replace('_', ' ').capitalize()}: {MISTAKES.get(name, 'no credit')}."


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _accuracy(figures: Figures) -> tuple[str, str]:
    return f"{figures.accuracy:.1%}", f"{100 * figures.wilson_lower:.1f} to {100 * figures.wilson_upper:.1f}"


def _troubles(run: Run) -> Iterator[tuple[str, str]]:
    """Yield what makes a figure say less about the model, as a flag and as a sentence."""
    figures = run.figures
    if figures.failed:
        left_out = f"{figures.failed:,} of the samples failed and are not in the fit"
        yield f"{figures.failed:,} failed", left_out if run.horizon else describe_failures(figures.numbers())
    if limited := {reason: count for reason, count in figures.no_answer_reasons.items() if reason in LIMITS}:
        sentence = f"a limit ended some replies, which count as wrong ({_counts(limited)})"
        if DEFAULT_CAP in run.conduct:
            sentence += (
                f". Inspect's default cap of {run.conduct[DEFAULT_CAP]:,} tokens applied; raise it with --max-tokens"
            )
        yield f"{sum(limited.values()):,} capped", sentence
    if run.prompts_cut:
        yield (
            f"{run.prompts_cut:,} prompts cut",
            f"the server cut {run.prompts_cut:,} prompts to fit its context window",
        )
    if found := run.horizon:
        is_by_another = found.cause and found.cause != run.described.get("axis")
        if is_by_another or found.poor_fit or found.set_by_limits or found.set_by_failures:
            yield describe_cause(found)
        if {"hold_depth", "hold_answer"} & run.args.keys() and (figures.counter_floor or 0) > 0.5:
            yield "counting suffices", f"counting alone gets {figures.counter_floor:.0%} of these held items"
