"""Draws each kind of chart, without pyplot's global state."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from math import isnan, nan
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dyck_inspect.core.outcome import MISTAKES
from dyck_inspect.core.tally import tally, wilson
from dyck_inspect.horizon.curve import success_curve
from dyck_inspect.horizon.estimate import Horizon
from dyck_inspect.report.comparing.against import Against, lines, name_of_point
from dyck_inspect.report.comparing.labels import name_of
from dyck_inspect.report.comparing.language_gaps import PARTS, LanguageGap
from dyck_inspect.report.comparing.settings_in_words import LANGUAGE_NAMES
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.comparing.troubles import troubles
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run

# Narrow enough to be read whole on a phone: in inches, and in characters.
_WIDTH, LINE_WIDTH = 6.4, 70
_MAX_POINTS, _MOST_RUNS_WITH_BANDS, _MOST_RUNS_WITH_CURVES = 6, 4, 10
_SIZE_LABELS = {"target_length": "closers to give", "length": "symbols", "depth": "deepest nesting"}
_MODEL_COLOURS = list(map(to_hex, [*colormaps["tab10"](range(10)), *colormaps["tab20b"](range(0, 20, 2))]))
_MARKERS = "osDPX*"
# Paler than the models' colours, so that no kind of mistake looks like a model.
_MISTAKE_COLOURS = dict(zip(MISTAKES, cycle(colormaps["Set3"]([*range(8), 9, 10, 11])))) | {"no_answer": "silver"}
# The white ground keeps a line from striking the words through.
_NOTE_STYLE: dict[str, Any] = {"fontsize": 8, "bbox": {"color": "white", "alpha": 0.85, "pad": 0}}
_LANGUAGE_STYLES = {"en": "--", "zh": ":"}

Colours = Mapping[str, str]
"""Each run's colour, by its label."""


class _Point(NamedTuple):
    score: float
    low: float
    high: float
    bound_marker: str = ""


def colours_of(tables: Sequence[Table]) -> Colours:
    """Give each model one colour for all charts. Its runs get one each only if they meet in a chart."""
    counts = [Counter(name_of(run.tested) for run in table.runs) for table in tables]
    repeated = {name for count in counts for name in count if count[name] > 1}
    runs = [run for table in tables for run in table.runs]
    groups = grouped(runs, lambda run: run.label if name_of(run.tested) in repeated else name_of(run.tested))
    return {run.label: colour for group, colour in zip(groups, cycle(_MODEL_COLOURS)) for run in group}


def scores_against(tables: Sequence[Table], against: Against, colours: Colours) -> Figure:
    """Plot each score or horizon, with its interval, against a number."""
    figure = _figure()
    axes = figure.subplots()
    drawn: Counter[str] = Counter()
    for name, runs in lines([run for table in tables for run in table.runs if run.place is not None], against):
        # A model that was swept under several prompts keeps its colour, so its lines differ in their markers.
        colour = colours[runs[0].label]
        _draw_line(axes, name, runs, against, colours, marker=_MARKERS[drawn[colour] % len(_MARKERS)])
        drawn[colour] += 1
    if all(table.floors == tables[0].floors for table in tables):
        _draw_floors(tables[0], axes.axhline)
    axes.set_xlabel(against.name)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, steps=[1, 2, 5, 10], integer=True))
    if tables[0].is_horizon:
        axes.set_yscale("log", base=2)
        axes.set_ylabel(f"horizon, in {tables[0].unit} (a triangle is a bound)")
        axes.yaxis.set_major_formatter("{x:,.0f}")
    else:
        _show_accuracy(axes)
    return _with_legend(figure)


def _draw_line(axes: Axes, name: str, runs: Sequence[Run], against: Against, colours: Colours, marker: str) -> None:
    """Join runs, in all and in each language. Where they are of different models, each point names its own."""
    is_one_model, colour = len({name_of(run.tested) for run in runs}) == 1, colours[runs[0].label]
    if not is_one_model:
        name, colour = f"{runs[0].label} to {runs[-1].label}", "dimgrey"
    places, points = [run.place or 0 for run in runs], list(map(_point, runs))
    # The line's own marker is for the legend alone, since a point that is a bound has another.
    scores = [point.score for point in points]
    axes.plot(places, scores, color=colour, marker=marker, markevery=[], label=_wrapped(name))
    for run, place, point in zip(runs, places, points, strict=True):
        own, label = (colour, None) if is_one_model else (colours[run.label], _wrapped(run.label))
        axes.vlines(place, point.low, point.high, color=own, alpha=0.5)
        axes.plot(place, point.score, point.bound_marker or marker, color=own, label=label, clip_on=False)
        if flags := "\n".join(filter(None, [name_of_point(run, runs, against) * is_one_model, *_flags(run)])):
            # A poor fit has no height, so its words stand at the foot of the chart.
            height, unit = (0, "axes fraction") if isnan(point.score) else (point.score, "data")
            axes.annotate(flags, (place, height), (4, 4), ("data", unit), "offset points", color=own, **_NOTE_STYLE)
    for code, style in _LANGUAGE_STYLES.items():
        parts = [run.languages().get(code) for run in runs]
        if any(parts):
            scores = [tally(part).accuracy if part else nan for part in parts]
            label = _wrapped(f"{name}, in {LANGUAGE_NAMES[code]}")
            axes.plot(places, scores, style, marker=".", color=colour, linewidth=1, label=label)


