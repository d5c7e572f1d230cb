"""`dyck run` never prints an old run's score as a new one, and never loses what was paid for."""

import json
import re
import shutil
from collections import defaultdict
from unittest.mock import Mock

import pytest
import yaml
from filelock import FileLock
from inspect_ai import eval_retry
from inspect_ai.log import read_eval_log, write_eval_log

from conftest import ROOT, write_jsonl
from dyck_inspect.cli.options import parse_options
from fake_api import Reply

MODEL = "openai-api/fake/a"
ONE = {"task": "dyck_language_errors", "args": {"num_of_data": 1}}


@pytest.fixture
def study(dyck, tmp_path, monkeypatch):
    # Drawing the page's charts takes longer than the run.
    monkeypatch.setattr("dyck_inspect.report.plots.plots", lambda report: defaultdict(dict))

    def run_suite(*flags, task=ONE, model=MODEL, fails=False):
        (tmp_path / "own.yaml").write_text(yaml.safe_dump({"tasks": [task]}))
        where = "--suite", tmp_path / "own.yaml", "--log-dir", tmp_path / "study", "--no-log-realtime"
        return dyck("run", *where, "--model", model, *flags, fails=fails)

    return run_suite


def logs_in(tmp_path):
    return sorted(tmp_path.glob("study/*.eval"))


def test_only_the_same_run_is_reused(study, api, tmp_path):
    assert "Reused" not in study("--epochs", 3, "--cache").stderr
    others = [[], ["--metadata", "step=200"], ["--model-base-url", f"{api.url}/other"], ["--solver", "generate"]]
    for number, flags in enumerate(others, start=1):
        (table,) = json.loads(study("--json", *flags).stdout)["tables"]
        assert (len(api.calls), len(logs_in(tmp_path)), len(table["runs"])) == (3 + number, 1 + number, 1)
    said = study("--epochs", 3, "--max-connections", 2, "--model-base-url", api.url).stderr
    assert re.search(rf"Reused {MODEL} on dyck_language_errors .* run on 2\d+-\d+-\d+ at", said)
    assert (len(api.calls), len(logs_in(tmp_path))) == (7, 5)
    assert "step=200" in (tmp_path / "study/report.html").read_text(encoding="utf-8")
    study("--epochs", 3, "--cache", "--metadata", "step=300")
    assert len(api.calls) == 10


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "anthropic/claude-haiku-4-5"])
def test_another_address_in_the_environment(study, api, monkeypatch, dyck, tmp_path, model):
    study(model=model)
    monkeypatch.setenv(f"{model.partition('/')[0].upper()}_BASE_URL", f"{api.url}/secret-key")
    study(model=model)
    printed = dyck("report", tmp_path / "study").stdout
    assert (len(api.calls), "secret-key" in printed, len(set(re.findall(r"address=\w+", printed)))) == (2, False, 2)


def test_an_edited_dataset(study, api, tmp_path):
    for sequence in ("(]", "[)", "[)"):
        write_jsonl(tmp_path / "rows.jsonl", [{"sequence": sequence}])
        study(task={"task": "dyck_language_errors", "args": {"dataset": "rows.jsonl"}})
    assert ([call.item.sequence for call in api.calls], len(logs_in(tmp_path))) == (["(]", "[)"], 2)


def test_a_trial_of_the_horizon_is_not_the_full_run(study, api, tmp_path):
    task = {"task": "dyck_horizon", "args": {"budget": 20}}
    runs = [json.loads(study("--json", *flags, task=task).stdout)["tables"][0]["runs"] for flags in (["--limit=4"], [])]
    assert ([row["n"] for (row,) in runs], len(logs_in(tmp_path))) == ([4, 20], 2)


def test_a_retry_that_mixes_versions_is_reported_apart(run, dyck, tmp_path):
    old = read_eval_log(ROOT / "tests/data/version1/smollm2.eval")
    old.status, old.samples, old.eval.config.limit = "error", old.samples[:1], 2
    old.eval.model, old.eval.model_args = "dyck/oracle", {}
    write_eval_log(old, tmp_path / "logs/old.eval")
    eval_retry(str(tmp_path / "logs/old.eval"))
    run("dyck_language_errors", limit=2)
    report = json.loads(dyck("report", tmp_path / "logs", "--json").stdout)
    assert [(table["version"][:13], len(table["runs"])) for table in report["tables"]] == [
        ("1 and 4 mixed", 1),
        ("4", 1),
    ]
    assert any("two versions" in notice["reason"] for notice in report["notices"])


def test_a_released_folder_with_damaged_files_loses_nothing(study, api, tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/version2/study", tmp_path / "study")
    (folder / "cut.eval").write_bytes(logs_in(tmp_path)[0].read_bytes()[:900])
    (folder / "._x.eval").write_bytes(b"\0\5\x16\7")
    before = {path: path.read_bytes() for path in logs_in(tmp_path)}
    for _ in range(2):
        said = study().stderr
        assert all(f"{name} is not a readable" in said for name in ("cut.eval", "._x.eval"))
    assert {path: path.read_bytes() for path in before} == before
    assert (len(api.calls), len(logs_in(tmp_path)), list(folder.glob("running*"))) == (1, len(before) + 1, [])
    assert "dyck/bounded" in (folder / "report.html").read_text(encoding="utf-8")


def test_values_reach_the_model_as_typed(study, api):
    study("--system-message", "- Item #1: be short", "--stop-seqs", "[END],---", "--temperature", "1e-3")
    (call,) = api.calls
    assert (call.turns[0], call.stop, call.temperature) == ("- Item #1: be short", ["[END]", "---"], 0.001)


def test_a_reply_may_take_an_hour():
    assert parse_options([]).generation == {"max_retries": 5, "attempt_timeout": 3600}


def test_a_batch_that_is_slower_than_any_reply_is_paid_for_once(study, api, tmp_path, monkeypatch):
    monkeypatch.setattr("dyck_inspect.cli.options.PATIENCE", 1)
    api.batch_seconds = 1.2
    flags = "--batch", "{size: 1, send_delay: 0.01, tick: 0.05}", "--max-retries", 1, "--retry-attempts", 0
    said = study(*flags, model="anthropic/claude-haiku-4-5").stdout
    assert ("100.0%" in said, len(api.calls), len(logs_in(tmp_path))) == (True, 1, 1)


def test_trouble_is_named_in_one_line(study, api, tmp_path, monkeypatch):
    api.script = lambda call: Reply("The GPU is on fire.", status=500)
    said = study("--max-retries", 0, "--retry-attempts", 0, fails=True).stderr
    assert (
        "The GPU is on fire." in said.rpartition("did not finish")[2],
        "RetryError" in said.rpartition("did not")[2],
    ) == (True, False)
    api.reset()
    assert "a[/x] cannot be started" in study(model="openai-api/fake/a[/x]", fails=True).stderr
    with FileLock(tmp_path / "study/.dyck-run.lock"):
        assert "in use by another dyck run" in study(fails=True).stderr
    monkeypatch.setattr("dyck_inspect.cli.study.eval_set", Mock(side_effect=OSError(28, "No space left on device")))
    assert study(fails=True).stderr.endswith("study: No space left on device.\n")
    assert not api.calls
