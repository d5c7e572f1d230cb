"""`reader=model` in Inspect. tests/reading/test_copying.py has the rules around it."""

import pytest
from inspect_ai import Task, score
from inspect_ai.dataset import Sample

from dyck_inspect import InputError, check_provider, error_position, multiple_choice_grade
from dyck_inspect.core.tally import tally
from dyck_inspect.scorers.tally_metrics import result_of
from fake_api import Reply

MODEL, GRADER = "openai-api/fake/model", "openai-api/fake/grader"
SEQUENCE = "([{}<>)]"
UNREAD = "Slot 7 is what spoils it."


def task_of(api, cases, scorer, target="7", **sample):
    """Script the model's reply to each question, and the grader's to each reply."""

    def script(call):
        if call.body["model"] == "model":
            return Reply(list(cases)[int(call.turns[-1][0])])
        return next(copy for reply, copy in cases.items() if reply.endswith(call.turns[-1]))

    api.script = script
    samples = [Sample(f"{n}. {SEQUENCE}", target=target, **sample) for n in range(len(cases))]
    return Task(samples, setup=check_provider(), scorer=scorer)


def scores(log):
    return [one for sample in log.samples for one in sample.scores.values()]


def test_the_grader_reads_only_what_the_rules_cannot(run, api):
    cases = {
        f"<think>a secret</think>{UNREAD}": Reply("7"),
        "Slot 5 is what spoils it.": Reply("5"),
        "Slot 4 is what spoils it.": Reply("7"),
        "ANSWER: 7": None,
        "Probably slot 7.": None,
    }
    task = task_of(api, cases, error_position("model"), metadata={"sequence": SEQUENCE})
    graded = scores(run(task, MODEL, model_roles={"grader": GRADER}))
    assert [one.value for one in graded] == ["C", "I", "I", "C", "I"]
    assert [one.metadata["rule"] for one in graded] == ["model", "model", None, "marked", None]
    assert {one.metadata["grader"] for one in graded} == {GRADER}
    assert f"The grader, {GRADER}, replied '7', which confirms none." in graded[2].explanation
    assert tally(result_of(one, n, {}) for n, one in enumerate(graded)).read_by_model == 0.4
    asked = ["\n".join(call.turns) for call in api.calls if call.body["model"] == "grader"]
    assert len(asked) == 3
    assert not [text for text in asked if SEQUENCE in text or "secret" in text]


def test_a_copy_has_to_be_one_of_the_choices(run, api):
    cases = {"Tack ] ) on. Good luck with the other ones.": Reply("] )"), "Tack ) ) on. Good luck.": Reply(") )")}
    task = task_of(api, cases, multiple_choice_grade("model"), target="] )", choices=["] )", ") ]"])
    assert [one.answer for one in scores(run(task, MODEL, model_roles={"grader": GRADER}))] == ["] )", None]


@pytest.mark.parametrize("failure", [Reply("no such model", status=400), Reply("7", "length"), Reply("7", "error")])
def test_a_grader_that_fails_makes_a_sample_error(run, api, failure):
    task = task_of(api, {UNREAD: failure}, error_position("model"))
    log = run(task, MODEL, model_roles={"grader": GRADER}, status="error")
    assert log.samples[0].error
    assert not log.samples[0].scores


def test_a_stored_log_is_regraded_only_with_a_grader(run, api):
    cases = {UNREAD: Reply("7")}
    log = run(task_of(api, cases, error_position()), MODEL)
    with pytest.raises(InputError, match="--model-role grader="):
        score(log, error_position("model"), action="overwrite")
    assert len(api.calls) == 1
    (regraded,) = scores(score(log, error_position("model"), action="overwrite", model_roles={"grader": GRADER}))
    assert regraded.value == "C"
    assert regraded.metadata["grader"] == GRADER
