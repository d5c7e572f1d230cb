"""Metrics beside Inspect's `accuracy`. The arithmetic is in `summary` and `horizon`, shared with `dyck`."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from inspect_ai.scorer import Metric, SampleScore, Score, Value, metric, value_to_float

from dyck_inspect import summary
from dyck_inspect.horizon.estimate import Trial, estimate_horizon

_LIMITS = ("cut_off", "context_overflow")
_to_float = value_to_float()


def success(score: Score) -> float:
    """Return a score as a number from 0 to 1."""
    return _to_float(score.value)


def trial_of(score: Score, metadata: Mapping[str, Any]) -> Trial:
    """Return a horizon sample's result."""
    return Trial(metadata["size"], success(score), metadata["chance_level"], score.reason in _LIMITS)


@metric
def uncertainty() -> Metric:
    """The standard error and the 95% Wilson interval, clustered by sequence.

    Without clusters they equal Inspect's `stderr` and `ci_wilson`. With them, `ci_wilson` fails a run of one
    sequence.
    """

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        sequences = [str((score.sample_metadata or {}).get("sequence_id", score.sample_id)) for score in scores]
        figures = asdict(summary.accuracy_of([success(score.score) for score in scores], sequences))
        del figures["accuracy"]
        return figures

    return compute


@metric
def blind_floor() -> Metric:
    """The score of the best constant answer on the same items."""

    def compute(scores: list[SampleScore]) -> Value:
        # As a bare number, the viewer would head it with the package's name.
        return {"blind_floor": summary.blind_floor(_graded(score)["expected"] for score in scores)} if scores else {}

    return compute


@metric
def breakdown() -> Metric:
    """Accuracy by target length, or by language and kind of error."""

    def compute(scores: list[SampleScore]) -> Value:
        groups = defaultdict(list)
        for score in scores:
            for name in _graded(score)["groups"]:
                groups[name].append(success(score.score))
        return {name: fmean(groups[name]) for name in sorted(groups)}

    return compute


@metric(scores="unreduced")
def replies() -> Metric:
    """What became of every reply, over all epochs: the shares right and unanswered, and counts by outcome."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        correct = sum(success(score.score) for score in scores)
        reasons = Counter(score.score.reason for score in scores if score.score.reason)
        return {
            # Inspect lists these figures as a second entry under the scorer's name, which has an accuracy too.
            "accuracy": correct / len(scores),
            "no_answer": reasons.total() / len(scores),
            "n_correct": correct,
            "n_wrong": len(scores) - correct - reasons.total(),
            **{f"n_{reason}": count for reason, count in sorted(reasons.items())},
        }

    return compute


@metric(scores="unreduced")
def horizon() -> Metric:
    """The size at which half the items are right, with its 95% interval. NaN if outside the sizes tried."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        return estimate_horizon([trial_of(score.score, score.sample_metadata or {}) for score in scores]).figures()

    return compute


def _graded(score: SampleScore) -> Mapping[str, Any]:
    """Return what the scorer noted of the item. It is the same in every epoch, so a reducer keeps it."""
    return score.score.metadata or {}
