"""What reading a reply gives."""

from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True, slots=True)
class Reading:
    """An answer and the rule that found it, or the reason why there is none."""

    answer: str | None = None
    rule: str | None = None
    reason: Reason | None = None


UNREADABLE = Reading(reason="invalid_response_format")
