"""The `hf/` provider, on real models."""

import pytest
import yaml

from conftest import ROOT, metrics

pytestmark = pytest.mark.slow
GPT2 = "hf/openai-community/gpt2"
RAW_PROMPT = yaml.safe_load((ROOT / "eval_configs/models/hf_raw_prompt.yaml").read_text())


@pytest.mark.parametrize("sampling", [False, True])
def test_gpt2_replies_as_it_did_in_helm(run, sampling):
    log = run("dyck_language", GPT2, model_args=RAW_PROMPT | {"do_sample": sampling}, limit=3)
    assert [sample.output.completion.partition("\n")[0] for sample in log.samples] == [" ]", " ] ] ] ] ]", " ] ]"]
    assert log.samples[1].output.stop_reason == "max_tokens"


def test_a_prompt_past_the_window_is_an_overflow(run):
    log = run("dyck_horizon", GPT2, {"sizes": [8, 2000], "budget": 2}, model_args=RAW_PROMPT, max_tokens=8)
    assert metrics(log)["n_context_overflow"] == 1


@pytest.mark.parametrize("task", ["dyck_language", "dyck_language_chat", "dyck_language_errors"])
def test_a_chat_model_at_temperature_zero(run, task):
    log = run(task, "hf/HuggingFaceTB/SmolLM2-135M-Instruct", limit=1, temperature=0, max_tokens=8)
    assert log.samples[0].output.completion
