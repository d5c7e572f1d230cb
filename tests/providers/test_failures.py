"""No failure or limit of a provider changes a score. The real clients talk to a loopback server."""

import re
from collections import Counter
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai import Task, eval_retry
from inspect_ai.dataset import Sample
from inspect_ai.model import CachePolicy, get_model

from conftest import metrics, write_jsonl
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.prompting import Style
from fake_api import Reply

CHAT, RESPONSES, CLAUDE = "openai/gpt-4o-mini", "openai/gpt-5", "anthropic/claude-haiku-4-5"
GEMINI, COMPATIBLE, RAW = "google/gemini-2.5-flash", "openai-api/fake/model", "openai-api-completions/fake/model"
BEDROCK = "bedrock/meta.llama3-1-8b-instruct-v1:0"
TWO = {"num_test_instances": 2}
QUOTA = Reply("Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 14810.", status=413)
HALF_A_CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ")"}}
NO_CONTENT = {"role": "assistant", "content": None}
DEATHS = [
    *((COMPATIBLE, Reply(")", finish)) for finish in ("error", "abort", "insufficient_system_resource")),
    (COMPATIBLE, Reply(body={"error": {"message": "Upstream died.", "code": 502}})),
    (COMPATIBLE, Reply(body={"choices": [], "model": "m"})),
    (COMPATIBLE, Reply(body={"choices": [HALF_A_CHOICE], "model": "m", "error": {"message": "Upstream died."}})),
    (RAW, Reply("", "abort")),
    (RESPONSES, Reply(")", "cancelled")),
    (GEMINI, Reply(")", "OTHER")),
    (GEMINI, Reply(body={"usageMetadata": {"promptTokenCount": 1}})),
    (BEDROCK, Reply(")", "malformed_model_output")),
    (GEMINI, Reply(")", "PUP_LIMITED_DISABLED")),
    (CLAUDE, Reply(")", None)),
    ("groq/model", QUOTA),
    (CLAUDE, QUOTA),
]


def failing(api, failure, times):
    """Fail each item's first requests."""
    tries = Counter()

    def script(call):
        tries[call.turns[-1]] += 1
        return failure if tries[call.turns[-1]] <= times else Reply(call.answer)

    api.script = script


@pytest.mark.parametrize(("model", "failure"), DEATHS)
def test_a_failure_that_passes_leaves_a_perfect_score(run, api, model, failure):
    failing(api, failure, times=1)
    log = run("dyck_language_chat", model, TWO, log_model_api=False)
    assert (metrics(log)["n_correct"], len(api.calls)) == (2, 4)
    assert [message.role for message in log.samples[0].messages[-2:]] == ["user", "assistant"]


@pytest.mark.parametrize("failure", [Reply(")", "error"), QUOTA])
def test_a_failure_that_lasts_is_an_error_and_the_cache_does_not_keep_it(run, api, failure):
    failing(api, failure, times=4)
    log = run("dyck_language", COMPATIBLE, {"num_test_instances": 1}, status="error", cache=True)
    assert (len(api.calls), log.samples[0].scores or None) == (4, None)
    assert "failed 4 times" in log.samples[0].error.message
    assert metrics(eval_retry(log.location)[0])["accuracy"] == 1
    assert metrics(run("dyck_language", COMPATIBLE, {"num_test_instances": 1}, cache=True))["accuracy"] == 1
    assert len(api.calls) == 5


def test_a_death_that_another_task_left_in_the_cache(run, api, tmp_path):
    failing(api, Reply(">", "error"), times=1)
    cache = CachePolicy(scopes={"study": "a"})
    other = run(Task([Sample(CompletionItem("(").question(Style()))]), COMPATIBLE, cache=cache)
    assert other.samples[0].output.completion == ">"
    args = {"shots": 0, "dataset": str(write_jsonl(tmp_path / "one.jsonl", [{"input": "("}]))}
    assert [metrics(run("dyck_language_chat", COMPATIBLE, args, cache=cache))["accuracy"] for _ in "12"] == [1, 1]
    assert len(api.calls) == 2
    api.script = lambda call: Reply(call.answer, "error" if len(api.calls) == 3 else "stop")
    cache = CachePolicy(scopes={"study": "b"})
    run(Task([Sample(CompletionItem("(").question(Style()))]), COMPATIBLE, cache=cache)
    run("dyck_language_chat", COMPATIBLE, args, cache=cache)
    assert len(api.calls) == 4


@pytest.mark.parametrize("finish", ["eos_token", "something_new", None])
def test_an_unusual_stop_reason_is_graded_and_asked_once(run, api, finish):
    api.script = lambda call: Reply(call.answer, finish)
    assert [metrics(run("dyck_language", COMPATIBLE, TWO, cache=True))["accuracy"] for _ in "12"] == [1, 1]
    assert len(api.calls) == 2


