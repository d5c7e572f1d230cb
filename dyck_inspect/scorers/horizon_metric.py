"""The horizon's estimate as an Inspect metric.

Inspect never shows a metric the samples that failed at the provider, though the estimate depends on them. So the
samples carry notes, written by `HorizonSearch`, from which the metric works out what is missing. They could go if
Inspect gave a metric its failed samples too.
"""

from collections.abc import Mapping, Sequence
from math import nan
from typing import Any

from inspect_ai.scorer import Metric, SampleScore, Score, Value, metric, value_to_float

from dyck_inspect.core.outcome import LIMITS
from dyck_inspect.horizon.curve import Trial, fitted
from dyck_inspect.horizon.estimate import estimate_horizon
from dyck_inspect.providers.cut_prompts import cut_prompts
from dyck_inspect.providers.record import RequestRecord

Metadata = Mapping[str, Any]

_HEADLINE = "horizon_or_bound"
_to_float = value_to_float()


@metric(scores="unreduced")
def horizon() -> Metric:
    """The size at which half the items are right, its 95% interval, and what sets it. NaN if it cannot be shown."""

    def compute(scores: list[SampleScore]) -> Value:
        samples = [(score.score, score.sample_metadata or {}) for score in scores]
        trials, notes = trials_of(samples), [metadata for _, metadata in samples]
        if not fitted(trials):
            # Inspect asks before the first reply, and warns if the headline is missing.
            return dict.fromkeys((_HEADLINE, "horizon"), nan)
        failed_sizes = [*_failed_in_earlier_batches(notes), *_missing_from_the_grid(notes)]
        failed = [Trial(size, success=0, floor=0, failed=True) for size in failed_sizes]
        return _in_header_order(estimate_horizon([*trials, *failed], notes[0].get("max_size", 0)).figures())

    return compute


def trials_of(samples: Sequence[tuple[Score | None, Metadata]]) -> list[Trial]:
    """Return the results of one run's samples, given each one's score and metadata. One without a score has failed."""
    were_cut = cut_prompts([RequestRecord.of_sample(metadata) for _, metadata in samples])
    return [
        Trial(
            size=metadata["size"],
            success=_to_float(score.value) if score else 0,
            floor=metadata["chance_level"],
            limited=was_cut or bool(score and score.reason in LIMITS),
            item=metadata.get("sequence_id"),
            control=metadata.get("control"),
            failed=score is None,
            length=metadata["length"],
        )
        for (score, metadata), was_cut in zip(samples, were_cut, strict=True)
    ]


def _failed_in_earlier_batches(notes: Sequence[Metadata]) -> list[int]:
    """Return the sizes of the items that a search noted as failed, unless a retry has graded them since."""
    graded = {metadata.get("sequence_id") for metadata in notes}
    failed = {item: size for metadata in notes for item, size in metadata.get("failed_before", {}).items()}
    return [size for item, size in failed.items() if item not in graded]


def _missing_from_the_grid(notes: Sequence[Metadata]) -> list[int]:
    """Return the sizes of a fixed grid's items that failed.

    The grid goes through its sizes again and again, and --limit keeps an unbroken run of it. So a gap shows failures.
    """
    grids = [metadata["grid"] for metadata in notes if "grid" in metadata]
    places = {grid["place"] for grid in grids}
    if not places or max(places) - min(places) < len(places):
        return []
    sizes, budget = grids[0]["sizes"], grids[0]["budget"]
    first_pass, last_pass = min(places) // len(sizes), max(places) // len(sizes)
    asked = range(first_pass * len(sizes), min(budget, (last_pass + 1) * len(sizes)))
    return [sizes[place % len(sizes)] for place in asked if place not in places]


def _in_header_order(figures: Mapping[str, float]) -> dict[str, float]:
    """Order the figures for Inspect's viewer, which shows the first five.

    After the headline come the flags that are raised, and then the ends of the interval. `horizon` is last, since it
    only repeats the headline, and so is an end that does.
    """
    raised = [name for name, value in figures.items() if value is True]
    ends = ["horizon_low", "horizon_high"]
    last = ["horizon", *(name for name in ends if figures[name] == figures[_HEADLINE])]
    leading = [name for name in dict.fromkeys([_HEADLINE, *raised, *ends, *figures]) if name not in last]
    return {name: figures[name] for name in [*leading, *last]}
