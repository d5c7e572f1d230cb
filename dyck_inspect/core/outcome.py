"""What can become of a reply: why it ended, what was read from it, and how that was graded."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal

VALID = ""
"""The answer for a sequence without an error."""

Ending = Literal["normal", "cut_off", "filtered", "context_overflow", "sample_limit", "no_response", "loop"]
"""Why the model stopped. `no_response` is a request that brought no reply, which is not the same as a blank one."""

Reason = Literal[
    "no_response",
    "refusal",
    "invalid_response_format",
    "altered_sequence",
    "unfinished_reasoning",
    "loop",
    "cut_off",
    "filtered",
    "context_overflow",
    "sample_limit",
]
"""Why nothing was read from a reply. The first three are Inspect's own names."""

REASONS: dict[Reason, str] = {
    "no_response": "the reply, or under HELM's protocol its first line, is blank once any reasoning is set aside",
    "refusal": "the model declined to answer",
    "invalid_response_format": "the reply holds no single answer of the form asked for",
    "altered_sequence": "the reply has opening brackets that do not restate the sequence as given",
    "unfinished_reasoning": "the reasoning block is never closed",
    "loop": "the reply ends by repeating itself",
    "cut_off": "the token cap ended the reply before a finished answer",
    "filtered": "a content filter ended the reply before a finished answer",
    "context_overflow": "the prompt and the reply do not fit the model's context window",
    "sample_limit": "one of Inspect's token, time, cost or message limits stopped the sample",
}
MISTAKES = {
    "wrong_order": "the right closers, in another order",
    "wrong_bracket": "a closer of the wrong type, or an opener",
    "too_few": "the right closers as far as they go, and some are missing",
    "too_many": "all the right closers, and then more",
    "spacing": "the right closers, without the single spaces that an exact match needs",
    "altered_sequence": REASONS["altered_sequence"],
    "off_by_one": "the position or step next to the right one",
    "wrong_position": "a position that is two or more from the right one",
    "false_valid": "a faulty sequence is called valid",
    "false_alarm": "a fault is reported where there is none",
    "wrong_step": "a step that is two or more from the right one",
    "missed_fault": "a faulty trace is called faultless",
    "no_answer": "the reply commits to nothing",
}
LIMITS = ("cut_off", "filtered", "context_overflow", "sample_limit")
"""The reasons that say more of a limit than of the model."""

FAILED: Final = "failed"
"""Stands for the ending, and the reason, of a sample that the provider failed. It is never graded."""

EndingOrFailure = Ending | Literal["failed"]

_STOP_REASONS: dict[EndingOrFailure, str] = {
    "normal": "stop stop_sequence end_turn complete completed eos eos_token endoftext",
    "cut_off": "length max_length max_len max_tokens max_output_tokens incomplete",
    "filtered": "content_filter content_filtered safety refusal recitation blocklist prohibited_content spii "
    "model_armor guardrail_intervened sensitive error_toxic escalation",
    "context_overflow": "model_length model_context_window_exceeded max_context error_limit context_length_exceeded",
    "loop": "loop repetition",
    FAILED: "time_limit insufficient_system_resource other pup_limited_disabled",
}
_TROUBLE = re.compile("error|abort|interrupt|time.?out|timed.?out|fail|cancel|expire|deadline|overload|malformed")
_ENDINGS = {name: ending for ending, names in _STOP_REASONS.items() for name in names.split()}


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


@dataclass(frozen=True, slots=True)
class Slip:
    """The first faulty step in a reply that walks the stack."""

    kind: str
    words: str


def verdict_on(reading: Reading, expected: str, name_mistake: Callable[[str, str], str]) -> Verdict:
    """Compare what was read with what was expected."""
    if reading.answer is None:
        return Verdict(False, expected, reason=reading.reason)
    correct = reading.answer == expected
    mistake = None if correct else name_mistake(expected, reading.answer)
    return Verdict(correct, expected, reading.answer, reading.rule, mistake)


def meaning_of(stop_reason: str) -> EndingOrFailure | None:
    """Look a stop reason up. One that is not listed is a failure if it speaks of trouble, and otherwise unknown."""
    # An enum is often stored with its class, as in `FinishReason.MAX_TOKENS`.
    name = stop_reason.rpartition(".")[2].strip().lower().removeprefix("reason_")
    return _ENDINGS.get(name or "stop") or (FAILED if _TROUBLE.search(name) else None)


def ending_of(
    stop_reason: str, reply: str | None, *, has_error: bool = False, has_reasoning: bool = False
) -> EndingOrFailure:
    """Decide how a generation ended, from its stop reason in the words of Inspect or of any provider."""
    ending = meaning_of(stop_reason)
    if ending not in ("normal", None):
        return ending
    if has_error:
        return FAILED
    # A blank reply to an error item earns credit as "valid", so the model has to have meant it. That is in doubt if
    # the stop reason is unknown, or if all that the model wrote went into reasoning that was sent apart.
    blank_is_in_doubt = ending is None or has_reasoning
    if reply is None or (not reply.strip() and blank_is_in_doubt):
        return "no_response"
    return "normal"


def outcome_of(reason: str | None) -> Literal["answered", "no_answer", "failed"]:
    """Decide what became of a sample. An altered sequence is an answer, and a wrong one."""
    if reason == FAILED:
        return FAILED
    return "answered" if reason in (None, "altered_sequence") else "no_answer"


# The names of the rules by which an answer is found:
#   blank        the reply is empty, for a kind in which that is an answer
#   only_answer  the whole reply is the answer
#   marked       it follows a marker such as "ANSWER:", or stands in a box
#   answer_line  it stands alone on a line of a longer reply
#   stated       a sentence concludes with it: "The first error is at position 7."
#   described    a sentence only implies it: "The ] at position 7 has no opener."
# An answer that stands alone, as the whole reply or on a line, is called "bare".
PROSE_RULES = ("stated", "described")
CERTAIN_RULES = ("blank", "only_answer", "marked", "answer_line")
RULES = (*CERTAIN_RULES, *PROSE_RULES)  # surest first
MODEL_RULE = "model"  # the second reader copied the answer out
