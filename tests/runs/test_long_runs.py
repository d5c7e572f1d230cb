"""Retries, eval sets, regrading and shards, all through Inspect's own means."""

from collections import Counter

import pytest
from inspect_ai import eval_retry, eval_set
from inspect_ai.log import read_eval_log, write_eval_log

from conftest import ROOT, metrics
from fake_api import Reply

MODEL = "openai-api/fake/model"
CASES = [
    ("dyck_language", {"num_test_instances": 12}, 12, 7),
    ("dyck_horizon", {"budget": 32}, 32, 20),
]


def fail_once(api, after):
    def script(call):
        if len(api.calls) == after + 1:
            return Reply("The key was revoked.", status=401)
        return Reply(call.answer if len(call.item.symbols) < 60 else ")")

    api.script = script


def assert_each_asked_once(api, log, count):
    log = read_eval_log(log.location)
    assert log.status == "success"
    assert len({sample.id for sample in log.samples}) == len(log.samples) == count
    assert metrics(log)["n_correct"] + metrics(log)["n_wrong"] == count
    assert Counter(call.item.sequence for call in api.served) == Counter(s.metadata["sequence"] for s in log.samples)


@pytest.mark.parametrize("model", [MODEL, "openai/gpt-5"])
@pytest.mark.parametrize(("task", "args", "count", "after"), CASES)
@pytest.mark.slow
def test_eval_retry(run, api, model, task, args, count, after):
    fail_once(api, after)
    (log,) = eval_retry(run(task, model, args, status="error", max_samples=1).location)
    assert_each_asked_once(api, log, count)


@pytest.mark.parametrize(("task", "args", "count", "after"), CASES)
@pytest.mark.slow
def test_eval_set(api, tmp_path, task, args, count, after):
    fail_once(api, after)
    options = {"max_samples": 1, "max_retries": 1, "retry_attempts": 2, "retry_wait": 0.01}
    finished, (log,) = eval_set(f"dyck_inspect/{task}", str(tmp_path / "set"), model=MODEL, task_args=args, **options)
    assert finished
    assert_each_asked_once(api, log, count)


def test_a_lasting_500_ends_the_run(run, api):
    api.script = lambda call: Reply("Oops.", status=500)
    run("dyck_language", MODEL, {"num_test_instances": 1}, status="error", limit=1, max_retries=0)
    assert 1 <= len(api.calls) <= 3


def test_the_cache_saves_a_second_run(run, api):
    for _ in range(2):
        run("dyck_language_errors", MODEL, {"num_of_data": 3, "shots": 1}, cache=True)
    assert len(api.calls) == 3


def test_regrading(run, inspect):
    log = run("dyck_language", "dyck/shortcut", limit=10)
    inspect("score", log.location, "--scorer", "dyck_inspect/closers_match", "--action", "append", "--overwrite")
    assert metrics(read_eval_log(log.location), "closers_match") == metrics(log, "strict_match")


def test_regrading_a_horizon(run, inspect):
    log = run("dyck_horizon", "dyck/bounded", {"budget": 40})
    inspect("score", log.location, "--scorer", "dyck_inspect/closers_match", "--action", "overwrite", "--overwrite")
    assert metrics(read_eval_log(log.location)) == metrics(log)


def test_shards_merge(run, inspect, tmp_path):
    task, model = "dyck_language_errors", "dyck/shortcut"
    for shard, limit in enumerate([(0, 5), (5, 10)]):
        run(task, model, limit=limit, log_dir=str(tmp_path / f"run.shards/{shard}"))
    merged = tmp_path / "run.eval"
    inspect("log", "merge-shards", merged, "--task", f"dyck_inspect/{task}", "--model", model, "--sample-count", 10)
    assert metrics(read_eval_log(merged)) == pytest.approx(metrics(run(task, model, limit=10)))


@pytest.mark.parametrize("name", ["dyck-language-errors", "dyck-horizon"])
def test_a_retry_of_another_version_stops(api, tmp_path, name):
    (path,) = (ROOT / "tests/data/version3/study").glob(f"*_{name}_*.eval")
    old = read_eval_log(path)
    old.status, old.samples, old.eval.model = "error", old.samples[:-1], MODEL
    write_eval_log(old, tmp_path / "old.eval")
    (log,) = eval_retry(str(tmp_path / "old.eval"))
    assert log.status == "error"
    assert "a retry would mix the two" in log.error.message
    assert not api.calls
