"""The `ask` solver through the real provider clients, against a loopback server."""

import pytest

from conftest import metrics, write_jsonl
from fake_api import Reply, _responses

CHAT, RESPONSES, CLAUDE = "openai/gpt-4o-mini", "openai/gpt-5", "anthropic/claude-haiku-4-5"
GEMINI, COMPATIBLE, RAW = "google/gemini-2.5-flash", "openai-api/fake/model", "openai-api-completions/fake/model"
CHAT_MODELS = [CHAT, RESPONSES, CLAUDE, GEMINI, COMPATIBLE]
FEW = {"num_test_instances": 3}


@pytest.mark.parametrize(
    ("model", "cap", "stop"),
    [
        *((model, 5, ["\n"]) for model in (CHAT, GEMINI, COMPATIBLE, RAW)),
        (RESPONSES, 16, None),
        (CLAUDE, 5, None),
    ],
)
def test_helms_settings_or_the_nearest(run, api, warnings, model, cap, stop):
    api.script = lambda call: Reply(f" {call.answer}\nInput:")
    log = run("dyck_language", model, FEW)
    assert metrics(log)["accuracy"] == 1
    assert [(call.cap, call.stop) for call in api.calls] == [(cap, stop)] * 3
    assert len(warnings) == (0 if stop else 1)
    assert all(("request_changes" in sample.metadata) == (not stop) for sample in log.samples)
    if stop:
        assert api.calls[0].temperature == 0


@pytest.mark.parametrize("model", [*CHAT_MODELS, RAW])
@pytest.mark.parametrize(
    ("task", "args"),
    [
        ("dyck_language_chat", FEW | {"cot": True}),
        ("dyck_language_errors", {"num_of_data": 3, "shots": 1}),
        ("dyck_horizon", {"sizes": [8, 64], "budget": 2}),
    ],
)
def test_chat_tasks_on_every_provider(run, api, model, task, args):
    api.script = lambda call: Reply(f"Let me see.\n\n**ANSWER:** {call.answer}", reasoning="The answer is 99.")
    assert metrics(run(task, model, args))["accuracy"] == 1
    if model == RAW:
        assert all(call.turns[0].startswith("Q: ") and call.turns[0].endswith("\nA:") for call in api.calls)
    else:
        assert {(call.cap if model != CLAUDE else None, call.stop) for call in api.calls} == {(None, None)}


@pytest.mark.parametrize("model", [CHAT, RESPONSES, RAW])
def test_the_users_settings_win(run, api, model):
    run("dyck_language", model, FEW, max_tokens=77, temperature=0.5, stop_seqs=["END"])
    assert {call.cap for call in api.calls} == {77}
    if model != RESPONSES:
        assert api.calls[0].temperature == 0.5
        assert api.calls[0].stop == ["END"]


def test_a_thinking_budget_gets_room(run, api):
    assert metrics(run("dyck_language", CLAUDE, FEW, reasoning_tokens=1024))["accuracy"] == 1
    assert {call.cap for call in api.calls} == {1029}


@pytest.mark.parametrize("model", [COMPATIBLE, RAW])
def test_a_server_that_refuses_each_setting(run, api, warnings, model):
    def script(call):
        if call.stop:
            return Reply("Unsupported parameter: 'stop' is not supported with this model.", status=400)
        if call.cap < 16:
            return Reply("Invalid 'max_output_tokens': Expected a value >= 16, but got 5 instead.", status=400)
        if call.temperature != 1:
            return Reply("Unsupported value: 'temperature' does not support 0 with this model.", status=400)
        return Reply(call.answer)

    api.script = script
    assert metrics(run("dyck_language", model, FEW, max_samples=1))["accuracy"] == 1
    assert len(api.calls) == 6
    assert len(api.served) == 3
    assert len(warnings) == 1


