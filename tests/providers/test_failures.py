"""No failure or limit of a provider changes a score. The real clients talk to a loopback server."""

import json
import locale
import re
from collections import Counter
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai import Task, eval_retry
from inspect_ai.dataset import Sample
from inspect_ai.model import CachePolicy, ModelCall, ModelFallback, ModelOutput, get_model
from inspect_ai.solver import generate, self_critique, solver

from conftest import metrics, write_jsonl
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.endings import ProviderFailure, check_ending
from dyck_inspect.providers.rejections import Rejection
from fake_api import Reply

CHAT, RESPONSES, CLAUDE = "openai/gpt-4o-mini", "openai/gpt-5", "anthropic/claude-haiku-4-5"
GEMINI, COMPATIBLE, RAW = "google/gemini-2.5-flash", "openai-api/fake/model", "openai-api-completions/fake/model"
BEDROCK = "bedrock/meta.llama3-1-8b-instruct-v1:0"
ONE, TWO = {"num_test_instances": 1}, {"num_test_instances": 2}
VALID = {"num_of_data": 1, "valid_fraction": 1}
QUOTA = Reply("Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 14810.", status=413)
LOOP = "prediction aborted, token repeat limit reached"
EMPTY = Reply("", output_tokens=0)
HALF_A_CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ")"}}
NO_CONTENT = {"role": "assistant", "content": None}
FAILURES = [
    *((COMPATIBLE, Reply(")", finish)) for finish in ("error", "abort", "insufficient_system_resource")),
    (COMPATIBLE, Reply(body={"error": {"message": "Upstream died.", "code": 502}})),
    (COMPATIBLE, Reply(body={"choices": [], "model": "m"})),
    (COMPATIBLE, Reply(body={"choices": [HALF_A_CHOICE], "model": "m", "error": {"message": "Upstream died."}})),
    (COMPATIBLE, EMPTY),
    (GEMINI, EMPTY),
    ("openrouter/lab/model", Reply(")", native_finish="network_error")),
    (RAW, Reply("", "abort")),
    (RESPONSES, Reply(")", "cancelled")),
    (GEMINI, Reply(")", "OTHER")),
    (GEMINI, Reply(body={"usageMetadata": {"promptTokenCount": 1}})),
    (BEDROCK, Reply(")", "malformed_model_output")),
    (GEMINI, Reply(")", "PUP_LIMITED_DISABLED")),
    (CLAUDE, Reply(")", None)),
    *((COMPATIBLE, Reply(")", finish)) for finish in ("server_interrupted", "server_timeout", "WorkerAborted")),
    *((model, Reply(body=text)) for model in (CHAT, GEMINI, "mistral/m") for text in ("", '{"id": "x", "choi')),
    ("openrouter/lab/model", Reply(body={"error": {"message": "No instance.", "code": 503}})),
    ("openrouter/lab/model", Reply(body={"choices": [HALF_A_CHOICE | {"error": {"message": "Gone.", "code": 503}}]})),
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


@pytest.mark.parametrize(("model", "failure"), FAILURES)
def test_a_failure_that_passes_leaves_a_perfect_score(run, api, model, failure):
    failing(api, failure, times=1)
    log = run("dyck_language_chat", model, TWO, log_model_api=False)
    assert metrics(log)["n_correct"] == 2
    assert len(api.calls) == 4
    assert [message.role for message in log.samples[0].messages[-2:]] == ["user", "assistant"]


@pytest.mark.parametrize("failure", [Reply(")", "error"), QUOTA])
def test_a_failure_that_lasts_is_an_error_and_the_cache_does_not_keep_it(run, api, failure):
    failing(api, failure, times=4)
    log = run("dyck_language", COMPATIBLE, {"num_test_instances": 1}, status="error", cache=True)
    assert len(api.calls) == 4
    assert log.samples[0].scores or None is None
    assert "failed 4 times" in log.samples[0].error.message
    assert metrics(eval_retry(log.location)[0])["accuracy"] == 1
    assert metrics(run("dyck_language", COMPATIBLE, {"num_test_instances": 1}, cache=True))["accuracy"] == 1
    assert len(api.calls) == 5


def test_a_failure_that_another_task_left_in_the_cache(run, api, tmp_path):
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
def test_an_unusual_stop_reason_is_graded_and_asked_once(run, api, warnings, finish):
    api.script = lambda call: Reply(call.answer, finish)
    assert [metrics(run("dyck_language", COMPATIBLE, TWO, cache=True))["accuracy"] for _ in "12"] == [1, 1]
    assert len(api.calls) == 2
    assert any(f"do not know, and took for a normal end: {finish}" in one for one in warnings) == (
        finish == "something_new"
    )


def test_the_last_of_googles_continued_responses_says_how_it_ended():
    responses = [{"candidates": [{"finishReason": reason}]} for reason in ("CONTINUATION", "OTHER")]
    with pytest.raises(ProviderFailure, match="OTHER"):
        check_ending(
            ModelOutput.from_content("m", ")", "unknown"),
            ModelCall(request={}, response={"responses": responses}),
            None,
        )


@pytest.mark.parametrize(
    ("model", "reply", "reason"),
    [
        *((model, Reply(LOOP, status=500), "loop") for model in ("ollama/model", "vllm/model", COMPATIBLE, RAW, CHAT)),
        (
            "openrouter/lab/model",
            Reply(body={"error": {"message": "Too long a context length.", "code": 400}}),
            "context_overflow",
        ),
        (CHAT, Reply("Could not finish: max_tokens or model output limit was reached.", status=400), "cut_off"),
        (COMPATIBLE, Reply("`inputs` tokens + `max_new_tokens` must be <= 4096.", status=422), "context_overflow"),
        (RAW, Reply("`inputs` must have less than 4096 tokens. Given: 5000", status=422), "context_overflow"),
        (COMPATIBLE, Reply(body={"error": "`inputs` must have less than 9 tokens"}, status=422), "context_overflow"),
        (COMPATIBLE, Reply("", "sensitive"), "filtered"),
        ("together/model", Reply("Invalid prompt.", status=400, code="invalid_prompt"), "filtered"),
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
        "This model's maximum context length is 16384 tokens. However, you requested 32864 tokens (96 in the messages, "
        "32768 in the completion)",
        "'max_tokens' or 'max_completion_tokens' is too large: 8192. "
        "This model's maximum context length is 8192 tokens",
        "`inputs` tokens + `max_new_tokens` must be <= 8.",
    ],
)
@pytest.mark.parametrize(("model", "code"), [(COMPATIBLE, None), (CHAT, "context_length_exceeded")])
def test_a_cap_too_large_for_the_model_is_no_overflow(run, api, refusal, model, code):
    api.script = lambda call: Reply(refusal, status=400, code=code)
    run("dyck_language_chat", model, {"num_test_instances": 1}, status="error", max_tokens=9)
    assert len(api.calls) == 1


@pytest.mark.parametrize(
    "rejection",
    [
        "request (5000 tokens) exceeds the available context size (4096 tokens)",
        "This model's maximum context length is 4096 tokens. However, your request has 5000 input tokens.",
    ],
)
def test_a_prompt_that_is_too_long_under_any_cap_is_an_overflow(run, api, rejection):
    api.script = lambda call: Reply(rejection, status=400)
    assert metrics(run("dyck_language_chat", COMPATIBLE, ONE, max_tokens=4096))["n_context_overflow"] == 1


def test_a_fallback_that_answered_every_item_is_named(run, api, warnings, dyck, monkeypatch):
    baseline = type(get_model("dyck/oracle").api)
    answer = baseline.generate

    async def falling_back(*args, **kwargs):
        output = await answer(*args, **kwargs)
        output.fallback = ModelFallback(model="oracle", fallback_model="stand-in")
        return output

    monkeypatch.setattr(baseline, "generate", falling_back)
    log = run("dyck_language_chat", get_model("dyck/oracle", memoize=False), TWO)
    assert "a fallback model: stand-in (2)" in warnings[-1]
    assert "[answered by stand-in" in dyck("report", log.location, "--overview").stdout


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


@pytest.mark.parametrize(
    ("task", "args", "status"), [("dyck_language_errors", VALID, "error"), ("dyck_language", ONE, "success")]
)
def test_an_empty_reply_that_lasts_gets_no_credit_and_is_not_cached(run, api, task, args, status):
    failing(api, EMPTY, times=4)
    log = run(task, COMPATIBLE, args, status=status, cache=True)
    assert "C" not in [score.value for score in (log.samples[0].scores or {}).values()]
    assert metrics(run(task, COMPATIBLE, args, cache=True))["accuracy"] == 1
    assert len(api.calls) == 5


def test_a_blank_with_no_counts_says_valid(run, api):
    api.script = lambda call: Reply("", input_tokens=0, output_tokens=0)
    assert metrics(run("dyck_language_errors", COMPATIBLE, VALID))["accuracy"] == 1


def test_a_blank_that_used_up_the_cap_is_cut_off(run, api):
    api.script = lambda call: Reply("", output_tokens=call.cap)
    assert metrics(run("dyck_language_errors", COMPATIBLE, VALID, max_tokens=64))["n_cut_off"] == 1


def test_a_filter_sets_a_horizon_as_a_limit_would(run, api):
    refusal = Reply("Invalid prompt.", status=400, code="invalid_prompt")
    api.script = lambda call: refusal if len(call.item.symbols) > 100 else Reply(call.answer)
    figures = metrics(run("dyck_horizon", CHAT, {"budget": 40}))
    assert figures["set_by_token_limits"]


def test_each_model_that_answered_is_named(run, api, warnings):
    api.script = lambda call: Reply(call.answer, model="fallback" if len(api.calls) == 1 else "first-choice")
    run("dyck_language_chat", COMPATIBLE, {"num_test_instances": 3})
    (warning,) = warnings
    assert "first-choice (2), fallback (1)" in warning


def test_tries_that_failed_are_counted_even_after_inspect_starts_the_sample_again(run, api, dyck):
    failing(api, Reply(")", "error", output_tokens=100), times=5)
    log = run("dyck_language_chat", COMPATIBLE, ONE, retry_on_error=1)
    assert [one["ending"] for one in log.samples[0].metadata["request_tries"]] == ["failed"] * 5 + ["stop"]
    reported = json.loads(dyck("report", log.location, "--json").stdout)["tables"][0]["runs"][0]
    assert reported["output_tokens"] == 502


@pytest.mark.parametrize("by_role", [False, True])
def test_a_critics_replies_are_checked_and_stay_out_of_the_record(run, api, by_role):
    @solver
    def critique():
        async def solve(state, generate):
            return await self_critique(model=get_model(role="critic") if by_role else CHAT)(state, generate)

        return solve

    replies = [Reply(")"), Reply("Half a crit", "error"), Reply("A whole critique."), Reply(")")]
    api.script = lambda call: replies[len(api.calls) - 1]
    log = run("dyck_language", COMPATIBLE, ONE, solver=[generate(), critique()], model_roles={"critic": CHAT})
    assert "A whole critique." in api.calls[-1].turns[-1]
    assert [call.cap for call in api.calls] == [5, None, None, 5]
    assert len(log.samples[0].metadata["request_tries"]) == 2


@pytest.mark.parametrize(
    "failure",
    [
        Reply("请求无效", status=400),
        Reply("密钥无效", status=401),
        Reply(body={"choices": [HALF_A_CHOICE], "error": "上游出错"}),
    ],
)
def test_an_error_in_chinese_where_the_system_does_not_use_utf_8(run, api, failure):
    api.script = lambda call: failure
    before = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C")
    try:
        log = run("dyck_language_chat", COMPATIBLE, ONE, fail_on_error=False)
    finally:
        locale.setlocale(locale.LC_CTYPE, before)
    assert "UnicodeEncodeError" not in log.samples[0].error.message


def test_inspects_token_limit_sets_the_horizon(run):
    figures = metrics(run("dyck_horizon", args={"budget": 60}, token_limit=200))
    assert figures["set_by_token_limits"] == 1
    assert figures["n_wrong"] == 0
    assert figures["n_sample_limit"] == 60 - figures["n_correct"]


def test_failures_that_are_let_pass_give_a_range(run, api, warnings):
    api.script = lambda call: Reply(call.answer, "error" if call.item == api.calls[0].item else "stop")
    log = run("dyck_language", COMPATIBLE, {"num_test_instances": 4}, fail_on_error=False, score_on_error=True)
    assert metrics(log)["accuracy"] == 1
    assert metrics(log)["n_correct"] == 3
    assert "1 sample failed and is not in the score, which could be 75.0% to 100.0%" in warnings[-1]
    assert warnings[-1] == log.results.early_stopping.metadata["advice"]
    api.reset()
    assert metrics(eval_retry(log.location)[0])["n_correct"] == 4
    assert len(api.calls) == 1
    assert len(warnings) == 1


def test_what_we_lean_on_and_inspect_does_not_document(api):
    assert get_model(RESPONSES).api.uses_responses_api([], get_model(RESPONSES).config)
    source = (Path(inspect_ai.__file__).parent / "model/_providers/hf.py").read_text(encoding="utf-8")
    for name in ("chat_template", "use_chat_template", "tokenizer", "do_sample", "model"):
        assert re.search(rf"self\.{name}\b[^=\n]* = ", source), name
    assert "chat = self.hf_chat(input, tools)" in source


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Your API key has been blocked.", "error"),
        ("Your address is blocked by our policy.", "error"),
        ("The filter blocked this prompt for your key.", "success"),
    ],
)
def test_a_blocked_key_is_no_filter(run, api, message, status):
    api.script = lambda call: Reply(body={"error": {"type": "invalid_request_error", "message": message}}, status=403)
    log = run("dyck_language_chat", COMPATIBLE, ONE, status=status)
    assert bool(log.samples[0].error) == (status == "error")


def test_openrouters_fallback_is_named(run, api, warnings):
    api.script = lambda call: Reply(call.answer, model="other/cheap")
    run("dyck_language_chat", "openrouter/lab/model", TWO, model_args={"models": ["other/cheap"]})
    assert "a fallback model: other/cheap (2)" in warnings[-1]


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 8192. This model supports at most 8042 completion tokens",
        "the valid range of max_tokens is [1, 8042]",
        "max_tokens: 8192 > 8042, which is the maximum allowed number of output tokens",
    ],
)
def test_the_highest_cap_in_each_wording(words):
    assert Rejection(words).room(prompt_tokens=100) == 8042
