"""Counts the tokens that a search's samples cost, whatever became of them."""

from collections.abc import Hashable

from inspect_ai.log import EvalSample

from dyck_inspect.providers.endings import tokens_not_counted
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.providers.tries import tokens_lost_in

_MOST_OVERRUN = 1.1


class OutOfTokens(RuntimeError):
    """A failed item is not asked again, since that would overrun the search's tokens."""


class Ledger:
    """What one model's search has cost, over all the tries of an eval set. Each try asks the failed items again."""

    def __init__(self) -> None:
        self._paid: dict[Hashable, float] = {}
        self._lost_in_one_try: dict[Hashable, int] = {}

    def note(self, sample: EvalSample) -> None:
        """Enter a sample that has ended."""
        self._paid[sample.id, sample.epoch] = tokens_paid_for(sample)
        self._lost_in_one_try[sample.id, sample.epoch] = max(tokens_lost(sample)) if sample.error else 0

    def set_aside(self, sample_id: object, epoch: int, token_budget: int) -> None:
        """Allow for a sample to cost again what it has cost in vain, or raise `OutOfTokens`."""
        if lost := self._lost_in_one_try.get((sample_id, epoch)):
            if sum(self._paid.values()) + lost > _MOST_OVERRUN * token_budget:
                raise OutOfTokens(f"This item failed at a cost of {lost:,} tokens, and token_budget has no more left.")
            self._paid[sample_id, epoch] += lost


def tokens_paid_for(sample: EvalSample) -> float:
    """Count every try. A cached reply counts as what it once cost, so that a search takes the same course again."""
    unkept = [one.tokens for one in RequestRecord.of_sample(sample.metadata).request_tries if not one.is_kept]
    # The record has the tries of this process, and the errors also those of a run that was retried.
    lost = max(sum(unkept), sum(tokens_lost(sample)))
    counted = sum(usage.total_tokens for usage in sample.model_usage.values())
    counted -= sample.role_usage["grader"].total_tokens if "grader" in sample.role_usage else 0
    if not counted and sample.output.usage:
        counted = sample.output.usage.total_tokens
    return lost + counted + (tokens_not_counted(sample.messages[:-1], sample.output) if sample.output.choices else 0)


def tokens_lost(sample: EvalSample) -> list[int]:
    """Return what each failed attempt at a sample cost."""
    return [tokens_lost_in(error.message) for error in [*(sample.error_retries or []), sample.error] if error]
