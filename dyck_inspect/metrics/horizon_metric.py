"""The horizon's estimate as an Inspect metric."""

from collections.abc import Mapping
from math import nan
from typing import Any

from inspect_ai.scorer import Metric, SampleScore, Score, Value, metric, value_to_float

from dyck_inspect.horizon.curve import Trial, fitted
from dyck_inspect.horizon.estimate import estimate_horizon
from dyck_inspect.outcome import LIMITS

_to_float = value_to_float()


def trial_of(score: Score | None, metadata: Mapping[str, Any]) -> Trial:
    """Return a horizon sample's result. One without a score has failed."""
    return Trial(
        size=metadata["size"],
        success=_to_float(score.value) if score else 0,
        floor=metadata["chance_level"],
        limited=bool(score and score.reason in LIMITS) or "prompt_cut" in metadata,
        item=metadata.get("sequence_id"),
        control=metadata.get("control"),
        failed=score is None,
    )


@metric(scores="unreduced")
def horizon() -> Metric:
    """The size at which half the items are right, its 95% interval, and what sets it. NaN if it cannot be shown."""

    def compute(scores: list[SampleScore]) -> Value:
        noted = [score.sample_metadata or {} for score in scores]
        trials = [trial_of(score.score, metadata) for score, metadata in zip(scores, noted, strict=True)]
        if not fitted(trials):
            # Inspect asks before the first reply, and warns if the headline is missing.
            return dict.fromkeys(("horizon", "horizon_or_bound"), nan)
        # A metric never sees a sample that failed, so the search tells of those in the samples that it asks next.
        graded = {metadata["sequence_id"] for metadata in noted if "sequence_id" in metadata}
        failed = {item: size for metadata in noted for item, size in metadata.get("failed_before", {}).items()}
        trials += [Trial(size, 0, 0, item=item, failed=True) for item, size in failed.items() if item not in graded]
        return estimate_horizon(trials).figures()

    return compute
