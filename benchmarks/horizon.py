"""Checks the horizon's search, estimate and controls on simulated models whose horizon and weakness are known."""

import random
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import product
from math import exp, log2, sqrt
from statistics import mean

from dyck_inspect.brackets import max_depth
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import CONTROLS, Pool, Probe
from dyck_inspect.horizon.search import HorizonSettings, next_probes

RUNS = 400
SWEEP_SYMBOLS = 50 * sum(2**power for power in range(3, 13))
# On the length axis the default items grow no deeper than 32, and leave at most 20 open.
WEAKNESSES = {
    ("completion", "length"): {"length": [24, 100, 400, 1500], "depth": [8, 12, 16], "answer": [6, 9, 12]},
    ("completion", "depth"): {"length": [60, 100, 130, 1000], "depth": [8, 16, 64, 200], "answer": [6, 12, 48]},
    ("errors", "length"): {"length": [24, 100, 400, 1500], "depth": [8, 12, 16]},
    ("errors", "depth"): {"length": [100, 200, 300, 2000], "depth": [8, 16, 64, 200]},
}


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


def run_search(settings, is_right):
    """Run one whole search, and return its trials."""
    asked, trials = [], []
    while probes := next_probes(settings, asked, trials):
        asked += probes
        for probe in probes:
            floor = settings.pool.chance_level(probe)
            trials.append(Trial(probe.size, is_right(probe, floor), floor, control=probe.control))
    return trials


def search(curve, horizon, chance, settings):
    """Search a model whose success depends on the size alone. A control counts as large as its item."""
    return run_search(settings, lambda probe, floor: chance.random() < curve.success(probe.size, horizon, floor))


def search_weak_model(limits, curve, chance, settings):
    """Search a model that looks at each item, and loses track only where that passes all of its limits."""

    def is_right(probe, floor):
        item = settings.pool.item(probe)
        sizes = {"length": len(item.symbols), "depth": max_depth(item.symbols), "answer": len(item.target.split())}
        tracks = max(curve.tracks(sizes[name], limit) for name, limit in limits.items())
        return chance.random() < tracks + (1 - tracks) * floor

    return estimate_horizon(run_search(settings, is_right))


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
    for kind, axis in WEAKNESSES:
        named = causes_named(kind, axis, {"length": 100, "depth": 12}, 10)
        print(f"{kind} by {axis}, weak only past both length 100 and depth 12: {dict(named)}", flush=True)
    for hold in (None, 8):
        found = search_weak_model({"depth": 16}, Curve(None), random.Random(0), HorizonSettings(Pool(hold_depth=hold)))
        print(f"A stack of 16, with hold_depth={hold}: {describe_horizon(found)}")


def simulate(curve, runs, kind="completion"):
    """Return the root-mean-square error in doublings and the coverage, over horizons from 20 to 1,000."""
    chance = random.Random(0)
    errors, covered = [], []
    for _ in range(runs):
        horizon = 20 * 50 ** chance.random()
        found = estimate_horizon(search(curve, horizon, chance, HorizonSettings(Pool(kind))))
        errors.append(found.fit.centre - log2(horizon))
        # A poor fit leaves the interval wide open, which is no success here.
        covered.append(found.low <= horizon <= found.high and not found.poor_fit)
    return sqrt(mean(error**2 for error in errors)), mean(covered)


def symbols_sent(curve, runs):
    """Return the symbols that each search sends at a true horizon of 128."""
    chance, settings = random.Random(0), HorizonSettings()

    def length(trial):
        if not trial.control:
            return trial.size
        return len(settings.pool.item(Probe(trial.size, 0, trial.control)).symbols)

    return [sum(map(length, search(curve, 128, chance, settings))) for _ in range(runs)]


def poor_fits(share, runs, kind="completion"):
    """Return how often a model that is right equally often at every size gets `poor_fit`."""
    chance = random.Random(0)
    searches = (search(Flat(share), None, chance, HorizonSettings(Pool(kind))) for _ in range(runs))
    return mean(estimate_horizon(trials).poor_fit for trials in searches)


def report_estimates():
    print(f"{RUNS} searches a row; a sweep sends {SWEEP_SYMBOLS:,} symbols")
    for curve in [Curve(6), Curve(3), Curve(1.5), Curve(1), Curve(None), Curve(3, 0.9), Curve(3, 0.75)]:
        error, coverage = simulate(curve, RUNS)
        sent = symbols_sent(curve, RUNS // 4)
        print(f"{curve}: error {error:.3f}, coverage {coverage:.1%}, symbols {mean(sent):,.0f} (most {max(sent):,})")
    error, coverage = simulate(Curve(3), RUNS, "errors")
    print(f"kind=errors, {Curve(3)}: error {error:.3f}, coverage {coverage:.1%}")
    for share in (0.05, 0.3, 0.5, 0.75, 0.95):
        print(f"{Flat(share)}: poor fit {poor_fits(share, RUNS // 4):.0%}")


if __name__ == "__main__":
    parts = {"causes": report_causes, "estimates": report_estimates}
    for name in sys.argv[1:] or parts:
        parts[name]()
