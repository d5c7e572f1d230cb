"""`dyck report --baseline`, and which logs the command reads. The cases edit a stored log, to save a run."""

import json
import re
import shutil
from itertools import count
from unittest.mock import Mock

import pytest
from inspect_ai import eval
from inspect_ai.log import EvalError, write_eval_log
from log_edits import shortened

from dyck_inspect.report.loading.logs import EXAMPLE_TAG

FAILURE = EvalError(message="failed", traceback="", traceback_ansi="")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    options = {"log_dir": str(tmp_path_factory.mktemp("originals")), "display": "log", "log_realtime": False}
    tasks = {
        "errors": ("dyck_inspect/dyck_language_errors", {"num_of_data": 12, "language": "both"}),
        "horizon": ("dyck_inspect/dyck_horizon", {"budget": 48, "max_size": 128}),
    }
    return {key: eval(name, "dyck/oracle", task_args=args, **options)[0] for key, (name, args) in tasks.items()}


@pytest.fixture
def stored(originals, tmp_path):
    """Store a perfect model's log as another's, with some samples wrong or failed."""
    numbers = count()

    def store(model="lab/a", task="errors", wrong=None, failed=None, edit=None, folder="logs", **metadata):
        log = originals[task].model_copy(deep=True)
        log.eval.model, log.eval.task_id = model, f"run{next(numbers)}"
        log.eval.metadata |= metadata
        for place, sample in enumerate(log.samples):
            if wrong and wrong(place, sample):
                next(iter(sample.scores.values())).value = "I"
            if failed and failed(place, sample):
                sample.error, sample.scores = FAILURE, None
        if edit:
            edit(log)
        write_eval_log(log, path := tmp_path / folder / f"{log.eval.task_id}.eval")
        return path

    return store


@pytest.fixture
def gate(dyck):
    def verdicts(new, old, *flags, fails=False):
        return dyck("report", new, "--baseline", old, *flags, fails=fails).stderr

    return verdicts


def everything(*_):
    return True


def in_language(code):
    return lambda _, sample: sample.metadata["language"] == code


def capped(log):
    log.plan.config.max_tokens = 64


def crashed(log):
    log.status = "error"


def with_other_items(log):
    log.samples = log.samples[:6]


def as_example(log):
    log.eval.tags = [EXAMPLE_TAG]


@pytest.mark.parametrize(
    ("new", "old", "finding"),
    [
        ([0], [0], None),
        ([0], [9], None),
        ([1], [0], None),
        ([9], [0], "lab/model_9 is worse on these 24 items"),
        ([0, 9], [0, 9], None),
        ([0, 1, 9], [0, 9], None),
        ([0, 1], [0, 9], "lab/model_9, Errors.*: missing"),
    ],
)
def test_runs_are_matched_by_model(stored, gate, tmp_path, new, old, finding):
    for folder, numbers in {"new": new, "old": old}.items():
        for number in numbers:
            stored(f"lab/model_{number}", folder=folder, wrong=lambda place, _, number=number: place < 2 * number)
    assert re.search(finding or "ok: ", gate(tmp_path / "new", tmp_path / "old", fails=bool(finding)))


def in_week(number, *others):
    def edit(log):
        log.eval.created = f"2027-01-{number:02d}T00:00:00+00:00"
        for other in others:
            other(log)

    return edit


def test_a_log_does_not_pass_against_itself_or_its_copy(stored, gate, tmp_path):
    old = stored(folder="logs/old")
    copy = shutil.copy(old, tmp_path / "copy.eval")
    for new in (old, copy, tmp_path / "logs"):
        assert "missing" in gate(new, old, fails=True)


@pytest.mark.parametrize("second", [{"model": "lab/b"}, {"label": "b"}, {"edit": capped}])
def test_one_model_of_two_was_not_run_again(stored, gate, tmp_path, second):
    stored(folder="logs/old", step=1)
    stored(folder="logs/old", step=1, **second)
    stored(step=2)
    assert gate(tmp_path / "logs", tmp_path / "logs/old", fails=True).count("missing") == 1
    stored(step=2, **second)
    gate(tmp_path / "logs", tmp_path / "logs/old")


