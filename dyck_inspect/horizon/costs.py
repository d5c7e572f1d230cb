"""Learns from a model's replies what an item of any length will cost it, in tokens."""

from collections.abc import Sequence

import numpy as np

from dyck_inspect.horizon.curve import Floats, Trial, fitted

# A reply counts for this many times less with each doubling between its item's length and the one in question.
_FADING = 16.0


def expected_tokens(trials: Sequence[Trial], lengths: Sequence[int]) -> Floats:
    """Return the tokens of one trial at each length: those of the nearest replies, in proportion to the length."""
    known, tokens = np.array([(trial.length, max(1, trial.tokens)) for trial in fitted(trials)]).T
    ratios = np.array(lengths)[:, None] / known
    weights = _FADING ** -np.abs(np.log2(ratios))
    expected: Floats = (weights * ratios) @ tokens / weights.sum(axis=1)
    return expected


def most_tokens(trials: Sequence[Trial], lengths: Sequence[int]) -> Floats:
    """Allow for a model that writes its whole stack at each step, whose replies grow with the square of the length."""
    longest = max(trial.length for trial in fitted(trials))
    most: Floats = expected_tokens(trials, lengths) * np.maximum(1, np.array(lengths) / longest)
    return most


def tokens_spent(trials: Sequence[Trial]) -> float:
    """Count what was paid, and what a retry will pay for the trials that failed."""
    to_come = expected_tokens(trials, [trial.length for trial in trials if trial.failed])
    return sum(max(1, trial.tokens) for trial in trials) + float(to_come.sum())
