"""Counts the tokens and the cost of the model under test. A grader's are left out."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from inspect_ai.log import EvalSampleSummary
from inspect_ai.model import ModelUsage

from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.report.loading.grouping import grouped


def total_usage(summaries: Sequence[EvalSampleSummary]) -> dict[str, Any]:
    """Sum every try, by samples, since a retried log's own total may cover only its last attempt."""
    uncounted = [usage for summary in summaries if (usage := RequestRecord.of_sample(summary.metadata).uncounted_usage)]
    total = sum(uncounted, _counted(summaries))
    return {
        "tokens": total.total_tokens,
        "output_tokens": total.output_tokens if uncounted or any(one.model_usage for one in summaries) else None,
        "reasoning_tokens": total.reasoning_tokens,
        "cost": total.total_cost,
    }


def tokens_by_size(summaries: Sequence[EvalSampleSummary]) -> dict[int, float]:
    """Return the median output tokens of the replies at each of a horizon's sizes. A cached reply has no count."""
    counted = [one for one in summaries if one.model_usage and not one.metadata.get("control")]
    return {
        of_size[0].metadata["size"]: median(_counted([one]).output_tokens for one in of_size)
        for of_size in grouped(sorted(counted, key=_size), _size)
    }


def _size(summary: EvalSampleSummary) -> int:
    return int(summary.metadata["size"])


def _counted(summaries: Sequence[EvalSampleSummary]) -> ModelUsage:
    """Sum what Inspect counted, which leaves out the tries that were thrown away."""
    used = [usage for summary in summaries for usage in summary.model_usage.values()]
    grading = [summary.role_usage["grader"] for summary in summaries if "grader" in summary.role_usage]
    return _without(sum(used, ModelUsage()), sum(grading, ModelUsage()))


def _without(total: ModelUsage, part: ModelUsage) -> ModelUsage:
    """Take a part from a total. A cost or a count of reasoning that only the part had is not known of the rest."""
    left = {name: round(getattr(total, name) - value, 12) for name, value in part if value}
    return total.model_copy(update={name: value or getattr(ModelUsage(), name) for name, value in left.items()})
