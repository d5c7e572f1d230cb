"""A server that cuts long prompts is seen by its counts, and an honest one is not accused."""

import json
import random

import pytest

from conftest import metrics
from dyck_inspect.providers.cut_prompts import cut_prompts
from dyck_inspect.providers.record import RequestRecord
from fake_api import Reply, _chat

LADDER = [8, 16, 64, 256, 1024, 2048, 3444, 3756, 4096, 4096, 4096]


def flagged(sizes, count):
    records = [RequestRecord(prompt_bytes=2 * size + 300, counted_prompt_tokens=count(size)) for size in sizes]
    return [size for size, is_cut in zip(sizes, cut_prompts(records), strict=True) if is_cut]


@pytest.mark.parametrize(
    ("sizes", "count", "cut"),
    [
        (LADDER, lambda size: min(size + 60, 4096), [4096] * 3),
        ([500, 4200, 4500], lambda size: min(size + 60, 4096), [4200, 4500]),
        (LADDER, lambda size: size + 60 if size < 4000 else 2050, [4096] * 3),
        (LADDER, lambda size: size + 60, []),
        (LADDER, lambda size: 5000, []),
        (LADDER, lambda size: min(size + 60, 999), []),
        ([8, 16, 4096, 4096], lambda size: (2 * size + 301) // 3, []),
    ],
    ids=["one size", "two sizes", "cut by half", "honest", "never varied", "below any window", "rounded"],
)
def test_a_count_that_stops_rising(sizes, count, cut):
    assert flagged(sizes, count) == cut


def test_a_noisy_tokeniser_is_not_accused():
    chance = random.Random(0)
    runs = [flagged(LADDER, lambda size: round(chance.gauss(size / 2, size**0.5 / 3)) + 60) for _ in range(500)]
    assert not any(runs)


@pytest.mark.parametrize(("counted", "is_cut"), [(100, True), (400, False)])
def test_one_prompt_that_ollama_cut(run, api, warnings, counted, is_cut):
    api.script = lambda call: Reply(call.answer, input_tokens=counted)
    log = run("dyck_horizon", "ollama/model", {"sizes": [300], "budget": 2})
    assert sum("OLLAMA_CONTEXT_LENGTH" in warning for warning in warnings) == is_cut
    assert ("prompt_cut" in log.samples[0].metadata) == is_cut


def test_a_window_sets_a_perfect_models_horizon(run, api, warnings):
    def script(call):
        tokens = len(call.turns[-1].split())
        return Reply(call.answer if tokens <= 1024 else ")", input_tokens=min(tokens, 1024))

    api.script = script
    figures = metrics(run("dyck_horizon", "openai-api/fake/model", {"max_size": 1024, "budget": 80}))
    assert figures["set_by_token_limits"]
    assert not figures["set_by_length"]
    assert sum("cut them to fit" in warning for warning in warnings) == 1


@pytest.mark.parametrize(
    ("model", "shots", "read", "written", "reason"),
    [
        ("ollama/model", 0, 136, 296, "context_overflow"),
        ("vllm/model", 0, 136, 296, "context_overflow"),
        ("ollama/model", 3, 226, 2, "context_overflow"),
        ("ollama/model", 0, 136, 100, None),
    ],
)
def test_ollamas_window(run, api, model, shots, read, written, reason):
    api.files["/api/ps"] = json.dumps({"models": [{"name": "model:latest", "context_length": 256}]})
    api.script = lambda call: Reply(
        call.answer if len(api.calls) == 1 else "> > > >", input_tokens=read, output_tokens=written
    )
    log = run("dyck_language_chat", model, {"num_test_instances": 2, "shots": shots}, max_samples=1)
    scores = [sample.scores["closers_match"] for sample in log.samples]
    assert [(score.value, score.reason) for score in scores] == [("C", None), ("I", reason)]


@pytest.mark.parametrize("is_too_long", [True, False])
def test_ollama_itself_is_asked_whether_turns_that_nearly_fill_its_window_fit(run, api, is_too_long):
    def script(call):
        if call.body.get("truncate") is False:
            return (
                Reply(body={"error": "the input length exceeds the context length"}, status=400)
                if is_too_long
                else Reply()
            )
        return Reply(body=_chat(Reply(call.answer, input_tokens=500)) | {"system_fingerprint": "fp_ollama"})

    api.script, api.files["/api/ps"] = script, json.dumps({"models": [{"name": "model", "context_length": 512}]})
    log = run("dyck_language_chat", "ollama/model", {"num_test_instances": 1})
    assert ("prompt_cut" in log.samples[0].metadata) == is_too_long
