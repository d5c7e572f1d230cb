"""Traces through the tasks and the commands."""

import json
from types import SimpleNamespace

import pytest

from conftest import metrics, read_jsonl, write_jsonl
from dyck_inspect import InputError, Style
from dyck_inspect.files import public_sets
from dyck_inspect.kinds.trace.bbeh import BBEH_INSTRUCTION, DISPUTED_LABELS
from dyck_inspect.kinds.trace.item import TraceItem, grade_as_bbeh
from dyck_inspect.tasks import dyck_bbeh, dyck_trace
from fake_api import Reply

QUESTION = (
    "Input: ( [\nThought 1: ( ; stack: (\nThought 2: [ ; stack: {}\nThought 3: So the answer is ] )\nAny mistake?"
)
FAULTLESS, FAULTY = QUESTION.format("(["), QUESTION.format("[")


def test_fresh_traces_are_asked_graded_and_reported(run, dyck, tmp_path):
    log = run("dyck_trace", "dyck/counter", {"num_of_data": 5, "language": "both", "cot": True})
    figures = metrics(log)
    assert 0 < figures["accuracy"] == figures["counter_floor"] == figures["language_zh"] < 1
    assert log.samples[0].messages[0].text == TraceItem.from_metadata(log.samples[0].metadata).question(Style(cot=True))
    dyck("report", log.location, "--html", tmp_path / "page.html")
    assert "the reply holds every thought to be right" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_generated_rows_can_be_asked_and_scored(dyck, tmp_path):
    path = tmp_path / "traces.jsonl"
    dyck("generate", "trace", "--num-of-data", 10, "--length", 12, "-o", path)
    stored, fresh = dyck_trace(dataset=str(path), cot=True), dyck_trace(num_of_data=10, length=12, cot=True)
    for from_file, generated in zip(stored.dataset, fresh.dataset, strict=True):
        assert from_file.model_dump(exclude={"metadata"}) == generated.model_dump(exclude={"metadata"})
        assert from_file.metadata.items() >= generated.metadata.items()

    rows = [row | {"reply": row["answer"]} for row in read_jsonl(path)]
    rows[0]["answer"], rows[1]["reply"] = "999", "999"
    figures = json.loads(dyck("score", write_jsonl(tmp_path / "replies.jsonl", rows), "--json").stdout)
    assert figures["task"] == "trace"
    assert figures["scorer"] == "first_mistake"
    assert figures["accuracy"] == 0.9
    assert figures["wrong_label_lines"] == [1]


def test_a_disputed_label_is_graded_as_published_and_hidden_from_the_oracle(run, dyck, tmp_path, monkeypatch):
    monkeypatch.setitem(DISPUTED_LABELS, TraceItem.from_prompt(FAULTLESS).key, "2")
    rows = [{"task": "dyck_languages", "input": text, "target": "2", "reply": "2"} for text in (FAULTLESS, FAULTY)]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    log = run("dyck_bbeh", args={"dataset": str(path)})
    assert [sample.target for sample in log.samples] == ["2", "2"]
    assert metrics(log)["accuracy"] == 0.5
    assert metrics(log)["counter_floor"] == 0.5
    assert log.samples[0].messages[0].text == f"{FAULTLESS}\n\n{BBEH_INSTRUCTION}"
    assert "a replay answers No" in log.samples[0].scores["first_mistake"].explanation
    figures = json.loads(dyck("score", path, "--json").stdout)
    assert figures["accuracy"] == 1
    assert figures["wrong_labels"] == 0


def test_bbeh_loads_with_its_published_labels(shared):
    path = shared / "bbeh/dyck_languages.json"
    assert public_sets.BBEH_ITEMS.is_copy(path.read_bytes())
    task = dyck_bbeh(dataset=str(path))
    assert [sample.target for sample in task.dataset] == [
        row["target"] for row in json.loads(path.read_bytes())["examples"]
    ]
    assert "wrong_labels" not in task.metadata


def test_rows_without_a_trace_are_refused(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"sequence": "( ["}])
    with pytest.raises(InputError, match="row 1: a trace's row needs the whole question"):
        dyck_trace(dataset=str(path))


def test_a_run_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="the limit is 2,000,000 steps"):
        dyck_trace(length=1000, num_of_data=1001, language="both")


@pytest.mark.parametrize(
    ("target", "right", "wrong"),
    [
        (
            "12",
            [
                "12",
                "So.\nThe answer is: 12.",
                "The final answer is $\\boxed{12}$.",
                "**12**",
                "12.0",
                "[12]",
                "12?",
                "'12'",
            ],
            ["The answer is: Thought 12", "the answer is 12", "(12)", "The answer is: 13", "12 or 13", "x\n12", ""],
        ),
        (
            "4",
            ["(4)", "The answer is: 3\nThe answer is: 4\nDone", "\\boxed{\\text{4}}"],
            ["(5)", "The final answer is 4 no"],
        ),
        ("No", ["The answer is: No.", "no"], ['"No"', "The answer is: None", "nan"]),
    ],
)
def test_bbehs_own_rule(target, right, wrong):
    key = SimpleNamespace(label=target)
    assert [reply for reply in right + wrong if grade_as_bbeh(key, reply).correct] == right


def test_bbeh_match_stands_beside_our_scorer(run, api, tmp_path):
    api.script = lambda call: Reply("The answer is: Thought 2")
    log = run(
        "dyck_bbeh", "openai-api/fake/model", {"dataset": str(write_jsonl(tmp_path / "a.jsonl", [{"input": FAULTY}]))}
    )
    assert log.samples[0].scores["first_mistake"].value == "C"
    assert log.samples[0].scores["bbeh_match"].value == "I"
