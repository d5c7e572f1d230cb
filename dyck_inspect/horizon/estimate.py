"""What the trials let us say: a horizon and what sets it, a bound, or that the results follow no falling curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf, log2, nan
from statistics import fmean

from dyck_inspect.horizon.controls import ControlScore, cause_of, not_asked, score_controls
from dyck_inspect.horizon.curve import ROUGHNESS, Fit, Trial, fit_curve, fitted, per_item
from dyck_inspect.horizon.items import CONTROLS

# Below one half, since a horizon that is not there does more harm than none.
_TOO_LIKELY_FLAT = 0.25
_CAUSES = {
    "length": "length alone is enough to make it fail",
    "depth": "depth alone is enough to make it fail",
    "answer": "a long answer alone is enough to make it fail, since it cannot recall or write that many closers",
}


@dataclass(frozen=True)
class SizeScore:
    """How the model did on the fitted items of one size."""

    size: int
    items: int
    accuracy: float
    floor: float
    """The chance of a guess."""

    @property
    def threshold(self) -> float:
        """The accuracy that would put the horizon at this size: halfway between the floor and perfect."""
        return (1 + self.floor) / 2


@dataclass(frozen=True)
class Horizon:
    """The estimate and its 95% interval, in units of size. What the sizes tried cannot show is left open."""

    fit: Fit
    by_size: tuple[SizeScore, ...]
    """The items that the curve rests on, from the smallest size to the largest."""
    value: float | None = None
    """None if the horizon lies outside the sizes tried, if failures hide it, or if the fit is poor."""
    low: float = 0
    """0 if the interval reaches below the smallest size."""
    high: float = inf
    """Infinite if the interval reaches above the largest size."""
    above_largest: bool = False
    stopped_early: bool = False
    """Whether it lies above the sizes tried, and the search ended below the largest that it was allowed."""
    below_smallest: bool = False
    set_by_limits: bool = False
    """Whether limits, such as a token cap, and not wrong answers, put the horizon where it is."""
    set_by_failures: bool = False
    """Whether so many items failed at the provider that only the interval's lower end is known."""
    poor_fit: bool = False
    """Whether the results stay between the floor and perfect without falling."""
    controls: tuple[ControlScore, ...] = ()
    """The controls that could be judged, those of the first round first."""
    cause: str | None = None
    """The control that reproduced the failure."""

    @property
    def smallest(self) -> int:
        """The smallest size that was graded."""
        return self.by_size[0].size

    @property
    def largest(self) -> int:
        """The largest size that was graded."""
        return self.by_size[-1].size

    @property
    def fitted_items(self) -> int:
        """How many items the curve rests on. Controls and items that failed at the provider are not among them."""
        return sum(score.items for score in self.by_size)

    @property
    def value_or_bound(self) -> float:
        """For ranking: the value, the largest size allowed if the horizon lies above it, or else the lower end."""
        return self.value or (self.largest if self.above_largest and not self.stopped_early else self.low)

    def figures(self) -> dict[str, float]:
        """Return the estimate under the names of the task's metrics."""
        return {
            "horizon": nan if self.value is None else self.value,
            "horizon_low": self.low,
            "horizon_high": self.high,
            "above_largest_size": self.above_largest and not self.stopped_early,
            "stopped_early": self.stopped_early,
            "below_smallest_size": self.below_smallest,
            "set_by_token_limits": self.set_by_limits,
            "set_by_failures": self.set_by_failures,
            "poor_fit": self.poor_fit,
            "horizon_or_bound": self.value_or_bound,
            **{f"set_by_{name}": name == self.cause for name in CONTROLS},
            # The second round's score, where there is one, replaces the first.
            **{f"control_{control.name}": control.accuracy for control in self.controls},
        }


