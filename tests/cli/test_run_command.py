"""`dyck run`, its suites and its estimate."""

import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
import yaml
from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries

from dyck_inspect import InputError
from dyck_inspect.cli.estimate import STORED_COUNTS, approximate_tokens, prompts_of
from dyck_inspect.cli.options import parse_options
from dyck_inspect.cli.study import tasks_for
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.tasks import TASKS
from fake_api import Reply

A, B, RAW = "openai-api/fake/a", "openai-api/fake/b", "openai-api-completions/fake/raw"
COMPLETION = {"task": {"raw": "dyck_language", "chat": "dyck_language_chat"}, "args": {"num_test_instances": 2}}


@pytest.fixture
def study(dyck, tmp_path):
    def run_suite(*flags, tasks=(COMPLETION,), fails=False):
        (tmp_path / "own.yaml").write_text(yaml.safe_dump({"version": 3, "tasks": list(tasks)}))
        where = "--suite", tmp_path / "own.yaml", "--log-dir", tmp_path / "study", "--no-log-realtime"
        return dyck("run", *where, *flags, fails=fails)

    return run_suite


def test_a_study_grows_and_shrinks(study, api, tmp_path):
    assert "100.0%" in study("--model", A, "--temperature", "0.5").stdout
    found = json.loads(study("--model", f"{A},{RAW}", "--temperature=0.5", "--json").stdout)
    assert [(call.body["model"], call.temperature) for call in api.calls] == [("a", 0.5)] * 2 + [("raw", 0.5)] * 2
    assert [table["task"] for table in found["tables"]] == ["dyck_language", "dyck_language_chat"]
    assert "temperature 0.5" in found["methods"]
    assert A not in study("--model", RAW, "--temperature", "0.5").stdout
    assert len(api.calls) == 4
    assert RAW in (tmp_path / "study/report.html").read_text(encoding="utf-8")


def test_a_bad_key_is_one_error_and_the_others_finish(study, api):
    api.script = lambda call: (
        Reply("Incorrect API key.", status=401) if call.body["model"] == "b" else Reply(call.answer)
    )
    result = study("--model", B, "--model", "nobody/model", "--model", A, "--retry-attempts", 1, fails=True)
    assert f"{A}  " in result.stdout
    assert (result.stderr.count("Incorrect API key"), result.stderr.count("Traceback")) == (1, 0)
    assert "nobody/model cannot be started" in result.stderr
    api.reset()
    study("--model", B, "--model", A)
    assert [call.body["model"] for call in api.calls] == ["b", "b"]


def test_failed_samples_are_reported_and_asked_again(study, api):
    api.script = lambda call: Reply(call.answer, "error" if call.item == api.calls[0].item else "stop")
    assert "[1 failed]" in study("--model", A, "--continue-on-fail", "--retry-attempts", 1, fails=True).stdout
    api.reset()
    assert "failed" not in study("--model", A, "--continue-on-fail").stdout
    assert len(api.calls) == 1


