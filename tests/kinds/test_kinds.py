"""The table of kinds, and that a new kind needs nothing but its own code."""

import ast
import json
from dataclasses import dataclass

import pytest
from inspect_ai import Task
from inspect_ai.scorer import scorer

from conftest import ROOT, metrics, write_jsonl
from dyck_inspect import CompletionItem, ErrorItem, InputError, Reading, Style, max_depth
from dyck_inspect.core.outcome import verdict_on
from dyck_inspect.datasets.samples import TaskData, to_sample
from dyck_inspect.kinds import KINDS, item_of_sample, kind_of_prompt
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.errors.item import ERRORS
from dyck_inspect.runs.description import Version, fixed_set_metadata
from dyck_inspect.scorers import graded_by, headline_metrics
from dyck_inspect.solvers import ask, few_shot_turns


def test_a_made_up_kind_is_asked_graded_and_reported(run, dyck, tmp_path, monkeypatch):
    def grade(item, reply, *_):
        return verdict_on(Reading(reply, "only_answer"), item.target, lambda *_: "wrong_depth")

    @dataclass(frozen=True)
    class DepthItem(Item):
        kind, groups = "depth", ("made_up",)

        def __post_init__(self):
            object.__setattr__(self, "target", str(max_depth(self.sequence)))

        def _own_question(self, style):
            return f"How deep does it go before it closes?\nSequence: {self.sequence}"

        def counter_guess(self):
            return "1"

    depth = Kind(
        item=DepthItem,
        graders={"depth_match": grade},
        answer_form=ERRORS.answer_form,
        is_asked_by=lambda prompt: "How deep" in prompt,
        task_names="depth",
        difference=lambda item, verdict: "count again",
    )

    @scorer(metrics=headline_metrics())
    def depth_match():
        return graded_by(grade, depth)

    monkeypatch.setitem(KINDS, "depth", depth)
    items = map(DepthItem, ("()", "(())", "[<>]", "((()))"))
    samples = [to_sample(item, item.sequence, item.question(Style())) for item in items]
    metadata = fixed_set_metadata(Version(1, "A"), TaskData(samples, "own", {"types": 4, "shots": 1}))
    task = Task(
        samples, solver=[few_shot_turns("depth", ["{{}}"]), ask()], scorer=depth_match(), version=1, metadata=metadata
    )
    log = run(task, "dyck/counter")
    assert metrics(log)["accuracy"] == 0.25
    assert metrics(log)["blind_floor"] == 0.5
    assert metrics(log)["made_up"] == 0.25
    assert log.samples[0].messages[1].text == "2"
    for baseline in ("oracle", "shortcut", "random", "bounded"):
        replies = [sample.output.completion for sample in run(task, f"dyck/{baseline}").samples]
        assert [reply.isdecimal() for reply in replies] == [True] * 4

    report = json.loads(dyck("report", log.location, "--json", "--html", tmp_path / "page.html").stdout)
    assert report["tables"][0]["runs"][0]["accuracy"] == 0.25
    assert "Wrong depth: count again." in (tmp_path / "page.html").read_text(encoding="utf-8")
    rows = [{"prompt": sample.messages[-2].text, "reply": sample.output.completion} for sample in log.samples]
    figures = json.loads(dyck("score", write_jsonl(tmp_path / "rows.jsonl", rows), "--json").stdout)
    assert figures["task"] == "depth"
    assert figures["accuracy"] == 0.25


def test_a_trace_has_no_demonstrations():
    with pytest.raises(InputError, match="The kind for few_shot_turns must be"):
        few_shot_turns("trace", ["( ["])


@pytest.mark.parametrize("item", [CompletionItem("( ["), ErrorItem("([)]", "zh", 3)])
def test_a_sample_and_a_prompt_give_their_item_back(item):
    assert item_of_sample(item.metadata()) == item
    assert kind_of_prompt(item.question(Style())).item is type(item)


@pytest.mark.parametrize(
    "prompt", ["not ( True ) and ( False ) is", "Sort these words: (b) a", "Is this sequence balanced? Input: ( [", ""]
)
def test_another_tasks_prompt_is_of_no_kind(prompt):
    assert kind_of_prompt(prompt) is None


def test_a_sample_of_another_kind_or_of_none_is_refused():
    with pytest.raises(InputError, match="grades errors items, and the sample is of another kind"):
        item_of_sample(CompletionItem("(").metadata(), "errors")
    with pytest.raises(InputError, match="not a Dyck item"):
        item_of_sample({"sequence": "("})


def lines_that_test_a_kind(source):
    """Return the lines that compare with a kind's name, have a table by such names, or test an item's class."""

    def names_a_kind(nodes):
        return any(isinstance(node, ast.Constant) and node.value in KINDS for node in nodes)

    found = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Dict(keys=keys) if names_a_kind(keys):
                found.append(node.lineno)
            case ast.Compare(comparators=values) if names_a_kind(inner for one in values for inner in ast.walk(one)):
                found.append(node.lineno)
            case ast.Call(func=ast.Name("isinstance"), args=[_, classes]) if "Item" in ast.unparse(classes):
                found.append(node.lineno)
    return found


@pytest.mark.parametrize(
    "source", ['kind == "trace"', 'kind in ("errors",)', '{"errors": guess}[kind]', "isinstance(item, ErrorItem)"]
)
def test_each_way_to_test_a_kind_is_found(source):
    assert lines_that_test_a_kind(source) == [1]


def test_no_code_outside_the_kinds_tests_which_kind_it_has():
    package = ROOT / "dyck_inspect"
    outside = (path for path in package.rglob("*.py") if not path.is_relative_to(package / "kinds"))
    found = {
        path.name: lines for path in outside if (lines := lines_that_test_a_kind(path.read_text(encoding="utf-8")))
    }
    # These two tables have a default for any other kind: its own name in a title, and no sign in a harness's file.
    assert found.keys() == {"settings_in_words.py", "signs.py"}