def estimate_horizon(trials: Sequence[Trial], max_size: int = 0, roughness: float = ROUGHNESS) -> Horizon:
    """Estimate the horizon. A limited trial counts as wrong, and `set_by_limits` says if that decided it."""
    graded = fitted(trials)
    fit, by_size = fit_curve(graded, roughness, max_size), _score_sizes(graded)
    smallest, largest = by_size[0].size, by_size[-1].size
    unknown = Horizon(fit, by_size)
    if fit.flatness > _TOO_LIKELY_FLAT:
        return replace(unknown, poor_fit=True)

    def lower_end(fit: Fit) -> float:
        return 0 if _size_at(fit.low) < smallest else min(_size_at(fit.low), largest)

    value = 2**fit.centre
    above, below = value > largest, value < smallest
    failed = [trial for trial in trials if trial.failed and not trial.control]
    if failed and not below:
        # Had the failed items been wrong, the horizon would lie here. Failures must not raise a model above that.
        worst = fit_curve([*graded, *(trial for trial in failed if trial.size <= largest)], roughness)
        if worst.high < fit.low or (above and (2**worst.centre < largest or stopped_by_failures(trials))):
            return replace(unknown, low=lower_end(worst), set_by_failures=True)
    controls = score_controls(trials)
    at_horizon = min(graded, key=lambda trial: (abs(trial.size - value), trial.size))
    return replace(
        unknown,
        value=None if above or below else value,
        low=lower_end(fit),
        high=inf if _size_at(fit.high) > largest else max(_size_at(fit.high), smallest),
        above_largest=above,
        stopped_early=above and largest < max_size,
        below_smallest=below,
        set_by_limits=not above and _set_by_limits(graded, fit),
        controls=controls,
        cause=cause_of(controls, at_horizon.length),
    )


def stopped_by_failures(trials: Sequence[Trial]) -> list[Trial]:
    """Return the trials that are larger than all that were graded, which have therefore failed."""
    largest = max(trial.size for trial in fitted(trials))
    return [trial for trial in trials if trial.size > largest and not trial.control]


def describe_horizon(found: Horizon, ended_by: str = "token_budget") -> str:
    """Put an estimate and its cause into words."""
    (figure, interval), (_, cause) = describe_figure(found), describe_cause(found, ended_by)
    return figure + (f" ({interval})" if interval else "") + (f": {cause}" if cause else "")


def describe_figure(found: Horizon) -> tuple[str, str]:
    """Give the horizon and its 95% interval, or a bound in place of any number that the sizes tried cannot show."""
    low, high = describe_size(found.low), describe_size(found.high)
    if found.high < inf:
        interval = f"{low} to {high}" if found.low else f"at most {high}"
    else:
        interval = f"at least {low}" if found.low else "not known"
    if found.value:
        return describe_size(found.value), interval
    if found.poor_fit:
        return "no horizon", ""
    if found.above_largest and found.low == found.largest:
        return f"above {found.largest:,}, the largest tried", ""
    if found.above_largest and found.low:
        return interval, f"the lower end of its 95% interval; tried up to {found.largest:,}"
    return interval, ""


def describe_cause(found: Horizon, ended_by: str = "token_budget") -> tuple[str, str]:
    """Say what sets a horizon or a bound, in brief and in full. A control that is passed proves nothing."""
    if found.poor_fit:
        return "poor fit", "the results stay between guessing and perfect, and do not fall with size (poor fit)"
    if found.set_by_failures:
        return "set by failures", "failures at the provider set this bound, and not the model's answers"
    if found.set_by_limits:
        return "set by limits", "limits on the requests set this horizon, and not wrong answers"
    if found.stopped_early:
        return "stopped early", f"the search stopped early, so this is only a lower bound; raise {ended_by}"
    if missing := " or ".join(not_asked(found.controls)):
        results = " and ".join(f"{'failed' if one.fails else 'passed'} that of {one.name}" for one in found.controls)
        return "cause not tested", f"it had no control of {missing}, for lack of tokens, and {results}"
    if found.cause:
        return f"set by {found.cause}", _CAUSES[found.cause]
    if found.controls:
        return "no single cause", "no single control reproduced the failure"
    return ("cause not tested", "the cause was not tested") if found.value else ("", "")


def describe_size(size: float) -> str:
    """Round a size to the digits that matter."""
    return f"{size:,.1f}".removesuffix(".0") if size < 100 else f"{size:,.0f}"


def _size_at(doublings: float) -> float:
    """Undo log2, without the rounding error that would leave a size that was asked just outside its interval."""
    return round(2**doublings, 6)


def _set_by_limits(trials: Sequence[Trial], fit: Fit) -> bool:
    """Tell whether, without the limited trials, the horizon lies above its interval or above every size left."""
    answered = [trial for trial in trials if not trial.limited]
    if len(answered) == len(trials):
        return False
    return not answered or fit_curve(answered).centre > min(fit.high, log2(max(trial.size for trial in answered)))


def _score_sizes(trials: Sequence[Trial]) -> tuple[SizeScore, ...]:
    groups = {size: list(items) for size, items in groupby(per_item(trials), lambda item: item.size)}
    return tuple(
        SizeScore(size, items=len(items), accuracy=fmean(item.success for item in items), floor=items[0].floor)
        for size, items in groups.items()
    )
