"""Which charts a report has, and their files."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib import rc_context
from matplotlib.figure import Figure

from dyck_inspect.report.comparing.against import Against
from dyck_inspect.report.comparing.language_gaps import language_gaps
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.comparing.task_names import task_names
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.rendering import drawing
from dyck_inspect.runs.identity import Setting

# Names stay text: no `$` starts a formula, and an SVG leaves glyphs, Chinese too, to the viewer's fonts.
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dyck",
    # Publishers refuse Matplotlib's default, which is Type 3.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
# Without a date, the same logs give the same files.
_METADATA = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Chart:
    """A chart, and where it belongs in the report."""

    name: str
    title: str
    setting: Setting
    """That of its table, or of the first of its tables."""
    draw: Callable[[], Figure]
    is_in_overview: bool = False

    def images(self, *forms: str) -> dict[str, bytes]:
        """Draw the chart, and return it in each form: svg, png or pdf."""
        with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure, files = self.draw(), {form: io.BytesIO() for form in forms}
            figure.suptitle(textwrap.fill(self.title, drawing.LINE_WIDTH), fontsize=11)
            for form, file in files.items():
                figure.savefig(file, format=form, dpi=150, metadata=_METADATA[form])
        return {form: file.getvalue() for form, file in files.items()}


def charts_of(tables: Sequence[Table]) -> list[Chart]:
    """Return each chart that means something for the tables. None is drawn until its image is asked for."""
    colours = drawing.colours_of(tables)
    found = [chart for table in tables for chart in _of_table(table, colours)]
    gaps = language_gaps([run for table in tables for run in table.runs])
    for same in grouped(gaps, lambda gap: gap.plain.setting):
        draw = partial(drawing.language_gaps, same, colours)
        found.append(
            Chart("language-gap", "Why the languages differ", same[0].plain.setting, draw, is_in_overview=True)
        )
    return found + (list(_against(tables, tables[0].against, colours)) if tables[0].against else [])


def files(charts: Sequence[Chart]) -> dict[str, bytes]:
    """Return the content of each chart's files, by name."""
    named: dict[str, bytes] = {}
    for number, of_setting in enumerate(grouped(charts, lambda chart: chart.setting), start=1):
        for chart in of_setting:
            stem = f"{number}-{re.sub(r'[^A-Za-z0-9]', '_', chart.setting.task)}-{chart.name}"
            named |= {f"{stem}.{form}": image for form, image in chart.images(*_METADATA).items()}
    return named


def _of_table(table: Table, colours: drawing.Colours) -> Iterator[Chart]:
    def chart(name: str, draw: Callable[[Table, drawing.Colours], Figure]) -> Chart:
        return Chart(name, table.title, table.setting, partial(draw, table, colours))

    if table.is_horizon:
        # A search keeps every model near half wrong, so shares of mistakes would say nothing.
        yield chart("horizon", drawing.horizon_curves)
        return
    yield chart("accuracy", drawing.accuracy_by_model)
    if drawing.varying_sizes(table):
        yield chart("accuracy-by-size", drawing.accuracy_by_size)
    if any(result.failure for run in table.runs for result in run.results):
        yield Chart("mistakes", table.title, table.setting, partial(drawing.mistakes, table))


def _against(tables: Sequence[Table], against: Against, colours: drawing.Colours) -> Iterator[Chart]:
    """Yield a chart for each table. Each value of a task's argument has a table of its own, so those share a chart."""

    def sweep(table: Table) -> Hashable:
        setting, described = table.setting, table.fullest.described
        if against.source != "argument":
            return setting
        return setting.task, setting.version, setting.scorer, described.get("axis")

    name = f"against-{re.sub(r'[^A-Za-z0-9]', '-', against.name)}"
    for group in grouped((table for table in tables if any(run.place is not None for run in table.runs)), sweep):
        first = group[0]
        title = first.title if len(group) == 1 else task_names(first.setting.task)[1]
        yield Chart(
            name, title, first.setting, partial(drawing.scores_against, group, against, colours), is_in_overview=True
        )