@pytest.mark.parametrize(
    ("model", "reply", "reason"),
    [
        (CHAT, Reply("Could not finish: max_tokens or model output limit was reached.", status=400), "cut_off"),
        (COMPATIBLE, Reply("`inputs` tokens + `max_new_tokens` must be <= 4096.", status=422), "context_overflow"),
        (RAW, Reply("`inputs` must have less than 4096 tokens. Given: 5000", status=422), "context_overflow"),
        (COMPATIBLE, Reply("", "sensitive"), "filtered"),
        (GEMINI, Reply("", "ESCALATION"), "filtered"),
        (COMPATIBLE, Reply(body={"choices": [HALF_A_CHOICE | {"message": NO_CONTENT}], "model": "m"}), "no_response"),
        (GEMINI, Reply(body={"candidates": [{"content": {"role": "model"}, "finishReason": "STOP"}]}), "no_response"),
        (COMPATIBLE, Reply("", reasoning="It is valid."), "no_response"),
        (CLAUDE, Reply("", reasoning="It is valid."), "no_response"),
    ],
)
def test_each_refusal_and_blank_has_its_meaning(run, api, model, reply, reason):
    api.script = lambda call: reply
    assert metrics(run("dyck_language_errors", model, {"num_of_data": 2, "valid_fraction": 1}))[f"n_{reason}"] == 2
    assert len(api.calls) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        "`max_tokens` must be less than or equal to `8`, the `context_window`",
        "max_tokens=9 cannot be greater than max_model_len=max_total_tokens=8. Please request fewer output tokens.",
    ],
)
def test_a_cap_too_large_for_the_model_is_no_overflow(run, api, refusal):
    api.script = lambda call: Reply(refusal, status=400)
    run("dyck_language_chat", COMPATIBLE, {"num_test_instances": 1}, status="error", max_tokens=9)
    assert len(api.calls) == 1


@pytest.mark.parametrize("model", [COMPATIBLE, RAW, GEMINI, CLAUDE])
def test_blank_text_says_valid(run, api, model):
    api.script = lambda call: Reply("")
    assert metrics(run("dyck_language_errors", model, {"num_of_data": 1, "valid_fraction": 1}))["accuracy"] == 1


@pytest.mark.parametrize("task", ["dyck_language", "dyck_language_chat"])
def test_bedrock_refuses_a_stop(run, api, task, monkeypatch):
    monkeypatch.setattr("dyck_inspect.solvers.takes_raw_text", lambda model: True)
    refusal = Reply("This model doesn't support the stopSequences field.", status=400)
    api.script = lambda call: refusal if call.stop else Reply(call.answer)
    log = run(task, BEDROCK, TWO)
    assert metrics(log)["accuracy"] == 1
    assert "no stop" in log.samples[0].metadata["request_changes"]


def test_reasoning_effort_gets_room_to_think(run, api):
    assert metrics(run("dyck_language", CLAUDE, TWO, reasoning_effort="low"))["accuracy"] == 1
    assert [call.cap > call.body["thinking"]["budget_tokens"] for call in api.calls] == [True, True]


@pytest.mark.parametrize(("counted", "is_cut"), [(100, True), (400, False)])
def test_a_prompt_that_ollama_cut(run, api, warnings, counted, is_cut):
    api.script = lambda call: Reply(call.answer, input_tokens=counted)
    log = run("dyck_horizon", "ollama/model", {"sizes": [300], "budget": 2})
    assert sum("OLLAMA_CONTEXT_LENGTH" in warning for warning in warnings) == is_cut
    assert ("prompt_cut" in log.samples[0].metadata) == is_cut


def test_inspects_token_limit_sets_the_horizon(run):
    figures = metrics(run("dyck_horizon", args={"budget": 60}, token_limit=200))
    assert (figures["set_by_token_limits"], figures["n_wrong"]) == (1, 0)
    assert figures["n_sample_limit"] == 60 - figures["n_correct"]


def test_failures_that_are_let_pass_give_a_range(run, api, warnings):
    api.script = lambda call: Reply(call.answer, "error" if call.item == api.calls[0].item else "stop")
    log = run("dyck_language", COMPATIBLE, {"num_test_instances": 4}, fail_on_error=False, score_on_error=True)
    assert (metrics(log)["accuracy"], metrics(log)["n_correct"]) == (1, 3)
    assert "1 sample failed and is not in the score, which could be 75.0% to 100.0%" in warnings[-1]
    assert warnings[-1] == log.results.early_stopping.metadata["advice"]
    api.reset()
    assert (metrics(eval_retry(log.location)[0])["n_correct"], len(api.calls), len(warnings)) == (4, 1, 1)


def test_what_we_lean_on_and_inspect_does_not_document(api):
    assert get_model(RESPONSES).api.uses_responses_api([], get_model(RESPONSES).config)
    source = (Path(inspect_ai.__file__).parent / "model/_providers/hf.py").read_text(encoding="utf-8")
    for name in ("chat_template", "tokenizer", "do_sample", "model"):
        assert re.search(rf"self\.{name}\b[^=\n]* = ", source), name
