"""What each kind of provider accepts, and the nearest request to ours that it takes."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

from inspect_ai.model import GenerateConfig, GenerateConfigArgs, Model, ModelName, ModelUsage

from dyck_inspect.kinds.base import fingerprint

_RESPONSES_MIN_TOKENS = 16
_REFUSES_STOP = re.compile(r"\bstop(?:_?sequences?)?\b", re.IGNORECASE)
_REFUSES_TEMPERATURE = re.compile(r"\btemperature\b", re.IGNORECASE)
_REFUSES_CAP = re.compile(
    r"max_?(?:output_?|completion_?)?tokens.{0,120}?(?:>=|at least|minimum(?: value)?(?: is| of)?:?) ?(\d{1,6})",
    re.IGNORECASE,
)
_REFUSES_CAP_UNDER_BUDGET = re.compile(r"max_tokens.{0,40}budget_tokens")
_LARGEST_THINKING_BUDGET = 32_000
_BRACKET_RUN = re.compile(r"[()\[\]{}<>]{8,}")
_MOST_BRACKETS_IN_A_TOKEN = 4
_SMALLEST_WINDOW = 1000


@dataclass(frozen=True)
class Request:
    """The decoding settings that a task asks for. None leaves a setting to the user or the provider."""

    max_tokens: int | None = None
    stop: str | None = None
    temperature: float | None = None
    changes: tuple[str, ...] = ()
    """How this differs from what the task first asked for, in words."""

    def changed(self, change: str, **settings: Any) -> "Request":
        """Return the request with other settings, and a note of why."""
        return replace(self, changes=(*self.changes, change), **settings)


def is_local(model: Model) -> bool:
    """Tell whether this is Inspect's `hf/` provider."""
    return ModelName(model).api == "hf"


def address_id(model: Model) -> str:
    """Return a digest of where a model is served. The address itself may hold a key."""
    provider = ModelName(model).api.removesuffix("-completions")
    address = model.explicit_base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
    # Given no address, these two start a server of their own, on another port each time.
    if not address and provider not in ("vllm", "sglang"):
        address = model.api.base_url or getattr(getattr(model.api, "client", None), "base_url", "")
    return digest_of_address(str(address or ""))


def digest_of_address(address: str) -> str:
    """Name an address without showing it."""
    return fingerprint(address.rstrip("/"))[:8]


def takes_raw_text(model: Model) -> bool:
    """Tell whether the model continues one text, and knows nothing of turns."""
    return lacks_template(model) or is_raw_by_name(str(model), getattr(model.api, "chat_template", None))


def is_raw_by_name(name: str, chat_template: str | None) -> bool:
    """Tell as much without loading the model: from its provider, or from a template that knows no roles."""
    if chat_template and name.startswith("hf/"):
        return "role" not in chat_template and "{" in chat_template
    return name.partition("/")[0].endswith("-completions")


def lacks_template(model: Model) -> bool:
    """Tell whether this is a Hugging Face base model whose prompt Inspect would wrap in `user: ...`."""
    holders = model.api, getattr(model.api, "tokenizer", None)
    return is_local(model) and not any(getattr(holder, "chat_template", None) for holder in holders)


def yielding_to(request: Request, user: GenerateConfig) -> Request:
    """Drop each of our settings that the user has given too."""
    return replace(
        request,
        max_tokens=request.max_tokens if user.max_tokens is None else None,
        stop=request.stop if user.stop_seqs is None else None,
        temperature=request.temperature if user.temperature is None else None,
    )


def nearest_known(request: Request, model: Model) -> Request:
    """Change what this provider is known to refuse, so that no request is wasted on finding out."""
    provider = ModelName(model).api
    is_claude = provider == "anthropic" or (provider == "bedrock" and "claude" in model.name)
    uses_responses = getattr(model.api, "uses_responses_api", None)
    is_responses = bool(uses_responses and uses_responses([], model.config))
    if request.stop and (is_responses or (provider in ("anthropic", "bedrock") and request.stop.isspace())):
        request = _without_stop(request)
    if request.max_tokens and is_responses and request.max_tokens < _RESPONSES_MIN_TOKENS:
        request = _with_cap(request, _RESPONSES_MIN_TOKENS)
    if request.max_tokens and is_claude and model.config.reasoning_effort not in (None, "none"):
        request = _with_room_to_think(request, default_cap(model) or _LARGEST_THINKING_BUDGET + request.max_tokens)
    elif request.max_tokens and is_claude and model.config.reasoning_tokens:
        request = _with_room_to_think(request, model.config.reasoning_tokens + request.max_tokens)
    return request


def nearest_after(request: Request, refusal: str) -> Request | None:
    """Change the setting of ours that a server's refusal names. None if it names none that is left to change."""
    least = _REFUSES_CAP.search(refusal)
    if request.max_tokens and least and int(least[1]) > request.max_tokens:
        return _with_cap(request, int(least[1]))
    if 0 < (cap := request.max_tokens or 0) <= _LARGEST_THINKING_BUDGET and _REFUSES_CAP_UNDER_BUDGET.search(refusal):
        return _with_room_to_think(request, _LARGEST_THINKING_BUDGET + cap)
    if request.stop and _REFUSES_STOP.search(refusal):
        return _without_stop(request)
    if request.temperature == 0 and _REFUSES_TEMPERATURE.search(refusal):
        return request.changed("temperature 1, its default, since it refuses 0", temperature=1)
    return None


def generate_args(request: Request, model: Model) -> GenerateConfigArgs:
    """Spell a request for Inspect's `generate`."""
    args = GenerateConfigArgs()
    if request.max_tokens is not None:
        args["max_tokens"] = request.max_tokens
    if request.stop is not None:
        args["stop_seqs"] = [request.stop]
    if request.temperature is not None:
        args["temperature"] = request.temperature
    if getattr(model.api, "do_sample", False) and args.get("temperature", model.config.temperature) == 0:
        # Transformers refuses to sample at temperature 0. Sampling from the top token alone is the same thing.
        args["temperature"], args["top_k"] = 1, 1
    return args


def local_room(model: Model, prompt: str) -> int | None:
    """Return the tokens left in a local model's context window. Past it, Transformers crashes the batch."""
    api: Any = model.api
    window = getattr(api.model.config, "max_position_embeddings", None)
    return None if window is None else int(window) - len(api.tokenizer.encode(prompt, verbose=False))


def default_cap(model: Model) -> int | None:
    """Return the cap that Inspect sets when neither the user nor the task has."""
    return model.api.max_tokens_for_config(model.config) or model.api.max_tokens()


def was_prompt_cut(model: Model, prompt: str, usage: ModelUsage) -> bool:
    """Tell whether the server counted fewer tokens than any tokeniser makes of the prompt, as Ollama may."""
    counted = usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    # Other servers' small counts are more likely made up than a window.
    if counted < (1 if ModelName(model).api == "ollama" else _SMALLEST_WINDOW) or ModelName(model).api == "dyck":
        return False
    at_least = len(prompt.split()) + sum(map(len, _BRACKET_RUN.findall(prompt))) // _MOST_BRACKETS_IN_A_TOKEN
    return counted < 0.9 * at_least


def _without_stop(request: Request) -> Request:
    return request.changed("no stop sequence (the reply is cut at its first newline when scored)", stop=None)


def _with_room_to_think(request: Request, cap: int) -> Request:
    return request.changed(f"a cap of {cap:,} tokens, since thinking counts towards it", max_tokens=cap)


def _with_cap(request: Request, cap: int) -> Request:
    return request.changed(f"a cap of {cap} tokens, its smallest, instead of {request.max_tokens}", max_tokens=cap)
