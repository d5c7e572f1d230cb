"""`dyck run`, its suites and its estimate."""

import json
import shutil
from unittest.mock import Mock

import pytest
from filelock import FileLock
from studies import errors, study_fixture  # noqa: F401

from conftest import ROOT
from dyck_inspect.cli.running.cost import STORED_COUNTS, approximate_tokens, prompts_of
from dyck_inspect.cli.running.plan import tasks_for
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.tasks import TASKS
from fake_api import Reply

A, B, RAW = "openai-api/fake/a", "openai-api/fake/b", "openai-api-completions/fake/raw"
COMPLETION = {"task": {"raw": "dyck_language", "chat": "dyck_language_chat"}, "args": {"num_test_instances": 2}}


def test_a_study_grows_and_shrinks(study, api, tmp_path):
    assert "100.0%" in study("--temperature", "0.5", tasks=[COMPLETION]).stdout
    found = json.loads(study("--resume", "--temperature=0.5", "--json", model=f"{A},{RAW}", tasks=[COMPLETION]).stdout)
    assert [(call.body["model"], call.temperature) for call in api.calls] == [("a", 0.5)] * 2 + [("raw", 0.5)] * 2
    assert [table["task"] for table in found["tables"]] == ["dyck_language", "dyck_language_chat"]
    assert A not in study("--resume", "--temperature", "0.5", model=RAW, tasks=[COMPLETION]).stdout
    assert len(api.calls) == 4
    assert A in (tmp_path / "study/report.html").read_text(encoding="utf-8")


def test_a_bad_key_is_one_error_and_the_others_finish(study, api):
    api.script = lambda call: Reply("Wrong key.", status=401) if call.body["model"] == "b" else Reply(call.answer)
    result = study("--model", B, "--model", "nobody/model", "--retry-attempts", 1, fails=True)
    assert f"{A}  " in result.stdout
    assert result.stderr.count("Wrong key.") == 1
    assert "Traceback" not in result.stderr
    assert "nobody/model cannot be started" in result.stderr
    api.reset()
    study("--model", B, "--resume")
    assert [call.body["model"] for call in api.calls] == ["b"]


