"""One sample's requests: fitted to the provider, and changed when a setting of ours is refused."""

import logging
from dataclasses import replace

from inspect_ai.model import CachePolicy, ChatMessageUser, Model, ModelOutput, StopReason, get_model
from inspect_ai.solver import Generate, TaskState

from dyck_inspect.providers import requests
from dyck_inspect.providers.endings import (
    check_endings,
    is_cut_off,
    is_overflow,
    may_have_died,
    refusal_in,
)
from dyck_inspect.providers.requests import Request

logger = logging.getLogger(__name__)


_NEXT_QUESTION = "\n\nQ:"
_MAX_RAW_TOKENS = 4096

_MAX_CHANGES = 5
_TEMPLATE_TOKENS_PER_TURN = 40


class Sender:
    """Asks for each sample of a task. It remembers what each model accepts, and says each thing once."""

    def __init__(self, max_tokens: int | None, helm_decoding: bool, cot: bool) -> None:
        self._max_tokens, self._helm_decoding, self._cot = max_tokens, helm_decoding, cot
        self._accepted: dict[str, Request] = {}
        self._said: set[str] = set()

    async def ask(self, state: TaskState, generate: Generate) -> TaskState:
        """Put a reply into the state, and note in its metadata what a provider or a limit did to it."""
        model = get_model()
        wanted = Request(self._max_tokens, "\n", 0) if self._helm_decoding else Request(self._max_tokens)
        if requests.takes_raw_text(model) and not self._helm_decoding:
            _merge_turns(state)
            wanted = Request(_raw_cap(state, self._cot), _NEXT_QUESTION)
        if requests.lacks_template(model):
            self._say_once(
                f"{model} has no chat template, so Inspect wraps the prompt as 'user: ...'. For the raw prompt, "
                "add --model-config eval_configs/models/hf_raw_prompt.yaml."
            )
        request = requests.nearest_known(requests.yielding_to(wanted, model.config), model)
        key = f"{model} {request}"
        prompt = " ".join(turn.text for turn in state.messages)
        self._accepted[key] = await _send(state, generate, model, self._accepted.get(key, request))
        if changes := self._accepted[key].changes:
            state.metadata["request_changes"] = "; ".join(changes)
            self._say_once(f"{model} does not take the task's settings as they are. Sent: {'; '.join(changes)}.")
        has_cap = request.max_tokens or model.config.max_tokens
        if state.output.stop_reason == "max_tokens" and not has_cap and (cap := requests.default_cap(model)):
            state.metadata["default_cap"] = cap
            self._say_once(
                f"A reply from {model} was cut off at {cap:,} tokens, a cap that Inspect sets for this "
                "provider because you gave none. Raise it with --max-tokens."
            )
        if state.output.usage and requests.was_prompt_cut(model, prompt, state.output.usage):
            state.metadata["prompt_cut"] = True
            self._say_once(
                f"{model} counted fewer tokens than a prompt holds, so its server cut the prompt to fit its context "
                "window, and the model did not see it all. For Ollama, raise OLLAMA_CONTEXT_LENGTH (num_ctx)."
            )
        return state

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            logger.warning(message)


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
            if is_cut_off(refusal) or is_overflow(refusal):
                _stop(state, model, "max_tokens" if is_cut_off(refusal) else "model_length", refusal)
                return request
            nearer = requests.nearest_after(request, refusal)
            if not nearer or len(request.changes) >= _MAX_CHANGES:
                raise
            request = nearer


async def _generate(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    if requests.is_local(model):
        await _generate_locally(state, generate, model, request)
        return
    settings, turns = requests.generate_args(request, model), len(state.messages)
    await generate(state, **settings)
    if (cache := model.config.cache) and may_have_died(state.output):
        policy = cache if isinstance(cache, CachePolicy) else CachePolicy()
        settings["cache"] = policy.model_copy(update={"scopes": policy.scopes | {"checked": "yes"}})
        del state.messages[turns:]
        state.output = ModelOutput(model=str(model))
        await generate(state, **settings)


async def _generate_locally(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    """`hf/` crashes past the context window, and gives no stop reason."""
    cap = request.max_tokens or model.config.max_tokens or requests.default_cap(model)
    room = requests.local_room(model, "".join(turn.text for turn in state.messages))
    if room is not None and not requests.takes_raw_text(model):
        room -= _TEMPLATE_TOKENS_PER_TURN * len(state.messages)
    if room is not None and room <= 0:
        _stop(state, model, "model_length", "The prompt is longer than the model's context window.")
        return
    at_cap: StopReason = "max_tokens"
    if room is not None and cap is not None and room < cap:
        request, cap, at_cap = replace(request, max_tokens=room), room, "model_length"
    await generate(state, **requests.generate_args(request, model))
    if cap and (usage := state.output.usage):
        state.output.choices[0].stop_reason = at_cap if usage.output_tokens >= cap else "stop"


def _stop(state: TaskState, model: Model, stop_reason: StopReason, message: str) -> None:
    state.output = ModelOutput.from_content(str(model), "", stop_reason=stop_reason, error=message)
