"""Counts the tokens that a sample cost, whatever became of it."""

from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessage, ContentReasoning

from dyck_inspect.core.token_estimate import approximate_tokens
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.providers.tries import tokens_lost_in


def tokens_paid_for(sample: EvalSample) -> float:
    """Count every try. A cached reply counts as what it once cost, so that a search takes the same course again."""
    unkept = RequestRecord.of_sample(sample.metadata).uncounted_usage
    # The record has the tries of this process, and the errors also those of a run that was retried.
    lost = max(unkept.total_tokens if unkept else 0, sum(tokens_lost(sample)))
    counted = sum(usage.total_tokens for usage in sample.model_usage.values())
    counted -= sample.role_usage["grader"].total_tokens if "grader" in sample.role_usage else 0
    if not counted and sample.output.usage:
        counted = sample.output.usage.total_tokens
    if not counted and sample.output.choices:
        return lost + approximate_tokens(list(map(_whole_text, sample.messages)))
    return lost + counted


def tokens_lost(sample: EvalSample) -> list[int]:
    """Return what each failed attempt at a sample cost."""
    return [tokens_lost_in(error.message) for error in [*(sample.error_retries or []), sample.error] if error]


def _whole_text(message: ChatMessage) -> str:
    return "".join(part.reasoning for part in message.content_list if isinstance(part, ContentReasoning)) + message.text
