"""Fits success against log2 of size.

    P(right) = floor + (1 - floor) / (1 + exp(slope * (log2(size) - log2(horizon))))

The fit is a posterior on a grid, flat in log2(horizon) and in log(slope). Unlike a maximum-likelihood fit,
it has an answer and an interval when the results are a clean step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf, nan

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The steepest are a step between two neighbouring sizes.
_SLOPES = np.geomspace(0.5, 512, 21)
_GRID_STEP = 0.01
# The grid runs this many doublings past the sizes tried, so that a horizon outside them can show.
_GRID_MARGIN = 3


@dataclass(frozen=True)
class Trial:
    """One graded item. `limited` means that a token cap or the context window left it without an answer."""

    size: int
    success: float
    floor: float
    limited: bool = False


@dataclass(frozen=True)
class Fit:
    """The fitted curve, in doublings. It may lie outside the sizes that were tried."""

    centre: float
    low: float
    high: float
    slope: float
    gentlest_slope: float
    """The slope's 10% quantile."""


@dataclass(frozen=True)
class Horizon:
    """The estimate and its 95% interval, in units of size. What the sizes tried cannot show is left open."""

    value: float | None
    """None if the horizon lies outside the sizes tried."""
    low: float
    """0 if the interval reaches below the smallest size."""
    high: float
    """Infinite if the interval reaches above the largest size."""
    above_largest: bool
    below_smallest: bool
    set_by_limits: bool
    """Whether token caps or the context window, and not wrong answers, put the horizon where it is."""
    fit: Fit

    def figures(self) -> dict[str, float]:
        """Return the estimate under the names of the task's metrics."""
        return {
            "horizon": nan if self.value is None else self.value,
            "horizon_low": self.low,
            "horizon_high": self.high,
            "above_largest_size": self.above_largest,
            "below_smallest_size": self.below_smallest,
            "set_by_token_limits": self.set_by_limits,
        }


def success_curve(sizes: Floats, centre: float | Floats, slope: float | Floats, floors: Floats) -> Floats:
    """Return the chance of a right answer at each size."""
    tracked: Floats = 0.5 * (1 - np.tanh(slope * (np.log2(sizes) - centre) / 2))
    return floors + (1 - floors) * tracked


def fit_curve(trials: Sequence[Trial]) -> Fit:
    """Return the posterior median and central 95% of the crossing, and the median slope."""
    sizes, first, group = np.unique([trial.size for trial in trials], return_index=True, return_inverse=True)
    floors = np.array([trials[index].floor for index in first])
    asked, right = np.bincount(group), np.bincount(group, weights=[trial.success for trial in trials])
    centres = np.arange(np.log2(sizes[0]) - _GRID_MARGIN, np.log2(sizes[-1]) + _GRID_MARGIN, _GRID_STEP)
    chance = success_curve(sizes, centres[:, None, None], _SLOPES[:, None], floors).clip(1e-9, 1 - 1e-9)
    log_likelihood = (np.log(chance) * right + np.log1p(-chance) * (asked - right)).sum(axis=2)
    posterior = np.exp(log_likelihood - log_likelihood.max())
    low, centre, high = _quantiles(centres, posterior.sum(axis=1), [0.025, 0.5, 0.975])
    slope, gentlest = map(exp, _quantiles(np.log(_SLOPES), posterior.sum(axis=0), [0.5, 0.1]))
    return Fit(centre, low, high, slope, gentlest)


def estimate_horizon(trials: Sequence[Trial]) -> Horizon:
    """Estimate the horizon. A limited trial counts as a failure, and `set_by_limits` says if that decided it."""
    fit = fit_curve(trials)
    smallest, largest = min(trial.size for trial in trials), max(trial.size for trial in trials)
    value, low, high = 2**fit.centre, 2**fit.low, 2**fit.high
    above, below = value > largest, value < smallest
    return Horizon(
        value=None if above or below else value,
        low=0 if low < smallest else min(low, largest),
        high=inf if high > largest else max(high, smallest),
        above_largest=above,
        below_smallest=below,
        set_by_limits=not above and _set_by_limits(trials, fit),
        fit=fit,
    )


def describe_horizon(found: Horizon) -> str:
    """Put an estimate into words, with a bound in place of any number that the sizes tried cannot show."""
    if found.value is None:
        text = "above the largest size tried" if found.above_largest else "below the smallest size tried"
    else:
        text = f"{found.value:,.1f}"
    if found.high == inf:
        interval = f"at least {found.low:,.1f}" if found.low else "any size"
    else:
        interval = f"{found.low:,.1f} to {found.high:,.1f}" if found.low else f"at most {found.high:,.1f}"
    cause = ", set by token caps or the context window and not by wrong answers" if found.set_by_limits else ""
    return f"{text} (95% interval: {interval}){cause}"


def _set_by_limits(trials: Sequence[Trial], fit: Fit) -> bool:
    """Tell whether the fit without the limited trials lies above the whole interval of the fit with them."""
    answered = [trial for trial in trials if not trial.limited]
    if len(answered) == len(trials):
        return False
    return not answered or fit_curve(answered).centre > fit.high


def _quantiles(points: Floats, weights: Floats, levels: list[float]) -> list[float]:
    cumulative = (weights.cumsum() - weights / 2) / weights.sum()
    return [float(value) for value in np.interp(levels, cumulative, points)]
