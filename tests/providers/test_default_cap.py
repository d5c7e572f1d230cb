"""A cap that nobody chose is raised when it cuts a reply off."""

import json
from hashlib import sha256

import pytest
from inspect_ai.model import ModelCost, ModelInfo, set_model_info

from conftest import metrics
from fake_api import Reply

TOGETHER = "together/model"


def words(count):
    return " ".join(sha256(bytes(str(number), "ascii")).hexdigest()[:5] + "x" for number in range(count))


@pytest.fixture
def ask(run, api):
    """Run a perfect model that thinks for some tokens first, and whose server may refuse a high cap."""

    def run_task(thinks, items=1, model=TOGETHER, refusal=None, highest=lambda call: 10**6, **options):
        api.script = lambda call: (
            refusal if call.cap > highest(call) else Reply(f"{words(thinks)}\n\nANSWER: {call.answer}")
        )
        return run("dyck_language_chat", model, {"num_test_instances": items}, max_samples=1, **options)

    return run_task


def caps(api):
    return [call.cap for call in api.calls]


def test_later_samples_start_at_the_raised_cap_and_every_try_is_paid_for(ask, api, dyck):
    set_model_info(
        "together/priced", ModelInfo(cost=ModelCost(input=0, output=1e6, input_cache_write=0, input_cache_read=0))
    )
    log = ask(thinks=3000, items=2, model="together/priced")
    assert metrics(log)["accuracy"] == 1
    assert caps(api) == [2048, 8192, 8192]
    reported = json.loads(dyck("report", log.location, "--json").stdout)["tables"][0]["runs"][0]
    assert reported["output_tokens"] == 2048 + 2 + 2
    assert reported["cost"] == 2048 + 2 + 2


def test_the_cap_stops_at_32768_and_is_named(ask, api, warnings):
    log = ask(thinks=33_000)
    assert caps(api) == [2048, 8192, 32_768]
    assert metrics(log)["n_cut_off"] == 1
    assert log.samples[0].metadata["default_cap"] == 32_768
    assert sum("32,768 tokens" in warning and "--max-tokens" in warning for warning in warnings) == 1


@pytest.mark.parametrize("option", [{"max_tokens": 2048}, {"token_limit": 100_000}])
def test_the_users_cap_or_limit_is_kept(ask, api, option):
    assert metrics(ask(thinks=3000, **option))["n_cut_off"] == 1
    assert caps(api) == [2048]


def test_a_reply_that_was_cut_off_under_a_limit_is_not_read_from_the_cache_without_it(ask):
    ask(thinks=3000, token_limit=100_000, cache=True)
    assert metrics(ask(thinks=3000, cache=True))["accuracy"] == 1


def test_helms_cap_is_kept(run, api):
    api.script = lambda call: Reply(words(10))
    run("dyck_language", TOGETHER, {"num_test_instances": 1})
    assert caps(api) == [5]


@pytest.mark.parametrize(
    "loop", [Reply("Let me think again. " * 600), Reply("x", reasoning="Let me think again. " * 600)]
)
def test_a_loop_gets_no_more_room(run, api, loop):
    api.script = lambda call: loop
    run("dyck_language_chat", TOGETHER, {"num_test_instances": 1})
    assert caps(api) == [2048]


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        (TOGETHER, Reply("`inputs` tokens + `max_new_tokens` must be <= 2050.", status=422)),
        (TOGETHER, Reply("Too long.", status=400, code="context_length_exceeded")),
        ("bedrock/meta.llama3-8b-instruct-v1:0", Reply("The maximum tokens exceeds the limit of 2048.", status=400)),
    ],
)
def test_a_refused_cap_leaves_the_reply_cut_off(ask, api, model, refusal):
    log = ask(thinks=3000, model=model, refusal=refusal, highest=lambda call: 2048)
    assert metrics(log)["n_cut_off"] == 1
    assert caps(api) == [2048, 8192]


def test_a_raised_cap_that_is_refused_on_a_first_try_falls_back(run, api):
    replies = [Reply(words(3000)), None, Reply("The cap is too high.", status=400), None]
    api.script = lambda call: replies[len(api.calls) - 1] or Reply(call.answer)
    log = run("dyck_language_chat", TOGETHER, {"num_test_instances": 2}, max_samples=1)
    assert caps(api) == [2048, 8192, 8192, 2048]
    assert metrics(log)["accuracy"] == 1


def test_a_raised_cap_comes_down_to_the_largest_that_fits(ask, api):
    rejection = Reply("This model's maximum context length is 8192 tokens. Reduce the length.", status=400)
    assert metrics(ask(thinks=3000, refusal=rejection, highest=lambda call: 8192 - 10))["accuracy"] == 1
    assert caps(api) == [2048, 8192, 8182]


def test_a_quota_at_a_raised_cap_is_a_failure_and_the_lower_cap_is_paid_for_once(ask, api):
    quota = Reply("Request too large on tokens per minute (TPM): Limit 6000", status=413)
    ask(thinks=3000, model="groq/model", refusal=quota, highest=lambda call: 2048, status="error")
    assert caps(api) == [2048, 8192, 8192, 8192, 8192]


def test_our_own_cap_on_a_raw_model_comes_down(run, api):
    rejection = Reply("max_tokens=4096 cannot be greater than max_model_len=2048", status=400)
    api.script = lambda call: rejection if call.cap + len(call.turns[-1].split()) > 2048 else Reply(call.answer)
    args = {"num_test_instances": 1, "cot": True, "shots": 0, "min_seq_test_length": 96}
    assert metrics(run("dyck_language_chat", "openai-api-completions/fake/model", args))["accuracy"] == 1
    assert 1800 < caps(api)[-1] < 2048 <= caps(api)[0]
