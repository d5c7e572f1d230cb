"""Chooses the items that a horizon's search asks next. The same results so far always give the same choice."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from math import log2
from statistics import fmean
from typing import Any

from dyck_inspect.horizon.controls import needs_second_round, score_controls
from dyck_inspect.horizon.curve import Fit, Trial, fit_curve, fitted, per_item
from dyck_inspect.horizon.estimate import estimate_horizon, stopped_by_failures
from dyck_inspect.horizon.items import Pool, Probe
from dyck_inspect.validation import InputError, check_whole, settings_from

MIN_BUDGET = 20
MAX_BUDGET = 100_000
MAX_GRID_SIZES = 256
MAX_SYMBOLS_IN_ALL = 100_000_000

# Sizes come from one fixed ladder, so that two models meet the same items wherever they overlap.
_SIZES_PER_DOUBLING = 8
_CLIMB_BATCH = 8
_ROUNDS = 6
_MIN_BATCH = 16
_ITEMS_PER_CONTROL, _FEWEST_PER_CONTROL = 12, 8
# Controls are as hard as the items that the fit says the model fails 9 times in 10.
_LOG_ODDS_OF_FAILING = 2.2
# The second round of controls is half a doubling harder than the first.
_GROWTH = 2**0.5
# Controls wait until the fit has had this many items, or until they are all that the budget has left.
_ITEMS_BEFORE_CONTROLS = 48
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
            object.__setattr__(self, "sizes", _checked_sizes(self.sizes, smallest, largest))
        check_whole("budget", self.budget, len(self.sizes) if self.sizes else MIN_BUDGET, MAX_BUDGET)
        symbols = self.budget * fmean(self.pool.usual_shape(size).length for size in self.sizes or [self.max_size])
        if symbols > MAX_SYMBOLS_IN_ALL:
            raise InputError(
                f"budget={self.budget:,} could ask {symbols:,.0f} symbols in all, and the limit is "
                f"{MAX_SYMBOLS_IN_ALL:,}. Lower budget, or {'sizes' if self.sizes else 'max_size'}."
            )

    @property
    def largest(self) -> int:
        """The largest size that may be asked."""
        return max(self.sizes or [self.max_size])


def _checked_sizes(given: object, smallest: int, largest: int) -> tuple[int, ...]:
    """Return the sizes of a fixed grid, which may be given as numbers, as text, or as one text with commas."""
    parts = given if isinstance(given, Collection) and not isinstance(given, str) else str(given).split(",")
    # One more than the limit is enough to refuse it, however long a range is.
    texts = [str(part).strip() for part in islice(parts, MAX_GRID_SIZES + 1)]
    if not 0 < len(texts) <= MAX_GRID_SIZES:
        raise InputError(f"sizes must list from 1 to {MAX_GRID_SIZES} sizes.")
    sizes = [check_whole("each of sizes", int(text) if text.isdecimal() else text, smallest, largest) for text in texts]
    if len(set(sizes)) < len(sizes):
        raise InputError(f"sizes must list each size once, not {sizes}.")
    return tuple(sizes)


def search_from(arguments: Mapping[str, Any]) -> HorizonSettings:
    """Return the search that the arguments of `dyck_horizon` ask for."""
    return settings_from(HorizonSettings, {**arguments, "pool": settings_from(Pool, arguments)})


def next_probes(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the next batch, given all that was asked and what became of it. It is empty at the end."""
    left = settings.budget - len(asked)
    if settings.sizes:
        return numbered(islice(cycle(settings.sizes), left), asked)
    if not asked:
        return numbered(_climb(settings, settings.pool.size_range[0]), asked)
    graded = per_item(fitted(trials))
    if not graded or not left:
        return []
    top = max(probe.size for probe in asked if not probe.control)
    if len(stopped_by_failures(trials)) > 1:
        # One failure may be chance. More are a size that the provider cannot serve, and asking again only costs time.
        top = graded[-1].size
        settings = replace(settings, max_size=max(top, settings.pool.size_range[0] + 1))

    stops = _stops_for_controls(settings)
    if left in stops and (controls := _next_controls(settings, asked, trials)):
        return controls
    # Once the controls have been asked, all that is left goes to the fit.
    kept_back = 0 if any(probe.control for probe in asked) else max((stop for stop in stops if stop < left), default=0)
    return numbered(_next_sizes(settings, top, graded)[: left - kept_back], asked)


def numbered(sizes: Iterable[int], asked: Sequence[Probe]) -> list[Probe]:
    """Take the next item of each size that has not been asked."""
    used = Counter(probe.size for probe in asked if not probe.control)
    probes = []
    for size in sizes:
        probes.append(Probe(size, used[size]))
        used[size] += 1
    return probes


def _items_per_control(settings: HorizonSettings) -> int:
    return min(_ITEMS_PER_CONTROL, settings.budget // 10)


def _stops_for_controls(settings: HorizonSettings) -> list[int]:
    """Return how much of the budget is left at each point where a round of controls may start."""
    if _items_per_control(settings) < _FEWEST_PER_CONTROL:
        return []
    one_round = _items_per_control(settings) * len(settings.pool.controls)
    return [one_round, 2 * one_round] if settings.budget - 2 * one_round >= _ITEMS_BEFORE_CONTROLS else [one_round]


def _next_controls(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the first round if wrong answers have set a horizon, and the second if the first left the cause open."""
    if first_round := [probe for probe in asked if probe.control]:
        size = round(_GROWTH * first_round[0].size)
        if size > settings.max_size or not needs_second_round(score_controls(trials)):
            return []
        return [probe._replace(size=size, grown_from=probe.size) for probe in first_round]
    found = estimate_horizon(trials)
    if not found.value or found.set_by_limits:
        return []
    size = _size_near(settings, found.fit.centre + min(2, max(0.5, _LOG_ODDS_OF_FAILING / found.fit.slope)))
    numbers = range(_items_per_control(settings))
    return [Probe(size, number, control) for control in settings.pool.controls for number in numbers]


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
