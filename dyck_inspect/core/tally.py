"""Computes accuracy and the other figures from graded replies, for a run, `dyck score` and `dyck report` alike."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dyck_inspect.core.outcome import FAILED, MODEL_RULE, PROSE_RULES, outcome_of
from dyck_inspect.core.text import fingerprint
from dyck_inspect.core.validation import InputError

Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Result:
    """What became of one reply."""

    sample: Hashable
    """Results of the same sample are epochs of one item. With None, the result is an item of its own."""
    key: str
    """Shared by items whose scores are not independent, such as one sequence in two languages."""
    value: float = 0
    expected: str = ""
    groups: Sequence[str] = ()
    reason: str | None = None
    mistake: str | None = None
    rule: str | None = None
    slip: str | None = None
    counter_passes: bool | None = False
    """Whether `dyck/counter`, the baseline that only counts brackets, gets the item right. None without a sequence."""

    @classmethod
    def of(cls, sample: Hashable, key: str, value: float, reason: str | None, notes: Mapping[str, Any]) -> Self:
        """Build a result from the notes on its verdict, which a log keeps as its score's metadata."""
        noted = {name: notes[name] for name in ("expected", "groups", "mistake", "rule", "slip") if name in notes}
        return cls(sample, key, value, reason=reason, counter_passes=notes.get("counter_passes"), **noted)


