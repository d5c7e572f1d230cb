"""The report's plots, drawn without pyplot's global state."""

import io
import re
import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from math import nan
from statistics import fmean

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from dyck_inspect.horizon.curve import fitted, success_curve
from dyck_inspect.outcome import MISTAKES
from dyck_inspect.report.document import Document, floors
from dyck_inspect.report.paired import Competitor
from dyck_inspect.report.runs import Run
from dyck_inspect.report.tables import Table
from dyck_inspect.runs.record import Setting
from dyck_inspect.tally import wilson

_PALETTE = [colormaps["tab10"](index) for index in range(10)]
_MAX_POINTS, _MOST_RUNS_WITH_BANDS = 6, 4
_SIZE_LABELS = {"target_length": "closers to give", "length": "symbols", "depth": "deepest nesting"}
# Narrow enough to be read whole on a phone.
_WIDTH, _TITLE_WIDTH = 6.4, 70
_MISTAKE_COLOURS = dict(zip(MISTAKES, [*_PALETTE[:7], *_PALETTE[8:], "navy", "gold", "black", "silver"], strict=True))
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
    if table.against and any(entry.run.number(table.against) is not None for entry in table.entries):
        yield f"against-{re.sub(r'[^A-Za-z0-9]', '-', table.against)}", _against(table, table.against)
    if table.is_horizon:
        # A search keeps every model near half wrong, so shares of mistakes would say nothing.
        yield "horizon", _horizon_curves(table)
        return
    yield "accuracy", _accuracy_by_model(table)
    results = table.fullest.results
    if sizes := [size for size in results[0].sizes if len({result.sizes.get(size) for result in results}) > 1]:
        yield "accuracy-by-size", _accuracy_by_size(table, sizes)
    if any(result.failure for entry in table.entries for result in entry.run.results):
        yield "mistakes", _mistakes(table)


def _image(figure: Figure, form: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None)
    return image.getvalue()


def _figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _name(entry: Competitor, width: int = _TITLE_WIDTH) -> str:
    """Wrap a name. Cut short, two could look alike."""
    return textwrap.fill("".join(filter(str.isprintable, entry.label)), width)


def _draw_floors(table: Table, draw_line: Callable[..., object]) -> None:
    for (name, floor), style in zip(floors(table).items(), (":", "--"), strict=True):
        if floor is not None:
            draw_line(floor, color="grey", linestyle=style, label=f"{name.replace('_', ' ')} ({floor:.1%})")


def _against(table: Table, name: str) -> Figure:
    """Plot each score or horizon, with its interval. A line joins one model's runs, or all if no model has two."""
    placed = [(entry, place) for entry in table.entries if (place := entry.run.number(name)) is not None]
    has_series = len({entry.run.contestant.model for entry, _ in placed}) < len(placed)
    figure = _figure(3.8 + 0.22 * sum(1 + _name(entry).count("\n") for entry, _ in placed))
    axes, series = figure.subplots(), defaultdict(list)
    for (entry, place), colour in zip(placed, cycle(_PALETTE)):
        score, low, high, marker = _point(entry.run)
        axes.vlines(place, low, high, color=colour)
        axes.plot(place, score, marker, color=colour, label=_name(entry), clip_on=False)
        series[has_series and entry.run.contestant.model].append((place, score))
    for points in series.values():
        axes.plot(*zip(*points, strict=True), color="silver", zorder=0)
    _draw_floors(table, axes.axhline)
    axes.set_xlabel(name.replace("_", " "))
    if table.is_horizon:
        axes.set_yscale("log", base=2)
        axes.set_ylabel("horizon (a triangle is a bound)")
        axes.yaxis.set_major_formatter(ScalarFormatter())
    else:
        axes.set(ylim=(-0.03, 1.03), ylabel="accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center")
    return figure


def _point(run: Run) -> tuple[float, float, float, str]:
    """Return a run's score, the ends of its interval within the sizes tried, and its marker."""
    if not (found := run.horizon):
        return run.figures.accuracy, run.figures.wilson_lower, run.figures.wilson_upper, "o"
    if found.poor_fit:
        return nan, nan, nan, "x"
    marker = "o" if found.value else "v" if found.below_smallest else "^"
    low, high = max(found.low, found.smallest), min(found.high, found.largest)
    return max(found.value_or_bound, found.smallest), low, high, marker


def _row_per_model(table: Table, label: str) -> tuple[Figure, Axes]:
    names = [_name(entry, 28) for entry in table.entries]
    figure = _figure(2 + len(names) * (0.28 + 0.17 * max(name.count("\n") for name in names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(table.entries) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _accuracy_by_model(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "accuracy, with its 95% interval")
    rows, figures = range(len(table.entries)), [entry.run.figures for entry in table.entries]
    axes.hlines(rows, [f.wilson_lower for f in figures], [f.wilson_upper for f in figures], linewidth=2)
    axes.plot([f.accuracy for f in figures], rows, "o", clip_on=False)
    _draw_floors(table, axes.axvline)
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def _mistakes(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "share of all replies")
    counts = [Counter(result.failure for result in entry.run.results) for entry in table.entries]
    left = np.zeros(len(counts))
    failures = {name for count in counts for name in count if name}
    for failure in sorted(failures, key=lambda name: (name == "no_answer", name)):
        shares = np.array([count[failure] / count.total() for count in counts])
        shade = _MISTAKE_COLOURS.get(failure, "teal")
        axes.barh(range(len(counts)), shares, left=left, color=shade, label=failure.replace("_", " "))
        left += shares
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _curves_figure(table: Table) -> tuple[Figure, Sequence[Competitor]]:
    entries = table.entries[: len(_PALETTE)]
    return _figure(3.6 + 0.22 * sum(1 + _name(entry).count("\n") for entry in entries)), entries


def _finish_curves(figure: Figure, axes: Axes, table: Table) -> Figure:
    axes.set(ylim=(-0.03, 1.03), ylabel="accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    title = f"the first {len(_PALETTE)} of {len(table.entries)} runs" if len(table.entries) > len(_PALETTE) else None
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", title=title)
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
        axes.xaxis.set_major_locator(MaxNLocator(nbins=4, integer=True))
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
        for trial in fitted(entry.run.trials):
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
        f"{table.fullest.described.get('axis', 'size')} (a larger dot holds more items; a band is a 95% interval)"
    )
    return _finish_curves(figure, axes, table)
