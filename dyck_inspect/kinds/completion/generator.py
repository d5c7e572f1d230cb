"""HELM's completion items and shot order, byte for byte. The grammar is that of Suzgun et al. (2019):

S -> opener S closer (probability p) | S S (probability q) | empty

HELM has two limits. An S inside more than 100 pairs is empty, and takes no draw. An S of more than 100 symbols is
dropped from the S that holds it.
"""

import random
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import inf
from typing import Literal

from numpy.random import RandomState

from dyck_inspect.core.brackets import CLOSER_OF, OPENERS
from dyck_inspect.core.limits import MAX_ROWS, MAX_SEED, MAX_SYMBOLS
from dyck_inspect.core.sampling import Branch, seeded, seen_key, shapes
from dyck_inspect.core.validation import InputError, check_fraction, check_whole
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.item import CompletionItem

Split = Literal["train", "test"]
TRAIN_ITEMS = 3

_MAX_DEPTH = 100
_MAX_INNER_LENGTH = 100
_MAX_WORD_LENGTH = 2 * _MAX_INNER_LENGTH
_PAIRS_PER_DRAW = 1 << 14
_MAX_RULES_PER_WORD = 20_000
# The search gives up after a few seconds without new items. Each new item earns some of that time back.
_PATIENCE_IN_RULES = 10_000_000
_RULES_EARNED_PER_ITEM = 500_000


@dataclass(frozen=True)
class CompletionSettings:
    """The arguments of HELM's scenario. Lengths are those of the whole word, before it is cut."""

    num_parenthesis_pairs: int = 3
    num_test_instances: int = 500
    seed: int = 42
    min_seq_train_length: int = 4
    max_seq_train_length: int = 50
    min_seq_test_length: int = 52
    max_seq_test_length: int = 100
    max_output_size: int = 3
    prob_p: float = 0.5
    prob_q: float = 0.25

    def __post_init__(self) -> None:
        check_whole("num_parenthesis_pairs", self.num_parenthesis_pairs, 1, len(OPENERS))
        check_whole("num_test_instances", self.num_test_instances, 1, MAX_ROWS)
        check_whole("seed", self.seed, 0, MAX_SEED)
        check_whole("max_output_size", self.max_output_size, 1, _MAX_DEPTH)
        _check_probabilities(self.prob_p, self.prob_q)
        _check_split(self, "train", TRAIN_ITEMS)
        _check_split(self, "test", self.num_test_instances)

    def lengths(self, split: Split) -> tuple[int, int]:
        """Return the least and the greatest word length of a split."""
        if split == "train":
            return self.min_seq_train_length, self.max_seq_train_length
        return self.min_seq_test_length, self.max_seq_test_length

    def longest(self, split: Split) -> int:
        """Return a bound on the symbols in an item of a split."""
        return min(self.lengths(split)[1], _MAX_WORD_LENGTH)


def generate_completion(
    settings: CompletionSettings, extra_train: int = 0, *, excluded: Container[str] = (), branch: Branch = ()
) -> Iterator[tuple[Split, CompletionItem]]:
    """Yield HELM's three train items, its test items, and then `extra_train` more train items.

    The extra items come last so that the test items never depend on how many are asked for. An item
    whose unspaced prefix is in `excluded` is passed over.
    """
    p, q = settings.prob_p, settings.prob_q
    # HELM gives both of its generators the plain seed.
    rules = random.Random(f"{branch} {settings.seed}" if branch else settings.seed)
    types = seeded(settings.seed, *branch) if branch else RandomState(settings.seed)
    words = _words(rules, _pairs(types, settings.num_parenthesis_pairs), p, q)
    rules_per_word = _expected_rules(p, q)
    seen: set[bytes] = set()
    plan: list[tuple[Split, int, str]] = [
        ("train", TRAIN_ITEMS, "the train items"),
        ("test", settings.num_test_instances, "num_test_instances"),
        ("train", extra_train, "shots"),
    ]
    for split, wanted, purpose in plan:
        shortest, longest = settings.lengths(split)
        found, patience = 0, float(_PATIENCE_IN_RULES)
        while found < wanted:
            # A word costs about three rules' time on top of its own.
            patience -= rules_per_word + 3
            if patience < 0:
                raise InputError(
                    f"Found {found:,} of the {wanted:,} distinct items for {purpose}: with prob_p={p} and "
                    f"prob_q={q}, new words from {_describe(settings, split)} are too rare. "
                    "Ask for fewer, allow other lengths, or bring prob_p + 2 * prob_q closer to 1."
                )
            word = next(words)
            if not shortest <= len(word) <= longest:
                continue
            prefix = _cut(word, rules.randint(1, settings.max_output_size))
            if prefix and (key := seen_key(prefix)) not in seen:
                seen.add(key)
                patience = min(patience + _RULES_EARNED_PER_ITEM, _PATIENCE_IN_RULES)
                if prefix not in excluded:
                    found += 1
                    yield split, CompletionItem(prefix)


