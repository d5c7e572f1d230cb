"""Metrics beside Inspect's `accuracy`. Each shows a part of the tally."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from inspect_ai.scorer import Metric, MetricProtocol, SampleScore, Score, Value, metric, value_to_float

from dyck_inspect.core.outcome import REASONS
from dyck_inspect.core.tally import Figures, Result, tally
from dyck_inspect.core.text import fingerprint

_to_float = value_to_float()
_BEYOND_COUNTER = ("beyond_counter", "beyond_counter_n", "beyond_counter_lower", "beyond_counter_upper")
_AFTER_THE_HEADER = ("blind_floor", "stderr", *_BEYOND_COUNTER)


def key_of(metadata: Mapping[str, Any], sample: Hashable) -> str:
    """Return what samples share if they ask about one sequence. In a user's own task they have no id for that."""
    own = "sequence" in metadata and fingerprint("".join(str(metadata["sequence"]).split()))
    return str(metadata.get("sequence_id") or own or sample)


def result_of(score: Score, sample: Hashable, metadata: Mapping[str, Any]) -> Result:
    """Return a score as the tally takes it. What it notes of the item is the same in every epoch."""
    return Result.of(sample, key_of(metadata, sample), _to_float(score.value), score.reason, score.metadata or {})


@metric
def beside_accuracy(only_header: bool = False) -> Metric:
    """The figures of a task's first scorer. The viewer's header has room for the accuracy and the first four."""
    names = ["wilson_lower", "wilson_upper", "no_answer", "counter_floor"]
    names += [] if only_header else _AFTER_THE_HEADER

    def compute(scores: list[SampleScore]) -> Value:
        # Of epochs that differ, Inspect keeps neither answer nor reason. Then only `replies` knows this share.
        knows_no_answer = all(
            one.score.answer is not None or one.score.reason  # inspect-evals-lint: ignore[metric_epoch_safety] -- above
            for one in scores
        )
        return _named(*(name for name in names if knows_no_answer or name != "no_answer"))(scores)

    return compute


@metric
def uncertainty() -> Metric:
    """The standard error and the 95% Wilson interval, clustered by sequence.

    Without clusters they equal Inspect's `stderr` and `ci_wilson`. With them, `ci_wilson` fails a run of one
    sequence.
    """
    return _named("stderr", "wilson_lower", "wilson_upper")


@metric
def blind_floor() -> Metric:
    """The score of the best constant answer on the same items."""
    return _named("blind_floor")


@metric
def counter() -> Metric:
    """The score of `dyck/counter` on the same items, and the model's accuracy on those that the counter fails."""
    return _named("counter_floor", *_BEYOND_COUNTER)


@metric
def after_the_header() -> Metric:
    """The figures that `beside_accuracy` leaves out under `only_header`."""
    return _named(*_AFTER_THE_HEADER)


@metric
def breakdown() -> Metric:
    """Accuracy in each group of items, such as a target length or a language. The languages come first."""

    def accuracies(figures: Figures, replies: int) -> dict[str, float]:
        names = sorted(figures.breakdown, key=lambda name: not name.startswith("language_"))
        return {name: figures.breakdown[name]["accuracy"] for name in names}

    return _showing(accuracies)


@metric(scores="unreduced")
def replies() -> Metric:
    """What became of every reply, over all epochs: the shares right and unanswered, and counts by outcome."""

    def counts(figures: Figures, replies: int) -> dict[str, float]:
        reasons = figures.no_answer_reasons | {name: n for name, n in figures.mistakes.items() if name in REASONS}
        return {
            # Inspect lists these figures as a second entry under the scorer's name, which has an accuracy too.
            "accuracy": figures.correct / replies,
            "no_answer": figures.no_answer,
            "read_from_prose": figures.read_from_prose,
            "read_by_model": figures.read_by_model,
            "n_correct": figures.correct,
            "n_wrong": replies - figures.correct - sum(figures.no_answer_reasons.values()),
            **{f"n_{reason}": count for reason, count in sorted(reasons.items())},
        }

    return _showing(counts)


def _named(*names: str) -> MetricProtocol:
    return _showing(lambda figures, _: {name: value for name in names if (value := getattr(figures, name)) is not None})


def _showing(part: Callable[[Figures, int], dict[str, float]]) -> MetricProtocol:
    def compute(scores: list[SampleScore]) -> Value:
        results = [result_of(score.score, score.sample_id, score.sample_metadata or {}) for score in scores]
        return part(tally(results), len(results)) if results else {}

    return compute