def test_the_users_refused_setting_is_not_changed(run, api):
    api.script = lambda call: Reply("Unsupported value: 'temperature' does not support 0.5.", status=400)
    run("dyck_language", COMPATIBLE, FEW, status="error", temperature=0.5, limit=1)
    assert len(api.calls) == 1


@pytest.mark.parametrize("task", ["dyck_language", "dyck_language_chat"])
def test_twelve_closers_fit_under_the_cap(run, api, tmp_path, task):
    path = write_jsonl(tmp_path / "deep.jsonl", [{"input": "([{<" * 3}])
    assert metrics(run(task, RAW, {"dataset": str(path)}))["accuracy"] == 1
    run("dyck_language", CHAT, FEW | {"max_output_size": 12})
    assert api.calls[-1].cap == 14


@pytest.mark.parametrize("model", CHAT_MODELS)
@pytest.mark.parametrize(("finish", "reason"), [("length", "cut_off"), ("content_filter", "filtered")])
def test_a_blank_early_end_is_not_the_answer_valid(run, api, model, finish, reason):
    api.script = lambda call: Reply("", finish)
    figures = metrics(run("dyck_language_errors", model, {"num_of_data": 2, "valid_fraction": 1}))
    assert figures["accuracy"] == 0
    assert figures[f"n_{reason}"] == 2


@pytest.mark.parametrize("count", [2, 30])
def test_never_a_silent_zero(run, api, warnings, count):
    api.script = lambda call: Reply(call.answer, reasoning="hm " * 50)
    log = run("dyck_language", COMPATIBLE, {"num_test_instances": count})
    assert metrics(log)["n_cut_off"] == count
    (warning,) = warnings
    assert "--max-tokens" in warning
    assert "dyck_language_chat" in warning
    assert "dyck_language_chat" in log.results.early_stopping.metadata["advice"]


def test_a_cap_is_named_beside_a_commoner_reason(run, api, warnings):
    replies = [Reply("Let us see", "length"), Reply("Brackets."), Reply("Brackets.")]
    api.script = lambda call: replies.pop()
    run("dyck_language_errors", COMPATIBLE, {"num_of_data": 3})
    (warning,) = warnings
    assert "(2 invalid response format, 1 cut off)" in warning
    assert "Read a few replies" in warning
    assert "Raise --max-tokens" in warning


@pytest.mark.parametrize("model", [CHAT, CLAUDE, GEMINI])
def test_rate_limits_and_server_errors_are_retried(run, api, model):
    failures = [Reply("Slow down.", status=429), Reply("Oops.", status=500)]
    api.script = lambda call: failures.pop() if failures else Reply(call.answer)
    assert metrics(run("dyck_language_chat", model, FEW, max_retries=3))["n_correct"] == 3
    assert len(api.calls) == 5
    assert len(api.served) == 3


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        (CHAT, Reply("Too long.", status=400, code="context_length_exceeded")),
        (CLAUDE, Reply("prompt is too long: 300000 tokens > 200000 maximum", status=400)),
        (COMPATIBLE, Reply("the request exceeds the available context size, try increasing it", status=400)),
        (RAW, Reply("This model's maximum context length is 2048 tokens.", status=400)),
    ],
)
def test_an_overflow_does_not_end_the_run(run, api, model, reply):
    api.script = lambda call: reply
    assert metrics(run("dyck_language_chat", model, FEW))["n_context_overflow"] == 3


@pytest.mark.parametrize(("final", "answer"), [("I give up.", None), (None, None), ("4", "4")])
def test_commentary_is_not_the_answer(run, api, final, answer):
    def script(call):
        body = _responses(Reply("ANSWER: 3"))
        body["output"][0]["phase"] = "commentary"
        body["output"] += [one | {"id": "n", "phase": "final_answer"} for one in _responses(Reply(final))["output"]]
        return Reply(body=body)

    api.script = script
    log = run("dyck_language_errors", "openai/gpt-5", limit=1, model_args={"streaming": False})
    assert log.samples[0].scores["error_position"].answer == answer
