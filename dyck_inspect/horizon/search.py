"""Chooses the items to ask next. The choice depends only on the results so far, so a retry repeats it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from math import log2
from typing import Any

from dyck_inspect.horizon.curve import Fit, Trial, fit_curve, fitted, per_item
from dyck_inspect.horizon.estimate import Horizon, estimate_horizon, stopped_by_failures
from dyck_inspect.horizon.items import Pool, Probe
from dyck_inspect.validation import InputError, as_typed, check_whole, settings_from

MIN_BUDGET = 20
MAX_BUDGET = 100_000

# Sizes come from one fixed ladder, so that two models meet the same items wherever they overlap.
_SIZES_PER_DOUBLING = 8
_CLIMB_BATCH = 8
_ROUNDS = 6
_MIN_BATCH = 16
_ITEMS_PER_CONTROL, _FEWEST_PER_CONTROL = 12, 8
# Controls are as hard as the items that the fit says the model fails 9 times in 10.
_LOG_ODDS_OF_FAILING = 2.2
# The search goes on testing whether the results fall at all until a flat line is less likely than this.
_FLATNESS_RULED_OUT = 0.02


@dataclass(frozen=True)
class HorizonSettings:
    """What to search, and how many items to spend. With `sizes`, a fixed grid replaces the search."""

    pool: Pool = field(default_factory=Pool)
    max_size: int = 4096
    budget: int = 200
    sizes: Sequence[int] | None = None

    def __post_init__(self) -> None:
        smallest, largest = self.pool.size_range
        check_whole("max_size", self.max_size, smallest + 1, largest)
        if self.sizes is not None:
            given = [int(part) if part.strip().isdecimal() else part for part in str(as_typed(self.sizes)).split(",")]
            sizes = tuple(check_whole("each of sizes", size, smallest, largest) for size in given)
            if len(set(sizes)) < len(sizes):
                raise InputError(f"sizes must list each size once, not {given}.")
            object.__setattr__(self, "sizes", sizes)
        check_whole("budget", self.budget, len(self.sizes) if self.sizes else MIN_BUDGET, MAX_BUDGET)


def search_from(arguments: Mapping[str, Any]) -> HorizonSettings:
    """Return the search that the arguments of `dyck_horizon` ask for."""
    return settings_from(HorizonSettings, {**arguments, "pool": settings_from(Pool, arguments)})


def next_probes(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the next batch, given all that was asked and what became of it. It is empty at the end."""
    left = settings.budget - len(asked)
    if settings.sizes:
        return _numbered(islice(cycle(settings.sizes), left), asked)
    if not asked:
        return _numbered(_climb(settings, settings.pool.size_range[0]), asked)
    graded = per_item(fitted(trials))
    if not graded or not left:
        return []
    top = max(probe.size for probe in asked)
    if len(stopped_by_failures(trials)) > 1:
        # One failure may be chance. More are a size that the provider cannot serve, and asking again only costs time.
        top = graded[-1].size
        settings = replace(settings, max_size=max(top, settings.pool.size_range[0] + 1))

    each = min(_ITEMS_PER_CONTROL, settings.budget // 10)
    kept_back = each * len(settings.pool.controls) if each >= _FEWEST_PER_CONTROL else 0
    if left == kept_back and (size := _size_for_controls(settings, estimate_horizon(trials))):
        return [Probe(size, number, control) for control in settings.pool.controls for number in range(each)]
    room = left - kept_back if left > kept_back else left
    return _numbered(_next_sizes(settings, top, graded)[:room], asked)


def _numbered(sizes: Iterable[int], asked: Sequence[Probe]) -> list[Probe]:
    """Take the next item of each size that has not been asked."""
    used = Counter(probe.size for probe in asked)
    probes = []
    for size in sizes:
        probes.append(Probe(size, used[size]))
        used[size] += 1
    return probes


def _size_for_controls(settings: HorizonSettings, found: Horizon) -> int | None:
    """Return a size at which the model mostly fails, if wrong answers have set a horizon."""
    if not found.value or found.set_by_limits:
        return None
    return _size_near(settings, found.fit.centre + min(2, max(0.5, _LOG_ODDS_OF_FAILING / found.fit.slope)))


def _next_sizes(settings: HorizonSettings, top: int, items: Sequence[Trial]) -> list[int]:
    """Climb while the largest size so far is not plainly too hard; then test for a fall; then find the crossing."""
    fit = fit_curve(items)
    may_be_flat = fit.flatness > _FLATNESS_RULED_OUT
    at_top = [item.success for item in items if item.size == top]
    if top < settings.max_size and 3 * sum(at_top) > len(at_top) and (may_be_flat or 2**fit.high > top):
        return _climb(settings, 2 * top)
    return _test_for_a_fall(settings, top, len(items)) if may_be_flat else _refine(settings, fit, items)


def _small_batch(settings: HorizonSettings) -> int:
    return min(_CLIMB_BATCH, max(2, settings.budget // 24 * 2))


def _climb(settings: HorizonSettings, start: int) -> list[int]:
    """Try two doublings."""
    return [min(size, settings.max_size) for size in (start, 2 * start)] * (_small_batch(settings) // 2)


def _test_for_a_fall(settings: HorizonSettings, top: int, done: int) -> list[int]:
    """Set the largest size so far against much smaller ones, in batches that grow while the doubt lasts."""
    spots = [top, _size_near(settings, log2(top) - 3), top, _size_near(settings, log2(top) - 4)]
    return list(islice(cycle(spots), max(_small_batch(settings), done // 4)))


def _refine(settings: HorizonSettings, fit: Fit, items: Sequence[Trial]) -> list[int]:
    """Ask at the crossing and to either side of it, where an item says most about place and slope."""
    smallest = settings.pool.size_range[0]
    bound = settings.max_size if 2**fit.low > settings.max_size else smallest if 2**fit.high < smallest else None
    if sum(item.size == bound for item in items) >= _MIN_BATCH:
        # There is no crossing to spend the rest of the budget on.
        return []
    reach = min(1.0, max(0.7 / fit.gentlest_slope, (fit.high - fit.low) / 4, 1 / _SIZES_PER_DOUBLING))
    spots = [_size_near(settings, fit.centre + offset * reach) for offset in (-1, 1, -0.4, 0.4)]
    sizes = list(islice(cycle(spots), max(_MIN_BATCH, settings.budget // _ROUNDS)))
    if max(item.size for item in items) < min(2 ** (fit.centre + 0.75), settings.max_size):
        # An interval stays open above the largest size tried, so one item goes well past the crossing.
        sizes[0] = _size_near(settings, fit.centre + 1)
    return sizes


def _size_near(settings: HorizonSettings, doublings: float) -> int:
    smallest = settings.pool.size_range[0]
    size = 2 ** (round(max(doublings, log2(smallest)) * _SIZES_PER_DOUBLING) / _SIZES_PER_DOUBLING)
    # Lengths stay even, so that every prefix leaves the same number of brackets open.
    step = 2 if settings.pool.axis == "length" else 1
    return min(int(step * round(size / step)), settings.max_size)


def possible_sizes(settings: HorizonSettings) -> set[int]:
    """Return every size that a search may ask, whatever the results."""
    steps = range(int(log2(settings.max_size) * _SIZES_PER_DOUBLING) + 1)
    return set(
        settings.sizes or [settings.max_size, *(_size_near(settings, step / _SIZES_PER_DOUBLING) for step in steps)]
    )
