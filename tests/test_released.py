"""What users stored with a release still opens. Commits 3ca2268, 4c719a5, b092108 and 127aa11 made versions 1 to 4."""

import json
import shutil

import pytest
from inspect_ai.log import read_eval_log

from conftest import ROOT, metrics
from dyck_inspect.cli.report import report
from dyck_inspect.report.loading.logs import read_runs
from dyck_inspect.tasks import TASKS

RELEASES = sorted((ROOT / "tests/data").glob("version*"))
FIRST, *LATER = RELEASES
SECOND = LATER[0]


def name_of(release):
    return release.name


@pytest.mark.parametrize("release", RELEASES, ids=name_of)
def test_every_version_opens_in_every_output(dyck, tmp_path, monkeypatch, release):
    """Each option of the command is used, so a new output cannot be left out."""
    read = read_runs([release])
    assert len(read[0]) == len(list(release.rglob("*.eval")))
    monkeypatch.setattr("dyck_inspect.report.loading.logs.read_runs", lambda paths: read)
    # Laying a chart out and saving it is slow, and is the same for every version.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, **options: file.write(b"a chart"))
    files = "--html", tmp_path / "page.html", "--plots", tmp_path / "plots", "--force", "--against", "seed"
    outputs = [files, ["--json"], ["--csv"], ["--markdown"], ["--latex"], ["--overview"]]
    for flags in outputs:
        assert read[0][0].tested.model in dyck("report", release, *flags).stdout
    gate = "--baseline", release, "--margin", 3
    assert "missing" in dyck("report", release, *gate, fails=True).stderr
    assert "Reply: " in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert list((tmp_path / "plots").iterdir())
    used = {flag for flags in [*outputs, gate] for flag in flags}
    assert {option.opts[0] for option in report.params} - used == {"logs"}


def test_logs_are_reported_with_the_counters_figures(dyck):
    found = json.loads(dyck("report", *FIRST.glob("*.eval"), "--json").stdout)
    horizon, gpt2, smollm2 = (table["runs"][0] for table in found["tables"])
    assert gpt2["n"] == 500
    assert gpt2["accuracy"] == 0.054
    assert gpt2["counter_floor"] == 0.918
    assert gpt2["beyond_counter_n"] == 41
    assert smollm2["n"] == 100
    assert smollm2["accuracy"] == 0.01
    assert smollm2["no_answer"] == 0.84
    assert horizon["n"] == 9
    assert horizon["no_answer_reasons"] == {"sample_limit": 3}
    assert horizon["set_by_token_limits"]


@pytest.mark.parametrize("release", LATER, ids=name_of)
def test_a_study_folder_gives_the_figures_that_it_gave(dyck, release):
    then = json.loads((release / "report.json").read_bytes())
    now = json.loads(dyck("report", release / "study", "--json").stdout)
    for old, new in zip(then["tables"], now["tables"], strict=True):
        figures = {name: value for name, value in old["runs"][0].items() if isinstance(value, int | float)}
        assert {name: new["runs"][0][name] for name in figures} == pytest.approx(figures, rel=1e-4)
        assert new["task"] == old["task"]
        assert new["version"] == old["version"]


def test_a_log_is_regraded(inspect, tmp_path):
    log = shutil.copy(FIRST / "horizon.eval", tmp_path)
    assert inspect("score", log, "--scorer", "dyck_inspect/closers_match", "--action", "overwrite", "--overwrite") == 0
    assert metrics(read_eval_log(log))["n_correct"] == 6
    assert metrics(read_eval_log(log))["n_sample_limit"] == 3


@pytest.mark.parametrize(
    ("task", "path"),
    [
        *(("dyck_language_errors", release / "errors.jsonl") for release in RELEASES),
        *(("dyck_language", release / "completion.jsonl") for release in RELEASES),
        *(("dyck_language_chat", release / "horizon.jsonl") for release in RELEASES),
        *(("dyck_trace", release / "trace.jsonl") for release in LATER),
        *(("dyck_language_errors", release / "messages.jsonl") for release in LATER),
    ],
)
def test_generated_files_are_asked(task, path):
    built = TASKS[task](dataset=str(path))
    assert len(built.dataset) == 3
    assert "wrong_labels" not in built.metadata


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("errors", "errors --num-of-data 3"),
        ("completion", "completion --num-test-instances 3"),
        ("trace", "trace --num-of-data 3 --length 10"),
        ("horizon", "horizon --size 16 --num-of-data 3"),
        ("verl", "completion --num-test-instances 3 --format verl --keep-tests"),
    ],
)
def test_generated_rows_keep_their_bytes(dyck, name, command):
    assert dyck("generate", *command.split()).stdout_bytes == (SECOND / f"{name}.jsonl").read_bytes()
