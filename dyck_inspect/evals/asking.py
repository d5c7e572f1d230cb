"""The solver that calls the model, on any kind of provider."""

import logging
from dataclasses import replace

from inspect_ai.model import ChatMessageUser, Model, ModelOutput, StopReason, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.evals import providers
from dyck_inspect.evals.providers import Request

logger = logging.getLogger(__name__)

# One try, and one more for each setting that a server may refuse.
_MAX_TRIES = 4
_REFUSED = (400, 413, 422)
_NEXT_QUESTION = "\n\nQ:"
_MAX_RAW_TOKENS = 4096
_TEMPLATE_TOKENS_PER_TURN = 40


@solver
def ask(max_tokens: int | None = None, helm_decoding: bool = False, cot: bool = False) -> Solver:
    """Generate with the task's settings, or the nearest that the provider accepts. The user's own settings win.

    Args:
        max_tokens: The task's token cap, if it has one.
        helm_decoding: Ask for temperature 0 and a stop at the first newline.
        cot: Leave room for reasoning on raw completion, which needs a cap because its default is one token.
    """
    accepted: dict[str, Request] = {}
    said: set[str] = set()

    def say_once(message: str) -> None:
        if message not in said:
            said.add(message)
            logger.warning(message)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model()
        wanted = Request(max_tokens, "\n", 0) if helm_decoding else Request(max_tokens)
        if providers.takes_raw_text(model) and not helm_decoding:
            _merge_turns(state)
            wanted = Request(_raw_cap(state, cot), _NEXT_QUESTION)
        if providers.lacks_template(model):
            say_once(
                f"{model} has no chat template, so Inspect wraps the prompt as 'user: ...'. For the raw prompt, "
                "add --model-config eval_configs/models/hf_raw_prompt.yaml."
            )
        request = providers.nearest_known(providers.yielding_to(wanted, model.config), model)
        key = f"{model} {request}"
        state, accepted[key] = await _negotiate(state, generate, model, accepted.get(key, request))
        if changes := accepted[key].changes:
            state.metadata["request_changes"] = "; ".join(changes)
            say_once(f"{model} does not take the task's settings as they are. Sent: {'; '.join(changes)}.")
        return state

    return solve


def _raw_cap(state: TaskState, cot: bool) -> int:
    """Allow for the answer, and with `cot` for a line of stack per symbol, in steps that keep batches together."""
    length, depth = state.metadata["length"], state.metadata["depth"]
    reasoning = 128 + length * (12 + depth) if cot else 0
    return max(1 << int(64 + 2 * depth).bit_length(), min(1 << int(reasoning).bit_length(), _MAX_RAW_TOKENS))


def _merge_turns(state: TaskState) -> None:
    """Write the turns out as one text, in BBH's layout. BBH's own prompt is such a text already."""
    if len(state.messages) == 1 and _NEXT_QUESTION in state.messages[0].text:
        return
    turns = [f"A: {turn.text}\n" if turn.role == "assistant" else f"Q: {turn.text}" for turn in state.messages]
    state.messages = [ChatMessageUser(content="\n".join([*turns, "A:"]))]


async def _negotiate(state: TaskState, generate: Generate, model: Model, request: Request) -> tuple[TaskState, Request]:
    """Send the request, and change it for as long as the server refuses one of our settings."""
    for _ in range(_MAX_TRIES - 1):
        try:
            return await _send(state, generate, model, request), request
        except _provider_errors() as error:
            if not (nearer := providers.nearest_after(request, _refusal(error))):
                raise
            request = nearer
    return await _send(state, generate, model, request), request


async def _send(state: TaskState, generate: Generate, model: Model, request: Request) -> TaskState:
    cap = request.max_tokens or model.config.max_tokens or model.api.max_tokens()
    room = providers.local_room(model, "".join(turn.text for turn in state.messages))
    if room is not None and not providers.takes_raw_text(model):
        room -= _TEMPLATE_TOKENS_PER_TURN * len(state.messages)
    if room is not None and room <= 0:
        return _overflowed(state, model, "The prompt is longer than the model's context window.")
    window_is_cap = room is not None and cap is not None and room < cap
    if window_is_cap:
        request, cap = replace(request, max_tokens=room), room
    try:
        state = await generate(state, **providers.generate_args(request, model))
    except _provider_errors() as error:
        if not providers.is_overflow(_refusal(error)):
            raise
        return _overflowed(state, model, _refusal(error))
    if providers.is_local(model) and cap and (usage := state.output.usage):
        # `hf/` gives no stop reason.
        at_cap: StopReason = "model_length" if window_is_cap else "max_tokens"
        state.output.choices[0].stop_reason = at_cap if usage.output_tokens >= cap else "stop"
    return state


def _overflowed(state: TaskState, model: Model, message: str) -> TaskState:
    state.output = ModelOutput.from_content(str(model), "", stop_reason="model_length", error=message)
    return state


def _provider_errors() -> tuple[type[Exception], ...]:
    """Inspect wraps a refusal in a RuntimeError, except on raw completion. `openai` is slow to import."""
    from openai import APIStatusError

    return RuntimeError, APIStatusError


def _refusal(error: Exception) -> str:
    """Return the server's words if it refused the request, and nothing for any other failure."""
    if getattr(error, "status_code", None) not in _REFUSED:
        return ""
    # The wrapper's own text quotes the request, which names every setting.
    return str(error.__cause__ or error)
