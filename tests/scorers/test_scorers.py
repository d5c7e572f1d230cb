"""Our scorers in a task of the user's own."""

import json

import pytest
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes

from conftest import metrics
from dyck_inspect import closers_match, error_position, first_mistake, multiple_choice_grade, strict_match
from fake_api import Reply

MODEL = "openai-api/fake/model"


@pytest.mark.parametrize(
    ("scorer", "cases"),
    [
        (closers_match, [("] )", "So the answer is ] ).", "C"), ("])", "( [ ] )", "C"), ("] )", ") ]", "I")]),
        (strict_match, [("])", "] )", "C"), ("] )", ")", "I")]),
        (multiple_choice_grade, [("] )", "] )", "C"), ("] )", ") ]", "I")]),
        (error_position, [("3", "第3位", "C"), ("", "valid", "C"), ("-1", '""', "C"), ("", "3", "I")]),
        (first_mistake, [("no", "No", "C"), ("4", "Thought 5", "I")]),
    ],
)
def test_a_plain_sample_is_graded_by_its_target(run, api, dyck, tmp_path, scorer, cases):
    api.script = lambda call: Reply(cases[int(call.turns[-1][0])][1])
    samples = [Sample(f"{n}. Input: ( [", target=case[0], choices=["] )", ") ]"]) for n, case in enumerate(cases)]
    log = run(Task(samples, scorer=[includes(), scorer()], name="mine"), MODEL)
    assert [sample.scores[scorer.__name__].value for sample in log.samples] == [case[2] for case in cases]
    figures = metrics(log, scorer.__name__)
    assert not [name for name in figures if "counter" in name]
    page = ["--html", tmp_path / "page.html"] if scorer is closers_match else []
    (table,) = json.loads(dyck("report", log.location, "--json", *page).stdout)["tables"]
    assert table["task"] == "mine"
    assert table["counter_floor"] is None
    assert table["runs"][0]["accuracy"] == figures["accuracy"]
    assert "counter floor (" not in dyck("report", log.location).stdout


def test_a_target_that_is_no_answer_is_named(run):
    log = run(Task([Sample("Close it. Input: (", target="banana")], scorer=closers_match()), status="error")
    assert "'banana' is no completion answer" in log.error.message


def test_the_sequence_decides_and_the_run_says_so(run, warnings):
    samples = [Sample("Close it. Input: ( [", target=one, metadata={"sequence": "(["}) for one in (") ]", "])", "")]
    log = run(Task(samples, scorer=closers_match()))
    assert metrics(log)["accuracy"] == 1
    assert metrics(log)["counter_floor"] == 1
    assert warnings == ["Sample 1: The sample's target, ') ]', disagrees with its sequence, which decides."]


def test_a_failed_generation_is_not_graded_even_without_our_setup(run, api):
    api.script = lambda call: Reply(")", "error")
    assert not run(Task([Sample("Input: (", target=")")], scorer=closers_match()), MODEL).samples[0].scores


def test_the_viewer_tells_valid_from_no_answer(run, api):
    replies = iter(["valid", "hm", "3"])
    api.script = lambda call: Reply(next(replies))
    log = run("dyck_language_errors", MODEL, {"num_of_data": 3}, max_samples=1)
    assert [sample.scores["read_as"].value for sample in log.samples] == [
        "valid",
        "invalid response format (no answer)",
        "3",
    ]
    assert [sample.scores["error_position"].answer for sample in log.samples] == ["", None, "3"]
    assert {score.name for score in log.results.scores} == {"error_position"}
