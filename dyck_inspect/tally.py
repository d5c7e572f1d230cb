"""Results to figures. A run, `dyck score` and `dyck report` all count here."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dyck_inspect.kinds.base import fingerprint

Z_95 = NormalDist().inv_cdf(0.975)
_LONGEST_KEPT_WHOLE = 16


@dataclass(frozen=True)
class Result:
    """What became of one reply."""

    sample: Hashable
    """Results of the same sample are epochs of one item. With None, the result is an item of its own."""
    key: str
    """The item's key, which clusters it with its twins."""
    value: float
    expected: str
    groups: Sequence[str]
    reason: str | None
    mistake: str | None


@dataclass(frozen=True)
class Group:
    """One line of the breakdown."""

    n: int
    correct: float
    accuracy: float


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
    no_answer: float
    no_answer_reasons: dict[str, int]
    mistakes: dict[str, int]
    breakdown: dict[str, Group]

    def numbers(self) -> dict[str, float]:
        """Return the figures that are single numbers."""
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
        self._expected: Counter[str] = Counter()
        self._asked_in: Counter[str] = Counter()
        self._right_in: dict[str, float] = {}
        self._reasons: Counter[str] = Counter()
        self._mistakes: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        """Count a result."""
        item = len(self._keys) if result.sample is None else self._item_of.setdefault(result.sample, len(self._keys))
        if item == len(self._keys):
            self._keys.append(int(fingerprint(result.key), 16))
            is_short = len(result.expected) < _LONGEST_KEPT_WHOLE
            self._expected[result.expected if is_short else fingerprint(result.expected)] += 1
        self._items.append(item)
        self._values.append(result.value)
        for group in result.groups:
            self._asked_in[group] += 1
            self._right_in[group] = self._right_in.get(group, 0) + result.value
        if result.reason:
            self._reasons[result.reason] += 1
        elif result.mistake:
            self._mistakes[result.mistake] += 1

    def figures(self) -> Figures:
        """Return the figures so far. Each item counts once in the accuracy, with the mean of its epochs."""
        scores = np.bincount(self._items, self._values) / np.bincount(self._items)
        correct = float(sum(self._values))
        return Figures(
            n=len(scores),
            correct=int(correct) if correct.is_integer() else correct,
            **_accuracy(scores, np.asarray(self._keys))._asdict(),
            blind_floor=max(self._expected.values()) / len(scores),
            no_answer=self._reasons.total() / len(self._values),
            no_answer_reasons=dict(self._reasons.most_common()),
            mistakes=dict(self._mistakes.most_common()),
            breakdown={
                name: Group(count, self._right_in[name], self._right_in[name] / count)
                for name, count in sorted(self._asked_in.items())
            },
        )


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