def test_earlier_weeks_are_named_and_not_checked(stored, gate, tmp_path):
    earlier = stored(wrong=everything, step=100, edit=in_week(1))
    stored(step=150, edit=in_week(1, crashed))
    old = stored(step=200, edit=in_week(2))
    assert "missing" in gate(tmp_path / "logs", old, fails=True)
    stored(step=300, edit=in_week(2))
    assert f"{earlier}: lab/a (step=100) began before the baseline" in gate(tmp_path / "logs", old)
    # Named by itself, an older run is what the user wants checked.
    assert "is worse" in gate(earlier, old, fails=True)
    stored(step=400, edit=in_week(3, crashed))
    assert re.search("FAIL: .*unfinished", gate(tmp_path / "logs", old, fails=True))


def test_a_run_between_two_baselines_is_not_new_for_the_later(stored, gate, tmp_path):
    for week, folder in enumerate(["logs/old", "logs", "logs/old"], start=1):
        stored(folder=folder, step=week, edit=in_week(week))
    assert re.search(r"FAIL: lab/a \(step=3\).*missing", gate(tmp_path / "logs", tmp_path / "logs/old", fails=True))


def test_a_models_earlier_run_does_not_pass_for_its_next(stored, gate, tmp_path):
    stored(folder="logs/old", edit=in_week(1))
    stored("lab/b", edit=in_week(2))
    stored("lab/b", folder="logs/old", edit=in_week(3))
    stored(edit=in_week(4))
    assert re.search("FAIL: lab/b.*missing", gate(tmp_path / "logs", tmp_path / "logs/old", fails=True))


@pytest.mark.parametrize("name", ["broken.eval", "2026-01-01T10-00-00_task_id.json"])
def test_a_damaged_new_log_fails_beside_a_good_one(stored, gate, tmp_path, name):
    old = stored(folder="old")
    stored()
    (tmp_path / "logs" / name).write_text("")
    assert re.search(f"FAIL: .*{name}", gate(tmp_path / "logs", old, fails=True))


def test_runs_of_one_model_are_matched_by_their_options(stored, gate, tmp_path):
    for folder in ("old", "new"):
        stored(folder=folder, step=folder)
        stored(folder=folder, step=folder, edit=capped, wrong=everything)
    assert gate(tmp_path / "new", tmp_path / "old").count("not distinguishable on these") == 2


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"step": 2}, "is worse"),
        ({"edit": capped}, "is worse"),
        ({"model": "lab/b"}, "is worse"),
        ({"edit": with_other_items}, "differs in the set of items"),
        ({"edit": crashed}, "missing: no finished new run"),
    ],
)
def test_the_baselines_own_log_does_not_pass_for_a_new_run(stored, gate, tmp_path, change, finding):
    old = stored(folder="logs/old")
    stored(wrong=everything, **change)
    assert finding in gate(tmp_path / "logs", old.parent, fails=True)


def test_a_good_new_run_does_not_hide_a_bad_one(stored, gate, tmp_path):
    old = stored(folder="logs/old")
    stored()
    stored(task="horizon", wrong=everything)
    gate(tmp_path / "logs", old)
    stored(edit=capped, wrong=everything)
    assert re.search(r"FAIL: lab/a.*: lab/a \(max_tokens=64\) is worse", gate(tmp_path / "logs", old, fails=True))


def test_a_gain_in_one_language_does_not_hide_a_loss_in_the_other(stored, dyck):
    old, new = stored(wrong=in_language("en")), stored(wrong=in_language("zh"))
    whole, english, chinese = json.loads(dyck("report", new, "--baseline", old, "--json", fails=True).stdout)["gate"]
    assert whole["passes"]
    assert english["passes"]
    assert not chinese["passes"]
    assert "is worse on 12 items in Chinese: -100.0" in chinese["finding"]


