import json
from collections import Counter
from hashlib import sha256
from itertools import product
from math import sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.horizon import measures
from benchmarks.shortcuts import beyond_window, rule_scores
from conftest import checked_by_deletion
from dyck_inspect import InputError, controlled_item, max_depth
from dyck_inspect.core.brackets import heights
from dyck_inspect.horizon.items import CONTROLS, Pool, Probe

INDEXES = st.integers(0, 10_000)
KINDS = ["completion", "errors"]


def within_the_floor(share, count, kind, axis, size, **holds):
    floor = Pool(kind, axis, **holds).chance_level(Probe(size, 0))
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
    assert item.error_kind == "wrong_closer"
    assert item.target == checked_by_deletion(item.sequence)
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
    largest = Pool(kind, axis).size_range[1]
    assert 99_999 <= len(controlled_item(largest, kind=kind, axis=axis).symbols) <= 100_000
    with pytest.raises(InputError, match="size must be"):
        controlled_item(largest + 1, kind=kind, axis=axis)


@pytest.mark.parametrize("hold", [2, 3])
def test_a_hold_that_would_give_the_error_away_is_refused(hold):
    with pytest.raises(InputError, match="hold_depth, for kind=errors"):
        Pool("errors", hold_depth=hold)


@pytest.mark.parametrize("size", [256, 2000, 16_000])
@pytest.mark.parametrize(("hold", "control"), [(4, None), (8, None), (None, "length")])
def test_a_shallow_error_is_as_far_from_its_opener_as_a_usual_one(size, hold, control):
    def distances(pool, control):
        return sorted(pool.item(Probe(size, number, control)).metadata()["distance"] for number in range(10))

    shallow, usual = distances(Pool("errors", hold_depth=hold), control), distances(Pool("errors"), None)
    assert shallow[0] >= usual[2] > 16
    assert shallow[0] > size / 8


@pytest.mark.parametrize(("kind", "hold"), [("completion", 2), ("completion", 3), *product(KINDS, [4, 5, 8, 21, 33])])
def test_held_items_keep_their_size_and_their_hold(kind, hold):
    for size in [*range(8, 40), 64, 65, 500]:
        item = controlled_item(size, kind=kind, hold_depth=hold)
        assert len(item.symbols) == size
        assert max(heights(item.symbols)) <= hold
        assert item.target
        if kind == "completion":
            long, deep = (controlled_item(size, axis=axis, hold_answer=hold) for axis in ("length", "depth"))
            assert len(long.symbols) == size
            assert max_depth(deep.symbols) == size
            assert max(len(long.target.split()), len(deep.target.split())) <= hold


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("axis", "size"), [("length", 8), ("length", 76), ("depth", 4), ("depth", 18)])
def test_a_control_is_hard_in_one_way(kind, axis, size):
    pool = Pool(kind, axis)
    usual, long, deep = (pool.item(Probe(size, 0, control)) for control in (None, "length", "depth"))
    assert len(long.symbols) == len(usual.symbols)
    assert max_depth(long.symbols) <= 4
    assert max_depth(deep.symbols) == max_depth(usual.symbols) >= len(deep.symbols) / 2
    assert len(long.target.split()) <= 2
    assert len(deep.target.split()) <= 2
    if kind == "completion":
        assert len(pool.item(Probe(size, 0, "answer")).symbols) == len(usual.target.split())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("axis", "size"), [("length", 8), ("length", 76), ("length", 512), ("depth", 4), ("depth", 19)]
)
def test_the_second_round_is_harder_in_each_way_and_has_its_own_ids(kind, axis, size):
    pool = Pool(kind, axis)
    for control in pool.controls:
        second = Probe(round(1.5 * size), 0, control, grown_from=size)
        assert measures(pool, second)[control] >= 1.25 * measures(pool, Probe(size, 0, control))[control]
        assert pool.name(second) != pool.name(second._replace(grown_from=None))


@pytest.mark.parametrize("control", CONTROLS)
@pytest.mark.parametrize("hold", [2, 3, 7, 8])
def test_the_second_round_keeps_the_holds(control, hold):
    probe = Probe(90, 0, control, grown_from=64)
    assert measures(Pool(hold_depth=hold), probe)["depth"] <= hold
    assert measures(Pool(hold_answer=hold), probe)["answer"] <= hold


@pytest.mark.parametrize(("kind", "hold"), [("completion", 4), ("completion", 6), ("completion", 8), ("errors", 4)])
def test_the_floor_of_held_items(kind, hold):
    """Counts give away an answer of two, so there the floor is that of a blind guess."""
    items = [controlled_item(64, index, kind=kind, hold_depth=hold) for index in range(100)]
    assert within_the_floor(
        max(Counter(item.target for item in items).values()) / 100, 100, kind, "length", 64, hold_depth=hold
    )
    by_counter = sum(item.counter_guess() == item.target for item in items) / 100
    assert within_the_floor(by_counter, 100, kind, "length", 64, hold_depth=hold) != ((kind, hold) == ("completion", 4))


def test_the_command_writes_held_items(dyck):
    row = json.loads(
        dyck("generate", "horizon", "--size", 64, "--num-of-data", 1, "--hold-depth", 8, "--hold_answer", 4).stdout
    )
    assert row["sequence"] == controlled_item(64, hold_depth=8, hold_answer=4).sequence != controlled_item(64).sequence
