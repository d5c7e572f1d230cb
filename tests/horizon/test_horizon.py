import json
import random
import re
from dataclasses import replace
from math import inf, isnan

import pytest
from inspect_ai import eval

from benchmarks.horizon import SWEEP_SYMBOLS, Curve, Flat, search, search_weak_model, simulate, symbols_sent
from conftest import metrics
from dyck_inspect import InputError
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import CONTROLS, Pool, Probe
from dyck_inspect.horizon.search import HorizonSettings, next_probes
from dyck_inspect.metrics import horizon as horizon_metric
from dyck_inspect.tasks import dyck_horizon
from fake_api import Reply


def trials(shares, floor=0.0, count=200):
    return [Trial(size, n < share * count, floor) for size, share in shares.items() for n in range(count)]


@pytest.mark.parametrize(("curve", "largest_error"), [(Curve(6), 0.05), (Curve(3, 0.75), 0.25)])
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
    assert describe_horizon(above) == "above 64, the largest tried"
    unsure = describe_horizon(estimate_horizon(trials({8: 1, 32: 0.9, 64: 0.65}, count=20)))
    assert re.fullmatch(r"at least [\d.]+ \(the lower end of its 95% interval; tried up to 64\)", unsure)


def test_the_horizon_is_halfway_to_perfect_whatever_the_ceiling():
    found = estimate_horizon(
        trials({size: Curve(3, 0.75).tracks(size, 100) for size in (8, 16, 32, 64, 128, 256, 512)})
    )
    assert found.value == pytest.approx(100, rel=0.03)
    assert found.fit.ceiling == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("shares", [[0.3] * 4, [0.5] * 4, [0.55] * 4, [0.75] * 4, [0.3, 0.4, 0.6, 0.7]])
def test_results_that_do_not_fall_give_no_horizon(shares):
    found = estimate_horizon(trials(dict(zip([16, 64, 256, 1024], shares, strict=True)), count=40))
    assert (found.poor_fit, found.value, found.low, found.high) == (True, None, 0, inf)
    assert not (found.above_largest or found.below_smallest)
    assert "poor fit" in describe_horizon(found)


@pytest.mark.parametrize(("kind", "axis"), [("completion", "length"), ("errors", "length"), ("errors", "depth")])
def test_the_search_tells_a_flat_model_from_a_bound(kind, axis):
    weak, middling, strong = (
        estimate_horizon(search(Flat(share), None, random.Random(0), HorizonSettings(Pool(kind, axis))))
        for share in (0.03, 0.5, 0.97)
    )
    assert (weak.below_smallest, middling.poor_fit, strong.above_largest) == (True, True, True)
    assert [found.figures()["horizon_or_bound"] for found in (weak, middling, strong)] == [0, 0, 4096]


def test_identical_epochs_change_neither_the_search_nor_the_interval():
    settings = HorizonSettings(budget=60)
    once = search(Curve(3), 100, random.Random(0), settings)
    once = [replace(trial, item=str(number)) for number, trial in enumerate(once)]
    assert estimate_horizon(once * 5) == estimate_horizon(once)
    for done in (4, 12, 28, 44):
        asked = [Probe(trial.size, 0) for trial in once[:done]]
        assert next_probes(settings, asked, once[:done] * 5) == next_probes(settings, asked, once[:done]) != []


def test_a_horizon_outside_the_sizes_is_fitted_there():
    below, above = (estimate_horizon(trials({64: share, 128: share})).fit for share in (0, 1))
    assert below.centre < 5
    assert above.centre > 8


def test_failed_items_are_named_and_not_fitted(run, api, warnings):
    api.script = lambda call: Reply(status=401) if len(api.calls) == 1 else Reply(call.answer)
    log = run("dyck_horizon", "openai-api/fake/model", {"sizes": [8, 16], "budget": 8}, fail_on_error=False)
    assert (metrics(log)["n_correct"], metrics(log)["n_wrong"]) == (7, 0)
    assert any("1 of the items failed" in warning for warning in warnings)


def test_a_few_cut_offs_do_not_set_the_horizon():
    stray = [Trial(32, 0, 0, limited=True)] * 3
    assert not estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}) + stray).set_by_limits


@pytest.mark.parametrize(("kind", "axis", "true"), [("completion", "length", 128), ("errors", "depth", 12)])
def test_finds_a_simulated_horizon(run, warnings, kind, axis, true):
    args = {"kind": kind, "axis": axis, "budget": 80}
    log = run("dyck_horizon", "dyck/bounded", args, model_args={"horizon": true, "axis": axis})
    figures = metrics(log)
    assert figures["horizon"] == pytest.approx(true, rel=0.25)
    assert [name for name in CONTROLS if figures[f"set_by_{name}"]] == [axis]
    assert ("control_answer" in figures) == (kind == "completion")
    assert warnings[-1].endswith(f"{axis} alone is enough to make it fail.")
    assert figures["horizon_low"] < figures["horizon"] < figures["horizon_high"]
    assert (log.results.headline.metric, len(log.samples)) == ("horizon_or_bound", 80)
    assert figures["horizon_or_bound"] == figures["horizon"]
    assert log.eval.headline_metric.metric in horizon_metric()([])