def accuracy_by_model(table: Table, colours: Colours) -> Figure:
    """Plot each accuracy with its interval, beside the floors."""
    figure, axes = _row_per_model(table, "accuracy, with its 95% interval")
    for row, run in enumerate(table.runs):
        point = _point(run)
        axes.hlines(row, point.low, point.high, color=colours[run.label], linewidth=2)
        axes.plot(point.score, row, "o", color=colours[run.label], clip_on=False)
    _draw_floors(table, axes.axvline)
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def mistakes(table: Table) -> Figure:
    """Plot each kind of mistake's share of a run's replies."""
    figure, axes = _row_per_model(table, "share of all replies")
    counts = [Counter(result.failure for result in run.results) for run in table.runs]
    left = np.zeros(len(counts))
    failures = {name for count in counts for name in count if name}
    for failure in sorted(failures, key=lambda name: (name == "no_answer", name)):
        shares = np.array([count[failure] / count.total() for count in counts])
        shade = _MISTAKE_COLOURS.get(failure, "teal")
        axes.barh(
            range(len(counts)),
            shares,
            left=left,
            color=shade,
            edgecolor="grey",
            linewidth=0.5,
            label=failure.replace("_", " "),
        )
        left += shares
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def language_gaps(gaps: Sequence[LanguageGap], colours: Colours) -> Figure:
    """Plot the gap between the languages and its parts, each with its interval."""
    figure = _figure(2.2 + 0.2 * len(gaps))
    axes = figure.subplots()
    for number, gap in enumerate(gaps):
        parts = [part.figures for part in (gap.whole, *gap.parts.values()) if part.figures]
        rows, colour = np.arange(len(parts)) + 0.6 * ((number + 0.5) / len(gaps) - 0.5), colours[gap.plain.label]
        axes.hlines(rows, [100 * one.lower for one in parts], [100 * one.upper for one in parts], color=colour)
        axes.plot([100 * one.difference for one in parts], rows, "o", color=colour, label=_wrapped(gap.plain.label))
    axes.axvline(0, color="grey", linewidth=1)
    axes.set_yticks(range(len(PARTS) + 1), ["the gap", *(name.replace("_", " ") for name in PARTS)])
    axes.set(ylim=(len(PARTS) + 0.5, -0.5), xlabel="English minus Chinese, in points, with its 95% interval")
    return _with_legend(figure)


def varying_sizes(table: Table) -> list[str]:
    """Return the measures of size in which a table's items differ."""
    results = table.fullest.results
    return [size for size in results[0].sizes if len({result.sizes.get(size) for result in results}) > 1]


def accuracy_by_size(table: Table, colours: Colours) -> Figure:
    """Plot accuracy against each measure of size."""
    figure, sizes = _figure(), varying_sizes(table)
    panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for axes, size in zip(panels, sizes, strict=True):
        for run in table.runs[:_MOST_RUNS_WITH_CURVES]:
            places, shares, lower, upper = zip(*_binned(run, size), strict=True)
            axes.plot(places, shares, "o-", color=colours[run.label], label=_name(run), markersize=4)
            if len(table.runs) <= _MOST_RUNS_WITH_BANDS:
                axes.fill_between(places, lower, upper, color=colours[run.label], alpha=0.12, linewidth=0)
        axes.set_xlabel(_SIZE_LABELS.get(size, size))
        axes.xaxis.set_major_locator(MaxNLocator(nbins=4, integer=True))
    _show_accuracy(panels[0])
    return _with_legend(figure, len(table.runs))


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


