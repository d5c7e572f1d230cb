"""Checks the horizon's search, estimate and controls on simulated models whose horizon and weakness are known."""

import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import exp, log2, sqrt
from statistics import mean, median
from typing import NamedTuple

from dyck_inspect.core.brackets import max_depth
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import CONTROLS, MAX_LENGTH, Pool
from dyck_inspect.horizon.search import next_probes
from dyck_inspect.horizon.settings import HorizonSettings
from dyck_inspect.report.comparing.paired import horizon_difference

RUNS = 400
SWEEP_SYMBOLS = 50 * sum(2**power for power in range(3, 13))
# On the length axis the default items grow no deeper than 32, and leave at most 20 open.
WEAKNESSES = {
    ("completion", "length"): {"length": [24, 100, 400, 1500], "depth": [8, 12, 16], "answer": [6, 9, 12]},
    ("completion", "depth"): {"length": [60, 100, 130, 1000], "depth": [8, 16, 64, 200], "answer": [6, 12, 48]},
    ("errors", "length"): {"length": [24, 100, 400, 1500], "depth": [8, 12, 16]},
    ("errors", "depth"): {"length": [100, 200, 300, 2000], "depth": [8, 16, 64, 200]},
}
DEAR_HORIZONS = 3000, 7000, 14_000
REPLIES = {
    "grow with the size": lambda length: 500 + 8 * length,
    "grow with its square": lambda length: 500 + length**2 / 50,
    "stay long": lambda length: 60_000,
    "shrink": lambda length: 100_000 * (8 / length) ** 0.3,
}
# Models that fail only where an item is past both limits, so that no single cause is true.
JOINT_LIMITS = [{"length": 100, "depth": 12}, {"length": 64, "depth": 8}, {"length": 400, "depth": 16}]


@dataclass(frozen=True)
class Curve:
    slope: float | None
    """Per doubling. None is a step."""
    ceiling: float = 1.0

    def success(self, size, horizon, floor):
        return floor + (1 - floor) * self.tracks(size, horizon)

    def tracks(self, size, horizon):
        """Return the chance of tracking an item, which is one half at the horizon."""
        if self.slope is None:
            return float(size <= horizon)
        return self.ceiling / (1 + (2 * self.ceiling - 1) * exp(self.slope * log2(size / horizon)))


@dataclass(frozen=True)
class Flat:
    """Right equally often at every size."""

    share: float

    def success(self, size, horizon, floor):
        return self.share


class Accuracy(NamedTuple):
    """How well many searches found their horizons. The error and the width are in doublings."""

    error: float
    coverage: float
    width: float


@lru_cache(maxsize=20_000)
def measures(pool, probe):
    """Return an item's length, its depth and the length of its answer."""
    item = pool.item(probe)
    return {"length": len(item.symbols), "depth": max_depth(item.symbols), "answer": len(item.target.split())}


def run_search(settings, is_right, reply_tokens=lambda length: 10, batches=None):
    """Run one whole search, and return its trials. A prompt takes 60 tokens, and one for each symbol."""
    pool, asked, trials = settings.pool, [], []
    while probes := next_probes(settings, asked, trials):
        asked += probes
        if batches is not None and not probes[0].control:
            batches.append(len(probes))
        for probe in probes:
            floor, length = pool.chance_level(probe), pool.shape(probe).length
            success, tokens = is_right(probe, floor), 60 + length + reply_tokens(length)
            trials.append(Trial(probe.size, success, floor, control=probe.control, length=length, tokens=tokens))
    return trials


def search(curve, horizon, chance, settings, **costs):
    """Search a model whose success depends on the size alone. A control counts as large as its item."""
    return run_search(
        settings, lambda probe, floor: chance.random() < curve.success(probe.size, horizon, floor), **costs
    )


def search_weak_model(limits, curve, chance, settings):
    """Search a model that looks at each item, and loses track only where that passes all of its limits."""

    def is_right(probe, floor):
        sizes = measures(settings.pool, probe)
        tracks = max(curve.tracks(sizes[name], limit) for name, limit in limits.items())
        return chance.random() < tracks + (1 - tracks) * floor

    return estimate_horizon(run_search(settings, is_right), settings.largest)


