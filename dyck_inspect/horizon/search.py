"""Chooses the items that a horizon's search asks next. The same results so far always give the same choice."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from math import inf, log2

import numpy as np

from dyck_inspect.core.sampling import seeded
from dyck_inspect.horizon.controls import needs_second_round, score_controls
from dyck_inspect.horizon.costs import expected_tokens, most_tokens, tokens_spent
from dyck_inspect.horizon.curve import Beliefs, Floats, Trial, draw_beliefs, fitted, per_item
from dyck_inspect.horizon.estimate import estimate_horizon, stopped_by_failures
from dyck_inspect.horizon.items import Probe
from dyck_inspect.horizon.settings import HorizonSettings

# Sizes come from one fixed ladder, so that two models meet the same items wherever they overlap.
_SIZES_PER_DOUBLING = 8
# Nothing is known yet of what the first items cost, so a small budget starts with fewer.
_FIRST_ITEMS, _TOKENS_FOR_A_FIRST_ITEM = 8, 125_000
_LONGEST_STRIDE, _FAILURES_OF_A_SIZE = 8, 3
_FEWEST_BATCHES = 8
# A batch costs at most three times what was spent so far, and 15% of what is left or 5% of all.
_TIMES_SPENT, _SHARE_OF_REST, _SHARE_OF_ALL = 3, 0.15, 0.05
# One reply may be this many times as long as expected, and must not overrun the tokens by much even then.
_BAD_LUCK = 1.8
# To learn whether the results fall at all is worth this many times as much as to learn where.
_WORTH_OF_FLATNESS = 8
# The last tokens are not spent on items that teach less than this share of what the best would, for their cost.
_LEAST_WORTH = 0.3
_ITEMS_AT_A_BOUND = 16
# An item twice as long has to teach a fifth more, however cheap it is.
_THRIFT = 0.25

_ITEMS_PER_CONTROL, _FEWEST_PER_CONTROL = 12, 8
# Controls are as hard as the items that the fit says the model fails 9 times in 10.
_LOG_ODDS_OF_FAILING = 2.2
# The second round of controls is half a doubling harder than the first.
_GROWTH = 2**0.5
# Controls wait until the fit has had this many items, or until they are all that the budget has left.
_ITEMS_BEFORE_CONTROLS = 48
# They are also due when this share of the tokens is left, and a round may take the second share.
_TOKENS_LEFT_FOR_CONTROLS, _TOKENS_FOR_A_ROUND = 0.45, 0.25


def next_probes(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the next batch, given all that was asked and what became of it. It is empty at the end."""
    left, all_tokens = settings.budget - len(asked), settings.token_budget or inf
    if settings.sizes:
        return unasked_probes(islice(cycle(settings.sizes), left), asked)
    if not asked:
        sizes = [min(settings.pool.size_range[0] << number // 2, settings.largest) for number in range(_FIRST_ITEMS)]
        return unasked_probes(sizes[: int(min(_FIRST_ITEMS, max(2, all_tokens / _TOKENS_FOR_A_FIRST_ITEM)))], asked)
    if not fitted(trials) or not left:
        return []
    # With several epochs an item is paid for several times, so the tokens are counted for one epoch.
    epochs = len(trials) / len(asked)
    all_tokens, spent = all_tokens / epochs, tokens_spent(trials) / epochs
    stops = _stops_for_controls(settings)
    are_tokens_low = spent > (1 - _TOKENS_LEFT_FOR_CONTROLS) * all_tokens
    if stops and (left in stops or (are_tokens_low and left >= stops[0])):
        allowance = min(all_tokens - spent, _TOKENS_FOR_A_ROUND * all_tokens)
        if controls := _within(allowance, _next_controls(settings, asked, trials), settings, trials):
            return controls
    # Once the controls have been asked, all that is left goes to the fit.
    kept_back = 0 if any(probe.control for probe in asked) else max((stop for stop in stops if stop < left), default=0)
    count = min(left - kept_back, max(_FIRST_ITEMS, settings.budget // _FEWEST_BATCHES))
    return unasked_probes(islice(_best_sizes(settings, trials, left, spent, all_tokens), count), asked)


def unasked_probes(sizes: Iterable[int], asked: Sequence[Probe]) -> list[Probe]:
    """Take the next item of each size that has not been asked."""
    used = Counter(probe.size for probe in asked if not probe.control)
    probes = []
    for size in sizes:
        probes.append(Probe(size, used[size]))
        used[size] += 1
    return probes


def _best_sizes(
    settings: HorizonSettings, trials: Sequence[Trial], items_left: int, spent: float, all_tokens: float
) -> Iterator[int]:
    """Yield the size that teaches most for its cost, imagine its result, and choose again, until the batch is full."""
    pool, items = settings.pool, per_item(fitted(trials))
    failed = [trial.size for trial in stopped_by_failures(trials)]
    # One failure may be chance. More may be a size that the provider cannot serve, so the least of them is tried again.
    reach = _LONGEST_STRIDE * items[-1].size
    if len(failed) > 1:
        reach = min(failed) if failed.count(min(failed)) < _FAILURES_OF_A_SIZE else items[-1].size
    steps = range(round(log2(reach) * _SIZES_PER_DOUBLING) + 1)
    sizes = sorted({_size_near(settings, step / _SIZES_PER_DOUBLING) for step in steps})
    rng, floors = seeded(pool.seed, len(items)), np.array([pool.chance_level(Probe(size, 0)) for size in sizes])
    beliefs = draw_beliefs(items, np.array(sizes), floors, rng)
    if _is_at_a_bound(settings, items, beliefs):
        return
    lengths = [pool.usual_shape(size).length for size in sizes]
    tokens, most, tokens_left = expected_tokens(trials, lengths), most_tokens(trials, lengths), all_tokens - spent
    # An item also uses up its share of the budget of items. Where that is all that matters, the shorter is preferred.
    shares = (np.array(sizes) / min(2 ** np.median(beliefs.centres), sizes[-1])) ** _THRIFT
    costs = tokens + shares * tokens_left / items_left if settings.token_budget else shares
    for_batch = min(_TIMES_SPENT * spent, max(_SHARE_OF_REST * tokens_left, _SHARE_OF_ALL * all_tokens))
    weights = np.full(len(beliefs.centres), 1 / len(beliefs.centres))
    while for_batch > 0 and tokens_left > 0:
        worth = _gains(beliefs, weights) / costs
        fits = (most <= tokens_left) & (most * _BAD_LUCK <= tokens_left + _SHARE_OF_ALL * all_tokens)
        best = int(np.argmax(worth * fits))
        if not fits[best] or worth[best] < _LEAST_WORTH * worth.max():
            return
        yield sizes[best]
        if len(failed) > 1 and sizes[best] > items[-1].size:
            return
        for_batch, tokens_left = for_batch - tokens[best], tokens_left - most[best]
        chances = beliefs.chances[best]
        weights = weights * (chances if rng.random_sample() < chances @ weights else 1 - chances)
        weights /= weights.sum()


def _gains(beliefs: Beliefs, weights: Floats) -> Floats:
    """Return, for each size, how much one result is expected to cut the doubt about the crossing and the fall."""
    right = beliefs.chances @ weights
    offsets, flatness = (values - values @ weights for values in (beliefs.centres, beliefs.is_flat))
    on_centre, on_flatness = ((beliefs.chances @ (weights * values)) ** 2 for values in (offsets, flatness))
    gains: Floats = on_centre / (offsets**2 @ weights + 1e-9) + _WORTH_OF_FLATNESS * on_flatness
    return gains / (right * (1 - right))


def _is_at_a_bound(settings: HorizonSettings, items: Sequence[Trial], beliefs: Beliefs) -> bool:
    """Tell whether the crossing plainly lies outside the sizes, so that there is nothing to spend the rest on."""
    low, high = 2 ** np.quantile(beliefs.centres, [0.025, 0.975])
    smallest = settings.pool.size_range[0]
    bound = settings.largest if low > settings.largest else smallest if high < smallest else None
    return beliefs.is_flat.mean() < 0.02 and sum(item.size == bound for item in items) >= _ITEMS_AT_A_BOUND


def _stops_for_controls(settings: HorizonSettings) -> list[int]:
    """Return how many items are left at each point where a round of controls may start."""
    if _items_per_control(settings) < _FEWEST_PER_CONTROL:
        return []
    one_round = _items_per_control(settings) * len(settings.pool.controls)
    return [one_round, 2 * one_round] if settings.budget - 2 * one_round >= _ITEMS_BEFORE_CONTROLS else [one_round]


def _items_per_control(settings: HorizonSettings) -> int:
    return min(_ITEMS_PER_CONTROL, settings.budget // 10)


def _next_controls(settings: HorizonSettings, asked: Sequence[Probe], trials: Sequence[Trial]) -> list[Probe]:
    """Return the first round if wrong answers have set a horizon, and the second if the first left the cause open."""
    if earlier := [probe for probe in asked if probe.control]:
        size = round(_GROWTH * earlier[0].size)
        is_due = asked[-1].control and not asked[-1].grown_from and needs_second_round(score_controls(trials))
        return [one._replace(size=size, grown_from=one.size) for one in earlier if is_due and size <= settings.largest]
    found = estimate_horizon(trials)
    if not found.value or found.set_by_limits:
        return []
    size = _size_near(settings, found.fit.centre + min(2, max(0.5, _LOG_ODDS_OF_FAILING / found.fit.slope)))
    numbers = range(_items_per_control(settings))
    return [Probe(size, number, control) for control in settings.pool.controls for number in numbers]


def _within(tokens: float, probes: list[Probe], settings: HorizonSettings, trials: Sequence[Trial]) -> list[Probe]:
    """Leave out the dearest controls until the rest fit. A second round shows nothing unless it is whole."""
    lengths = {one.control: settings.pool.shape(one).length for one in probes if one.number == 0}
    costs = most_tokens(trials, list(lengths.values())) * _items_per_control(settings)
    kept = [name for name, cost in zip(lengths, costs, strict=True) if costs[costs <= cost].sum() <= tokens]
    return [one for one in probes if one.control in kept and (kept == list(lengths) or not one.grown_from)]


def _size_near(settings: HorizonSettings, doublings: float) -> int:
    smallest = settings.pool.size_range[0]
    size = 2 ** (round(max(doublings, log2(smallest)) * _SIZES_PER_DOUBLING) / _SIZES_PER_DOUBLING)
    # Lengths stay even, so that every prefix leaves the same number of brackets open.
    step = 2 if settings.pool.axis == "length" else 1
    return min(int(step * round(size / step)), settings.largest)