def test_the_providers_last_words_are_given_when_retries_run_out(study, api):
    api.script = lambda call: Reply("The GPU is on fire.", status=500)
    said = study("--max-retries", 0, "--retry-attempts", 0, tasks=[errors(3)], fails=True).stderr
    cause = said.splitlines()[-2]
    assert "The GPU is on fire." in cause
    assert "RetryError" not in cause


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--solver", "nope"], "nope"),
        (["--epochs", 2, "--epochs-reducer", "nope"], "nope"),
        (["--token-limit", "lots"], "lots"),
        (["--model-role", "grader=nobody/model"], "The grader cannot be started"),
        (["--log-dir", "run#2"], "has # in it"),
        (["--log-dir", "what?"], "has ? in it"),
        (["--log-dir", "a%20b"], "has %20 in it"),
        (["--log-dir", "s3://evals/run#2"], "has # in it"),
        (["--log-dir", "nowhere://evals"], "nowhere"),
        (["--log-dir", "own.yaml"], "is not a folder"),
        (["--log-dir", "own.yaml/logs"], "Cannot write to own.yaml/logs"),
    ],
)
def test_trouble_is_one_line_before_any_cost(study, api, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    said = study(*flags, fails=True).stderr.splitlines()
    (line,) = (line for line in said if line and not line.startswith("Running the suite"))
    assert message in line
    assert api.calls == []
    assert {path.name for path in tmp_path.iterdir()} <= {"own.yaml", "study"}


def test_a_folder_that_cannot_be_used_is_refused(study, api, tmp_path, monkeypatch):
    with FileLock(tmp_path / "study/.dyck-run.lock"):
        assert "in use by another dyck run" in study(fails=True).stderr
    (tmp_path / "study/report.html").write_text("mine")
    assert "is not a page of ours" in study(fails=True).stderr
    (shard := tmp_path / "sharded/run.shards/1").mkdir(parents=True)
    shutil.copy(ROOT / "tests/data/version3/default_cap.eval", shard)
    assert "holds shards" in study(log_dir=tmp_path / "sharded", fails=True).stderr
    monkeypatch.setattr("dyck_inspect.cli.running.suite_run.eval_set", Mock(side_effect=OSError(28, "No space left")))
    assert study(log_dir=tmp_path / "full", fails=True).stderr.endswith(": No space left\n")
    assert api.calls == []


def test_a_model_that_cannot_be_shown_or_read_is_refused(study, api):
    assert "a[/x] cannot be started" in study(model="openai-api/fake/a[/x]", fails=True).stderr
    assert "Add --model-role grader=" in study(tasks=[errors(1), errors(1, reader="model")], fails=True).stderr
    assert api.calls == []


def test_the_estimate_needs_no_model(study, api, tmp_path):
    price = {"input": 2, "output": 10, "input_cache_write": 0, "input_cache_read": 0}
    (tmp_path / "prices.json").write_text(json.dumps({A: price}))
    tasks = [COMPLETION, "dyck_bbh", {"task": "dyck_horizon", "args": {"max_size": 64, "budget": 60}}]
    flags = "--model", "hf/no/such-model", "--estimate", "--model-cost-config", tmp_path / "prices.json"
    found = json.loads(study(*flags, "--epochs", 2, "--json", tasks=tasks).stdout)
    own, bbh, horizon = found["tasks"][:3]
    assert [task["requests_max"] for task in (own, bbh, horizon)] == [4, 500, 120]
    assert 0 < horizon["input_tokens"] < horizon["input_tokens_max"]
    assert bbh["input_cost"] == bbh["input_tokens"] * 2 / 1e6
    assert bbh["cost_per_1000_output_tokens"] == 5
    assert found["input_tokens"] == 2 * sum(task["input_tokens"] for task in (own, bbh, horizon))
    assert found["input_cost"] is None
    priced, unpriced = study(*flags, tasks=tasks).stdout.split("hf/no/such-model:")
    assert "$" in priced
    assert "no price" not in priced
    assert "no price" in unpriced
    assert api.calls == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.yaml", "prices.json"]


@pytest.mark.parametrize(("task", "counted"), [("dyck_language", 82_000), ("dyck_language_errors", 16_000)])
def test_the_estimate_is_near_smollm2s_count(task, counted):
    assert sum(map(approximate_tokens, prompts_of(TASKS[task]()))) == pytest.approx(counted, rel=0.1)


@pytest.mark.parametrize(("task", "cot"), STORED_COUNTS)
def test_the_stored_counts(shared, task, cot):
    args = {"cot": cot} if task == "dyck_bbh" else {}
    prompts = prompts_of(TASKS[task](dataset=str(shared / task[5:] / "dyck_languages.json"), **args))
    assert (len(prompts), round(sum(map(approximate_tokens, prompts)) / len(prompts))) == STORED_COUNTS[task, cot]


def test_the_suites(dyck):
    assert SUITES == ("bilingual", "helm", "public", "quick", "standard", "synlogic")
    for name in SUITES:
        tasks = {task for is_raw in (True, False) for task, _ in tasks_for(load_suite(name), is_raw)}
        assert bool(tasks & {task for task, _ in STORED_COUNTS}) == (name == "public")
    quick = json.loads(dyck("run", "--model", A, "--suite", "quick", "--estimate", "--json").stdout)
    assert quick["requests_max"] <= 300


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the field `tasks`"),
        ("tasks: [", "own.yaml: while parsing"),
        ("task: [dyck_trace]", "has the field `task`"),
        ("{version: 2026-13-45, tasks: [dyck_trace]}", "own.yaml: month must be"),
        ("tasks: [{task: dyck_trace, args: 3}]", "`args` of task 1"),
        ("tasks: [dyck_trase]", "names the task 'dyck_trase'. Did you mean dyck_trace?"),
        ("tasks: [{task: dyck_trace, args: {lenght: 3}}]", "no argument lenght. Did you mean length?"),
        ("tasks: [{task: dyck_trace, args: {unknown: 3}}]", "no argument unknown. The choices are"),
        ("tasks: [dyck_trace, dyck_inspect/dyck_trace]", "twice"),
    ],
)
def test_bad_suites(dyck, tmp_path, text, message):
    (tmp_path / "own.yaml").write_text(text)
    assert message in dyck("run", "--model", A, "--suite", tmp_path / "own.yaml", "--estimate", fails=True).stderr


def test_a_suite_is_read_as_it_was_typed(dyck, tmp_path):
    suite = tmp_path / "suite.yaml"
    suite.write_text("tasks:\n  - task: dyck_trace\n    Task: dyck_language_errors\n")
    refused = dyck("run", "--suite", suite, "--model", "dyck/oracle", "--estimate", fails=True)
    assert "`task` comes a second time on line 3" in refused.stderr
    suite.write_text("tasks:\n  - {task: dyck_language_errors, args: {total_length: 040}}\n")
    assert "total_length=40" in dyck("run", "--suite", suite, "--model", "dyck/oracle", "--estimate").stdout
