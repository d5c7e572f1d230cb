"""Counts the tokens that a search's samples cost, whatever became of them."""

from collections.abc import Hashable, Mapping
from typing import Any

from inspect_ai.log import EvalSample
from inspect_ai.solver import TaskState

from dyck_inspect.providers.endings import tokens_not_counted
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.providers.tries import tokens_lost_in

_MOST_OVERRUN = 1.1


class OutOfTokens(RuntimeError):
    """A failed item is not asked again, since that would overrun the search's tokens."""


class Ledger:
    """What one model's search has cost, over all the tries of one command. Each asks the failed items again."""

    def __init__(self) -> None:
        self.has_ended, self._spent_again = False, 0
        self._paid: dict[Hashable, float] = {}
        self._lost_in_one_try: dict[Hashable, int] = {}

    def note(self, sample: EvalSample, paid: float) -> None:
        """Enter a sample that has ended, with the tokens paid for it."""
        self._paid[sample.id, sample.epoch] = paid
        self._lost_in_one_try[sample.id, sample.epoch] = max(tokens_lost(sample)) if sample.error else 0

    def note_failure(self, state: TaskState) -> None:
        """Enter a failed attempt. Under `--retry-on-error`, the next begins before the sample has ended."""
        key, lost = (state.sample_id, state.epoch), _not_kept(state.metadata)
        self._paid[key] = max(lost, self._paid.get(key, 0))
        self._lost_in_one_try.setdefault(key, lost)

    def set_aside(self, sample_id: object, epoch: int, token_budget: int) -> None:
        """Allow for a sample to cost again what it has cost in vain, or raise `OutOfTokens`."""
        if not (lost := self._lost_in_one_try.get((sample_id, epoch))):
            return
        # Until a search has ended, it may still spend all of its tokens on other items.
        taken = sum(self._paid.values()) if self.has_ended else token_budget + self._spent_again
        if taken + lost > _MOST_OVERRUN * token_budget:
            raise OutOfTokens(f"The provider failed this item for {lost:,} tokens, and token_budget has no more.")
        self._paid[sample_id, epoch] += lost
        self._spent_again += lost


def tokens_paid_for(sample: EvalSample) -> float:
    """Count every try. A cached reply counts as what it once cost, so that a search takes the same course again."""
    # The record has the tries of this process, and the errors also those of a run that was retried.
    lost = max(_not_kept(sample.metadata), sum(tokens_lost(sample)))
    counted = sum(usage.total_tokens for usage in sample.model_usage.values())
    counted -= sample.role_usage["grader"].total_tokens if "grader" in sample.role_usage else 0
    if not counted and sample.output.usage:
        counted = sample.output.usage.total_tokens
    return lost + counted + (tokens_not_counted(sample.messages[:-1], sample.output) if sample.output.choices else 0)


def tokens_lost(sample: EvalSample) -> list[int]:
    """Return what each failed attempt at a sample cost."""
    return [tokens_lost_in(error.message) for error in [*(sample.error_retries or []), sample.error] if error]


def _not_kept(metadata: Mapping[str, Any]) -> int:
    return sum(one.tokens for one in RequestRecord.of_sample(metadata).request_tries if not one.is_kept)
