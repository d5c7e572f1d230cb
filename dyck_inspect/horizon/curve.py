"""Fits success against log2 of size.

    P(right) = floor + (1 - floor) * ceiling / (1 + (2 * ceiling - 1) * exp(slope * log2(size / horizon)))

Whatever the ceiling, the curve is halfway between the floor and perfect at the horizon. The fit is a posterior on a
grid. Unlike a maximum-likelihood fit, it has an answer and an interval when the results are a clean step.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import exp, hypot, log2
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Floats = NDArray[np.floating]

ROUGHNESS = 0.05
"""A learned model's curve is not smooth. So each side of the interval gains this many doublings, in quadrature."""

# The steepest are a step between two neighbouring sizes.
_SLOPES = np.geomspace(0.5, 512, 21)
_CEILINGS = np.array([0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.94, 0.97, 0.99, 1])
# A third of the prior says that a model never slips. The rest is flat.
_CEILING_PRIOR = 2 / 3 * np.gradient(_CEILINGS) / np.gradient(_CEILINGS).sum() + (_CEILINGS == 1) / 3
# A plan that expects a step wastes dear items on bisecting, and one that expects a very gentle fall on sizes far from
# the crossing. So it leans to usual curves until the results say otherwise. An interval does not.
_USUAL_CURVES = np.minimum((_SLOPES / 1.5) ** 3, (3 / _SLOPES) ** 2).clip(max=1)[:, None] * _CEILINGS**6
_COARSE_STEP = 1 / 8
_FINE_POINTS, _BELIEFS = 80, 1000
# The grid runs this many doublings past the sizes tried, so that a horizon outside them can show.
_GRID_MARGIN = 3
# A fall is a step if the curve is above 95% of its height at one size, and below 5% at the next.
_LOG_ODDS_AT_A_STEP = 3
# The rival of the curve: one level at every size, as a share of the way from the floor to perfect.
_LEVELS = np.linspace(0.0025, 0.9975, 200)
_IS_MIDDLING = (_LEVELS > 0.15) & (_LEVELS < 0.825)


@dataclass(frozen=True)
class Trial:
    """The result of asking one item once."""

    size: int
    success: float
    floor: float
    """The chance of a guess."""
    limited: bool = False
    """Whether a limit, such as a token cap, the context window or a content filter, cut the prompt or the reply."""
    item: str | None = None
    """Trials of one item, as over epochs, count as one. A trial without a name is an item of its own."""
    control: str | None = None
    failed: bool = False
    """Whether the provider failed it, so that it has no verdict. Neither such a trial nor a control is fitted."""
    length: int = 0
    """The item's symbols, whatever the axis."""
    retries: int = 0
    """How often its sample had failed before."""
    tokens: float = 0
    """What it cost, read and written, over all its tries."""
    lost_at_first: int = 0
    """What it had cost when it first failed, which no retry changes."""


@dataclass(frozen=True)
class Fit:
    """The fitted curve, in doublings. It may lie outside the sizes that were tried."""

    centre: float
    """Where the curve crosses the threshold: log2 of the horizon. `low` and `high` are its 95% interval."""
    low: float
    high: float
    slope: float
    """The fall in log-odds for each doubling."""
    ceiling: float
    """The share of the easiest items that the model gets right."""
    flatness: float
    """The probability that the results do not fall at all, and stay well between the floor and perfect."""


class Beliefs(NamedTuple):
    """Curves and flat lines that may be the model's, all as likely as each other."""

    centres: Floats
    is_flat: NDArray[np.bool_]
    chances: Floats
    """Of a right answer, by size and belief."""


class _Counts(NamedTuple):
    """The items at each size."""

    sizes: Floats
    floors: Floats
    right: Floats
    wrong: Floats


def fitted(trials: Sequence[Trial]) -> list[Trial]:
    """Return the trials that the curve rests on."""
    return [trial for trial in trials if not trial.control and not trial.failed]


def per_item(trials: Sequence[Trial]) -> list[Trial]:
    """Return one trial for each item, with its mean success, in an order that does not depend on when replies came."""
    repeats = defaultdict(list)
    for number, trial in enumerate(trials):
        repeats[trial.size, trial.item or number].append(trial)
    items = [
        first if not others else replace(first, success=fmean(trial.success for trial in (first, *others)))
        for first, *others in repeats.values()
    ]
    return sorted(items, key=lambda item: (item.size, item.success))


def success_curve(
    sizes: Floats, centre: float | Floats, slope: float | Floats, floors: Floats, ceiling: float | Floats = 1
) -> Floats:
    """Return the chance of a right answer at each size."""
    odds_against = np.exp(np.clip(slope * (np.log2(sizes) - centre), -30, 30))
    chance: Floats = floors + (1 - floors) * ceiling / (1 + (2 * ceiling - 1) * odds_against)
    return chance


