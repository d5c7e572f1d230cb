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
from matplotlib.ticker import MaxNLocator

from dyck_inspect.horizon.curve import fitted, success_curve
from dyck_inspect.outcome import MISTAKES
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


def plots(tables: Sequence[Table]) -> Plots:
    """Draw each plot that means something for its table."""
    images: Plots = defaultdict(dict)
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for table in tables:
            for name, figure in _figures(table):
                figure.suptitle(textwrap.fill(table.title, _TITLE_WIDTH), fontsize=11)
                svg, png = io.BytesIO(), io.BytesIO()
                figure.savefig(svg, format="svg", metadata={"Date": None})
                figure.savefig(png, format="png", dpi=150)
                images[table.setting][name] = {"svg": svg.getvalue(), "png": png.getvalue()}
    return images


def files(images: Plots) -> dict[str, bytes]:
    """Return the content of each plot's files, by name."""
    return {
        f"{number}-{re.sub(r'[^A-Za-z0-9]', '_', setting.task)}-{name}.{form}": image
        for number, (setting, named) in enumerate(images.items(), start=1)
        for name, forms in named.items()
        for form, image in forms.items()
    }


def _figures(table: Table) -> Iterator[tuple[str, Figure]]:
    if table.against and any(run.number(table.against) is not None for run in table.runs):
        yield f"against-{re.sub(r'[^A-Za-z0-9]', '-', table.against)}", _against(table, table.against)
    if table.is_horizon:
        # A search keeps every model near half wrong, so shares of mistakes would say nothing.
        yield "horizon", _horizon_curves(table)
        return
    yield "accuracy", _accuracy_by_model(table)
    results = table.fullest.results
    if sizes := [size for size in results[0].sizes if len({result.sizes.get(size) for result in results}) > 1]:
        yield "accuracy-by-size", _accuracy_by_size(table, sizes)
    if any(result.failure for run in table.runs for result in run.results):
        yield "mistakes", _mistakes(table)


def _figure(height: float = 3.6) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _with_legend(figure: Figure, table: Table) -> Figure:
    """Name the runs below a chart, which grows to hold them."""
    handles, names = figure.axes[0].get_legend_handles_labels()
    shown = sum(_name(run) in names for run in table.runs)
    title = f"{shown} of the {len(table.runs)} runs" if shown < len(table.runs) else None
    figure.legend(handles, names, loc="outside lower center", title=title)
    figure.set_figheight(figure.get_figheight() + 0.22 * len("\n".join(names).splitlines()))
    return figure


def _show_accuracy(axes: Axes) -> None:
    axes.set(ylim=(-0.03, 1.03), ylabel="accuracy")
    axes.yaxis.set_major_formatter("{x:.0%}")


def _name(run: Run, width: int = _TITLE_WIDTH) -> str:
    """Wrap a name. Cut short, two could look alike."""
    return textwrap.fill("".join(filter(str.isprintable, run.label)), width)


def _draw_floors(table: Table, draw_line: Callable[..., object]) -> None:
    for (name, floor), style in zip(table.floors.items(), (":", "--"), strict=True):
        if floor is not None:
            draw_line(floor, color="grey", linestyle=style, label=f"{name.replace('_', ' ')} ({floor:.1%})")