def test_two_models_share_a_task_and_its_items():
    oracle, counter = eval(dyck_horizon(max_size=64), model=["dyck/oracle", "dyck/counter"])
    assert isnan(metrics(oracle)["horizon"])
    assert (metrics(oracle)["above_largest_size"], metrics(oracle)["horizon_low"]) == (1, 64)
    assert (metrics(counter)["below_smallest_size"], metrics(counter)["horizon_high"]) == (1, 8)
    ours, theirs = ({sample.id: sample.input for sample in log.samples} for log in (oracle, counter))
    assert {ours[name] == theirs[name] for name in ours.keys() & theirs.keys()} == {True}
    assert len(ours) < 100


@pytest.mark.parametrize("sizes", [[8, 16, 33], ["8", "16", "33"], "8,16,33"])
def test_a_fixed_grid(run, sizes):
    asked = [sample.metadata["length"] for sample in run("dyck_horizon", args={"sizes": sizes, "budget": 10}).samples]
    assert [asked.count(size) for size in (8, 16, 33)] == [4, 3, 3]


def test_epochs(run):
    once, twice = (run("dyck_horizon", "dyck/bounded", {"budget": 24}, epochs=epochs) for epochs in (1, 2))
    assert metrics(twice)["n_correct"] + metrics(twice)["n_wrong"] == 48
    assert {sample.id for sample in once.samples} == {sample.id for sample in twice.samples}
    assert metrics(once)["horizon_low"] == metrics(twice)["horizon_low"] > 0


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
        *({"hold_depth": 1}, {"hold_depth": 8, "axis": "depth"}, {"hold_answer": 2, "kind": "errors"}),
        *({"sizes": []}, {"sizes": [4]}, {"sizes": [8, 8]}, {"sizes": "8-16"}, {"budget": 1, "sizes": [8, 16]}),
    ],
)
def test_bad_arguments(args):
    with pytest.raises(InputError, match=next(iter(args))):
        dyck_horizon(**args)


@pytest.mark.parametrize(
    ("kind", "axis", "limits", "cause"),
    [
        ("completion", "length", {"depth": 16}, "depth"),
        ("completion", "length", {"answer": 9}, "answer"),
        ("completion", "depth", {"length": 100}, "length"),
        ("completion", "depth", {"length": 130}, "length"),
        ("errors", "length", {"depth": 12}, "depth"),
        ("completion", "length", {"length": 100, "depth": 12}, None),
    ],
)
def test_the_true_cause_is_named(kind, axis, limits, cause):
    found = search_weak_model(limits, Curve(None), random.Random(0), HorizonSettings(Pool(kind, axis)))
    assert (found.cause, bool(found.value)) == (cause, True)
    assert ("no single control reproduced" in describe_horizon(found)) == (cause is None)


def test_a_stack_has_no_horizon_by_length_once_the_depth_is_held():
    found = search_weak_model({"depth": 16}, Curve(None), random.Random(0), HorizonSettings(Pool(hold_depth=8)))
    assert (found.above_largest, found.controls) == (True, ())


def test_controls_stay_out_of_the_fit_and_need_room():
    searched = search(Curve(3), 100, random.Random(0), HorizonSettings())
    assert [trial.control for trial in searched[-37:]] == [None, *(name for name in CONTROLS for _ in range(12))]
    assert estimate_horizon(searched).fit == estimate_horizon(searched[:-36]).fit
    small = estimate_horizon(search(Curve(3), 100, random.Random(0), HorizonSettings(budget=79)))
    assert describe_horizon(small).endswith("the cause was not tested")


def test_a_control_that_a_limit_ended_names_no_cause():
    controls = [Trial(64, 0, 0, limited=name == "length", control=name) for name in CONTROLS for _ in range(12)]
    assert estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}) + controls).controls == ()


def test_failures_set_a_bound_and_stop_the_climb(run, api, dyck, warnings, tmp_path):
    api.script = lambda call: Reply(status=401) if len(call.item.symbols) > 20 else Reply(call.answer)
    figures = metrics(run("dyck_horizon", "openai-api/fake/model", {"budget": 48}, fail_on_error=False))
    assert [figures[name] for name in ("set_by_failures", "above_largest_size", "horizon_or_bound")] == [1, 0, 16]
    assert len(api.calls) - len(api.served) == 4
    assert "failures at the provider set this bound" in warnings[-1]
    run("dyck_horizon", args={"sizes": [64], "budget": 8})
    report = json.loads(dyck("report", tmp_path / "logs", "--json").stdout)
    assert [(cell["score"], cell["best"]) for cell in report["overview"]] == [
        ("above 64, the largest tried*", True),
        ("at least 16 [4 failed; set by failures]", False),
    ]


def test_failures_in_place_of_wrong_answers_raise_no_model():
    lost = [replace(trial, failed=not trial.success) for trial in trials({16: 1, 32: 0.5, 64: 0.1}, count=40)]
    found = estimate_horizon(lost)
    assert (found.set_by_failures, found.value_or_bound < 32) == (True, True)
    strays = [Trial(size, 0, 0, failed=True) for size in (16, 32, 64)]
    assert estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}, count=40) + strays).value