def fit_curve(trials: Sequence[Trial], roughness: float = ROUGHNESS, max_size: int = 0) -> Fit:
    """Return the posterior median and central 95% of the crossing, and what else the search and the report need."""
    counts = _count(per_item(trials))
    coarse = _coarse_centres(counts)
    # A first pass finds where the crossing lies, so that only that part needs a fine grid.
    start, end = _quantiles(coarse, _posterior(counts, coarse)[0].sum(axis=(1, 2)), [0.005, 0.995])
    fine = np.linspace(start - _COARSE_STEP / 2, end + _COARSE_STEP / 2, _FINE_POINTS)
    centres = np.concatenate([coarse[coarse < fine[0]], fine, coarse[coarse > fine[-1]]])
    posterior, log_evidence = _posterior(counts, centres)
    low, centre, high = _quantiles(centres, posterior.sum(axis=(1, 2)), [0.025, 0.5, 0.975])
    slope = exp(_quantiles(np.log(_SLOPES), posterior.sum(axis=(0, 2)), [0.5])[0])
    # Without `roughness`, this is the fit of a log that was written before either allowance was made.
    if roughness and centre < (top := log2(counts.sizes[-1])) and counts.sizes[-1] < max_size:
        # A search that is short of tokens cannot rule out a gentle fall to a far larger horizon. That tail belongs in
        # the interval, but it would pull the median up.
        weights = (posterior * _USUAL_CURVES).sum(axis=(1, 2))
        centre = _quantiles(centres[centres < top], weights[centres < top], [0.5])[0]
    low, high = centre - hypot(centre - low, roughness), centre + hypot(high - centre, roughness)
    if step := _step_around(counts, centre, slope):
        low, high = min(low, step[0]), max(high, step[1])
    return Fit(
        centre=centre,
        low=low,
        high=high,
        slope=slope,
        ceiling=float(posterior.sum(axis=(0, 1)) @ _CEILINGS),
        flatness=float(_flat_lines(counts, log_evidence).sum()),
    )


def draw_beliefs(trials: Sequence[Trial], sizes: Floats, floors: Floats, rng: RandomState) -> Beliefs:
    """Draw from the posterior, on the coarse grid alone."""
    counts = _count(per_item(trials))
    # These lie between the sizes that a search asks, so that a step does too.
    centres = _coarse_centres(counts) + _COARSE_STEP / 2
    posterior, log_evidence = _posterior(counts, centres)
    lines = _flat_lines(counts, log_evidence)
    posterior = posterior * _USUAL_CURVES
    weights = np.concatenate([posterior.ravel() / posterior.sum() * (1 - lines.sum()), lines]).cumsum()
    drawn = weights.searchsorted((np.arange(_BELIEFS) + rng.random_sample()) / _BELIEFS * weights[-1])
    is_flat = drawn >= posterior.size
    cell, slope, ceiling = np.unravel_index(drawn % posterior.size, posterior.shape)
    centre = centres[cell] + rng.uniform(-0.5, 0.5, _BELIEFS) * _COARSE_STEP
    chances = success_curve(sizes[:, None], centre, _SLOPES[slope], floors[:, None], _CEILINGS[ceiling])
    chances[:, is_flat] = floors[:, None] + (1 - floors[:, None]) * _LEVELS[drawn[is_flat] - posterior.size]
    return Beliefs(np.where(is_flat, np.median(centre), centre), is_flat, chances.clip(1e-3, 1 - 1e-3))


def _coarse_centres(counts: _Counts) -> Floats:
    first, last = np.log2(counts.sizes[[0, -1]])
    return np.arange(first - _GRID_MARGIN, last + _GRID_MARGIN + _COARSE_STEP / 2, _COARSE_STEP, dtype=float)


def _step_around(counts: _Counts, centre: float, slope: float) -> tuple[float, float] | None:
    """Return the sizes on either side of the crossing, in doublings, if the curve's whole fall lies between them.

    No result then tells one place between them from another, so the interval has to hold them all.
    """
    for below, above in pairwise(map(log2, counts.sizes)):
        if slope * min(centre - below, above - centre) > _LOG_ODDS_AT_A_STEP:
            return below, above
    return None


def _count(items: Sequence[Trial]) -> _Counts:
    sizes, first, group = np.unique([item.size for item in items], return_index=True, return_inverse=True)
    right = np.bincount(group, weights=[item.success for item in items])
    # A metric does not know the floor of an item that failed, and gives it 0.
    floors = np.maximum.reduceat([item.floor for item in items], first)
    columns = sizes, floors, right, np.bincount(group) - right
    # Single precision is ample, and several times as quick.
    return _Counts(*np.array(columns, dtype=np.float32))


def _posterior(counts: _Counts, centres: Floats) -> tuple[Floats, float]:
    """Return the posterior by centre, slope and ceiling, and the log of the results' probability under the prior."""
    centre, slope, ceiling = (axis.astype(np.float32).ravel() for axis in (centres, _SLOPES, _CEILINGS))
    sizes, floors = counts.sizes[:, None, None, None], counts.floors[:, None, None, None]
    chance = success_curve(sizes, centre, slope[:, None], floors, ceiling[:, None, None])
    log_likelihood = _log_likelihood(counts, chance).T
    widths = np.gradient(centres)
    prior = (widths / widths.sum())[:, None, None] * _CEILING_PRIOR / len(_SLOPES)
    weights = prior * np.exp(log_likelihood - log_likelihood.max())
    return weights / weights.sum(), float(np.log(weights.sum()) + log_likelihood.max())


def _flat_lines(counts: _Counts, curve_log_evidence: float) -> Floats:
    """Return the probability of each flat line that is neither near the floor nor near perfect, at even prior odds."""
    floors = counts.floors[:, None]
    log_weights = _log_likelihood(counts, floors + (1 - floors) * _LEVELS) - np.log(len(_LEVELS))
    log_total = np.logaddexp(np.logaddexp.reduce(log_weights), curve_log_evidence)
    lines: Floats = np.exp(log_weights - log_total) * _IS_MIDDLING * (len(counts.sizes) > 1)
    return lines


def _log_likelihood(counts: _Counts, chance: Floats) -> Floats:
    """Sum over the sizes, which are the first axis."""
    chance = chance.clip(1e-6, 1 - 1e-6)
    total: Floats = np.tensordot(counts.right, np.log(chance), 1) + np.tensordot(counts.wrong, np.log(1 - chance), 1)
    return total


def _quantiles(points: Floats, weights: Floats, levels: list[float]) -> list[float]:
    cumulative = (weights.cumsum() - weights / 2) / weights.sum()
    return [float(value) for value in np.interp(levels, cumulative, points)]
