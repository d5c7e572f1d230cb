"""Sends a sample's request: the nearest to the task's own that each kind of provider accepts."""

import logging
import os
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from inspect_ai.model import (
    CachePolicy,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelName,
    ModelOutput,
    ModelUsage,
    StopReason,
    get_model,
)
from inspect_ai.solver import Generate, TaskState

from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.providers.endings import check_endings, limit_in, may_have_died, refusal_in

logger = logging.getLogger(__name__)

_SETTINGS = {"max_tokens", "stop_seqs", "temperature"}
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
_NEXT_QUESTION = "\n\nQ:"
_MAX_RAW_TOKENS = 4096
_MAX_CHANGES = 5
_TEMPLATE_TOKENS_PER_TURN = 40


@dataclass(frozen=True)
class Request:
    """The decoding settings that a task asks for. None leaves a setting to the user or the provider."""

    max_tokens: int | None = None
    stop_seqs: list[str] | None = None
    temperature: float | None = None
    changes: tuple[str, ...] = ()
    """How this differs from what the task first asked for, in words."""

    def changed(self, change: str, **settings: Any) -> "Request":
        """Return the request with other settings, and a note of why."""
        return replace(self, changes=(*self.changes, change), **settings)


class Sender:
    """Asks for each sample of a task. It remembers what each model accepts, and says each thing once."""

    def __init__(self, wanted: Request, cot: bool) -> None:
        self._wanted, self._cot = wanted, cot
        self._accepted: dict[str, Request] = {}
        self._say_once = cache(logger.warning)

    async def ask(self, state: TaskState, generate: Generate) -> TaskState:
        """Put a reply into the state, and note in its metadata what a provider or a limit did to it."""
        model = get_model()
        wanted = self._wanted
        if takes_raw_text(model) and not wanted.stop_seqs:
            _merge_turns(state)
            wanted = Request(_raw_cap(state, self._cot), [_NEXT_QUESTION])
        if lacks_template(model):
            self._say_once(
                f"{model} has no chat template, so Inspect wraps the prompt as 'user: ...'. For the raw prompt, "
                "add --model-config eval_configs/models/hf_raw_prompt.yaml."
            )
        request = nearest_known(yielding_to(wanted, model.config), model)
        key = f"{model} {request}"
        prompt = " ".join(turn.text for turn in state.messages)
        self._accepted[key] = await _send(state, generate, model, self._accepted.get(key, request))
        if changes := self._accepted[key].changes:
            state.metadata["request_changes"] = "; ".join(changes)
            self._say_once(f"{model} does not take the task's settings as they are. Sent: {'; '.join(changes)}.")
        has_cap = request.max_tokens or model.config.max_tokens
        if state.output.stop_reason == "max_tokens" and not has_cap and (cap := default_cap(model)):
            state.metadata["default_cap"] = cap
            self._say_once(
                f"A reply from {model} was cut off at {cap:,} tokens, a cap that Inspect sets for this "
                "provider because you gave none. Raise it with --max-tokens."
            )
        if state.output.usage and was_prompt_cut(model, prompt, state.output.usage):
            state.metadata["prompt_cut"] = True
            self._say_once(
                f"{model} counted fewer tokens than a prompt holds, so its server cut the prompt to fit its context "
                "window, and the model did not see it all. For Ollama, raise OLLAMA_CONTEXT_LENGTH (num_ctx)."
            )
        return state


def _raw_cap(state: TaskState, cot: bool) -> int:
    """Allow for the answer, and with `cot` for a line of stack per symbol, in steps that keep batches together."""
    # A sample of the user's own does not give its size, but cannot be larger than its input.
    length, depth = (state.metadata.get(name, len(state.input_text)) for name in ("length", "depth"))
    reasoning = 128 + length * (12 + depth) if cot else 0
    return max(1 << int(64 + 2 * depth).bit_length(), min(1 << int(reasoning).bit_length(), _MAX_RAW_TOKENS))


def _merge_turns(state: TaskState) -> None:
    """Write the turns out as one text, in BBH's layout. BBH's own prompt is such a text already."""
    if len(state.messages) == 1 and _NEXT_QUESTION in state.messages[0].text:
        return
    turns = [f"A: {turn.text}\n" if turn.role == "assistant" else f"Q: {turn.text}" for turn in state.messages]
    state.messages = [ChatMessageUser(content="\n".join([*turns, "A:"]))]