@dataclass(frozen=True)
class Figures:
    """All that is said of a set of results, under the names that users see. docs/tasks.md explains them."""

    n: int
    correct: float
    accuracy: float
    stderr: float
    wilson_lower: float
    wilson_upper: float
    blind_floor: float
    counter_floor: float | None
    beyond_counter: float | None
    beyond_counter_n: int | None
    beyond_counter_lower: float | None
    beyond_counter_upper: float | None
    no_answer: float
    read_from_prose: float
    read_by_model: float
    failed: int
    accuracy_min: float
    accuracy_max: float
    no_answer_reasons: dict[str, int]
    mistakes: dict[str, int]
    slips: dict[str, int]
    breakdown: dict[str, dict[str, float]]

    def numbers(self) -> dict[str, Any]:
        """Return the figures that are single numbers, or None where there is nothing to count."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, dict)}


def tally(results: Iterable[Result]) -> Figures:
    """Return the figures of one or more results."""
    running = Tally()
    for result in results:
        running.add(result)
    return running.figures()


class Tally:
    """`tally`, fed one result at a time. It keeps a few bytes of each, so that a large file can stream through."""

    def __init__(self) -> None:
        self._item_of: dict[Hashable, int] = {}
        self._keys, self._items, self._values = array("Q"), array("I"), array("d")
        self._counter_passes, self._has_sequences = bytearray(), True
        self._failed: list[Hashable] = []
        self._counts: defaultdict[str, Counter[Any]] = defaultdict(Counter)
        self._right_in: defaultdict[str, float] = defaultdict(int)

    def add(self, result: Result) -> None:
        """Count a result."""
        outcome, counts = outcome_of(result.reason), self._counts
        if outcome == FAILED:
            self._failed.append(object() if result.sample is None else result.sample)
            return
        item = len(self._keys) if result.sample is None else self._item_of.setdefault(result.sample, len(self._keys))
        if item == len(self._keys):
            self._keys.append(int(fingerprint(result.key), 16))
            self._counter_passes.append(bool(result.counter_passes))
            self._has_sequences &= result.counter_passes is not None
            counts["expected"][hash(result.expected)] += 1
        self._items.append(item)
        self._values.append(result.value)
        for group in result.groups:
            counts["groups"][group] += 1
            self._right_in[group] += result.value
        counts[outcome][result.reason or result.mistake] += 1
        counts["rules"][result.rule] += 1
        counts["slips"][result.slip] += 1

    def figures(self) -> Figures:
        """Return the figures so far. Each item counts once in an accuracy, with the mean of its epochs."""
        if not self._values:
            raise InputError(f"All {len(self._failed):,} samples failed at the provider, so there is no score.")
        right, epochs = np.bincount(self._items, self._values), np.bincount(self._items)
        scores, keys, correct = right / epochs, np.asarray(self._keys), float(right.sum())
        is_hard = np.asarray(self._counter_passes) == 0
        beyond = _accuracy(scores[is_hard], keys[is_hard]) if is_hard.any() and self._has_sequences else None
        lowest, highest = self._range(right, epochs)
        counts, replies = self._counts, len(self._values)
        return Figures(
            n=len(scores),
            correct=int(correct) if correct.is_integer() else correct,
            **_accuracy(scores, keys)._asdict(),
            blind_floor=max(counts["expected"].values()) / len(scores),
            counter_floor=float((~is_hard).mean()) if self._has_sequences else None,
            beyond_counter=beyond.accuracy if beyond else None,
            beyond_counter_n=int(is_hard.sum()) if self._has_sequences else None,
            beyond_counter_lower=beyond.wilson_lower if beyond else None,
            beyond_counter_upper=beyond.wilson_upper if beyond else None,
            no_answer=counts["no_answer"].total() / replies,
            read_from_prose=sum(counts["rules"][rule] for rule in PROSE_RULES) / replies,
            read_by_model=counts["rules"][MODEL_RULE] / replies,
            failed=len(self._failed),
            accuracy_min=lowest,
            accuracy_max=highest,
            no_answer_reasons=_commonest_first(counts["no_answer"]),
            mistakes=_commonest_first(counts["answered"]),
            slips=_commonest_first(counts["slips"]),
            breakdown={
                name: {"n": count, "correct": self._right_in[name], "accuracy": self._right_in[name] / count}
                for name, count in sorted(counts["groups"].items())
            },
        )

    def _range(self, right: NDArray[Any], epochs: NDArray[Any]) -> tuple[float, float]:
        """Return the accuracy if every failed sample had been wrong, and if every one had been right."""
        failed = np.bincount([self._item_of[one] for one in self._failed if one in self._item_of], minlength=len(right))
        lost_items = len(set(self._failed) - self._item_of.keys())
        lowest, highest = (right / (epochs + failed)).sum(), ((right + failed) / (epochs + failed)).sum() + lost_items
        return float(lowest / (len(right) + lost_items)), float(highest / (len(right) + lost_items))


def describe_failures(figures: Mapping[str, Any]) -> str:
    """Say how many samples failed at the provider, and the lowest and highest accuracy that they could have given."""
    count = "1 sample failed and is" if figures["failed"] == 1 else f"{figures['failed']:,} samples failed and are"
    return f"{count} not in the score, which could be {figures['accuracy_min']:.1%} to {figures['accuracy_max']:.1%}"


def describe_beyond(figures: Mapping[str, Any]) -> str:
    """Give the accuracy on the items that the counter fails, with their count and its interval."""
    if not figures["beyond_counter_n"]:
        return "not known" if figures["counter_floor"] is None else "no items"
    share, lower, upper = (f"{figures[f'beyond_counter{end}']:.1%}" for end in ("", "_lower", "_upper"))
    return f"{share} of {figures['beyond_counter_n']:,} ({lower} to {upper})"


def _commonest_first(counts: Counter[Any]) -> dict[str, int]:
    return {name: count for name, count in counts.most_common() if name}


class _Accuracy(NamedTuple):
    accuracy: float
    stderr: float
    wilson_lower: float
    wilson_upper: float


def _accuracy(scores: NDArray[np.floating], keys: NDArray[np.uint64]) -> _Accuracy:
    """Summarise scores from 0 to 1. Scores of the same sequence are not independent, so they form a cluster.

    The interval takes the effective sample size of Korn and Graubard (1998), which is the plain count when no
    sequence repeats.
    """
    count, mean = len(scores), float(scores.mean())
    residuals = np.bincount(np.unique(keys, return_inverse=True)[1], weights=scores - mean)
    clusters, variance = len(residuals), float(residuals @ residuals) / count**2
    stderr = sqrt(variance * clusters / (clusters - 1)) if clusters > 1 else 0.0
    effective = min(count, mean * (1 - mean) / variance) if variance > 1e-20 else clusters
    return _Accuracy(mean, stderr, *wilson(mean, effective))


def wilson(share: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share."""
    weight = Z_95**2 / count
    centre = share + weight / 2
    half = sqrt(share * (1 - share) * weight + weight**2 / 4)
    return max(0.0, (centre - half) / (1 + weight)), min(1.0, (centre + half) / (1 + weight))
