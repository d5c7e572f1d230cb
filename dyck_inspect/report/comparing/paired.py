"""The one comparison of two runs, which the stars, the pairs and the gate all use, and its statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import hypot, sqrt
from statistics import NormalDist, fmean

import numpy as np
from scipy import special

from dyck_inspect.core.tally import Z_95
from dyck_inspect.horizon.curve import Fit
from dyck_inspect.report.comparing.troubles import describe_limited
from dyck_inspect.report.loading.logged_run import Logged, Run

LEVEL = 0.05
TIED, APART = "not distinguishable", "cannot be compared"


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
    finding: str
    """How the first stands to the second: better, worse, `TIED` or `APART`."""
    basis: str
    """What that rests on, such as `on these 30 items`."""
    figures: Difference | None = None
    """None if there was nothing to test."""
    n: int | None = None
    p_corrected: float | None = None
    first_limited: str = ""
    second_limited: str = ""
    """The replies of each that limits ended, in words."""

    @property
    def verdict(self) -> str:
        """The finding and what it rests on. A lead may be due to limits on the other run, so those are named."""
        caveat = ""
        if self.finding == "better" and self.second_limited:
            caveat = f", but the other had {self.second_limited}"
        if self.finding == "worse" and self.first_limited:
            caveat = f", but it had {self.first_limited}"
        return f"{self.finding} {self.basis}{caveat}"

    @property
    def gap(self) -> float:
        """The first minus the second, or 0 if there was nothing to test."""
        return self.figures.difference if self.figures else 0

    @property
    def unit(self) -> str | None:
        """That of the difference. Two horizons that are only bounds are compared on their items, in points."""
        return None if not self.figures else "points" if self.n else "doublings"

    @property
    def shown_difference(self) -> tuple[str, str]:
        """The difference and its interval, in points or doublings, with as many digits as tell an end from zero."""
        if not self.figures:
            return "", ""
        scale, digits = (100, 1) if self.n else (1, 2)
        gap, *ends = (scale * value for value in (self.figures.difference, self.figures.lower, self.figures.upper))
        while any(end and not round(end, digits) for end in ends):
            digits += 1
        return f"{gap:+.{digits}f}", " to ".join(f"{end:+.{digits}f}" if end else "0" for end in ends)

    @property
    def shown_p(self) -> str:
        """The corrected p-value."""
        if self.p_corrected is None:
            return ""
        return "<0.001" if self.p_corrected < 0.001 else f"{self.p_corrected:.3f}"


def on_shared_samples(first: Run, second: Run) -> Comparison:
    """Pair the samples, and only then average by sequence, so that a sample that one run lost counts for neither."""
    shared = set.intersection(*({result.question for result in one.results} for one in (first, second)))
    if not shared:
        return Comparison(first.label, second.label, APART, "as they finished none of the same items")
    ours, theirs = ([result for result in one.results if result.question in shared] for one in (first, second))
    count = len({result.sample for result in ours})
    is_whole = count == first.planned == second.planned
    basis = f"on these {count:,} items" if is_whole else f"on the {count:,} items that both finished"
    return Comparison(first.label, second.label, TIED, basis, by_sequence(ours, theirs), count)


def on_shared_sequences(first: Run, second: Run) -> Comparison:
    """Pair the sequences, for runs that put them in different words."""
    shared = {result.key for result in first.results} & {result.key for result in second.results}
    if not shared:
        return Comparison(first.label, second.label, APART, "as they finished none of the same sequences")
    ours, theirs = ([result for result in one.results if result.key in shared] for one in (first, second))
    count, is_whole = len(shared), shared == first.sequences == second.sequences
    basis = f"on these {count:,} sequences" if is_whole else f"on the {count:,} sequences that both finished"
    return Comparison(first.label, second.label, TIED, basis, by_sequence(ours, theirs), count)


def compare(first: Run, second: Run, paired: Callable[[Run, Run], Comparison] = on_shared_samples) -> Comparison:
    """Compare two horizons as far as they are known, and any other two runs on what both finished."""
    found = _by_horizon(first, second) or paired(first, second)
    return replace(found, first_limited=describe_limited(first), second_limited=describe_limited(second))


def _by_horizon(first: Run, second: Run) -> Comparison | None:
    """Return None where the horizons settle nothing, so that the items have to."""
    ours, theirs, names = first.horizon, second.horizon, (first.label, second.label)
    if not ours or not theirs:
        return None
    if ours.value and theirs.value:
        return Comparison(
            *names, TIED, "in the size of item that it can handle", horizon_difference(ours.fit, theirs.fit)
        )
    if ours.low >= theirs.high or ours.high <= theirs.low:
        finding, side = ("better", "above") if ours.low >= theirs.high else ("worse", "below")
        return Comparison(*names, finding, f"as its horizon lies wholly {side} the other's")
    for run, own, other in (first, ours, theirs), (second, theirs, ours):
        if own.poor_fit:
            return Comparison(*names, APART, f"as {run.label} has a poor fit, and so no horizon")
        if own.set_by_failures:
            return Comparison(*names, APART, f"as failures at the provider hide the horizon of {run.label}")
        if own.stopped_early:
            return Comparison(*names, APART, f"as the search of {run.label} stopped early; raise {run.ended_by}")
        if own.above_largest and own.largest < other.value_or_bound:
            return Comparison(*names, APART, f"as {run.label} was not tried above {own.largest:,}")
    return None


def by_sequence(first: Sequence[Logged], second: Sequence[Logged]) -> Difference:
    """Compare results on the same sequences. A sequence's epochs, and then its languages, are averaged."""

    def scores(results: Sequence[Logged]) -> list[float]:
        values: dict[str, dict[object, list[float]]] = {}
        for result in results:
            values.setdefault(result.key, {}).setdefault(result.question, []).append(result.value)
        return [fmean(map(fmean, values[key].values())) for key in sorted(values)]

    return paired_difference(scores(first), scores(second))


def is_above_counting(run: Run) -> bool:
    """Test a run against the counter on the same items. Without their sequences, it gets the benefit of the doubt."""
    if run.figures.counter_floor is None:
        return True
    found = by_sequence(run.results, [replace(one, value=bool(one.counter_passes)) for one in run.results])
    return found.difference > 0 and found.p_value < LEVEL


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
    # An interval is often longer on one side, so each end takes the sides that face it (Zou and Donner, 2008).
    below = hypot(first.centre - first.low, second.high - second.centre)
    above = hypot(first.high - first.centre, second.centre - second.low)
    z = abs(gap) / (below if gap > 0 else above) * Z_95
    return Difference(gap, gap - below, gap + above, 2 * NormalDist().cdf(-z), "z")


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Decide the tests, with their p-values corrected for making them all. Until then, each is taken for a tie."""
    p_values = iter(holm([one.figures.p_value for one in comparisons if one.figures]))
    decided = []
    for one in comparisons:
        if one.figures:
            p_value, sign = next(p_values), "better" if one.figures.difference > 0 else "worse"
            decided.append(replace(one, p_corrected=p_value, finding=sign if p_value < LEVEL else TIED))
        else:
            decided.append(one)
    return decided


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays below the level."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
