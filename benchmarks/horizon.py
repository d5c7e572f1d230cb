"""Checks the horizon's search and estimate on simulated models whose true horizon is known."""

import random
from dataclasses import dataclass
from math import exp, log2, sqrt
from statistics import mean

from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import estimate_horizon
from dyck_inspect.horizon.items import chance_level
from dyck_inspect.horizon.search import HorizonSettings, next_probes

RUNS = 400
SWEEP_SYMBOLS = 50 * sum(2**power for power in range(3, 13))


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


def search(curve, horizon, chance, settings):
    """Run one whole search, and return its trials."""
    asked, trials = [], []
    while probes := next_probes(settings, asked, trials):
        asked += probes
        for size, _ in probes:
            floor = chance_level(settings.kind, settings.axis, size)
            right = chance.random() < curve.success(size, horizon, floor)
            trials.append(Trial(size, right, floor))
    return trials


def simulate(curve, runs, kind="completion"):
    """Return the root-mean-square error in doublings and the coverage, over horizons from 20 to 1,000."""
    chance = random.Random(0)
    errors, covered = [], []
    for _ in range(runs):
        horizon = 20 * 50 ** chance.random()
        found = estimate_horizon(search(curve, horizon, chance, HorizonSettings(kind=kind)))
        errors.append(found.fit.centre - log2(horizon))
        # A poor fit leaves the interval wide open, which is no success here.
        covered.append(found.low <= horizon <= found.high and not found.poor_fit)
    return sqrt(mean(error**2 for error in errors)), mean(covered)


def symbols_sent(curve, runs):
    """Return the symbols that each search sends at a true horizon of 128."""
    chance = random.Random(0)
    return [sum(trial.size for trial in search(curve, 128, chance, HorizonSettings())) for _ in range(runs)]


def poor_fits(share, runs, kind="completion"):
    """Return how often a model that is right equally often at every size gets `poor_fit`."""
    chance = random.Random(0)
    searches = (search(Flat(share), None, chance, HorizonSettings(kind=kind)) for _ in range(runs))
    return mean(estimate_horizon(trials).poor_fit for trials in searches)


def main():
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
    main()
