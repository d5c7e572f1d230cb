"""What can become of a reply: why it ended, what was read from it, and how that was graded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

VALID = ""
"""The answer for a sequence without an error."""

Ending = Literal["normal", "cut_off", "filtered", "context_overflow", "no_response"]
"""Why the model stopped. `no_response` is a request that brought no reply, which is not the same as a blank one."""

Reason = Literal[
    "no_response",
    "refusal",
    "invalid_response_format",
    "altered_sequence",
    "unfinished_reasoning",
    "cut_off",
    "filtered",
    "context_overflow",
]
"""Why a reply holds no answer. The first three are Inspect's own names."""


REASONS: dict[Reason, str] = {
    "no_response": "the reply, or under HELM's protocol its first line, is blank",
    "refusal": "the model declined to answer",
    "invalid_response_format": "the reply holds no single answer of the form asked for",
    "altered_sequence": "the reply has opening brackets that do not restate the sequence as given",
    "unfinished_reasoning": "the reasoning block is never closed",
    "cut_off": "the token cap ended the reply before a finished answer",
    "filtered": "a content filter ended the reply before a finished answer",
    "context_overflow": "the prompt and the reply do not fit the model's context window",
}
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(["", "stop", "stop_sequence", "end_turn", "complete", "completed"], "normal"),
    **dict.fromkeys(["eos", "eos_token", "endoftext"], "normal"),
    **dict.fromkeys(["length", "max_length", "max_tokens", "max_output_tokens", "incomplete"], "cut_off"),
    **dict.fromkeys(["content_filter", "content_filtered", "safety", "refusal", "recitation"], "filtered"),
    **dict.fromkeys(["blocklist", "prohibited_content"], "filtered"),
    **dict.fromkeys(["model_length", "model_context_window_exceeded"], "context_overflow"),
    **dict.fromkeys(["error", "failed", "timeout", "abort", "cancelled"], "no_response"),
}


@dataclass(frozen=True, slots=True)
class Reading:
    """An answer and the rule that found it, or the reason why there is none."""

    answer: str | None = None
    rule: str | None = None
    reason: Reason | None = None


UNREADABLE = Reading(reason="invalid_response_format")


@dataclass(frozen=True, slots=True)
class Verdict:
    """How a reply was graded. One that is not correct has either a `mistake` or, with no answer, a `reason`."""

    correct: bool
    expected: str
    answer: str | None = None
    rule: str | None = None
    mistake: str | None = None
    reason: Reason | None = None


def verdict_on(reading: Reading, expected: str, name_mistake: Callable[[str, str], str]) -> Verdict:
    """Compare what was read with what was expected."""
    if reading.answer is None:
        return Verdict(False, expected, reason=reading.reason)
    correct = reading.answer == expected
    mistake = None if correct else name_mistake(expected, reading.answer)
    return Verdict(correct, expected, reading.answer, reading.rule, mistake)


def ending_named(stop_reason: str, reply: str) -> Ending:
    """Return what a stop reason means. A blank reply says valid, so it does not pass under an unknown reason."""
    # An enum is often stored with its class, as in `FinishReason.MAX_TOKENS`.
    name = stop_reason.rpartition(".")[2].strip().lower()
    return _ENDINGS.get(name, "normal" if reply.strip() else "no_response")
