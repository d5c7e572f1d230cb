"""Chooses the sizes to ask next. The choice depends only on the results so far, so a retry repeats it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log2

from dyck_inspect.horizon.estimate import Trial, fit_curve
from dyck_inspect.horizon.items import HORIZON_KINDS, size_range
from dyck_inspect.sampling.stretches import AXES, Axis
from dyck_inspect.validation import MAX_SEED, InputError, check_choice, check_whole

Probe = tuple[int, int]
"""A size, and the index of an item of that size."""

MIN_BUDGET = 20
MAX_BUDGET = 100_000

# Sizes come from one fixed ladder, so that two models meet the same items wherever they overlap.
_RUNGS_PER_DOUBLING = 8
_CLIMB_BATCH = 8
_ROUNDS = 6
_MIN_BATCH = 16


@dataclass(frozen=True)
class HorizonSettings:
    """What to search, and how many items to spend. With `sizes`, a fixed grid replaces the search."""

    kind: str = "completion"
    axis: Axis = "length"
    max_size: int = 4096
    budget: int = 200
    sizes: tuple[int, ...] | None = None
    seed: int = 42

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, HORIZON_KINDS)
        check_choice("axis", self.axis, AXES)
        smallest, largest = size_range(self.kind, self.axis)
        check_whole("max_size", self.max_size, smallest + 1, largest)
        check_whole("seed", self.seed, 0, MAX_SEED)
        if self.sizes is not None:
            for size in self.sizes:
                check_whole("each of sizes", size, smallest, largest)
            if not self.sizes or len(set(self.sizes)) < len(self.sizes):
                raise InputError(f"sizes must list one or more sizes, each once, not {list(self.sizes)}.")
        check_whole("budget", self.budget, len(self.sizes) if self.sizes else MIN_BUDGET, MAX_BUDGET)


def next_probes(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the next batch, given all that was asked and all that was graded. It is empty at the end."""
    left = settings.budget - len(asked)
    used = Counter(size for size, _ in asked)
    if settings.sizes:
        sizes = [settings.sizes[turn % len(settings.sizes)] for turn in range(left)]
    elif asked and not trials:
        sizes = []
    else:
        sizes = _climb(settings, used, trials) or _refine(settings, trials)
    probes = []
    for size in sizes[:left]:
        probes.append((size, used[size]))
        used[size] += 1
    return probes


def _climb(settings: HorizonSettings, used: Counter[int], trials: Sequence[Trial]) -> list[int]:
    """Try the next two doublings, until the largest size so far fails half the time."""
    batch = min(_CLIMB_BATCH, max(2, settings.budget // 24 * 2))
    top = max(used, default=0)
    at_top = [trial.success for trial in trials if trial.size == top]
    has_refined = used.total() > batch * len(used) / 2
    if top and (top == settings.max_size or has_refined or 2 * sum(at_top) <= len(at_top)):
        return []
    start = 2 * top or size_range(settings.kind, settings.axis)[0]
    return [min(size, settings.max_size) for size in (start, 2 * start)] * (batch // 2)


def _refine(settings: HorizonSettings, trials: Sequence[Trial]) -> list[int]:
    """Ask at the crossing and to either side of it, where an item says most about place and slope."""
    fit = fit_curve(trials)
    smallest = size_range(settings.kind, settings.axis)[0]
    bound = settings.max_size if 2**fit.low > settings.max_size else smallest if 2**fit.high < smallest else None
    if sum(trial.size == bound for trial in trials) >= _MIN_BATCH:
        # There is no crossing to spend the rest of the budget on.
        return []
    reach = min(1.0, max(0.7 / fit.gentlest_slope, (fit.high - fit.low) / 4, 1 / _RUNGS_PER_DOUBLING))
    rungs = [_rung(settings, fit.centre + offset * reach) for offset in (-1, 1, -0.4, 0.4)]
    batch = max(_MIN_BATCH, settings.budget // _ROUNDS)
    sizes = [rungs[turn % len(rungs)] for turn in range(batch)]
    if max(trial.size for trial in trials) < min(2 ** (fit.centre + 0.75), settings.max_size):
        # An interval stays open above the largest size tried, so one item goes well past the crossing.
        sizes[0] = _rung(settings, fit.centre + 1)
    return sizes


def _rung(settings: HorizonSettings, doublings: float) -> int:
    smallest = size_range(settings.kind, settings.axis)[0]
    size = 2 ** (round(max(doublings, log2(smallest)) * _RUNGS_PER_DOUBLING) / _RUNGS_PER_DOUBLING)
    # Lengths stay even, so that every prefix leaves the same number of brackets open.
    step = 2 if settings.axis == "length" else 1
    return min(int(step * round(size / step)), settings.max_size)
