"""`dyck run` never prints an old run's score as a new one, never pays twice, and moves no file."""

import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from inspect_ai import eval_retry
from inspect_ai.model import GenerateConfig
from studies import MODEL, errors, newest_log, runs_in, study_fixture  # noqa: F401

from conftest import ROOT, write_jsonl
from fake_api import Reply

ONCE = "--retry-attempts", 0, "--max-samples", 1


def logs_in(tmp_path):
    return sorted(tmp_path.glob("study/*.eval"))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.eval")}


def refuse_calls(api, *numbers):
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) in numbers else Reply(call.answer)


def times_served(api):
    return Counter(call.turns[-1] for call in api.served)


@pytest.mark.parametrize("is_first_perfect", [True, False])
def test_new_weights_never_get_the_old_score(study, api, dyck, tmp_path, is_first_perfect):
    def serve(is_perfect):
        api.script = lambda call: Reply(call.answer if is_perfect else "99")

    serve(is_first_perfect)
    study("--metadata", "step=1", tasks=[errors(8)])
    (old,) = logs_in(tmp_path)
    assert newest_log(old.parent).plan.steps[0].solver == "dyck_inspect/in_study"
    serve(not is_first_perfect)

    refused = study("--metadata", "step=1", tasks=[errors(8)], fails=True)
    assert refused.stdout == ""
    assert len(api.calls) == 8
    assert re.fullmatch(r"Error: .* run on 2\d+-\d+-\d+ at .*--resume.*--metadata.*\n", refused.stderr)

    (new,) = runs_in(study("--metadata", "step=2", "--json", tasks=[errors(8)]))
    assert new["accuracy"] == (0 if is_first_perfect else 1)
    verdict = dyck("report", tmp_path / "study", "--baseline", old, fails=is_first_perfect).stderr
    assert f"(step=2) is {'worse' if is_first_perfect else 'better'}" in verdict


