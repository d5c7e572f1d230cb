"""The prompt and the settings for a model that continues one text, and knows nothing of turns."""

from inspect_ai.model import ChatMessageUser
from inspect_ai.solver import TaskState

from dyck_inspect.providers.defaults import Defaults

_NEXT_QUESTION = "\n\nQ:"
_MOST_REASONING_TOKENS = 4096


def merge_turns(state: TaskState) -> None:
    """Write the turns out as one text, in BBH's layout. BBH's own prompt is such a text already."""
    if len(state.messages) == 1 and _NEXT_QUESTION in state.messages[0].text:
        return
    turns = [f"A: {turn.text}\n" if turn.role == "assistant" else f"Q: {turn.text}" for turn in state.messages]
    state.messages = [ChatMessageUser(content="\n".join([*turns, "A:"]))]


def raw_defaults(state: TaskState, cot: bool) -> Defaults:
    """Stop at the next question, with a cap that fits the answer and, under `cot`, a line of stack for each symbol."""
    # A sample of the user's own does not give its size, but cannot be larger than its input.
    length, depth = (state.metadata.get(name, len(state.input_text)) for name in ("length", "depth"))
    for_answer = _power_of_two_above(64 + 2 * depth)
    for_reasoning = min(_power_of_two_above(128 + length * (12 + depth)), _MOST_REASONING_TOKENS) if cot else 0
    return Defaults(max_tokens=max(for_answer, for_reasoning), stop_seqs=(_NEXT_QUESTION,))


def _power_of_two_above(tokens: int) -> int:
    """Round a cap up, since a local model batches only the requests that have the same cap."""
    return 1 << int(tokens).bit_length()
