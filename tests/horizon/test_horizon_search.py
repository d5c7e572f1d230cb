import random
from dataclasses import replace
from math import inf

import pytest

from benchmarks.horizon import (
    REPLIES,
    SWEEP_SYMBOLS,
    Curve,
    Flat,
    search,
    search_dear_model,
    share_spent,
    simulate,
    symbols_sent,
)
from dyck_inspect.horizon.estimate import estimate_horizon
from dyck_inspect.horizon.items import Pool, Probe
from dyck_inspect.horizon.search import next_probes
from dyck_inspect.horizon.settings import HorizonSettings


@pytest.mark.parametrize(("curve", "largest_error"), [(Curve(None), 0.06), (Curve(6), 0.05), (Curve(3, 0.75), 0.25)])
@pytest.mark.slow
def test_error_and_coverage(curve, largest_error):
    """A rough check. The benchmark has enough runs to hold the coverage to 95%."""
    accuracy = simulate(curve, runs=20)
    assert accuracy.error <= largest_error
    assert accuracy.coverage >= 0.85


def test_the_interval_is_closed_when_the_climb_stops_at_the_horizon():
    chance = random.Random(0)
    assert all(estimate_horizon(search(Curve(3), 64, chance, HorizonSettings())).high < inf for _ in range(10))


def test_a_tenth_of_a_sweep():
    assert max(symbols_sent(Curve(3), runs=5)) <= SWEEP_SYMBOLS / 10


@pytest.mark.parametrize("budget", [20, 47, 80, 120, 200])
def test_the_budget_is_spent_exactly(budget):
    assert len(search(Curve(3), 100, random.Random(0), HorizonSettings(budget=budget))) == budget


@pytest.mark.parametrize(("kind", "axis"), [("completion", "length"), ("errors", "length"), ("errors", "depth")])
def test_the_search_tells_a_flat_model_from_a_bound(kind, axis):
    weak, middling, strong = (
        estimate_horizon(search(Flat(share), None, random.Random(0), HorizonSettings(Pool(kind, axis), 4096)))
        for share in (0.03, 0.5, 0.97)
    )
    assert weak.below_smallest
    assert middling.poor_fit
    assert strong.above_largest
    assert [found.figures()["horizon_or_bound"] for found in (weak, middling, strong)] == [0, 0, 4096]


def test_identical_epochs_change_neither_the_search_nor_the_interval():
    settings = HorizonSettings(budget=60, token_budget=None)
    once = search(Curve(3), 100, random.Random(0), settings)
    once = [replace(trial, item=str(number)) for number, trial in enumerate(once)]
    assert estimate_horizon(once * 5) == estimate_horizon(once)
    for done in (4, 12, 28, 44):
        asked = [Probe(trial.size, 0) for trial in once[:done]]
        assert next_probes(settings, asked, once[:done] * 5) == next_probes(settings, asked, once[:done]) != []


@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize(("horizon", "tokens"), [(200, 500_000), (5000, 3_000_000), (10**6, 1_000_000)])
def test_a_search_keeps_to_its_tokens_however_its_replies_grow(reply, horizon, tokens):
    settings = HorizonSettings(token_budget=tokens)
    trials, _ = search_dear_model(horizon, random.Random(0), settings, REPLIES[reply])
    assert 0.5 < share_spent(trials, settings) < 1.1