def test_only_the_same_run_is_reused(study, api, tmp_path):
    assert "Reused" not in study("--resume", "--epochs", 3, "--cache").stderr
    others = [
        [],
        ["--model-base-url", f"{api.url}/other", "--max-tokens", 50],
        ["--solver", "generate"],
        ["--model-role", "grader=dyck/oracle"],
        ["--model-role", "grader={model: dyck/oracle, temperature: 1}"],
    ]
    for number, flags in enumerate(others, start=1):
        assert len(runs_in(study("--resume", "--json", *flags))) == 1
        assert len(api.calls) == 3 + number
    api.reset()
    same = "--max-connections", 2, "--model-base-url", api.url, "-M", "client_timeout=900"
    if "max_transient_retries" in GenerateConfig.model_fields:  # Inspect 0.3.298 lacks it.
        same += "--max-transient-retries", 2
    assert f"Reused {MODEL} on dyck_language_errors" in study("--resume", "--epochs", 3, *same).stderr
    assert api.calls == []
    assert len(logs_in(tmp_path)) == 6
    study("--epochs", 3, "--cache", "--metadata", "step=300")
    assert len(api.calls) == 3
    assert "step=300" in (tmp_path / "study/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "anthropic/claude-haiku-4-5"])
def test_another_address_in_the_environment(study, api, monkeypatch, dyck, tmp_path, model):
    study(model=model)
    monkeypatch.setenv(f"{model.partition('/')[0].upper()}_BASE_URL", f"{api.url}/secret-key")
    study(model=model)
    printed = dyck("report", tmp_path / "study").stdout
    assert len(api.calls) == 2
    assert "secret-key" not in printed
    assert len(set(re.findall(r"address=\w+", printed))) == 2


def test_a_dataset_is_known_by_its_content(study, api, tmp_path):
    for folder, sequence in [("here", "(]"), ("here", "[)"), ("there", "[)")]:
        (tmp_path / folder).mkdir(exist_ok=True)
        write_jsonl(tmp_path / folder / "rows.jsonl", [{"sequence": sequence}])
        study("--resume", tasks=[{"task": "dyck_language_errors", "args": {"dataset": f"{folder}/rows.jsonl"}}])
    assert [call.item.sequence for call in api.calls] == ["(]", "[)"]


def test_a_shorter_search_is_not_the_full_run(study):
    for flags, budget, asked in [(["--limit=4"], 20, 4), ([], 20, 20), ([], 22, 22)]:
        tasks = [{"task": "dyck_horizon", "args": {"budget": budget}}]
        assert [
            run["n"] for run in runs_in(study("--resume", "--json", *flags, model="dyck/bounded", tasks=tasks))
        ] == [asked]


def test_an_unfinished_run_goes_on_only_when_asked(study, api, tmp_path):
    refuse_calls(api, 3)
    assert "again with --resume" in study(*ONCE, tasks=[errors(4)], fails=True).stderr
    assert "add --resume" in study(tasks=[errors(4)], fails=True).stderr
    assert len(api.calls) == 4
    before = files_in(tmp_path / "study")
    result = study("--resume", "--json", "-M", "client_timeout=900", tasks=[errors(4)])
    assert f"Resumed {MODEL}" in result.stderr
    assert [run["n"] for run in runs_in(result)] == [4]
    assert list(times_served(api).values()) == [1] * 4
    assert before.items() < files_in(tmp_path / "study").items()
    assert [path for path in (tmp_path / "study").iterdir() if path.is_dir()] == []


@pytest.mark.parametrize(("refused", "folder"), [([2], "study"), ([2, 4], "study"), ([2], "logs")])
def test_what_inspects_retry_got_is_not_asked_again(study, api, tmp_path, refused, folder):
    refuse_calls(api, *refused)
    study(*ONCE, tasks=[errors(4)], fails=True)
    (first_try,) = logs_in(tmp_path)
    eval_retry(str(first_try), log_dir=str(tmp_path / folder))
    if folder == "study":
        first_try.unlink()
    assert "add --resume" in study(tasks=[errors(4)], fails=True).stderr
    assert [run["n"] for run in runs_in(study("--resume", "--json", tasks=[errors(4)]))] == [4]
    assert list(times_served(api).values()) == [1] * 4


@pytest.mark.parametrize("flags", [[], ["--no-fail-on-error"], ["--fail-on-error", 2]])
def test_a_run_with_a_failed_sample_is_reported_and_unfinished(study, api, flags):
    refuse_calls(api, 1)
    assert "[1 failed" in study(*flags, *ONCE, tasks=[errors(3)], fails=True).stdout
    assert len(api.calls) == 3
    assert "failed" not in study("--resume", *flags, tasks=[errors(3)]).stdout
    assert len(api.calls) == 4


@pytest.mark.parametrize(("number", "calls"), [(2, 4), (0, 2)])
def test_a_task_stops_at_the_failure_that_the_user_names(study, api, number, calls):
    refuse_calls(api, 2, 4)
    study("--fail-on-error", number, "--max-samples", 1, tasks=[errors(8)], fails=True)
    assert len(api.calls) == calls


def test_a_new_address_has_to_be_named_and_any_other_change_is(study, api):
    refuse_calls(api, 2)
    study(*ONCE, tasks=[errors(3)], fails=True)
    moved = "--resume", "--model-base-url", f"{api.url}/moved"
    assert "--new-address" in study(*moved, tasks=[errors(3)], fails=True).stderr
    assert len(api.calls) == 3
    assert [run["n"] for run in runs_in(study(*moved, "--new-address", "--json", tasks=[errors(3)]))] == [3]
    assert "Reused" in study(*moved, tasks=[errors(3)]).stderr
    assert list(times_served(api).values()) == [1] * 3
    assert "which differs in max_tokens." in study(*moved, "--max-tokens", 9, tasks=[errors(3)]).stderr


def test_a_reply_is_kept_while_its_grader_is_down(study, api):
    def serve(grader, model):
        api.script = lambda call: grader if call.body["model"] == "grader" else model

    flags, tasks = ["--model-role", "grader=openai-api/fake/grader", "--json"], [errors(1, reader="model")]
    serve(Reply("Down.", status=401), Reply("Slot 77 is what spoils things."))
    study(*flags, tasks=tasks, fails=True)
    serve(Reply("77"), None)
    (run,) = runs_in(study("--resume", *flags, tasks=tasks))
    assert (run["accuracy"], run["read_by_model"], run["tokens"]) == (0, 1, 12)
    assert [call.body["model"] for call in api.calls] == ["a", *["grader"] * 4]


def test_nothing_is_asked_on_a_full_disk(study, api, monkeypatch):
    monkeypatch.setattr(
        "dyck_inspect.cli.running.first_step.disk_usage", lambda _: SimpleNamespace(free=0 if api.calls else 1 << 30)
    )
    assert "is full" in study("--max-samples", 1, tasks=[errors(30)], fails=True).stderr
    assert len(api.calls) == 1


def test_a_run_that_waits_says_so(study, api, monkeypatch):
    monkeypatch.setattr("dyck_inspect.cli.running.progress._SECONDS_BETWEEN_LINES", 0.05)
    api.script = lambda call: time.sleep(0.3) or Reply(call.answer)
    assert f"{MODEL}: 0 asked, of at most 1; 1 under way" in study().stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.slow
def test_a_run_that_a_signal_ended_goes_on(study, api, tmp_path, ending):
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"tasks": [errors(8)]}))
    reached, ended = threading.Event(), threading.Event()

    def script(call):
        if len(api.calls) == 6:
            reached.set()
            ended.wait(60)
        return Reply(call.answer)

    api.script = script
    flags = f"run --suite own.yaml --log-dir study --model {MODEL} --max-samples 1 --log-buffer 4"
    # A job in the background, as in CI, starts with Ctrl-C ignored.
    command = ["sh", "-c", 'trap "" INT; exec "$0" "$@"', Path(sys.executable).with_name("dyck"), *flags.split()]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(120)
        process.send_signal(ending)
        said = process.communicate(timeout=60)[1]
    ended.set()
    if ending != signal.SIGKILL:
        assert process.returncode == 128 + ending
        assert "again with --resume" in said
        assert "Traceback" not in said
        assert newest_log(tmp_path / "study").status == "cancelled"
    (run,) = runs_in(study("--resume", "--json", tasks=[errors(8)]))
    assert run["n"] == 8
    # Only the request that was under way is made twice.
    assert len(api.calls) == 9


