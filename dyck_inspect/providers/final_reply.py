"""Finds the reply that a scorer is to grade, and how it ended."""

from itertools import takewhile

from inspect_ai.event import ErrorEvent, Event, ModelEvent, SampleLimitEvent, SpanBeginEvent
from inspect_ai.log import transcript
from inspect_ai.solver import TaskState

from dyck_inspect.core.outcome import FAILED, Ending, ending_of
from dyck_inspect.providers.endings import (
    NO_TEXT,
    PROVIDERS_STOP_REASON,
    final_text,
    has_reasoning,
    response_of,
    stop_reason_in,
)


def reply_of(state: TaskState) -> tuple[str, Ending] | None:
    """Return the reply to grade and how it ended, or None if the sample failed."""
    events = takewhile(lambda event: not _starts_scoring(event), transcript().events)
    steps = [event for event in events if isinstance(event, ModelEvent | SampleLimitEvent | ErrorEvent)]
    last_step = steps[-1] if steps else None
    # After a limit or an error, any output is an earlier turn's draft.
    if isinstance(last_step, SampleLimitEvent):
        return "", "sample_limit"
    if isinstance(last_step, ErrorEvent):
        return None
    output, noted = state.output, state.output.metadata or {}
    if not output.choices:
        return "", "no_response"
    stop_reason = noted.get(PROVIDERS_STOP_REASON)
    if stop_reason is None and output.stop_reason == "unknown" and last_step and last_step.call:
        # A task of the user's may lack `check_provider`, and then only the log shows that a generation failed.
        stop_reason, _ = stop_reason_in(response_of(last_step.call))
    text, stop_reason = final_text(output), stop_reason or output.stop_reason
    ending = ending_of(stop_reason, None if noted.get(NO_TEXT) else text, has_reasoning=has_reasoning(output))
    return None if ending == FAILED else (text, ending)


def _starts_scoring(event: Event) -> bool:
    return isinstance(event, SpanBeginEvent) and event.name == "scorers"
