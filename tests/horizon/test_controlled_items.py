from collections import Counter
from hashlib import sha256
from math import sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.shortcuts import beyond_window, rule_scores
from conftest import checked_by_deletion
from dyck_inspect import InputError, controlled_item, max_depth
from dyck_inspect.horizon.items import chance_level, size_range

INDEXES = st.integers(0, 10_000)
KINDS = ["completion", "errors"]


def within_the_floor(share, count, *size):
    floor = chance_level(*size)
    return share <= floor + 3 * sqrt(floor * (1 - floor) / count)


@pytest.mark.parametrize("kind", KINDS)
def test_every_small_size_is_exact(kind):
    for size in range(8, 140):
        item = controlled_item(size, kind=kind)
        assert len(item.symbols) == size
        assert max_depth(item.sequence) <= 33
    for size in range(4, 70):
        assert max_depth(controlled_item(size, kind=kind, axis="depth").sequence) == size


@settings(max_examples=25)
@given(st.sampled_from(["length", "depth"]), st.integers(8, 100), INDEXES)
def test_a_completion_leaves_each_type_open_equally_often(axis, size, index):
    item = controlled_item(size, index, axis=axis)
    assert checked_by_deletion(item.symbols + item.target.replace(" ", "")) == ""
    counts = Counter(item.target.split()).values()
    assert min(counts) >= max(2, max(counts) - 1)


@settings(max_examples=25)
@given(st.sampled_from(["length", "depth"]), st.integers(8, 100), INDEXES)
def test_an_error_is_a_wrong_closer_that_no_count_shows(axis, size, index):
    item = controlled_item(size, index, kind="errors", axis=axis)
    assert (item.error_kind, item.target) == ("wrong_closer", checked_by_deletion(item.sequence))
    assert item.counter_guess() in ("", str(len(item.sequence) + 1))


@settings(max_examples=25)
@given(st.sampled_from([("length", 64), ("length", 129), ("depth", 16), ("depth", 25)]), INDEXES)
def test_an_error_is_far_from_its_opener(axis_and_size, index):
    axis, size = axis_and_size
    assert beyond_window(controlled_item(size, index, kind="errors", axis=axis).symbols, 16)[1] is None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("axis", "size"), [("length", 64), ("depth", 16)])
def test_no_rule_beats_the_floor(kind, axis, size):
    items = [controlled_item(size, index, kind=kind, axis=axis) for index in range(60)]
    assert within_the_floor(max(rule_scores(items).values()), 60, kind, axis, size)


def test_the_rules_do_solve_small_items():
    for kind in KINDS:
        assert max(rule_scores([controlled_item(10, index, kind=kind) for index in range(10)]).values()) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("axis", "size"), [("length", 8), ("length", 9), ("length", 16), ("depth", 4), ("depth", 8)])
def test_the_floor_holds_for_the_counter_and_a_constant_at_small_sizes(kind, axis, size):
    items = [controlled_item(size, index, kind=kind, axis=axis) for index in range(100)]
    by_counter = sum(item.counter_guess() == item.target for item in items)
    by_constant = max(Counter(item.target for item in items).values())
    assert within_the_floor(max(by_counter, by_constant) / 100, 100, kind, axis, size)


def test_an_item_depends_on_seed_size_and_index_alone():
    """If the digest changes, so must the task's version."""
    items = [controlled_item(64, kind=kind, axis=axis).sequence for kind in KINDS for axis in ("length", "depth")]
    assert sha256(str(items).encode()).hexdigest()[:16] == "6dbcdc9e31690150"
    assert len({controlled_item(64, index, seed=seed) for index in range(5) for seed in range(5)}) == 25


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axis", ["length", "depth"])
def test_the_largest_size(kind, axis):
    largest = size_range(kind, axis)[1]
    assert 99_999 <= len(controlled_item(largest, kind=kind, axis=axis).symbols) <= 100_000
    with pytest.raises(InputError, match="size must be"):
        controlled_item(largest + 1, kind=kind, axis=axis)