def pick_shots(train: Sequence[Item], shots: int) -> list[Item]:
    """Put HELM's choice among the first three before the rest, so that more shots only add to fewer."""
    return [*order_shots(train[:TRAIN_ITEMS], shots), *train[TRAIN_ITEMS:shots]]


def order_shots(train: Sequence[Item], shots: int) -> list[Item]:
    """Pick demonstrations as HELM's adapter does: one target after another, the commonest first."""
    chance = random.Random(0)
    by_target: dict[str, list[Item]] = defaultdict(list)
    for item in train:
        by_target[item.target].append(item)
    by_size: dict[int, list[list[Item]]] = defaultdict(list)
    for target in sorted(by_target):
        by_size[len(by_target[target])].append(by_target[target])
    groups = []
    for size in sorted(by_size, reverse=True):
        chance.shuffle(by_size[size])
        groups += by_size[size]
    picked: list[Item] = []
    for group in cycle(groups):
        if len(picked) == min(shots, len(train)):
            break
        if group:
            picked.append(group.pop(chance.randrange(len(group))))
    return picked


def _words(rules: random.Random, pairs: Iterator[tuple[str, str]], p: float, q: float) -> Iterator[str]:
    """Yield words without end. An explicit stack is about twice as fast as recursion.

    It holds a pair that waits for its inside, None for an `S S` that waits for its left half, or that half.
    """
    stack: list[tuple[str, str] | str | None] = []
    draw, p_or_q, depth = rules.random, p + q, 0
    while True:
        while depth <= _MAX_DEPTH and (rule := draw()) < p_or_q:
            if rule < p:
                stack.append(next(pairs))
                depth += 1
            else:
                stack.append(None)
        word = ""
        while stack:
            if len(word) > _MAX_INNER_LENGTH:
                word = ""
            waiting = stack.pop()
            if waiting is None:
                stack.append(word)
                break
            if isinstance(waiting, str):
                word = waiting + word
            else:
                word = word.join(waiting)
                depth -= 1
        else:
            yield word


def _pairs(rng: RandomState, n_types: int) -> Iterator[tuple[str, str]]:
    """Yield bracket pairs without end. Drawing many at once gives the same values as HELM's single draws."""
    pairs = list(CLOSER_OF.items())
    while True:
        types = rng.randint(n_types, size=_PAIRS_PER_DRAW)
        yield from [pairs[index] for index in types.tolist()]


def _expected_rules(p: float, q: float) -> float:
    """Return how many rules one word takes on average."""
    if q >= 0.5:
        return inf
    per_level = 1 / (1 - 2 * q)
    return sum(per_level * (p * per_level) ** level for level in range(_MAX_DEPTH + 1))


def _cut(word: str, open_count: int) -> str:
    """Return the longest prefix that leaves `open_count` brackets open, or nothing."""
    surplus = 0
    for index in reversed(range(len(word))):
        surplus += -1 if word[index] in CLOSER_OF else 1
        if surplus == open_count:
            return word[:index]
    return ""


def _describe(settings: CompletionSettings, split: Split) -> str:
    shortest, longest = settings.lengths(split)
    return f"min_seq_{split}_length={shortest} to max_seq_{split}_length={longest}"


def _check_probabilities(p: float, q: float) -> None:
    check_fraction("prob_p", p)
    check_fraction("prob_q", q)
    if p == 0 or q == 0 or p + q >= 1:
        raise InputError(f"prob_p and prob_q must be above 0 and add up to less than 1, not {p} and {q}.")
    if _expected_rules(p, q) > _MAX_RULES_PER_WORD:
        raise InputError(
            f"With prob_p={p} and prob_q={q} a word practically never stops growing. "
            "Keep prob_p + 2 * prob_q at about 1 or below, and prob_q below 0.5."
        )


def _check_split(settings: CompletionSettings, split: Split, wanted: int) -> None:
    shortest, longest = settings.lengths(split)
    check_whole(f"min_seq_{split}_length", shortest, 0, _MAX_WORD_LENGTH)
    check_whole(f"max_seq_{split}_length", longest, 2, MAX_SYMBOLS)
    if shortest > longest:
        raise InputError(f"min_seq_{split}_length ({shortest}) must not be above max_seq_{split}_length ({longest}).")
    pair_counts = range((shortest + 1) // 2, min(longest, _MAX_WORD_LENGTH) // 2 + 1)
    if not pair_counts:
        raise InputError(f"{_describe(settings, split)} must include an even length; no word has an odd one.")
    at_most = sum(
        shapes(pairs) * settings.num_parenthesis_pairs**pairs * min(pairs, settings.max_output_size)
        for pairs in pair_counts
    )
    if wanted > at_most:
        need = f"num_test_instances is {wanted:,}" if split == "test" else f"{wanted} train items are needed"
        raise InputError(
            f"{need}, but no more than {at_most:,} distinct items exist from {_describe(settings, split)}. "
            "Allow longer words or more bracket pairs."
        )
