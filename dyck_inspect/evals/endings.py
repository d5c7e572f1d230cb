"""How a sample's generation ended, from what Inspect keeps of it."""

from inspect_ai.solver import TaskState

from dyck_inspect.outcome import FAILED, Ending, ending_of


def reply_of(state: TaskState) -> tuple[str, Ending]:
    """Return the reply to grade, and how it ended."""
    output = state.output
    if not output.choices:
        return "", "no_response"
    has_reasoning = any(getattr(part, "type", "") == "reasoning" for part in output.message.content)
    ending = ending_of(output.stop_reason, output.completion, has_reasoning=has_reasoning)
    return output.completion, "no_response" if ending == FAILED else ending
