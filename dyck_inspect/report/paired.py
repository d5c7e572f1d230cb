"""Differences between two runs, their tests, and the correction for making many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import hypot, inf, sqrt
from statistics import NormalDist, fmean

import numpy as np
from scipy import special

from dyck_inspect.horizon.curve import Fit
from dyck_inspect.tally import Z_95, Result

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """The first minus the second, with its 95% interval and the two-sided p-value of no difference."""

    difference: float
    lower: float
    upper: float
    p_value: float
    test: str


@dataclass(frozen=True)
class Comparison:
    """Two runs, or one run's two languages."""

    first: str
    second: str
    figures: Difference
    basis: str
    """What the comparison rests on, such as `on these 30 items`."""
    n: int | None = None
    p_corrected: float = 1.0

    @property
    def finding(self) -> str:
        """How the first stands to the second. The interval leaves out zero exactly when they differ."""
        return "better" if self.figures.lower > 0 else "worse" if self.figures.upper < 0 else "not distinguishable"

    @property
    def verdict(self) -> str:
        """The finding, and what it rests on."""
        return f"{self.finding} {self.basis}"


def scores_by_key(results: Iterable[Result]) -> dict[str, float]:
    """Average each item's epochs and twins, which are not independent."""
    values: dict[str, list[float]] = {}
    for result in results:
        values.setdefault(result.key, []).append(result.value)
    return {key: fmean(values[key]) for key in sorted(values)}


def paired_difference(first: Sequence[float], second: Sequence[float]) -> Difference:
    """Compare two runs' scores on the same sequences, in the same order.

    The interval is that of Agresti and Min (2005): half an item is added to each of the four outcomes, so that
    it does not shrink to a point when the runs never disagree.
    """
    gaps = np.subtract(first, second)
    count = len(gaps) + 2
    centre = float(gaps.sum()) / count
    half = Z_95 * sqrt(((float(gaps @ gaps) + 1) / count - centre**2) / count)
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    if np.isin(gaps, (-1, 0, 1)).all() or np.ptp(gaps) < 1e-12:
        test, p_value = "exact McNemar", min(1.0, 2 * special.bdtr(min(wins, losses), wins + losses, 0.5))
    else:
        t = abs(gaps.mean()) / gaps.std(ddof=1) * sqrt(len(gaps))
        test, p_value = "paired t", 2 * special.stdtr(len(gaps) - 1, -t)
    return Difference(float(gaps.mean()), max(-1.0, centre - half), min(1.0, centre + half), float(p_value), test)


def horizon_difference(first: Fit, second: Fit) -> Difference:
    """Compare two horizons, in doublings. Each search picks its own items, so this is not paired."""
    gap = first.centre - second.centre
    half = hypot(first.high - first.low, second.high - second.low) / 2
    return Difference(gap, gap - half, gap + half, 2 * NormalDist().cdf(-abs(gap) / half * Z_95), "z")


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Correct the p-values for making all these comparisons, and make each interval agree with its test."""
    p_values = holm([one.figures.p_value for one in comparisons])
    return [
        replace(one, figures=_agreeing(one, p_value, len(comparisons)), p_corrected=p_value)
        for one, p_value in zip(comparisons, p_values, strict=True)
    ]


def _agreeing(comparison: Comparison, p_corrected: float, count: int) -> Difference:
    figures = comparison.figures
    if (p_corrected >= LEVEL) == (figures.lower <= 0 <= figures.upper):
        return figures
    if p_corrected >= LEVEL:
        # The correction took the finding away, so the interval is corrected too.
        half = max(abs(figures.difference), (figures.upper - figures.lower) / 2 * _z(LEVEL / count) / Z_95)
    else:
        # The added half items outweigh gaps that are small but steady, so the interval comes from the test.
        half = abs(figures.difference) * Z_95 / _z(p_corrected)
    most = 1.0 if comparison.n else inf
    return replace(figures, lower=max(-most, figures.difference - half), upper=min(most, figures.difference + half))


def _z(p_value: float) -> float:
    return -NormalDist().inv_cdf(max(p_value, 1e-300) / 2)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays below the level."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
