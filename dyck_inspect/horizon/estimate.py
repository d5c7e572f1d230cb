"""What a fit lets us say: a horizon, a bound, or that the results follow no falling curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log2, nan

from dyck_inspect.horizon.curve import Fit, Trial, fit_curve

# Below one half, since a horizon that is not there does more harm than none.
_TOO_LIKELY_FLAT = 0.25


@dataclass(frozen=True)
class Horizon:
    """The estimate and its 95% interval, in units of size. What the sizes tried cannot show is left open."""

    value: float | None
    """None if the horizon lies outside the sizes tried, or the fit is poor."""
    low: float
    """0 if the interval reaches below the smallest size."""
    high: float
    """Infinite if the interval reaches above the largest size."""
    above_largest: bool
    below_smallest: bool
    set_by_limits: bool
    """Whether limits on tokens, time or cost, and not wrong answers, put the horizon where it is."""
    poor_fit: bool
    """Whether the results stay between the floor and perfect without falling."""
    value_or_bound: float
    """For ranking: the value, the largest size tried if the horizon lies above it, and otherwise 0."""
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
            "poor_fit": self.poor_fit,
            "horizon_or_bound": self.value_or_bound,
        }


def estimate_horizon(trials: Sequence[Trial]) -> Horizon:
    """Estimate the horizon. A limited trial counts as a failure, and `set_by_limits` says if that decided it."""
    fit = fit_curve(trials)
    if fit.flatness > _TOO_LIKELY_FLAT:
        return Horizon(None, 0, inf, False, False, False, poor_fit=True, value_or_bound=0, fit=fit)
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
        poor_fit=False,
        value_or_bound=0 if below else min(value, largest),
        fit=fit,
    )


def describe_horizon(found: Horizon) -> str:
    """Put an estimate into words, with a bound in place of any number that the sizes tried cannot show."""
    if found.poor_fit:
        return "not defined (poor fit: the results stay between guessing and perfect, and do not fall with size)"
    if found.value is None:
        text = "above the largest size tried" if found.above_largest else "below the smallest size tried"
    else:
        text = describe_size(found.value)
    cause = ", set by limits on tokens, time or cost and not by wrong answers" if found.set_by_limits else ""
    return f"{text} (95% interval: {describe_interval(found)}){cause}"


def describe_interval(found: Horizon) -> str:
    """Give the interval, or the bound if one end is open."""
    low, high = describe_size(found.low), describe_size(found.high)
    if found.high == inf:
        return f"at least {low}" if found.low else "any size"
    return f"{low} to {high}" if found.low else f"at most {high}"


def describe_size(size: float) -> str:
    """Round a size to the digits that matter."""
    return f"{size:,.1f}".removesuffix(".0") if size < 100 else f"{size:,.0f}"


def _set_by_limits(trials: Sequence[Trial], fit: Fit) -> bool:
    """Tell whether, without the limited trials, the horizon lies above its interval or above every size left."""
    answered = [trial for trial in trials if not trial.limited]
    if len(answered) == len(trials):
        return False
    return not answered or fit_curve(answered).centre > min(fit.high, log2(max(trial.size for trial in answered)))