def causes_named(kind, axis, limits, runs, budget=200):
    """Count what is named in searches of a model, at each slope. A search that finds no horizon has no cause."""
    named = Counter()
    for curve, seed in product([Curve(None), Curve(6), Curve(3)], range(runs)):
        settings = HorizonSettings(Pool(kind, axis, seed), budget=budget)
        found = search_weak_model(limits, curve, random.Random(f"{limits} {curve} {seed}"), settings)
        named[found.cause or ("none" if found.value else "no horizon")] += 1
    return named


def report_causes():
    for budget in (200, 80):
        total = Counter()
        for (kind, axis), weaknesses in WEAKNESSES.items():
            for cause, limits in weaknesses.items():
                named = sum((causes_named(kind, axis, {cause: limit}, 4, budget) for limit in limits), Counter())
                print(f"budget {budget}, {kind} by {axis}, weak in {cause} at {limits}: {dict(named)}", flush=True)
                for name, count in named.items():
                    total["true" if name == cause else "wrong" if name in CONTROLS else name] += count
        print(
            f"budget {budget}, {total.total()} searches:",
            {name: f"{n / total.total():.1%}" for name, n in total.items()},
        )
    for limits in JOINT_LIMITS:
        for kind, axis in WEAKNESSES:
            named = causes_named(kind, axis, limits, 10)
            print(f"{kind} by {axis}, weak only past both of {limits}: {dict(named)}", flush=True)
    for hold in (None, 8):
        found = search_weak_model({"depth": 16}, Curve(None), random.Random(0), HorizonSettings(Pool(hold_depth=hold)))
        print(f"A stack of 16, with hold_depth={hold}: {describe_horizon(found)}")


def simulate(curve, runs, kind="completion"):
    """Search horizons from 20 to 1,000. Return the root-mean-square error, the coverage and the median width."""
    chance = random.Random(0)
    errors, covered, widths = [], [], []
    for _ in range(runs):
        horizon = 20 * 50 ** chance.random()
        found = estimate_horizon(search(curve, horizon, chance, HorizonSettings(Pool(kind))), MAX_LENGTH)
        errors.append(found.fit.centre - log2(horizon))
        # A poor fit leaves the interval wide open, which is no success here.
        covered.append(found.low <= horizon <= found.high and not found.poor_fit)
        widths.append(found.fit.high - found.fit.low)
    return Accuracy(error=sqrt(mean(error**2 for error in errors)), coverage=mean(covered), width=median(widths))


def symbols_sent(curve, runs):
    """Return the symbols that each search sends at a true horizon of 128."""
    chance = random.Random(0)
    return [sum(trial.length for trial in search(curve, 128, chance, HorizonSettings())) for _ in range(runs)]


def poor_fits(share, runs, kind="completion"):
    """Return how often a model that is right equally often at every size gets `poor_fit`."""
    chance = random.Random(0)
    searches = (search(Flat(share), None, chance, HorizonSettings(Pool(kind))) for _ in range(runs))
    return mean(estimate_horizon(trials).poor_fit for trials in searches)


def describe(accuracy):
    return f"error {accuracy.error:.3f}, coverage {accuracy.coverage:.1%}, width {accuracy.width:.3f}"


