"""What the report says is true of the runs. Most cases edit a stored log, which is quicker than a run."""

import json
import re
from base64 import b64decode
from itertools import count

import pytest
from inspect_ai import Epochs, task_with
from inspect_ai.log import EvalError, write_eval_log
from inspect_ai.model import ModelUsage
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

from conftest import ROOT
from dyck_inspect import dyck_language_errors

DIED = EvalError(message="died", traceback="", traceback_ansi="")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    from inspect_ai import eval

    options = {"log_dir": str(tmp_path_factory.mktemp("originals")), "display": "log", "log_realtime": False}
    tasks = {"errors": {"num_of_data": 12, "language": "both"}, "horizon": {"budget": 48, "max_size": 128}}
    names = {"errors": "dyck_inspect/dyck_language_errors", "horizon": "dyck_inspect/dyck_horizon"}
    return {key: eval(names[key], "dyck/oracle", task_args=args, **options)[0] for key, args in tasks.items()}


@pytest.fixture
def stored(originals, tmp_path):
    """Store a perfect model's log as another's, with some samples wrong or failed."""
    numbers = count()

    def store(model, task="errors", wrong=None, failed=None, edit=None, folder="logs", **metadata):
        log = originals[task].model_copy(deep=True)
        log.eval.model, log.eval.task_id = model, f"run{next(numbers)}"
        log.eval.metadata |= metadata
        for place, sample in enumerate(log.samples):
            if wrong and wrong(place, sample):
                score = next(iter(sample.scores.values()))
                score.value, score.metadata["mistake"] = "I", "off_by_one" if place % 3 else "false_alarm"
            if failed and failed(place, sample):
                sample.error, sample.scores = DIED, None
        if edit:
            edit(log)
        write_eval_log(log, path := tmp_path / folder / f"{log.eval.task_id}.eval")
        return path

    return store


@pytest.fixture
def report(dyck, tmp_path):
    return lambda *flags: json.loads(dyck("report", tmp_path / "logs", "--json", *flags).stdout)


def is_chinese(_, sample):
    return sample.metadata["language"] == "zh"


def everything(*_):
    return True


def shortened(log):
    log.eval.task_args["max_size"] = 16
    log.samples = [sample for sample in log.samples if sample.metadata["size"] <= 16]


def test_lost_samples_make_no_difference_between_equal_replies(stored, report):
    stored("lab/whole", wrong=is_chinese)
    stored("lab/lossy", wrong=is_chinese, failed=lambda place, sample: place < 20 and is_chinese(place, sample))
    pair = report()["tables"][0]["comparisons"][0]
    assert (pair["difference"], pair["verdict"]) == (0, "not distinguishable on the 14 items that both finished")


def test_a_short_search_is_not_tied_for_best(stored, report):
    stored("lab/long", "horizon")
    stored("lab/short", "horizon", edit=shortened)
    found = report()
    assert [cell["best"] for cell in found["overview"]] == [True, False]
    assert found["tables"][0]["comparisons"][0]["verdict"] == "cannot be compared as lab/short was not tried above 16"


def test_a_column_at_the_bottom_has_no_best(stored, report):
    for model in ("lab/a", "lab/b"):
        stored(model, wrong=everything)
        stored(model, "horizon", wrong=everything)
    assert [(cell["best"], "*" in cell["score"]) for cell in report()["overview"]] == [(False, False)] * 4


def test_the_methods_hold_all_that_made_a_run(run, report):
    @tool
    def abacus():
        async def execute(beads: int):
            """Count.

            Args:
                beads: How many.
            """
            return beads

        return execute

    task = task_with(dyck_language_errors(num_of_data=1, seed=7), solver=[use_tools(abacus()), generate()])
    run(task, epochs=Epochs(2, "max"), temperature=0.5, model_args={})
    found = report()
    for words in (
        "seed=7",
        "num_of_data=1",
        "abacus()",
        "temperature 0.5",
        "epochs 2",
        'reducer ["max"]',
        "Liu et al.",
    ):
        assert words in found["methods"]
    (row,) = found["tables"][0]["runs"]
    assert (row["args"], row["metadata"], row["cost"]) == ({"num_of_data": 1, "seed": 7}, {}, None)
    assert re.fullmatch(r"use_tools\(.*abacus.*\), generate\(\)", row["solver"])


