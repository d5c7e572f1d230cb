"""What a server is sent, under our solver and under Inspect's."""

import json

import pytest
from inspect_ai import Task, task_with
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import chain_of_thought, generate, self_critique

import dyck_inspect
from conftest import ROOT, metrics, write_jsonl
from dyck_inspect import (
    InputError,
    ask,
    check_provider,
    closers_match,
    dyck_horizon,
    dyck_language,
    dyck_language_chat,
    dyck_language_errors,
    few_shot_turns,
    helm_few_shot,
)
from dyck_inspect.kinds.prompting import how_to_answer
from dyck_inspect.solvers import check_reader, helm_settings
from fake_api import Reply

MODEL = "openai-api/fake/model"
ONE = {"num_test_instances": 1}
TRACES = str(ROOT / "tests/data/version2/trace.jsonl")


@pytest.fixture
def sent(run, api):
    """Run a task on its first sample, and return the messages of each request."""

    def messages_of(task, **options):
        api.calls.clear()
        run(task, MODEL, limit=1, **options)
        return [call.body["messages"] for call in api.calls]

    return messages_of


@pytest.mark.parametrize(
    ("name", "args", "turns"),
    [
        ("dyck_language", ONE, 1),
        ("dyck_language_chat", ONE | {"cot": True}, 7),
        ("dyck_language_errors", {"num_of_data": 1, "shots": 2}, 5),
        ("dyck_trace", {"num_of_data": 1}, 1),
        ("dyck_horizon", {"sizes": [8], "budget": 1}, 1),
        ("dyck_bigbench", {}, 1),
        ("dyck_bbh", {}, 1),
        ("dyck_bbeh", {"dataset": TRACES}, 1),
    ],
)
def test_plain_generate_sends_what_our_solver_sends(sent, pinned, name, args, turns):
    task = getattr(dyck_inspect, name)(**args)
    ours = sent(task)
    assert sent(task, solver=generate()) == ours
    assert len(ours[0]) == turns
    sample = task.dataset[0]
    assert sample.input.count(sample.metadata["sequence"]) == 1 < len(sample.input.split())
    assert all(line in ours[0][-1]["content"] for line in sample.input.splitlines())


def test_other_solvers_get_the_question_and_its_shots(sent, api):
    (ours,) = sent(dyck_language_chat(**ONE))
    api.script = lambda call: Reply(")")
    (reasoning,) = sent(task_with(dyck_language_chat(**ONE), solver=[chain_of_thought(), generate()]))
    assert reasoning[:-1] == ours[:-1]
    assert ours[-1]["content"] in reasoning[-1]["content"]
    (agent,) = sent(dyck_language_chat(**ONE), solver=react(submit=False))
    assert agent[-7:] == ours
    _, critique, _ = sent(dyck_language_chat(**ONE), solver=[generate(), self_critique()])
    assert ours[-1]["content"] in critique[0]["content"]


def test_the_released_solvers_in_a_users_chain_replace_the_setups_prompt(sent):
    (turns,) = sent(dyck_language_chat(**ONE), solver=[few_shot_turns("completion", ["( ["], cot=True), ask()])
    assert ["step by step" in turn["content"] for turn in turns] == [True, False, True]
    assert turns[1]["content"].endswith("ANSWER: ] )")
    chain = [helm_few_shot(["( ["]), ask()]
    (one,), (other,) = (sent(task(**ONE), solver=chain)[0] for task in (dyck_language, dyck_language_chat))
    assert one == other
    assert one["content"].count("Input:") == 2


@pytest.mark.parametrize(("failures", "status", "scores"), [(1, "success", ["C"]), (4, "error", [])])
def test_a_failure_is_never_graded_under_another_solver(run, api, failures, status, scores):
    api.script = lambda call: Reply(call.answer, "error" if len(api.calls) <= failures else "stop")
    log = run("dyck_language_chat", MODEL, ONE, status, solver=generate())
    assert [score.value for score in (log.samples[0].scores or {}).values()][:1] == scores


def test_check_provider_asks_again_in_a_task_of_the_users_own(run, api):
    api.script = lambda call: Reply(call.answer, "error" if len(api.calls) == 1 else "stop")
    task = Task([Sample("Close it. Input: ( [", target="] )")], setup=check_provider(), scorer=closers_match())
    assert metrics(run(task, MODEL))["accuracy"] == 1
    assert len(api.calls) == 2


