"""The grammar of HELM's `DyckLanguageScenario` (Suzgun et al., 2019), replayed draw for draw.

S -> opener S closer (a wrap, with probability p) | S S (a fork, with probability q) | empty

HELM has two limits. An S below more than 100 wraps is empty, and takes no draw. An S of more than 50 pairs is dropped
from the S that holds it. Most words are then thrown away for their length. So a word is only measured at first, and
any part that is too small to meet a limit is measured in one step.
"""

from collections.abc import Iterator

from dyck_inspect.brackets import CLOSER_OF
from dyck_inspect.kinds.completion.helm_draws import Draws
from dyck_inspect.kinds.completion.helm_rules import EMPTY, FORK, WRAP

MAX_DEPTH = 100
_MAX_INNER_PAIRS = 50
MAX_WORD_LENGTH = 4 * _MAX_INNER_PAIRS

_SAFE_PAIRS = [min(_MAX_INNER_PAIRS, MAX_DEPTH - depth) for depth in range(MAX_DEPTH + 1)]
"""By depth, the most pairs that an S can have and surely meet no limit."""

_Stack = tuple[int, int, int | None, "_Stack"] | None
"""The unfinished forks: the latest one's place, the wraps before it, its left half's pairs once known, and the rest."""


def expected_rules(p: float, q: float) -> float:
    """Return how many rules one word takes on average."""
    if q >= 0.5:
        return float("inf")
    per_level = 1 / (1 - 2 * q)
    return sum(per_level * (p * per_level) ** level for level in range(MAX_DEPTH + 1))


def words(draws: Draws, shortest: int, longest: int) -> Iterator[str | None]:
    """Yield words without end, with None for one of another length. After a word, `draws` stands at its end."""
    # This loop is where the time goes, so it makes few calls and keeps its state in local names.
    word = _Derivation(draws)
    stack: _Stack = None
    depth = 0
    while True:
        stretch = draws.stretch()
        places, wraps_at, nodes_at, pairs_at = stretch.places, stretch.wraps, stretch.nodes, stretch.pairs
        node, stretch_end = stretch.start_at(draws.place), len(places) - 1
        while True:
            # Go down one fork, or measure the S that starts here.
            if (pairs := pairs_at[node]) <= _SAFE_PAIRS[depth]:
                node += nodes_at[node]
            elif depth + (wraps := wraps_at[node]) > MAX_DEPTH:
                # The run goes too deep. It ends there around nothing, and the next S starts with the rest of it.
                start, wraps = places[node] - wraps, MAX_DEPTH + 1 - depth
                stretch.use_wraps(node, wraps)
                word.dropped.append((start + wraps, start + wraps))
                pairs = word.limit(start, start + wraps, wraps, 0, stack) if wraps > _MAX_INNER_PAIRS else wraps
            elif node == stretch_end:
                word.read_to(places[node] - wraps)
                draws.draw_more()
                break
            elif nodes_at[node] == 1:
                # A long run around an empty rule.
                pairs = word.limit(places[node] - wraps, places[node] + 1, wraps, 0, stack)
                node += 1
            else:
                # A fork. Its left half is often small, and then the walk goes straight into the right one.
                depth += wraps
                if (pairs := pairs_at[node + 1]) <= _SAFE_PAIRS[depth]:
                    stack = places[node], wraps, pairs, stack
                    node += 1 + nodes_at[node + 1]
                else:
                    stack = places[node], wraps, None, stack
                    node += 1
                continue

            # Go up through every fork that this S finishes.
            while stack:
                fork, wraps, left, stack = stack
                if left is None:
                    stack = fork, wraps, pairs, stack
                    break
                depth -= wraps
                pairs += left + wraps
                if pairs > _MAX_INNER_PAIRS:
                    pairs = word.limit(fork - wraps, places[node] - wraps_at[node], wraps, pairs - wraps, stack)
            else:
                # No fork is left, so the word is whole.
                end = places[node] - wraps_at[node]
                if shortest <= 2 * pairs <= longest:
                    word.read_to(end)
                    yield word.spell()
                    word.restart(draws.place)
                    break
                yield None
                word.restart(end)


class _Derivation:
    """The rules of one word, and the spans of places among them that count as empty."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self.restart(draws.place)

    def restart(self, place: int) -> None:
        """Forget this word, and begin the next at a place."""
        self._start, self._rules, self._openers = place, b"", b""
        self.dropped: list[tuple[int, int]] = []

    def read_to(self, place: int) -> None:
        """Take the word's rules up to a place, before the draws move past them."""
        rules, openers = self._draws.read(self._start, place)
        self._rules += rules
        self._openers += openers

    def limit(self, start: int, end: int, wraps: int, inner_pairs: int, holder: _Stack) -> int:
        """Drop what is too long from an S, a run of wraps around `inner_pairs`, and return the pairs that stay.

        The whole S can be dropped only if some fork is its `holder`.
        """
        pairs = inner_pairs + wraps
        wraps_left = None
        if wraps and pairs > _MAX_INNER_PAIRS + 1:
            # From the inside out, the count starts again at each wrap that holds too many pairs.
            count = pairs if inner_pairs <= _MAX_INNER_PAIRS else wraps
            pairs = wraps_left = (count - 1) % (_MAX_INNER_PAIRS + 1) + 1
        if holder and pairs > _MAX_INNER_PAIRS:
            pairs = wraps_left = 0
        if wraps_left is not None:
            while self.dropped and self.dropped[-1][0] > start + wraps_left:
                self.dropped.pop()
            self.dropped.append((start + wraps_left, end))
        return pairs

    def spell(self) -> str:
        """Write the word, with an empty rule for each dropped span."""
        kept_rules, kept_openers, place, wraps_passed = b"", b"", 0, 0
        for start, end in self.dropped:
            before = self._rules[place : start - self._start]
            kept_rules += before + bytes([EMPTY])
            kept_openers += self._openers[wraps_passed : wraps_passed + before.count(WRAP)]
            wraps_passed += self._rules.count(WRAP, place, end - self._start)
            place = end - self._start
        return _spell(kept_rules + self._rules[place:], (kept_openers + self._openers[wraps_passed:]).decode())


def _spell(rules: bytes, openers: str) -> str:
    """Write the word of a derivation that meets no limit."""
    word = closers = ""
    closers_after_forks, unused_openers = [""], iter(openers)
    for rule in rules:
        if rule == WRAP:
            opener = next(unused_openers)
            word += opener
            closers = CLOSER_OF[opener] + closers
        elif rule == FORK:
            closers_after_forks.append(closers)
            closers = ""
        else:
            word += closers
            closers = closers_after_forks.pop()
    return word