def test_each_decoding_is_said_of_its_own_runs(stored, report):
    for model, task, temperature in [("a", "errors", 0), ("b", "errors", 1), ("a", "horizon", 1), ("b", "horizon", 0)]:
        stored(f"lab/{model}", task, edit=lambda log, value=temperature: setattr(log.plan.config, "temperature", value))
    assert set(report()["methods"].splitlines()[1:]) == {
        *(
            "lab/a (temperature=0.0) on Errors used temperature 0.0.",
            "lab/b (temperature=1.0) on Errors used temperature 1.0.",
        ),
        "lab/a (temperature=1.0) on Horizon, by length used temperature 1.0.",
        "lab/b (temperature=0.0) on Horizon, by length used temperature 0.0.",
    }


def test_every_model_is_named(stored, report):
    for number in range(12):
        stored(f"lab/m{number:02d}", edit=lambda log: setattr(log, "samples", log.samples[:1]))
    assert all(f"lab/m{number:02d}" in report()["methods"] for number in (0, 11))


def test_what_a_score_cost(stored, report, dyck, tmp_path):
    def spend(log):
        for sample in log.samples:
            tokens = 18 if is_chinese(0, sample) else 200
            sample.model_usage = {"m": ModelUsage(output_tokens=tokens, reasoning_tokens=10, total_cost=0.25)}

    stored("lab/a", edit=spend)
    (row,) = report()["tables"][0]["runs"]
    assert [row[name] for name in ("output_tokens", "reasoning_tokens", "cost")] == [12 * 218, 240, 6]
    assert row["languages"]["zh"]["output_tokens"] == 12 * 18
    text = dyck("report", tmp_path / "logs").stdout
    assert all(words in text for words in ("12 items; output tokens a reply: 200]", "a reply: 18]", "$6.0000"))


def test_runs_are_ordered_and_plotted_against_a_number(stored, report, dyck, tmp_path):
    long = "lab/" + "x" * 30 + "{}" + "y" * 30
    stored(long.format(1), step=1000)
    stored(long.format(2), step=200, wrong=lambda place, _: place % 2)
    stored("lab/a", step=30, label="early", wrong=lambda place, _: place > 20)
    stored("dyck/oracle")
    found = report("--against", "step", "--html", tmp_path / "page.html")
    assert [row["model"] for row in found["tables"][0]["runs"]] == [
        "early",
        long.format(2),
        long.format(1),
        "dyck/oracle",
    ]
    assert [cell["best"] for cell in found["overview"]] == [True, False, True, True]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.partition("What each column")[0].count('class="top"') == 2
    assert "programs and not language models: dyck/oracle" in page
    assert re.findall("<article><b>(.*?):", page) == ["Off by one", "False alarm"]
    assert "Off by one: the position or step next to the right one" in page.partition("<article>")[0]
    charts = {name: b64decode(svg).decode() for name, svg in re.findall(r'alt="(.*?)" src="[^,]*,(.*?)"', page)}
    assert "early" in charts["Against step"]
    assert ("x1y" in charts["Accuracy"], "x2y" in charts["Accuracy"]) == (True, True)
    assert "No run has a number for 'cost'" in dyck("report", tmp_path / "logs", "--against", "cost", fails=True).stderr


def test_a_horizon_that_another_cause_sets_is_flagged(run, dyck):
    log = run("dyck_horizon", "dyck/bounded", {"axis": "depth", "budget": 80}, model_args={"horizon": 100, "slope": 9})
    text = dyck("report", log.location).stdout
    assert "[set by length]" in text
    assert "Horizon, by depth: length alone is enough to make it fail" in " ".join(text.split())


def test_a_new_run_stands_apart_from_released_ones(run, report, tmp_path):
    run("dyck_language", args={"num_test_instances": 4})
    run("dyck_language_chat", args={"num_test_instances": 4})
    tables = report(*(ROOT / "tests/data/version2/study").glob("*_dyck-language[_-][Gc]*.eval"))["tables"]
    assert [(table["version"], len(table["runs"])) for table in tables] == [("1", 1), ("2", 1), ("2", 1), ("5", 1)]
