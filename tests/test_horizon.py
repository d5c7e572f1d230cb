import random
from math import inf, isnan

import pytest
from inspect_ai import eval

from benchmarks.horizon import SWEEP_SYMBOLS, Curve, search, simulate, symbols_sent
from conftest import metrics
from dyck_inspect import InputError
from dyck_inspect.evals.horizon import dyck_horizon
from dyck_inspect.horizon.estimate import Trial, describe_horizon, estimate_horizon
from dyck_inspect.horizon.search import HorizonSettings
from fake_api import Reply


def trials(shares, floor=0.0, count=200):
    return [Trial(size, n < share * count, floor) for size, share in shares.items() for n in range(count)]


@pytest.mark.parametrize("slope", [1.5, 6])
def test_error_and_coverage(slope):
    error, coverage = simulate(Curve(slope), runs=100)
    assert error <= 0.15
    assert 0.92 <= coverage <= 0.98


def test_the_interval_is_closed_when_the_climb_stops_at_the_horizon():
    chance = random.Random(0)
    assert all(estimate_horizon(search(Curve(3), 64, chance, HorizonSettings())).high < inf for _ in range(30))


def test_a_tenth_of_a_sweep():
    assert max(symbols_sent(Curve(3), runs=10)) <= SWEEP_SYMBOLS / 10


@pytest.mark.parametrize("budget", [20, 47, 200])
def test_the_budget_is_spent_exactly(budget):
    assert len(search(Curve(3), 100, random.Random(0), HorizonSettings(budget=budget))) == budget


def test_the_fit_allows_for_the_floor():
    found = estimate_horizon(trials({16: 0.85, 32: 0.625, 64: 0.4}, floor=0.25))
    assert found.value == pytest.approx(32, rel=0.02)


def test_a_step_gets_the_gap_as_its_interval():
    found = estimate_horizon(trials({32: 1, 64: 1, 128: 0, 256: 0}))
    assert 64 < found.low < 72
    assert 114 < found.high < 128


def test_bounds_are_not_numbers():
    above, below = estimate_horizon(trials({8: 1, 64: 0.9})), estimate_horizon(trials({8: 0.1, 16: 0}))
    assert (above.value, above.low, above.high, above.above_largest) == (None, 64, inf, True)
    assert (below.value, below.low, below.high, below.below_smallest) == (None, 0, 8, True)
    assert "at least 64" in describe_horizon(above)


def test_a_few_cut_offs_do_not_set_the_horizon():
    stray = [Trial(32, 0, 0, limited=True)] * 3
    assert not estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}) + stray).set_by_limits


@pytest.mark.parametrize(("kind", "axis", "true"), [("completion", "length", 128), ("errors", "depth", 12)])
def test_finds_a_simulated_horizon(run, kind, axis, true):
    log = run("dyck_horizon", "dyck/bounded", {"kind": kind, "axis": axis}, model_args={"horizon": true, "axis": axis})
    figures = metrics(log)
    assert figures["horizon"] == pytest.approx(true, rel=0.15)
    assert figures["horizon_low"] < figures["horizon"] < figures["horizon_high"]
    assert (log.results.headline.metric, len(log.samples)) == ("horizon", 200)


def test_two_models_share_a_task_and_its_items():
    oracle, shortcut = eval(dyck_horizon(max_size=64), model=["dyck/oracle", "dyck/shortcut"])
    assert isnan(metrics(oracle)["horizon"])
    assert (metrics(oracle)["above_largest_size"], metrics(oracle)["horizon_low"]) == (1, 64)
    assert (metrics(shortcut)["below_smallest_size"], metrics(shortcut)["horizon_high"]) == (1, 8)
    ours, theirs = ({sample.id: sample.input for sample in log.samples} for log in (oracle, shortcut))
    assert {ours[name] == theirs[name] for name in ours.keys() & theirs.keys()} == {True}
    assert len(ours) < 100


@pytest.mark.parametrize("sizes", [[8, 16, 33], ["8", "16", "33"], "8,16,33"])
def test_a_fixed_grid(run, sizes):
    asked = [sample.metadata["length"] for sample in run("dyck_horizon", args={"sizes": sizes, "budget": 10}).samples]
    assert [asked.count(size) for size in (8, 16, 33)] == [4, 3, 3]


def test_epochs(run):
    figures = metrics(run("dyck_horizon", "dyck/bounded", {"budget": 24}, epochs=2))
    assert figures["n_correct"] + figures["n_wrong"] == 48


@pytest.mark.parametrize(
    ("failure", "count"),
    [(Reply("maximum context length", status=400), "n_context_overflow"), (Reply("", "length"), "n_cut_off")],
)
def test_limits_that_set_the_horizon(run, api, failure, count):
    api.script = lambda call: failure if len(call.item.symbols) > 50 else Reply(call.answer)
    figures = metrics(run("dyck_horizon", "openai-api/fake/model", {"budget": 72}))
    assert (figures["set_by_token_limits"], figures["n_wrong"]) == (1, 0)
    assert figures[count] > 0
    assert 42 < figures["horizon"] < 60


@pytest.mark.parametrize(
    "args",
    [
        *({"kind": "closers"}, {"axis": "width"}, {"max_size": 4}, {"max_size": 100_001}, {"budget": 0}),
        *({"sizes": []}, {"sizes": [4]}, {"sizes": [8, 8]}, {"sizes": "8-16"}, {"budget": 1, "sizes": [8, 16]}),
    ],
)
def test_bad_arguments(args):
    with pytest.raises(InputError, match=next(iter(args))):
        dyck_horizon(**args)
