"""The `hf/` provider, on real models."""

import pytest
import yaml

from conftest import ROOT, metrics

pytestmark = pytest.mark.slow
GPT2 = "hf/openai-community/gpt2"
RAW_PROMPT = yaml.safe_load((ROOT / "eval_configs/models/hf_raw_prompt.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("model_args", [{}, {"use_chat_template": False}, RAW_PROMPT])
def test_gpt2_replies_as_it_did_in_helm(run, model_args):
    log = run("dyck_language", GPT2, model_args=model_args, limit=3)
    assert [sample.output.completion.partition("\n")[0] for sample in log.samples] == [" ]", " ] ] ] ] ]", " ] ]"]
    assert log.samples[1].output.stop_reason == "max_tokens"


def test_a_prompt_that_cannot_be_unwrapped_stops_the_run(run, monkeypatch):
    monkeypatch.delattr("inspect_ai.model._providers.hf.HuggingFaceAPI.hf_chat")
    log = run("dyck_language", GPT2, model_args={"device": "cpu"}, status="error", limit=1)
    assert "wraps its prompt" in log.error.message


def test_a_prompt_past_the_window_is_an_overflow(run):
    log = run("dyck_horizon", GPT2, {"sizes": [8, 2000], "budget": 2}, max_tokens=8)
    assert metrics(log)["n_context_overflow"] == 1


@pytest.mark.parametrize("task", ["dyck_language", "dyck_language_chat", "dyck_language_errors"])
def test_a_chat_model_at_temperature_zero(run, task):
    log = run(task, "hf/HuggingFaceTB/SmolLM2-135M-Instruct", limit=1, temperature=0, max_tokens=8)
    assert log.samples[0].output.completion
