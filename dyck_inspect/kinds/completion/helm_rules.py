"""A stretch of the grammar's rules, with the size of every small S in it worked out in bulk.

S -> opener S closer (a wrap) | S S (a fork) | empty

Rules come in the order in which a derivation uses them, and a rule's place is its number in the whole stream. A fork
or an empty rule is a node. So an S starts with a run of wraps, perhaps none, and then a node.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

WRAP, FORK, EMPTY = range(3)

_MOST_NODES_MEASURED = 63
_TOO_LARGE = 255


@dataclass(frozen=True, slots=True)
class Stretch:
    """After `rules`, each sequence has an entry for every node, and a last one for the end of the stretch."""

    first_place: int
    rules: NDArray[np.uint8]
    places: memoryview
    wraps: memoryview
    """The length of the run before the node."""
    nodes: bytes
    """The nodes in the S that starts with that run: 1 if the node is an empty rule. 255 stands for many."""
    pairs: bytearray
    """The pairs in that S, if no limit applies to it. 255 stands for many."""

    def start_at(self, place: int) -> int:
        """Let an S start at a place, which may be inside a run, and return the node that ends the run."""
        node = bisect_left(self.places, place)
        self.use_wraps(node, self.wraps[node] - (self.places[node] - place))
        return node

    def use_wraps(self, node: int, count: int) -> None:
        """Take wraps off the start of the run before a node."""
        self.wraps[node] -= count
        if self.pairs[node] != _TOO_LARGE:
            self.pairs[node] -= count


def measure(rules: NDArray[np.uint8], first_place: int) -> Stretch:
    """Find the nodes among the rules, and measure the S that each one heads."""
    inner_places = np.flatnonzero(rules != WRAP)
    nodes = _count_nodes(rules.take(inner_places) == FORK)
    places = np.concatenate([[-1], inner_places, [len(rules)]])
    places += first_place
    # From one node to a later one, the places that no node takes are wraps.
    numbers = np.arange(len(places))
    wraps_before = places - numbers
    pairs = wraps_before.take(numbers[:-1] + nodes, mode="clip") - wraps_before[:-1]
    small_pairs = pairs.astype(np.uint8) | _too_large((pairs > _TOO_LARGE) | (nodes == _TOO_LARGE))
    return Stretch(
        first_place, rules, places[1:].data, np.diff(wraps_before).data, nodes.tobytes(), bytearray(small_pairs)
    )


def _count_nodes(is_fork: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Count the nodes of each S. It ends once its empty rules outnumber its forks, which takes an odd number.

    All of them advance together, two nodes a step. Everything stays in bytes, where NumPy is fastest.
    """
    size = len(is_fork) + 1
    # With forks past the end, an S that is cut short there never finishes.
    forks = np.concatenate([is_fork, np.ones(_MOST_NODES_MEASURED + 1, dtype=bool)]).view(np.uint8)
    forks_gained = forks[:-1] + forks[1:] - 1
    steps_owed, is_unfinished, steps = forks[:size].copy(), forks[:size].copy(), np.zeros(size, dtype=np.uint8)
    for ahead in range(1, _MOST_NODES_MEASURED, 2):
        steps += is_unfinished
        steps_owed += forks_gained[ahead : ahead + size]
        np.minimum(is_unfinished, steps_owed, out=is_unfinished)
    return (1 + 2 * steps) | _too_large(is_unfinished.view(bool))


def _too_large(where: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return a mask that turns a byte into the mark. It is many times as fast as `np.where`."""
    return where.view(np.uint8) * np.uint8(_TOO_LARGE)
