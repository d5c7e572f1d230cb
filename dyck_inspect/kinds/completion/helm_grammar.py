"""The grammar of HELM's `DyckLanguageScenario` (Suzgun et al., 2019), replayed draw for draw.

S -> opener S closer (probability p) | S S (probability q) | empty
"""

import random
from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np

from dyck_inspect.brackets import CLOSER_OF

MAX_DEPTH = 100
MAX_INNER_LENGTH = 100
MAX_WORD_LENGTH = 2 * MAX_INNER_LENGTH

_PAIRS_PER_DRAW = 1 << 14


def expected_rules(p: float, q: float) -> float:
    """Return how many rules one word takes on average."""
    if q >= 0.5:
        return float("inf")
    per_level = 1 / (1 - 2 * q)
    return sum(per_level * (p * per_level) ** level for level in range(MAX_DEPTH + 1))


def words(rules: random.Random, seed: int, n_pairs: int, p: float, q: float) -> Iterator[str]:
    """Yield words without end. The caller applies the split's length limits.

    The derivation runs on an explicit stack, which is about twice as fast as recursion. An entry is a pair
    that waits for its inside, None for `S S` that waits for its left half, or that half once it is known.
    """
    draw, next_pair = rules.random, _pairs(seed, n_pairs).__next__
    p_or_q = p + q
    stack: list[tuple[str, str] | str | None] = []
    depth = 0
    while True:
        while (u := draw()) < p_or_q:
            if u < p:
                stack.append(next_pair())
                depth += 1
                if depth > MAX_DEPTH:
                    break
            else:
                stack.append(None)
        word = ""
        while stack:
            if len(word) > MAX_INNER_LENGTH:
                word = ""
            waiting = stack.pop()
            if type(waiting) is tuple:
                word = word.join(waiting)
                depth -= 1
            elif waiting is None:
                stack.append(word)
                break
            else:
                word = waiting + word  # type: ignore[operator]
        else:
            yield word


def _pairs(seed: int, n_pairs: int) -> Iterator[tuple[str, str]]:
    # Drawing in bulk gives the same values as HELM's single draws.
    state = np.random.RandomState(seed)
    pairs = np.fromiter(CLOSER_OF.items(), dtype=object)
    return chain.from_iterable(pairs[state.randint(n_pairs, size=n)].tolist() for n in repeat(_PAIRS_PER_DRAW))
