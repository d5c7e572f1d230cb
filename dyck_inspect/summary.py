"""The figures of a set of verdicts, the same for a run, a file and a report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from dyck_inspect.items import CompletionItem, Item

Z_95 = NormalDist().inv_cdf(0.975)
_LONGEST_TARGET_APART = 5


@dataclass(frozen=True)
class Accuracy:
    """A share of right answers, with its standard error and its 95% Wilson interval."""

    accuracy: float
    stderr: float
    wilson_lower: float
    wilson_upper: float


def accuracy_of(values: ArrayLike, sequences: ArrayLike) -> Accuracy:
    """Summarise scores from 0 to 1. Scores of the same sequence are not independent, so they form a cluster.

    The interval takes the effective sample size of Korn and Graubard (1998), which is the plain count when no
    sequence repeats.
    """
    scores = np.asarray(values, dtype=float)
    count, mean = len(scores), float(scores.mean())
    residuals = np.bincount(np.unique(np.asarray(sequences), return_inverse=True)[1], weights=scores - mean)
    clusters, variance = len(residuals), float(residuals @ residuals) / count**2
    stderr = sqrt(variance * clusters / (clusters - 1)) if clusters > 1 else 0.0
    effective = min(count, mean * (1 - mean) / variance) if variance > 1e-20 else clusters
    return Accuracy(mean, stderr, *wilson(mean, effective))


def wilson(share: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share."""
    weight = Z_95**2 / count
    centre = share + weight / 2
    half = sqrt(share * (1 - share) * weight + weight**2 / 4)
    return max(0.0, (centre - half) / (1 + weight)), min(1.0, (centre + half) / (1 + weight))


def blind_floor(expected: Iterable[str] | Mapping[str, int]) -> float:
    """Return the score of the best constant answer, given each item's answer or their counts."""
    counts = Counter(expected)
    return max(counts.values()) / counts.total()


def groups_of(item: Item) -> tuple[str, ...]:
    """Name the lines of the breakdown that an item counts towards."""
    if not isinstance(item, CompletionItem):
        return f"language_{item.language}", f"kind_{item.error_kind}"
    length = len(item.target.split())
    return (f"target_length_{length if length <= _LONGEST_TARGET_APART else f'{_LONGEST_TARGET_APART + 1}+'}",)
