"""Answers that keep no stack, to stand beside a model's."""

import random

from dyck_inspect.brackets import CLOSER_OF, heights, spaced
from dyck_inspect.items import VALID, Kind, types_used


def counting_guess(kind: Kind, symbols: str) -> str:
    """Count openers up and closers down, and ignore their types.

    For a completion that ends at count k, close the first k openers. For an error, answer where the count first
    drops below zero, or else length + 1 if it ends above zero, or else valid.
    """
    counts = heights(symbols)
    if kind == "completion":
        openers = [symbol for symbol in symbols if symbol in CLOSER_OF]
        return spaced("".join(CLOSER_OF[opener] for opener in reversed(openers[: counts[-1]])))
    if -1 in counts:
        return str(counts.index(-1) + 1)
    return str(len(symbols) + 1) if counts[-1] else VALID


def random_guess(kind: Kind, symbols: str, chance: random.Random) -> str:
    """Give the right number of closers, of random types that occur; or any position or valid, all equally likely."""
    if kind == "completion":
        return " ".join(CLOSER_OF[opener] for opener in chance.choices(types_used(symbols), k=heights(symbols)[-1]))
    position = chance.randint(0, len(symbols) + 1)
    return str(position) if position else VALID