def _against(table: Table, name: str) -> Figure:
    """Plot each score or horizon, with its interval. A line joins one model's runs, or all if no model has two."""
    placed = [(run, place) for run in table.runs if (place := run.number(name)) is not None]
    has_series = len({run.contestant.model for run, _ in placed}) < len(placed)
    figure = _figure()
    axes, series = figure.subplots(), defaultdict(list)
    for (run, place), colour in zip(placed, cycle(_PALETTE)):
        score, low, high, marker = _point(run)
        axes.vlines(place, low, high, color=colour)
        axes.plot(place, score, marker, color=colour, label=_name(run), clip_on=False)
        series[has_series and run.contestant.model].append((place, score))
    for points in series.values():
        axes.plot(*zip(*points, strict=True), color="silver", zorder=0)
    _draw_floors(table, axes.axhline)
    axes.set_xlabel(name.replace("_", " "))
    axes.locator_params("x", nbins=5)  # Counts of tokens are wide.
    if table.is_horizon:
        axes.set_yscale("log", base=2)
        axes.set_ylabel("horizon (a triangle is a bound)")
        axes.yaxis.set_major_formatter("{x:,.0f}")
    else:
        _show_accuracy(axes)
    return _with_legend(figure, table)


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
    names = [_name(run, 28) for run in table.runs]
    figure = _figure(2 + len(names) * (0.28 + 0.17 * max(name.count("\n") for name in names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(table.runs) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_formatter("{x:.0%}")
    return figure, axes


def _accuracy_by_model(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "accuracy, with its 95% interval")
    for row, (score, low, high, marker) in enumerate(map(_point, table.runs)):
        axes.hlines(row, low, high, linewidth=2)
        axes.plot(score, row, marker, color="C0", clip_on=False)
    _draw_floors(table, axes.axvline)
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def _mistakes(table: Table) -> Figure:
    figure, axes = _row_per_model(table, "share of all replies")
    counts = [Counter(result.failure for result in run.results) for run in table.runs]
    left = np.zeros(len(counts))
    failures = {name for count in counts for name in count if name}
    for failure in sorted(failures, key=lambda name: (name == "no_answer", name)):
        shares = np.array([count[failure] / count.total() for count in counts])
        shade = _MISTAKE_COLOURS.get(failure, "teal")
        axes.barh(range(len(counts)), shares, left=left, color=shade, label=failure.replace("_", " "))
        left += shares
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _accuracy_by_size(table: Table, sizes: Sequence[str]) -> Figure:
    figure = _figure()
    panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for axes, size in zip(panels, sizes, strict=True):
        for run, colour in zip(table.runs, _PALETTE, strict=False):
            places, shares, lower, upper = zip(*_binned(run, size), strict=True)
            axes.plot(places, shares, "o-", color=colour, label=_name(run), markersize=4)
            if len(table.runs) <= _MOST_RUNS_WITH_BANDS:
                axes.fill_between(places, lower, upper, color=colour, alpha=0.12, linewidth=0)
        axes.set_xlabel(_SIZE_LABELS.get(size, size))
        axes.xaxis.set_major_locator(MaxNLocator(nbins=4, integer=True))
    _show_accuracy(panels[0])
    return _with_legend(figure, table)


def _binned(run: Run, size: str) -> Iterator[tuple[float, float, float, float]]:
    """Yield mean size, accuracy and its interval, for each value or for bins of about equal count."""
    values = [result.sizes[size] for result in run.results]
    edges = np.unique(values)
    if len(edges) > _MAX_POINTS:
        edges = np.unique(np.quantile(values, np.arange(1, _MAX_POINTS + 1) / _MAX_POINTS))
    bins = defaultdict(list)
    for result in run.results:
        bins[np.searchsorted(edges, result.sizes[size])].append(result)
    for _, members in sorted(bins.items()):
        share = fmean(result.value for result in members)
        sequences = len({result.key for result in members})
        yield fmean(result.sizes[size] for result in members), share, *wilson(share, sequences)


def _horizon_curves(table: Table) -> Figure:
    figure = _figure()
    axes = figure.subplots()
    for run, colour in zip(table.runs, _PALETTE, strict=False):
        by_size = defaultdict(list)
        for trial in fitted(run.trials):
            by_size[trial.size].append(trial)
        sizes = sorted(by_size)
        shares = [fmean(trial.success for trial in by_size[size]) for size in sizes]
        areas = [min(200, 8 + 3 * len(by_size[size])) for size in sizes]
        axes.scatter(sizes, shares, areas, color=colour, alpha=0.6, linewidths=0, label=_name(run))
        if (found := run.horizon) and found.value:
            smooth = np.geomspace(sizes[0], sizes[-1], 200)
            floors = np.interp(smooth, sizes, [by_size[size][0].floor for size in sizes])
            curve = success_curve(smooth, found.fit.centre, found.fit.slope, floors, found.fit.ceiling)
            axes.plot(smooth, curve, color=colour)
            axes.axvspan(max(found.low, sizes[0]), min(found.high, sizes[-1]), color=colour, alpha=0.12, linewidth=0)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.axhline(0.5, color="grey", linestyle=":", linewidth=1)
    axis = table.fullest.described.get("axis", "size")
    axes.set_xlabel(f"{axis} (a larger dot holds more items; a band is a 95% interval)")
    _show_accuracy(axes)
    return _with_legend(figure, table)