def test_stray_files_cost_nothing_and_no_file_moves(study, api, tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/version2/study", tmp_path / "study")
    refuse_calls(api, 2)
    study(*ONCE, tasks=[errors(2)], log_dir=folder / "week1", fails=True)
    (unfinished,) = folder.glob("week1/*.eval")
    (folder / unfinished.name).write_bytes(unfinished.read_bytes()[:900])
    (folder / "._x.eval").write_bytes(b"\0\5\x16\7")
    before = files_in(folder)
    for _ in range(2):
        said = study("--resume", tasks=[errors(2)]).stderr
        assert f"{unfinished.name} is not a readable" in said
        assert "._x.eval is not a readable" in said
    assert list(times_served(api).values()) == [1, 1]
    assert before.items() < files_in(folder).items()
    assert [path.parent for path in files_in(folder).keys() - before.keys()] == [folder]
    assert "dyck/bounded" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_batch_that_is_slower_than_any_reply_is_paid_for_once(study, api, monkeypatch):
    monkeypatch.setattr("dyck_inspect.cli.running.options.REPLY_SECONDS", 1)
    api.batch_seconds = 1.2
    flags = "--batch", "{size: 1, send_delay: 0.01, tick: 0.05}", "--max-retries", 1, "--retry-attempts", 0
    assert "100.0%" in study(*flags, model="anthropic/claude-haiku-4-5").stdout
    assert len(api.calls) == 1


def test_the_order_of_a_suites_arguments_costs_nothing(study, api):
    refuse_calls(api, 2)
    study(*ONCE, tasks=[errors(3, language="en")], fails=True)
    study("--resume", tasks=[errors(3, language="en")])
    assert len(api.calls) == 4


def test_a_model_that_moved_between_two_tasks_has_one_row(study, api):
    study()
    moved = "--resume", "--new-address", "--model-base-url", f"{api.url}/moved", "--json"
    assert [run["model"] for run in runs_in(study(*moved, tasks=[errors(1), errors(2)]))] == [MODEL, MODEL]