async def _send(state: TaskState, generate: Generate, model: Model, request: Request) -> Request:
    """Put a reply into the state, and return the request that the provider took."""
    check_endings(model)
    while True:
        try:
            await _generate(state, generate, model, request)
            return request
        except Exception as error:
            # Each provider's client has its own errors. All but those that are understood here are raised again.
            refusal = refusal_in(error)
            if limit := limit_in(refusal):
                _stop(state, model, limit, refusal)
                return request
            nearer = nearest_after(request, refusal)
            if not nearer or len(request.changes) >= _MAX_CHANGES:
                raise
            request = nearer


async def _generate(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    if is_local(model):
        await _generate_locally(state, generate, model, request)
        return
    settings, turns = generate_args(request, model), len(state.messages)
    await generate(state, **settings)
    if model.config.cache and may_have_died(state.output):
        settings["cache"] = cache_within(model, checked="yes")
        del state.messages[turns:]
        state.output = ModelOutput(model=str(model))
        await generate(state, **settings)


async def _generate_locally(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    """`hf/` crashes past the context window, and gives no stop reason."""
    cap = request.max_tokens or model.config.max_tokens or default_cap(model)
    room = local_room(model, "".join(turn.text for turn in state.messages))
    if room is not None and not takes_raw_text(model):
        room -= _TEMPLATE_TOKENS_PER_TURN * len(state.messages)
    if room is not None and room <= 0:
        _stop(state, model, "model_length", "The prompt is longer than the model's context window.")
        return
    at_cap: StopReason = "max_tokens"
    if room is not None and cap is not None and room < cap:
        request, cap, at_cap = replace(request, max_tokens=room), room, "model_length"
    await generate(state, **generate_args(request, model))
    if cap and (usage := state.output.usage):
        state.output.choices[0].stop_reason = at_cap if usage.output_tokens >= cap else "stop"


def _stop(state: TaskState, model: Model, stop_reason: StopReason, message: str) -> None:
    state.output = ModelOutput.from_content(str(model), "", stop_reason=stop_reason, error=message)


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
    given: dict[str, Any] = dict.fromkeys(user.model_dump(include=_SETTINGS, exclude_none=True))
    return replace(request, **given)


def cache_within(model: Model, **scopes: str) -> CachePolicy:
    """Return the model's cache policy, kept to the replies that were cached under the same scopes."""
    policy = model.config.cache if isinstance(model.config.cache, CachePolicy) else CachePolicy()
    return policy.model_copy(update={"scopes": policy.scopes | scopes})


def nearest_known(request: Request, model: Model) -> Request:
    """Change what this provider is known to refuse, so that no request is wasted on finding out."""
    provider = ModelName(model).api
    is_claude = provider == "anthropic" or (provider == "bedrock" and "claude" in model.name)
    uses_responses = getattr(model.api, "uses_responses_api", None)
    is_responses = bool(uses_responses and uses_responses([], model.config))
    if request.stop_seqs and (is_responses or (provider in ("anthropic", "bedrock") and request.stop_seqs == ["\n"])):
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
    if request.stop_seqs and _REFUSES_STOP.search(refusal):
        return _without_stop(request)
    if request.temperature == 0 and _REFUSES_TEMPERATURE.search(refusal):
        return request.changed("temperature 1, its default, since it refuses 0", temperature=1)
    return None


def generate_args(request: Request, model: Model) -> dict[str, Any]:
    """Spell a request for Inspect's `generate`."""
    args = {name: value for name, value in vars(request).items() if name in _SETTINGS and value is not None}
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
    return request.changed("no stop sequence (the reply is cut at its first newline when scored)", stop_seqs=None)


def _with_room_to_think(request: Request, cap: int) -> Request:
    return request.changed(f"a cap of {cap:,} tokens, since thinking counts towards it", max_tokens=cap)


def _with_cap(request: Request, cap: int) -> Request:
    return request.changed(f"a cap of {cap} tokens, its smallest, instead of {request.max_tokens}", max_tokens=cap)
