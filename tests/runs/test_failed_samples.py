"""One item's failure costs only that item, and a run that can get no answer is stopped."""

import time
from collections import Counter

import pytest
from inspect_ai import eval_retry, eval_set

from conftest import metrics
from dyck_inspect import dyck_horizon
from fake_api import Reply

MODEL = "openai-api/fake/model"
BAD_KEY = Reply("The key was revoked.", status=401)
TASKS = [("dyck_language_errors", {"num_of_data": 90}), ("dyck_horizon", {"sizes": [8, 16], "budget": 90})]


def test_the_others_finish_and_are_paid_for_once(run, api, warnings):
    api.script = lambda call: BAD_KEY if call.item == api.calls[0].item else Reply(call.answer)
    log = run("dyck_language_errors", MODEL, {"num_of_data": 5}, status="error", max_samples=1)
    assert metrics(log)["n_correct"] == 4
    assert "could be 80.0% to 100.0%" in warnings[-1]
    api.reset()
    assert metrics(eval_retry(log.location)[0])["n_correct"] == 5
    assert len(api.calls) == 1


@pytest.mark.parametrize(("task", "args"), TASKS)
def test_a_bad_key_ends_the_run_as_an_error_whatever_may_pass(run, api, task, args):
    api.script = lambda call: BAD_KEY
    log = run(task, MODEL, args, status="error", fail_on_error=False, max_samples=2)
    assert "The key was revoked" in log.error.message
    assert 20 <= len(api.calls) <= 22
    assert (log.plan.steps[0].solver == "dyck_inspect/check_for_outage") == (task == "dyck_horizon")


@pytest.mark.parametrize(("task", "args"), TASKS)
@pytest.mark.parametrize(("given", "calls"), [(2, 2), (True, 1)])
def test_a_run_stops_at_the_failure_that_the_user_names(run, api, task, args, given, calls):
    api.script = lambda call: BAD_KEY
    run(task, MODEL, args, status="error", fail_on_error=given, max_samples=1)
    assert len(api.calls) == calls


def test_failures_that_come_before_a_slow_reply_do_not_stop_the_run(run, api, monkeypatch):
    monkeypatch.setattr("dyck_inspect.runs.failures._MOST_FAILURES_IN_A_ROW", 2)
    reply_to = api.reply_to

    def slowly(call):
        reply = reply_to(call)
        time.sleep(0.5 * (call is api.calls[0]))
        return reply

    monkeypatch.setattr(api, "reply_to", slowly)
    api.script = lambda call: BAD_KEY if len(api.calls) in (2, 3) else Reply(call.answer)
    log = run("dyck_language_errors", MODEL, {"num_of_data": 6}, status="error", max_samples=2)
    assert metrics(log)["n_correct"] == 4


@pytest.mark.parametrize(
    "failing", [[3, 14], range(1, 9), range(12, 26)], ids=["two items", "the first batch", "an outage"]
)
def test_a_retry_of_a_search_keeps_every_reply(run, api, failing):
    api.script = lambda call: (
        BAD_KEY if len(api.calls) in failing else Reply(call.answer if len(call.item.symbols) < 300 else ")")
    )
    log = run("dyck_horizon", MODEL, {"budget": 36}, status="error")
    for _ in range(5):
        log = log if log.status == "success" else eval_retry(log.location, log_realtime=False)[0]
    assert len(log.samples) == 36
    assert Counter(call.item.sequence for call in api.served) == Counter(s.metadata["sequence"] for s in log.samples)
    assert 128 <= metrics(log)["horizon"] <= 512


@pytest.mark.parametrize(
    ("task", "args"), [("dyck_language_errors", {"num_of_data": 12}), ("dyck_horizon", {"sizes": [32], "budget": 12})]
)
def test_items_that_always_fail_do_not_stop_a_retry(run, api, monkeypatch, task, args):
    monkeypatch.setattr("dyck_inspect.runs.failures._MOST_FAILURES_IN_A_ROW", 3)
    api.script = lambda call: BAD_KEY if len(api.calls) in (1, 3, 5, 7, 12) else Reply(call.answer)
    log = run(task, MODEL, args, status="error", max_samples=1)
    poison = [call.item for call in api.calls[:8:2]]
    api.script = lambda call: Reply("Not this one.", status=403) if call.item in poison else Reply(call.answer)
    assert metrics(eval_retry(log.location, max_samples=1)[0])["n_correct"] == 8
    api.reset()
    api.script = lambda call: BAD_KEY
    eval_retry(log.location, max_samples=1)
    assert len(api.calls) == 3


@pytest.mark.parametrize("retries", [{"retry_attempts": 3}, {"retry_attempts": 1, "retry_on_error": 3}])
def test_the_tries_of_an_eval_set_keep_to_a_searchs_tokens(api, tmp_path, retries):
    def reply(call):
        is_lost = len(call.item.symbols) == 16
        return Reply(call.answer, "server_timeout" if is_lost else "stop", output_tokens=30_000)

    api.script = reply
    search = dyck_horizon(token_budget=500_000, budget=20)
    eval_set(search, str(tmp_path), model=MODEL, retry_wait=0.01, display="none", **retries)
    assert 30_000 * len(api.calls) <= 550_000


def test_a_reply_that_the_server_did_not_count_is_estimated(run, api):
    api.script = lambda call: Reply(call.answer, reasoning="So it is. " * 2000, output_tokens=0)
    run("dyck_horizon", MODEL, {"token_budget": 50_000})
    assert 4 <= len(api.calls) <= 6
