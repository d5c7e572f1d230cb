import json
from math import isnan

import pytest
from inspect_ai import eval

from conftest import metrics
from dyck_inspect import InputError
from dyck_inspect.horizon.items import CONTROLS
from dyck_inspect.scorers.horizon_metric import horizon as horizon_metric
from dyck_inspect.tasks import dyck_horizon
from fake_api import Reply


def header(log):
    """The metrics that the viewer shows above a run."""
    return list(log.results.scores[0].metrics)[:5]


def test_failed_items_are_named_and_not_fitted(run, api, warnings):
    api.script = lambda call: Reply(status=401) if len(api.calls) == 1 else Reply(call.answer)
    log = run("dyck_horizon", "openai-api/fake/model", {"sizes": [8, 16], "budget": 8}, fail_on_error=False)
    assert metrics(log)["n_correct"] == 7
    assert metrics(log)["n_wrong"] == 0
    assert any("1 of the items failed" in warning for warning in warnings)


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
    assert len(log.samples) == 80
    assert log.results.headline.metric == "horizon_or_bound"
    assert header(log)[:4] == ["horizon_or_bound", f"set_by_{axis}", "horizon_low", "horizon_high"]
    assert "horizon" not in header(log)
    assert figures["horizon_or_bound"] == figures["horizon"]
    assert log.eval.headline_metric.metric in horizon_metric()([])


@pytest.mark.slow
def test_two_models_share_a_task_and_its_items():
    oracle, counter = eval(dyck_horizon(max_size=64), model=["dyck/oracle", "dyck/counter"])
    assert isnan(metrics(oracle)["horizon"])
    assert metrics(oracle)["horizon_low"] == 64
    assert header(oracle)[:3] == ["horizon_or_bound", "above_largest_size", "horizon_high"]
    assert metrics(counter)["horizon_high"] == 8
    assert header(counter)[:3] == ["horizon_or_bound", "below_smallest_size", "horizon_high"]
    ours, theirs = ({sample.id: sample.input for sample in log.samples} for log in (oracle, counter))
    assert {ours[name] == theirs[name] for name in ours.keys() & theirs.keys()} == {True}
    assert len(ours) < 100


@pytest.mark.parametrize("sizes", [[8, 16, 33], ["8", "16", "33"], "8,16,33"])
def test_a_fixed_grid(run, sizes):
    asked = [sample.metadata["length"] for sample in run("dyck_horizon", args={"sizes": sizes, "budget": 10}).samples]
    assert [asked.count(size) for size in (8, 16, 33)] == [4, 3, 3]


@pytest.mark.slow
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
    log = run("dyck_horizon", "openai-api/fake/model", {"budget": 72})
    figures = metrics(log)
    assert figures["set_by_token_limits"] == 1
    assert header(log)[1] == "set_by_token_limits"
    assert figures["n_wrong"] == 0
    assert figures[count] > 0
    assert 42 < figures["horizon"] < 60


def test_prompts_that_the_server_cut_set_the_horizon_as_a_limit(run, api):
    def cut_at_1000_tokens(call):
        tokens = len(call.item.symbols) + 100
        return Reply(call.answer if tokens < 1000 else ")", input_tokens=min(tokens, 1000))

    api.script = cut_at_1000_tokens
    log = run("dyck_horizon", "openai-api/fake/model", {"sizes": [64, 512, 910, 990], "budget": 16})
    assert not any("prompt_cut" in sample.metadata for sample in log.samples)
    assert metrics(log)["set_by_token_limits"] == 1


@pytest.mark.parametrize(
    "args",
    [
        *({"kind": "closers"}, {"axis": "width"}, {"max_size": 4}, {"max_size": 100_001}, {"budget": 0}),
        *({"hold_depth": 1}, {"hold_depth": 8, "axis": "depth"}, {"hold_answer": 2, "kind": "errors"}),
        *({"sizes": []}, {"sizes": [4]}, {"sizes": [8, 8]}, {"sizes": "8-16"}, {"budget": 1, "sizes": [8, 16]}),
        *({"sizes": range(8, 10**12)}, {"budget": 10**7}, {"budget": 100_000, "sizes": [100_000]}),
    ],
)
def test_bad_arguments(args):
    with pytest.raises(InputError, match=next(iter(args))):
        dyck_horizon(**args)