def test_the_languages_share_the_correction(stored, gate):
    """Six losses and no gain have p 0.031, which the correction over the three checks doubles."""
    old = stored()
    lost = iter([True] * 6)
    new = stored(wrong=lambda *one: in_language("zh")(*one) and next(lost, False))
    assert re.search(r"not distinguishable on 12 items in Chinese: -50.0 .* p 0.062", gate(new, old, fails=True))


def test_a_margin_asks_for_proof(stored, gate):
    """With 12 sequences and no disagreement, the interval reaches down to a loss of 14 points."""
    old, new = stored(), stored()
    said = gate(new, old, "--margin", 13, fails=True)
    assert re.search("FAIL: .*margin of 13 points is not ruled out", said)
    assert len(re.findall("ok: .*by the ordinary test", said)) == 2
    assert "margin of 15 points is ruled out" in gate(new, old, "--margin", 15)
    gate(new, old, "--margin", 0, fails=True)
    assert "is worse" in gate(stored(wrong=everything), old, "--margin", 100, fails=True)
    assert "by the ordinary test" in gate(stored(task="horizon"), stored(task="horizon"), "--margin", 0)


@pytest.mark.parametrize(
    ("task", "changes", "reason"),
    [
        ("errors", {"failed": lambda place, _: place == 5}, "lacks 1 of the items"),
        ("horizon", {"edit": shortened}, "shorter search"),
        ("horizon", {"wrong": lambda place, _: place % 2}, "poor fit"),
        ("horizon", {"failed": lambda _, sample: sample.metadata["size"] > 32}, "failures at the provider"),
    ],
)
def test_the_gate_passes_only_where_it_could_have_seen_a_loss(stored, gate, task, changes, reason):
    whole, flawed = stored(task=task), stored(task=task, **changes)
    assert re.search(f"FAIL: .*cannot be compared as .*{reason}", gate(flawed, whole, fails=True))
    assert "ok: " in gate(whole, flawed)


def test_a_damaged_baseline_fails(stored, gate, tmp_path):
    log = stored()
    (tmp_path / "logs/broken.eval").write_text("")
    assert "broken.eval: cannot be compared" in gate(log, tmp_path / "logs", fails=True)


def test_horizons_that_are_bounds(stored, gate):
    strong, weak = stored(task="horizon"), stored(task="horizon", wrong=everything)
    assert "wholly below" in gate(weak, strong, fails=True)
    gate(strong, weak)
    gate(stored(task="horizon"), strong)


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--margin", 3], "needs --baseline"), (["--overview", "--json"], "--json"), (["--overview", "--csv"], "--csv")],
)
def test_flags_that_do_not_go_together(dyck, tmp_path, flags, message):
    assert message in dyck("report", tmp_path, *flags, fails=True).stderr


def test_the_example_logs_count_only_when_named_or_alone(stored, dyck, tmp_path):
    example = stored("lab/shipped", edit=as_example)
    assert "lab/shipped" in dyck("report", tmp_path / "logs").stdout
    stored("lab/mine").rename(tmp_path / "logs/example-mine.eval")
    found = dyck("report", tmp_path / "logs")
    assert "lab/mine" in found.stdout
    assert "lab/shipped" not in found.stdout + found.stderr
    assert "lab/shipped" in dyck("report", tmp_path / "logs", example).stdout


def test_a_crashed_run_is_not_replaced_by_the_examples(stored, dyck, tmp_path):
    stored("lab/shipped", edit=as_example)
    stored(edit=crashed)
    assert "No finished" in dyck("report", tmp_path / "logs", fails=True).stderr


def test_a_bug_of_ours_is_not_blamed_on_the_log(stored, dyck, monkeypatch):
    monkeypatch.setattr("dyck_inspect.report.loading.logs.run_of", Mock(side_effect=TypeError("ours")))
    with pytest.raises(TypeError, match="ours"):
        dyck("report", stored())
