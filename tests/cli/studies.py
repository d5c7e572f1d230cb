"""What the tests of `dyck run` share. They import the fixture, since a second conftest.py would hide the first."""

import json

import pytest
import yaml
from inspect_ai.log import list_eval_logs, read_eval_log

MODEL = "openai-api/fake/a"


def errors(count, **args):
    return {"task": "dyck_language_errors", "args": {"num_of_data": count, **args}}


def runs_in(result):
    return [run for table in json.loads(result.stdout)["tables"] for run in table["runs"]]


def newest_log(folder):
    return read_eval_log(list_eval_logs(str(folder))[0])


@pytest.fixture(name="study")
def study_fixture(dyck, tmp_path, monkeypatch):
    """Run a suite, by default of one item, with its logs in `study`."""
    # Drawing the page's charts takes longer than the run.
    monkeypatch.setattr("dyck_inspect.report.rendering.charts.charts_of", lambda tables: [])

    def run_suite(*flags, tasks=None, model=MODEL, log_dir=tmp_path / "study", fails=False):
        (tmp_path / "own.yaml").write_text(yaml.safe_dump({"tasks": tasks or [errors(1)]}))
        where = "--suite", tmp_path / "own.yaml", "--log-dir", log_dir, "--no-log-realtime"
        return dyck("run", *where, *(["--model", model] if model else []), *flags, fails=fails)

    return run_suite
