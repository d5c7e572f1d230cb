"""The solver that calls the model, on any kind of provider."""

import logging

from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.evals import providers
from dyck_inspect.evals.providers import Request
from dyck_inspect.evals.sending import send

logger = logging.getLogger(__name__)

_NEXT_QUESTION = "\n\nQ:"
_MAX_RAW_TOKENS = 4096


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
        prompt = " ".join(turn.text for turn in state.messages)
        accepted[key] = await send(state, generate, model, accepted.get(key, request))
        if changes := accepted[key].changes:
            state.metadata["request_changes"] = "; ".join(changes)
            say_once(f"{model} does not take the task's settings as they are. Sent: {'; '.join(changes)}.")
        has_cap = request.max_tokens or model.config.max_tokens
        if state.output.stop_reason == "max_tokens" and not has_cap and (cap := providers.default_cap(model)):
            state.metadata["default_cap"] = cap
            say_once(
                f"A reply from {model} was cut off at {cap:,} tokens, a cap that Inspect sets for this "
                "provider because you gave none. Raise it with --max-tokens."
            )
        if state.output.usage and providers.was_prompt_cut(model, prompt, state.output.usage):
            state.metadata["prompt_cut"] = True
            say_once(
                f"{model} counted fewer tokens than a prompt holds, so its server cut the prompt to fit its context "
                "window, and the model did not see it all. For Ollama, raise OLLAMA_CONTEXT_LENGTH (num_ctx)."
            )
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