def test_a_killed_run_resumes(study, api, tmp_path):
    tasks = [{"task": "dyck_language_errors", "args": {"num_of_data": 8}}]
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"tasks": tasks}))
    reached, killed = threading.Event(), threading.Event()

    def script(call):
        if len(api.calls) == 6:
            reached.set()
            killed.wait(60)
        return Reply(call.answer)

    api.script = script
    flags = "--model", A, "--max-samples", "1", "--log-buffer", "1"
    command = [Path(sys.executable).with_name("dyck"), "run", "--suite", "own.yaml", "--log-dir", "study", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    (log,) = list_eval_logs(str(tmp_path / "study"))
    logged = {summary.metadata["sequence"] for summary in read_eval_log_sample_summaries(log)}
    (table,) = json.loads(study(*flags, "--json", tasks=tasks).stdout)["tables"]
    assert [(row["n"], row["accuracy"]) for row in table["runs"]] == [(8, 1)]
    asked = Counter(call.item.sequence for call in api.calls)
    assert [asked[sequence] for sequence in logged] == [1] * 5


def test_the_estimate_needs_no_model(study, api, tmp_path):
    price = {"input": 2, "output": 10, "input_cache_write": 0, "input_cache_read": 0}
    (tmp_path / "prices.json").write_text(json.dumps({A: price}))
    tasks = [COMPLETION, "dyck_bbh", {"task": "dyck_horizon", "args": {"max_size": 64, "budget": 60}}]
    flags = "--model", A, "--model", "hf/no/such-model", "--estimate", "--model-cost-config", tmp_path / "prices.json"
    found = json.loads(study(*flags, "--epochs", 2, "--json", tasks=tasks).stdout)
    own, bbh, horizon = found["tasks"][:3]
    assert (own["requests"], bbh["requests"], horizon["requests_max"]) == (4, 500, 120)
    assert 0 < horizon["input_tokens"] < horizon["input_tokens_max"]
    assert (bbh["input_cost"], bbh["cost_per_1000_output_tokens"]) == (bbh["input_tokens"] * 2 / 1e6, 5)
    assert (found["input_tokens"], found["input_cost"]) == (
        2 * sum(t["input_tokens"] for t in (own, bbh, horizon)),
        None,
    )
    priced, unpriced = study(*flags, tasks=tasks).stdout.split("hf/no/such-model:")
    assert ("$" in priced, "no price" in priced, "no price" in unpriced) == (True, False, True)
    assert (api.calls, sorted(path.name for path in tmp_path.iterdir())) == ([], ["own.yaml", "prices.json"])


@pytest.mark.parametrize(("task", "counted"), [("dyck_language", 82_000), ("dyck_language_errors", 16_000)])
def test_the_estimate_is_near_smollm2s_count(task, counted):
    assert sum(map(approximate_tokens, prompts_of(TASKS[task]()))) == pytest.approx(counted, rel=0.1)


@pytest.mark.parametrize(("task", "cot"), STORED_COUNTS)
def test_the_stored_counts(shared, task, cot):
    args = {"cot": cot} if task == "dyck_bbh" else {}
    prompts = prompts_of(TASKS[task](dataset=str(shared / task[5:] / "dyck_languages.json"), **args))
    assert (len(prompts), round(sum(map(approximate_tokens, prompts)) / len(prompts))) == STORED_COUNTS[task, cot]


def test_the_suites(dyck):
    assert SUITES == ("helm", "public", "quick", "standard", "synlogic")
    for name in SUITES:
        tasks = {task for is_raw in (True, False) for task, _ in tasks_for(load_suite(name), is_raw)}
        assert bool(tasks & {task for task, _ in STORED_COUNTS}) == (name == "public")
    assert (
        json.loads(dyck("run", "--model", A, "--suite", "quick", "--estimate", "--json").stdout)["requests_max"] <= 300
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the field `tasks`"),
        ("tasks: [", "own.yaml: while parsing"),
        ("task: [dyck_trace]", "has the field `task`"),
        ("tasks: [{task: dyck_trace, args: 3}]", "`args` of task 1"),
        ("tasks: [dyck_trase]", "names the task 'dyck_trase'"),
        ("tasks: [{task: dyck_trace, args: {lenght: 3}}]", "no argument lenght"),
        ("tasks: [dyck_trace, dyck_inspect/dyck_trace]", "twice"),
    ],
)
def test_bad_suites(dyck, tmp_path, text, message):
    (tmp_path / "own.yaml").write_text(text)
    assert message in dyck("run", "--model", A, "--suite", tmp_path / "own.yaml", "--estimate", fails=True).stderr


def test_inspects_options_pass_through():
    words = "--stop-seqs=a,b --cache --limit=3-5 --no-fail-on-error --system-message=12 --max-retries=0 --top-p=1"
    options = parse_options(words.split(), ["do-sample=false"])
    assert {
        name: options.generation[name] for name in ("stop_seqs", "cache", "system_message", "max_retries", "top_p")
    } == {**{"stop_seqs": ["a", "b"], "cache": True, "system_message": "12", "max_retries": 0, "top_p": 1}}
    assert (options.evaluation["limit"], options.evaluation["continue_on_fail"]) == ((2, 5), True)
    assert options.model_args == {"do_sample": False}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--max-token=5", "Did you mean --max-tokens"),
        ("--max-tokens=many", "cannot be 'many'"),
        ("--max-tokens", "needs a value"),
        ("-T shots=1", "go into a suite file"),
        ("--model-config=nowhere.yaml", "Cannot read nowhere.yaml"),
        ("--epochs=0", "must be 1 or more"),
        ("--metadata=step", "takes name=value"),
        ("--metadata=budget=3", "cannot set budget"),
    ],
)
def test_bad_options(words, message):
    with pytest.raises(InputError, match=message):
        parse_options(words.split())
