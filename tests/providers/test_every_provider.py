"""Each of Inspect's providers is asked one item through its real client, or is named in the docs as untested."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import inspect_ai
import pytest
from xai_sdk.proto import chat_pb2, chat_pb2_grpc

from conftest import ROOT, metrics
from dyck_inspect.kinds import kind_of_prompt
from fake_api import Reply

ONE = {"num_test_instances": 1}
MODELS = [
    *("anthropic/claude-haiku-4-5", "bedrock/meta.llama3-1-8b-instruct-v1:0", "google/gemini-2.5-flash"),
    *("openai/gpt-4o-mini", "openai-api/fake/model", "openai-api-completions/fake/model"),
    *("azureai/model", "cloudflare/model", "deepseek/model", "fireworks/model", "groq/model"),
    *("hf-inference-providers/model", "litellm-proxy/model", "llama-cpp-python/model", "meta/model", "mistral/model"),
    *("moonshot/model", "ollama/model", "openrouter/lab/model", "perplexity/model", "sagemaker/model"),
    *("sambanova/model", "sglang/model", "together/model", "vllm/model", "vllm-completions/model"),
]


@pytest.fixture
def ask(run, api, monkeypatch):
    monkeypatch.setenv("CLOUDFLARE_ACCOUNT_ID", "made-up")
    monkeypatch.setenv("HF_TOKEN", "not-a-key")

    def run_task(model, task="dyck_language", args=ONE, **options):
        own_args = {"sagemaker": {"endpoint_url": api.url}, "litellm-proxy": {"model_info": False}}
        provider = model.partition("/")[0]
        return run(task, model, args, model_base_url=api.url, model_args=own_args.get(provider, {}), **options)

    return run_task


@pytest.mark.parametrize("model", MODELS)
def test_a_provider_is_asked_and_its_request_is_recorded(ask, api, model):
    log = ask(model)
    assert metrics(log)["accuracy"] == 1
    (call,) = api.calls
    assert log.samples[0].metadata["settings_sent"]["max_tokens"] == call.cap


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_an_overflow_is_no_answer_on_every_provider(ask, api, model):
    api.script = lambda call: Reply("This model's maximum context length is 2048 tokens.", status=400)
    assert metrics(ask(model))["n_context_overflow"] == 1


def test_grok_which_speaks_grpc(run, monkeypatch):
    class Oracle(chat_pb2_grpc.ChatServicer):
        def GetCompletion(self, request, context):
            prompt = request.messages[-1].content[0].text
            message = {"role": "ROLE_ASSISTANT", "content": kind_of_prompt(prompt).item.from_prompt(prompt).target}
            usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
            outputs = [{"message": message, "finish_reason": "REASON_STOP"}]
            return chat_pb2.GetChatCompletionResponse(outputs=outputs, usage=usage)

    server = grpc.server(ThreadPoolExecutor(1))
    chat_pb2_grpc.add_ChatServicer_to_server(Oracle(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    monkeypatch.setenv("XAI_API_KEY", "not-a-key")
    server.start()
    try:
        log = run(
            "dyck_language", "grok/grok-3", ONE, model_base_url=address, model_args={"use_insecure_channel": True}
        )
    finally:
        server.stop(0)
    assert metrics(log)["accuracy"] == 1
    assert log.samples[0].metadata["settings_sent"]["max_tokens"] == 5


def test_the_docs_name_every_provider():
    source = (Path(inspect_ai.__file__).parent / "model/_providers/providers.py").read_text(encoding="utf-8")
    providers = set(re.findall(r'@modelapi\(name="(.*?)"', source))
    page = (ROOT / "docs/providers.md").read_text(encoding="utf-8")
    (untested,) = re.findall(r"^\| Not tested.*", page, re.MULTILINE)
    assert providers <= set(re.findall(r"`([\w-]+)/`", page))
    tested = {"grok", "hf", *(model.partition("/")[0] for model in MODELS)}
    assert providers - tested == set(re.findall(r"`([\w-]+)/`", untested))


@pytest.mark.parametrize("text", ["", "3"])
@pytest.mark.parametrize("model", ["litellm-proxy/model", "hf-inference-providers/model"])
def test_a_stream_that_breaks_off_has_failed(ask, api, model, text):
    api.script = lambda call: Reply(text, finish=None) if len(api.calls) == 1 else Reply(call.answer)
    log = ask(model, "dyck_language_errors", {"num_of_data": 1, "valid_fraction": 1})
    assert [one["ending"] for one in log.samples[0].metadata["request_tries"]] == ["failed", "stop"]


def test_mistral_calls_a_reply_finished_that_reached_the_cap(ask, api):
    api.script = lambda call: Reply("So far we have ] and then some more")
    assert metrics(ask("mistral/model", "dyck_language_chat", max_tokens=5))["n_cut_off"] == 1