def report_estimates():
    print(f"{RUNS} searches a row; a sweep sends {SWEEP_SYMBOLS:,} symbols")
    for curve in [Curve(6), Curve(3), Curve(1.5), Curve(1), Curve(None), Curve(3, 0.9), Curve(3, 0.75)]:
        accuracy, sent = simulate(curve, RUNS), symbols_sent(curve, RUNS // 4)
        print(f"{curve}: {describe(accuracy)}, symbols {mean(sent):,.0f} (most {max(sent):,})", flush=True)
    print(f"kind=errors, {Curve(3)}: {describe(simulate(Curve(3), RUNS, 'errors'))}")
    for share in (0.05, 0.3, 0.5, 0.75, 0.95):
        print(f"{Flat(share)}: poor fit {poor_fits(share, RUNS // 4):.0%}")


def search_dear_model(horizon, chance, settings, reply=REPLIES["grow with the size"]):
    """Search a model that reasons, and return its trials and its number of batches."""
    batches = []
    costs = {"reply_tokens": lambda length: reply(length) * chance.lognormvariate(0, 0.3), "batches": batches}
    return search(Curve(3, 0.99), horizon, chance, settings, **costs), len(batches)


def share_spent(trials, settings):
    return sum(trial.tokens for trial in trials) / settings.token_budget


def report_dear_models(runs=1000, settings=HorizonSettings()):  # noqa: B008
    """Rank three models whose horizons are all moved by one random factor."""
    chance, seen = random.Random(0), defaultdict(list)
    for _ in range(runs):
        factor, found = 2 ** chance.uniform(-0.3, 0.3), []
        for horizon in (factor * horizon for horizon in DEAR_HORIZONS):
            trials, batches = search_dear_model(horizon, chance, settings)
            found.append(estimate_horizon(trials, settings.largest))
            seen["intervals that cover the truth"].append(found[-1].low <= horizon <= found[-1].high)
            seen["more than a tenth over their tokens"].append(share_spent(trials, settings) > 1.1)
            seen["share of the tokens spent"].append(share_spent(trials, settings))
            seen["stopped early"].append(found[-1].stopped_early)
            seen["batches"].append(batches)
        weak, middle, top = found
        seen["in the right order"].append(weak.value_or_bound < middle.value_or_bound < top.value_or_bound)
        # As in the report, a bound is told from a horizon only if it lies above that one's whole interval.
        is_apart = horizon_difference(top.fit, middle.fit).lower > 0 if top.value else top.low >= middle.high
        seen["the top two told apart"].append(is_apart)
        seen["squared error"].append((top.fit.centre - log2(horizon)) ** 2)
    error = sqrt(mean(seen.pop("squared error")))
    print(f"{runs} trials of {settings.token_budget:,} tokens: error at the top {error:.3f}")
    print(*(f"  {name}: {mean(map(float, values)):.3f}" for name, values in seen.items()), sep="\n", flush=True)


def report_bills(runs=100):
    """Hold the search to its tokens under each way that replies can grow, and see how much a larger search reuses."""
    chance, settings = random.Random(0), HorizonSettings()
    for name, reply in REPLIES.items():
        searches = (search_dear_model(100 * 300 ** chance.random(), chance, settings, reply) for _ in range(runs))
        shares = [share_spent(trials, settings) for trials, _ in searches]
        print(f"Replies that {name}: {mean(shares):.0%} of the tokens on average, and at most {max(shares):.0%}")
    reused = [share_reused(horizon, seed) for horizon in DEAR_HORIZONS for seed in range(runs // 4)]
    print(f"With twice the tokens, a cache saves {mean(reused):.0%} of what the first search cost")


def share_reused(horizon, seed):
    """Search one model twice. It gives the same reply whenever it meets the same item, as it does from a cache."""

    def asked_by(settings):
        paid = {}

        def is_right(probe, floor):
            chance = random.Random(f"{seed} {probe}")
            paid[probe] = REPLIES["grow with the size"](settings.pool.shape(probe).length) * chance.lognormvariate(
                0, 0.3
            )
            return chance.random() < Curve(3, 0.99).success(probe.size, horizon, floor)

        run_search(settings, is_right, lambda length: paid[next(reversed(paid))])
        return paid

    first, second = (asked_by(HorizonSettings(token_budget=tokens)) for tokens in (3_000_000, 6_000_000))
    return sum(first[probe] for probe in first.keys() & second.keys()) / sum(first.values())


if __name__ == "__main__":
    parts = {"causes": report_causes, "estimates": report_estimates, "dear": report_dear_models, "bills": report_bills}
    for name in sys.argv[1:] or parts:
        parts[name]()
