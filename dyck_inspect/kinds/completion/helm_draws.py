"""HELM's two random streams, drawn in bulk with the values that its single draws give.

HELM picks each rule with Python's `random()`, and each bracket type with NumPy's `randint`. Python's generator is a
Mersenne Twister that gives 32-bit numbers. `random()` takes two of them, and the `randint` that cuts a word takes one
at a time. So after a cut the numbers may pair up the other way, and both ways are prepared.
"""

from math import ceil

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from dyck_inspect.brackets import OPENERS
from dyck_inspect.kinds.completion.helm_rules import Stretch, measure

# Small at first, so that a small request draws little, and at most what stays in the processor's cache.
_FIRST_BATCH, _LARGEST_BATCH = 1 << 12, 1 << 17
_OPENER_OF_TYPE = bytes.maketrans(bytes(range(len(OPENERS))), OPENERS.encode())


class Draws:
    """Both streams, from a place that only moves forward."""

    def __init__(self, seed: int, n_types: int, p: float, q: float) -> None:
        # Given a list, NumPy seeds its Twister as Python does.
        self._twister, self._type_picker = RandomState([seed]), RandomState(seed)
        self._n_types, self._bounds = n_types, (p, p + q)
        self._batch = _FIRST_BATCH
        self._numbers, self._numbers_used = np.empty(0, dtype=np.uint32), 0
        self._types, self._types_used = b"", 0
        self._first_place = 0
        self.draw_more()

    @property
    def place(self) -> int:
        """The place of the next rule."""
        return self._first_place + self._numbers_used // 2

    def stretch(self) -> Stretch:
        """Return the rules that have been drawn, with the numbers paired up as they are from here on."""
        offset = self._numbers_used % 2
        if offset not in self._stretches:
            self._stretches[offset] = measure(self._rules[offset::2].copy(), self._first_place)
        return self._stretches[offset]

    def draw_more(self) -> None:
        """Forget the numbers that are used, and add a batch."""
        fresh = self._twister.randint(2**32, size=self._batch, dtype=np.uint32)
        self._batch = min(2 * self._batch, _LARGEST_BATCH)
        self._first_place = self.place
        self._numbers, self._numbers_used = np.concatenate([self._numbers[self._numbers_used :], fresh]), 0
        is_node, is_empty = (_reaches(self._numbers, bound) for bound in self._bounds)
        self._rules = is_node.view(np.uint8) + is_empty.view(np.uint8)
        self._stretches: dict[int, Stretch] = {}

    def read(self, start: int, end: int) -> tuple[bytes, bytes]:
        """Move on to the place `end`. Return the rules from `start` that were not yet read, and their openers."""
        ahead = self.stretch().rules[self._numbers_used // 2 : end - self._first_place]
        skipped = max(0, start - self.place)
        self._numbers_used += 2 * len(ahead)
        self._next_types(_count_wraps(ahead[:skipped]))
        return ahead[skipped:].tobytes(), self._next_types(_count_wraps(ahead[skipped:])).translate(_OPENER_OF_TYPE)

    def randint(self, highest: int) -> int:
        """Draw from 1 to `highest` as Python does: by the top bits of a number, again while they are too large."""
        while True:
            if self._numbers_used == len(self._numbers):
                self.draw_more()
            drawn: int = self._numbers.item(self._numbers_used) >> (32 - highest.bit_length())
            self._numbers_used += 1
            if drawn < highest:
                return drawn + 1

    def _next_types(self, count: int) -> bytes:
        while self._types_used + count > len(self._types):
            # NumPy takes the low bits of a number, and passes over those that are too large.
            numbers = self._type_picker.randint(2**32, size=self._batch // 4, dtype=np.uint32)
            types = numbers.astype(np.uint8) & (1 << (self._n_types - 1).bit_length()) - 1
            self._types = self._types[self._types_used :] + types.compress(types < self._n_types).tobytes()
            self._types_used = 0
        self._types_used += count
        return self._types[self._types_used - count : self._types_used]


def _count_wraps(rules: NDArray[np.uint8]) -> int:
    return len(rules) - int(np.count_nonzero(rules))


def _reaches(numbers: NDArray[np.uint32], bound: float) -> NDArray[np.bool_]:
    """Tell, for each number and the next, whether `random()` would make at least `bound` of them.

    It joins the top 27 bits of the one to the top 26 of the other, and divides by 2**53.
    """
    high, low = divmod(ceil(bound * 2**53), 2**26)
    first, second = numbers[:-1], numbers[1:]
    return (first >= (high + 1) << 5) | ((first >= high << 5) & (second >= low << 6))