def horizon_curves(table: Table, colours: Colours) -> Figure:
    """Plot the results and the fitted curve against size, and under them the tokens that the model wrote."""
    runs = table.runs[:_MOST_RUNS_WITH_CURVES]
    heights = [3.6, 1.6] if any(run.tokens_by_size for run in runs) else [3.6]
    figure = _figure(sum(heights))
    axes, *below = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    thresholds: dict[int, float] = {}
    for run in runs:
        if run.horizon:
            _draw_curve(axes, run.horizon, _name(run), colours[run.label])
            thresholds |= {score.size: score.threshold for score in run.horizon.by_size}
    axes.plot(
        *zip(*sorted(thresholds.items()), strict=True), ":", color="grey", label="halfway from guessing to perfect"
    )
    for tokens in below:
        for run in runs:
            counts = run.tokens_by_size
            tokens.plot(list(counts), list(counts.values()), ".-", color=colours[run.label])
        medians = [median for run in runs for median in run.tokens_by_size.values()]
        tokens.set_ylabel("median output\ntokens")
        if max(medians) > 10 * min(medians):
            # Models differ a thousandfold in what they write, and some write nothing.
            tokens.set_yscale("symlog", linthresh=1, linscale=0.3)
        else:
            tokens.set_ylim(0, 1.1 * max(medians) or 1)
        tokens.yaxis.set_major_formatter("{x:,.0f}")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axis = table.fullest.described.get("axis")
    figure.axes[-1].set_xlabel(f"{axis}, in {table.unit} (a larger dot holds more items; a band is a 95% interval)")
    _show_accuracy(axes)
    return _with_legend(figure, len(table.runs))


def _draw_curve(axes: Axes, found: Horizon, name: str, colour: str) -> None:
    sizes = [score.size for score in found.by_size]
    areas = [min(200, 8 + 3 * score.items) for score in found.by_size]
    axes.scatter(
        sizes, [score.accuracy for score in found.by_size], areas, color=colour, alpha=0.6, linewidths=0, label=name
    )
    if found.value:
        smooth = np.geomspace(sizes[0], sizes[-1], 200)
        floors = np.interp(smooth, sizes, [score.floor for score in found.by_size])
        axes.plot(
            smooth, success_curve(smooth, found.fit.centre, found.fit.slope, floors, found.fit.ceiling), color=colour
        )
        axes.axvspan(max(found.low, sizes[0]), min(found.high, sizes[-1]), color=colour, alpha=0.12, linewidth=0)


def _figure(height: float = 3.6) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _with_legend(figure: Figure, runs: int = 0) -> Figure:
    """Name the runs below a chart, which grows to hold them."""
    handles, names = figure.axes[0].get_legend_handles_labels()
    title = f"{_MOST_RUNS_WITH_CURVES} of the {runs} runs" if runs > _MOST_RUNS_WITH_CURVES else None
    figure.legend(handles, names, loc="outside lower center", title=title)
    figure.set_figheight(figure.get_figheight() + 0.22 * len("\n".join(names).splitlines()))
    return figure


def _row_per_model(table: Table, label: str) -> tuple[Figure, Axes]:
    names = [_name(run, 28) for run in table.runs]
    figure = _figure(2 + len(names) * (0.28 + 0.17 * max(name.count("\n") for name in names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(table.runs) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_formatter("{x:.0%}")
    return figure, axes


def _show_accuracy(axes: Axes) -> None:
    axes.set(ylim=(-0.03, 1.03), ylabel="accuracy")
    axes.yaxis.set_major_formatter("{x:.0%}")


def _draw_floors(table: Table, draw_line: Callable[..., object]) -> None:
    for (name, floor), style in zip(table.floors.items(), (":", "--"), strict=True):
        if floor is not None:
            draw_line(floor, color="grey", linestyle=style, label=f"{name.replace('_', ' ')} ({floor:.1%})")


def _point(run: Run) -> _Point:
    """Return a run's score, with the ends of its interval kept within the sizes tried."""
    if not (found := run.horizon):
        return _Point(run.figures.accuracy, run.figures.wilson_lower, run.figures.wilson_upper)
    if found.poor_fit:
        return _Point(nan, nan, nan)
    marker = "" if found.value else "v" if found.below_smallest else "^"
    low, high = max(found.low, found.smallest), min(found.high, found.largest)
    return _Point(max(found.value_or_bound, found.smallest), low, high, marker)


def _flags(run: Run) -> list[str]:
    """A saved chart is seen without the report's warnings, so it carries their flags."""
    return [trouble.flag for trouble in troubles(run)]


def _name(run: Run, width: int = LINE_WIDTH) -> str:
    flags = "; ".join(_flags(run))
    name, marks = _wrapped(run.label, width), flags and _wrapped(f"[{flags}]", width)
    return (" " if len(name + marks) < width else "\n").join(filter(None, [name, marks]))


def _wrapped(name: str, width: int = LINE_WIDTH) -> str:
    """Wrap a name. Cut short, two could look alike."""
    return textwrap.fill("".join(filter(str.isprintable, name)), width)