def test_a_template_words_the_question_and_its_shots(sent, api):
    api.script = lambda call: Reply(")")
    (turns,) = sent(dyck_language_chat(**ONE, shots=1, template=["{} {x} {{ close", " please: {sequence}"]))
    for turn in turns[::2]:
        assert turn["content"].startswith("{} {x} {{ close, please: ")
        assert turn["content"][-1] in "()[]{}"
    task = dyck_language_errors(num_of_data=4, shots=1, cot=True, template="{sequence} 哪里错了？合法则答 -1")
    assert {sample.metadata["language"] for sample in task.dataset} == {"zh"}
    assert all(turn["content"].endswith("-1\n\n" + how_to_answer("zh", cot=True)) for turn in sent(task)[0][::2])
    sample = dyck_horizon(template="{sequence}").dataset[0]
    assert sample.input == sample.metadata["sequence"]


@pytest.mark.parametrize("template", [{"Close it": {"sequence": None}}, "Item", "", [{"sequence": None}], 3])
def test_a_template_that_yaml_has_mangled(template):
    with pytest.raises(InputError, match=r"""-T 'template=".*"'.*--task-config"""):
        dyck_language_chat(template=template)


def test_a_completion_rows_question_is_asked_or_the_run_says_why_not(tmp_path, warnings):
    path = str(write_jsonl(tmp_path / "rows.jsonl", [{"sequence": "([", "question": "Shut them all, please: ( ["}]))
    assert dyck_language_chat(dataset=path).dataset[0].input == "Shut them all, please: ( ["
    assert dyck_language_chat(dataset=path, template="Do {sequence}").dataset[0].input == "Do ( ["
    assert not warnings
    dyck_language(dataset=path)
    assert "not in the rows' own" in warnings[0]


@pytest.mark.parametrize("name", ["errors.jsonl", "messages.jsonl"])
def test_a_stored_question_asks_for_reasoning_and_nothing_else(name):
    for sample in dyck_language_errors(dataset=str(ROOT / "tests/data/version2" / name), cot=True).dataset:
        assert sample.input.count(how_to_answer(sample.metadata["language"], cot=True)) == 1
        assert not any(words in sample.input for words in ("Reply with the answer", "只回复答案", "只写答案"))


def test_arguments_without_effect_are_named_and_not_recorded(run, dyck, tmp_path, warnings):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"question": "Which position is wrong? Sequence: (]"}])
    log = run("dyck_language_errors", args={"dataset": str(path), "language": "zh", "valid_answer": -1, "seed": 7})
    assert warnings == ["With this dataset or template, these arguments have no effect: language, seed, valid_answer."]
    assert log.eval.task_display_name == "dyck_language_errors (Dyck-2, 0-shot)"
    report = json.loads(dyck("report", log.location, "--json").stdout)
    assert report["tables"][0]["runs"][0]["args"] == {"dataset": str(path)}
    assert not any(words in report["methods"] for words in ("Chinese", "seed", "written as -1", "valid_answer"))


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("dyck_language", {"score": False, "limit": 2}),
        ("dyck_horizon", {"score": False}),
        ("dyck_horizon", {"sample_id": "length-000008-000"}),
    ],
)
def test_no_failure_is_made_up(run, warnings, task, options):
    run(task, **options)
    assert not [warning for warning in warnings if "failed" in warning]


def test_another_scorer_makes_up_no_failure(run, warnings):
    assert metrics(run(task_with(dyck_language(**ONE), scorer=includes())))["accuracy"] == 1
    assert not warnings


def test_helm_settings_are_the_defaults_of_a_later_solver(run, api):
    task = Task([Sample("Close: ( [", target="] )")], setup=[helm_settings(7), check_provider()], solver=generate())
    run(task, "openai-api/fake/model")
    assert api.calls[0].cap == 7
    assert api.calls[0].temperature == 0


def test_check_reader_asks_for_the_grader_before_any_request(run, api):
    task = Task([Sample("Close: ( [", target="] )")], setup=check_reader("model"), solver=generate())
    assert "--model-role grader=" in run(task, "openai-api/fake/model", status="error").error.message
    assert not api.calls
