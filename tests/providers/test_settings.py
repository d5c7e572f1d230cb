"""The user's settings are sent by every route, and the record says what was sent."""

import json

import pytest
from inspect_ai import Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.solver import generate

from dyck_inspect import ask, dyck_language, dyck_language_chat
from dyck_inspect.providers.sent_settings import trace
from dyck_inspect.tasks import TASKS
from fake_api import Reply

CHAT, RAW = "openai-api/fake/model", "openai-api-completions/fake/model"
USERS = {"max_tokens": 50, "temperature": 0.7, "stop_seqs": ["END"]}


def sent(api):
    call = api.calls[-1]
    return {"max_tokens": call.cap, "temperature": call.temperature, "stop_seqs": call.stop}


@pytest.mark.parametrize("route", ["keywords", "keywords beside a Model", "Model", "task_with"])
@pytest.mark.parametrize(("make_task", "model"), [(dyck_language, CHAT), (dyck_language_chat, RAW)])
def test_the_users_settings_are_sent(run, api, make_task, model, route):
    task = make_task(num_test_instances=1)
    if route == "keywords":
        log = run(task, model, **USERS)
    elif route == "keywords beside a Model":
        log = run(task, get_model(model), **USERS)
    elif route == "Model":
        log = run(task, get_model(model, config=GenerateConfig(**USERS)))
    else:
        log = run(task_with(task, config=GenerateConfig(**USERS)), model)
    assert sent(api) == USERS
    assert log.samples[0].metadata["settings_sent"] == USERS


@pytest.mark.parametrize(("solver", "stop"), [(None, ["\n"]), (generate(), None), (ask(), None)])
def test_helms_settings_stay_under_a_config_and_a_solver_of_the_users(run, api, solver, stop):
    run(task_with(dyck_language(num_test_instances=1), config=GenerateConfig(seed=1)), CHAT, solver=solver)
    assert sent(api) == {"max_tokens": 5, "temperature": 0, "stop_seqs": stop}
    assert api.calls[0].body["seed"] == 1


def test_a_raw_model_gets_more_than_one_token_under_any_solver(run, api):
    run(dyck_language_chat(num_test_instances=1, shots=0), RAW, solver=generate())
    assert api.calls[0].cap >= 128


@pytest.mark.parametrize(
    ("model", "not_sent"),
    [
        (CHAT, []),
        ("google/gemini-2.5-flash", []),
        ("openai/gpt-5", ["seed", "stop_seqs", "temperature", "top_p"]),
        ("anthropic/claude-haiku-4-5", ["seed", "stop_seqs", "temperature", "top_p"]),
    ],
)
def test_a_setting_that_inspect_drops_is_recorded(run, api, warnings, model, not_sent):
    log = run("dyck_language", model, {"num_test_instances": 2}, seed=1, top_p=0.5)
    assert log.samples[0].metadata["settings_not_sent"] == not_sent
    assert sum(f"Not sent: {', '.join(not_sent)}" in warning for warning in warnings) == bool(not_sent)


def test_the_cache_tells_our_defaults_apart_and_keeps_the_record(run, api):
    logs = [
        run(dyck_language(num_test_instances=1), get_model(CHAT), solver=ask(max_tokens=cap), cache=True)
        for cap in (7, 9, 7)
    ]
    assert [call.cap for call in api.calls] == [7, 9]
    assert logs[2].samples[0].metadata["settings_sent"]["max_tokens"] == 7
    assert "request_tries" not in logs[2].samples[0].metadata


def test_another_task_gets_inspects_own_behaviour(run, api):
    run("dyck_language", CHAT, {"num_test_instances": 1})
    api.script = lambda call: Reply("half", "error")
    log = run(Task([Sample("Hello")]), CHAT)
    assert sent(api) == dict.fromkeys(USERS)
    assert log.samples[0].output.completion == "half"


@pytest.mark.parametrize("name", sorted(TASKS.keys() - {"dyck_bbeh"}))
def test_retries_end(name, pinned):
    assert 6 <= TASKS[name]().config.max_retries <= 10


@pytest.mark.parametrize(
    ("model", "sent", "not_sent"),
    [
        ("ollama/model", {"reasoning_effort": "low"}, ["reasoning_tokens", "top_k"]),
        ("google/gemini-2.5-flash", {"reasoning_tokens": 1024, "top_k": 20}, []),
        ("anthropic/claude-haiku-4-5", {"reasoning_tokens": 1024, "max_tokens": 33_024}, ["top_k"]),
    ],
)
def test_every_setting_is_traced(run, api, dyck, model, sent, not_sent):
    log = run(dyck_language_chat(num_test_instances=1), model, top_k=20, reasoning_tokens=1024, reasoning_effort="low")
    assert sent.items() <= log.samples[0].metadata["settings_sent"].items()
    found = json.loads(dyck("report", log.location, "--json").stdout)
    assert found["tables"][0]["runs"][0]["not_sent"] == not_sent
    assert ("asked for" in found["methods"]) == ("reasoning_effort" not in sent)


def test_a_count_of_logprobs_under_the_flags_name():
    body = {"generationConfig": {"responseLogprobs": True, "logprobs": 2}}
    assert trace(GenerateConfig(logprobs=True, top_logprobs=2), body) == ({"logprobs": True, "top_logprobs": 2}, [])


def test_each_epoch_has_its_own_seed(run, api):
    run(dyck_language_chat(num_test_instances=1), CHAT, seed=7, epochs=3, max_samples=1)
    assert api.calls[0].body["seed"] == 7
    assert len({call.body["seed"] for call in api.calls}) == 3


def test_several_choices_are_refused_before_any_request(run, api):
    assert "--epochs 4" in run(dyck_language_chat(), CHAT, num_choices=4, status="error").error.message
    assert not api.calls
