"""One sample's requests: sent again after a provider's failure, and changed when a setting of ours is refused."""

from dataclasses import replace

import anyio
from inspect_ai.model import CachePolicy, Model, ModelOutput, StopReason
from inspect_ai.solver import Generate, TaskState

from dyck_inspect.evals import providers, refusals
from dyck_inspect.evals.endings import ProviderFailure, checking_endings, may_have_died
from dyck_inspect.evals.providers import Request

PAUSES = (0.1, 0.5, 2.0)
"""The seconds to wait before each further try of a generation that failed."""
_MAX_CHANGES = 5
_TEMPLATE_TOKENS_PER_TURN = 40


async def send(state: TaskState, generate: Generate, model: Model, request: Request) -> Request:
    """Put a reply into the state, and return the request that the provider took."""
    pauses = iter(PAUSES)
    while True:
        try:
            with checking_endings(model.api):
                await _generate(state, generate, model, request)
            return request
        except Exception as error:
            # Each provider's client has its own errors. All but those that are understood here are raised again.
            refusal = refusals.refusal_in(error)
            if isinstance(error, ProviderFailure) or refusals.is_quota(refusal):
                if (pause := next(pauses, None)) is None:
                    cause = refusal or error
                    raise ProviderFailure(f"{model} failed {len(PAUSES) + 1} times on this sample: {cause}") from None
                await anyio.sleep(pause)
            elif refusals.is_cut_off(refusal) or refusals.is_overflow(refusal):
                _stop(state, model, "max_tokens" if refusals.is_cut_off(refusal) else "model_length", refusal)
                return request
            elif len(request.changes) < _MAX_CHANGES and (nearer := providers.nearest_after(request, refusal)):
                request = nearer
            else:
                raise


async def _generate(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    if providers.is_local(model):
        await _generate_locally(state, generate, model, request)
        return
    settings, turns = providers.generate_args(request, model), len(state.messages)
    await generate(state, **settings)
    if (cache := model.config.cache) and may_have_died(state.output):
        policy = cache if isinstance(cache, CachePolicy) else CachePolicy()
        settings["cache"] = policy.model_copy(update={"scopes": policy.scopes | {"checked": "yes"}})
        del state.messages[turns:]
        state.output = ModelOutput(model=str(model))
        await generate(state, **settings)


async def _generate_locally(state: TaskState, generate: Generate, model: Model, request: Request) -> None:
    """`hf/` crashes past the context window, and gives no stop reason."""
    cap = request.max_tokens or model.config.max_tokens or providers.default_cap(model)
    room = providers.local_room(model, "".join(turn.text for turn in state.messages))
    if room is not None and not providers.takes_raw_text(model):
        room -= _TEMPLATE_TOKENS_PER_TURN * len(state.messages)
    if room is not None and room <= 0:
        _stop(state, model, "model_length", "The prompt is longer than the model's context window.")
        return
    at_cap: StopReason = "max_tokens"
    if room is not None and cap is not None and room < cap:
        request, cap, at_cap = replace(request, max_tokens=room), room, "model_length"
    await generate(state, **providers.generate_args(request, model))
    if cap and (usage := state.output.usage):
        state.output.choices[0].stop_reason = at_cap if usage.output_tokens >= cap else "stop"


def _stop(state: TaskState, model: Model, stop_reason: StopReason, message: str) -> None:
    state.output = ModelOutput.from_content(str(model), "", stop_reason=stop_reason, error=message)
