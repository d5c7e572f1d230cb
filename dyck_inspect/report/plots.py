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

from dyck_inspect.report import charts
from dyck_inspect.report.against import Against
from dyck_inspect.report.grouping import grouped
from dyck_inspect.report.language_gaps import language_gaps
from dyck_inspect.report.names import task_names
from dyck_inspect.report.tables import Table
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
class Plot:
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
            figure.suptitle(textwrap.fill(self.title, charts.LINE_WIDTH), fontsize=11)
            for form, file in files.items():
                figure.savefig(file, format=form, dpi=150, metadata=_METADATA[form])
        return {form: file.getvalue() for form, file in files.items()}


def plots(tables: Sequence[Table]) -> list[Plot]:
    """Return each chart that means something for the tables. None is drawn until its image is asked for."""
    colours = charts.colours_of(tables)
    found = [plot for table in tables for plot in _of_table(table, colours)]
    gaps = language_gaps([run for table in tables for run in table.runs])
    for same in grouped(gaps, lambda gap: gap.plain.setting):
        draw = partial(charts.language_gaps, same, colours)
        found.append(Plot("language-gap", "Why the languages differ", same[0].plain.setting, draw, is_in_overview=True))
    return found + (list(_against(tables, tables[0].against, colours)) if tables[0].against else [])


def files(all_plots: Sequence[Plot]) -> dict[str, bytes]:
    """Return the content of each chart's files, by name."""
    named: dict[str, bytes] = {}
    for number, of_setting in enumerate(grouped(all_plots, lambda plot: plot.setting), start=1):
        for plot in of_setting:
            stem = f"{number}-{re.sub(r'[^A-Za-z0-9]', '_', plot.setting.task)}-{plot.name}"
            named |= {f"{stem}.{form}": image for form, image in plot.images(*_METADATA).items()}
    return named


def _of_table(table: Table, colours: charts.Colours) -> Iterator[Plot]:
    def plot(name: str, chart: Callable[[Table, charts.Colours], Figure]) -> Plot:
        return Plot(name, table.title, table.setting, partial(chart, table, colours))

    if table.is_horizon:
        # A search keeps every model near half wrong, so shares of mistakes would say nothing.
        yield plot("horizon", charts.horizon_curves)
        return
    yield plot("accuracy", charts.accuracy_by_model)
    if charts.varying_sizes(table):
        yield plot("accuracy-by-size", charts.accuracy_by_size)
    if any(result.failure for run in table.runs for result in run.results):
        yield Plot("mistakes", table.title, table.setting, partial(charts.mistakes, table))


def _against(tables: Sequence[Table], against: Against, colours: charts.Colours) -> Iterator[Plot]:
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
        yield Plot(
            name, title, first.setting, partial(charts.scores_against, group, against, colours), is_in_overview=True
        )
