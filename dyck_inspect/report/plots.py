"""The report's plots, drawn without pyplot's global state."""

import io
import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from statistics import fmean

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from dyck_inspect.horizon.curve import success_curve
from dyck_inspect.report.document import Document
from dyck_inspect.report.runs import Setting
from dyck_inspect.report.tables import Competitor, Table
from dyck_inspect.tally import wilson
from dyck_inspect.validation import excerpt

_PALETTE = [colormaps["tab10"](index) for index in range(10)]
_MAX_POINTS, _MOST_RUNS_WITH_BANDS = 6, 4
_SIZE_LABELS = {"target_length": "closers to give", "length": "symbols", "depth": "deepest nesting"}
_WIDTH, _TITLE_WIDTH = 9, 100
# Names stay text: no `$` starts a formula, and an SVG leaves glyphs, Chinese too, to the viewer's fonts.
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dyck",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


Plots = dict[Setting, dict[str, dict[str, bytes]]]
"""Each table's images, by name and then by format."""


def plots(report: Document) -> Plots:
    """Draw each plot that means something for its table."""
    images: Plots = defaultdict(dict)
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for section in report.sections:
            if table := section.table:
                for name, figure in _figures(table):
                    figure.suptitle(textwrap.fill(section.title, _TITLE_WIDTH), fontsize=11)
                    images[table.setting][name] = {form: _image(figure, form) for form in ("svg", "png")}
    return images


def _figures(table: Table) -> Iterator[tuple[str, Figure]]:
    if table.is_horizon:
        # A search keeps every model near half wrong, so shares of mistakes would say nothing.
        yield "horizon", _horizon_curves(table)
        return
    yield "accuracy", _accuracy_by_model(table)
    results = table.fullest.results
    if sizes := [size for size in results[0].sizes if len({result.sizes[size] for result in results}) > 1]:
        yield "accuracy-by-size", _accuracy_by_size(table, sizes)
    if any(result.failure for entry in table.entries for result in entry.run.results):
        yield "mistakes", _mistakes(table)


def _image(figure: Figure, form: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None)
    return image.getvalue()


def _figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _name(entry: Competitor) -> str:
    return excerpt("".join(filter(str.isprintable, entry.label)), 48)


def _row_per_model(table: Table, label: str) -> tuple[Figure, Axes]:
    figure = _figure(1.6 + 0.32 * len(table.entries))
    axes = figure.subplots()
    axes.set_yticks(range(len(table.entries)), [_name(entry) for entry in table.entries])
    axes.set(xlim=(-0.01, 1.01), ylim=(len(table.entries) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _accuracy_by_model(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "accuracy, with its 95% interval")
    rows, figures = range(len(table.entries)), [entry.run.figures for entry in table.entries]
    axes.hlines(rows, [f.wilson_lower for f in figures], [f.wilson_upper for f in figures], linewidth=2)
    axes.plot([f.accuracy for f in figures], rows, "o", clip_on=False)
    floors = table.fullest.figures
    for name, floor, style in (("blind", floors.blind_floor, ":"), ("counter", floors.counter_floor, "--")):
        axes.axvline(floor, color="grey", linestyle=style, label=f"{name} floor ({floor:.1%})")
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def _mistakes(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "share of all replies")
    counts = [Counter(result.failure for result in entry.run.results) for entry in table.entries]
    left = np.zeros(len(counts))
    failures = sorted(
        {name for count in counts for name in count if name}, key=lambda name: (name == "no_answer", name)
    )
    for failure, colour in zip(failures, cycle(_PALETTE)):
        shares = np.array([count[failure] / count.total() for count in counts])
        shade = "#b0b0b0" if failure == "no_answer" else colour
        axes.barh(range(len(counts)), shares, left=left, color=shade, label=failure.replace("_", " "))
        left += shares
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def _curves_figure(table: Table) -> tuple[Figure, Sequence[Competitor]]:
    entries = table.entries[: len(_PALETTE)]
    return _figure(3.6 + 0.12 * len(entries)), entries


def _finish_curves(figure: Figure, axes: Axes, table: Table) -> Figure:
    axes.set(ylim=(-0.03, 1.03), ylabel="accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    title = f"the best {len(_PALETTE)} of {len(table.entries)} runs" if len(table.entries) > len(_PALETTE) else None
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, title=title)
    return figure


def _accuracy_by_size(table: Table, sizes: Sequence[str]) -> Figure:
    figure, entries = _curves_figure(table)
    panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for axes, size in zip(panels, sizes, strict=True):
        for entry, colour in zip(entries, _PALETTE, strict=False):
            places, shares, lower, upper = zip(*_binned(entry, size), strict=True)
            axes.plot(places, shares, "o-", color=colour, label=_name(entry), markersize=4)
            if len(entries) <= _MOST_RUNS_WITH_BANDS:
                axes.fill_between(places, lower, upper, color=colour, alpha=0.12, linewidth=0)
        axes.set_xlabel(_SIZE_LABELS.get(size, size))
        axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True))
    return _finish_curves(figure, panels[0], table)


def _binned(entry: Competitor, size: str) -> Iterator[tuple[float, float, float, float]]:
    """Yield mean size, accuracy and its interval, for each value or for bins of about equal count."""
    results = entry.run.results
    values = [result.sizes[size] for result in results]
    edges = np.unique(values)
    if len(edges) > _MAX_POINTS:
        edges = np.unique(np.quantile(values, np.arange(1, _MAX_POINTS + 1) / _MAX_POINTS))
    bins = defaultdict(list)
    for result, number in zip(results, np.searchsorted(edges, values).tolist(), strict=True):
        bins[number].append(result)
    for _, members in sorted(bins.items()):
        share = fmean(result.value for result in members)
        sequences = len({result.key for result in members})
        yield fmean(result.sizes[size] for result in members), share, *wilson(share, sequences)


def _horizon_curves(table: Table) -> Figure:
    figure, entries = _curves_figure(table)
    axes = figure.subplots()
    for entry, colour in zip(entries, _PALETTE, strict=False):
        by_size = defaultdict(list)
        for trial in filter(None, (result.trial for result in entry.run.results)):
            by_size[trial.size].append(trial)
        sizes = sorted(by_size)
        shares = [fmean(trial.success for trial in by_size[size]) for size in sizes]
        areas = [min(200, 8 + 3 * len(by_size[size])) for size in sizes]
        axes.scatter(sizes, shares, areas, color=colour, alpha=0.6, linewidths=0, label=_name(entry))
        if (found := entry.run.horizon) and found.value:
            smooth = np.geomspace(sizes[0], sizes[-1], 200)
            floors = np.interp(smooth, sizes, [by_size[size][0].floor for size in sizes])
            axes.plot(
                smooth,
                success_curve(smooth, found.fit.centre, found.fit.slope, floors, found.fit.ceiling),
                color=colour,
            )
            axes.axvspan(max(found.low, sizes[0]), min(found.high, sizes[-1]), color=colour, alpha=0.12, linewidth=0)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.axhline(0.5, color="grey", linestyle=":", linewidth=1)
    axes.set_xlabel(
        f"{table.fullest.arguments['axis']} (a larger dot holds more items; the band is the horizon's 95% interval)"
    )
    return _finish_curves(figure, axes, table)
