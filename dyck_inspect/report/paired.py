"""Paired differences, their tests, and the correction for making many."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
from scipy import stats

from dyck_inspect.horizon.estimate import Fit
from dyck_inspect.tally import Z_95


@dataclass(frozen=True)
class Difference:
    """The first minus the second, with its 95% interval and the two-sided p-value of no difference."""

    difference: float
    lower: float
    upper: float
    p_value: float
    test: str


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
        test, p_value = "exact McNemar", stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    else:
        test, p_value = "paired t", stats.ttest_rel(first, second).pvalue
    return Difference(float(gaps.mean()), max(-1.0, centre - half), min(1.0, centre + half), float(p_value), test)


def horizon_difference(first: Fit, second: Fit) -> Difference:
    """Compare two horizons, in doublings. Each search picks its own items, so this is not paired."""
    gap = first.centre - second.centre
    half = hypot(first.high - first.low, second.high - second.low) / 2
    return Difference(gap, gap - half, gap + half, float(2 * stats.norm.sf(abs(gap) / half * Z_95)), "z")


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays below the level."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