def test_failures_set_a_bound_and_stop_the_climb(run, api, dyck, warnings, tmp_path):
    api.script = lambda call: Reply(status=401) if len(call.item.symbols) > 20 else Reply(call.answer)
    figures = metrics(run("dyck_horizon", "openai-api/fake/model", {"budget": 48}, fail_on_error=False))
    assert figures["set_by_failures"] == 1
    assert figures["above_largest_size"] == 0
    assert 8 <= figures["horizon_or_bound"] <= 20
    assert len(api.calls) - len(api.served) <= 12
    assert "failures at the provider set this bound" in warnings[-1]
    run("dyck_horizon", args={"sizes": [64], "budget": 8})
    overview = dyck("report", tmp_path / "logs", "--overview").stdout
    assert "above 64, the largest tried" in overview
    assert "failed at the provider; set by failures]" in overview


@pytest.mark.parametrize(
    ("fails", "options", "flag"),
    [
        pytest.param(lambda symbols: len(symbols) > 20, {}, "set_by_failures", id="all large items fail"),
        pytest.param(lambda symbols: len(symbols) > 20 and symbols[0] != "(", {}, "set_by_failures", id="most fail"),
        pytest.param(lambda symbols: False, {"limit": 7}, "above_largest_size", id="--limit is no failure"),
    ],
)
def test_the_log_of_a_fixed_grid_agrees_with_the_report(run, api, dyck, fails, options, flag):
    api.script = lambda call: Reply(status=401) if fails(call.item.symbols) else Reply(call.answer)
    args = {"sizes": [8, 16, 64], "budget": 30}
    log = run("dyck_horizon", "openai-api/fake/model", args, fail_on_error=False, **options)
    reported = json.loads(dyck("report", log.location, "--json").stdout)["tables"][0]["runs"][0]
    shared = ["horizon_or_bound", "horizon_low", "above_largest_size", "set_by_failures"]
    assert metrics(log)[flag] == 1
    assert {name: metrics(log)[name] for name in shared} == {name: reported[name] for name in shared}


def test_a_provider_that_fails_for_good_gives_no_claim_that_the_model_passed(run, api):
    api.script = lambda call: Reply(status=401) if len(api.served) >= 2 else Reply(call.answer)
    log = run("dyck_horizon", "openai-api/fake/model", {"budget": 20}, fail_on_error=False)
    assert isnan(metrics(log)["horizon"])
    assert metrics(log)["above_largest_size"] == 0


@pytest.mark.parametrize(
    ("args", "options", "name"),
    [({}, {"limit": 12}, "--limit"), ({"budget": 20}, {}, "budget"), ({"token_budget": 3000}, {}, "token_budget")],
)
def test_a_search_that_ends_early_says_what_to_raise(run, dyck, warnings, args, options, name):
    log, again = (run("dyck_horizon", args=args, **options) for _ in range(2))
    assert header(log)[:2] == ["horizon_or_bound", "stopped_early"]
    assert not metrics(log)["above_largest_size"]
    assert warnings[-1].endswith(f"only a lower bound; raise {name}.")
    assert f"lower bound; raise {name}." in " ".join(dyck("report", log.location).output.split())
    gate = dyck("report", again.location, "--baseline", log.location, fails=True)
    assert f"stopped early; raise {name}" in gate.output


def test_two_bounds_differ_in_points(run, dyck):
    logs = [run("dyck_horizon", args={"max_size": 16, "budget": 20}).location for _ in range(2)]
    assert json.loads(dyck("report", *logs, "--json").stdout)["tables"][0]["comparisons"][0]["unit"] == "points"
    assert "doublings  " not in dyck("report", *logs).output


@pytest.mark.parametrize("is_counted", [True, False])
def test_reasoning_and_epochs_count_towards_the_tokens(run, api, is_counted):
    counts = {"input_tokens": 100 * is_counted, "output_tokens": 900 * is_counted}
    api.script = lambda call: Reply(call.answer, reasoning="think " * 900, **counts)
    run("dyck_horizon", "openai-api/fake/model", {"token_budget": 30_000}, epochs=2)
    assert 12 <= len(api.served) <= 32
