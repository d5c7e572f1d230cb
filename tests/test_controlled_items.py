from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import checked_by_deletion
from dyck_inspect import InputError, controlled_item, max_depth
from dyck_inspect.brackets import CLOSER_OF, scan
from dyck_inspect.horizon.items import chance_level, size_range

INDEXES = st.integers(0, 10_000)


def closing(symbols):
    return " ".join(CLOSER_OF.get(symbol, symbol) for symbol in reversed(symbols))


@given(st.integers(8, 200), INDEXES)
def test_completion_of_a_length(size, index):
    item = controlled_item(size, index)
    assert len(item.symbols) == size
    assert 5 <= max_depth(item.sequence) <= 8
    assert checked_by_deletion(item.symbols + item.target.replace(" ", "")) == ""


@given(st.integers(20, 200), INDEXES)
def test_stretches_lie_before_between_and_after(size, index):
    still_open = scan(controlled_item(size, index).symbols).still_open
    assert all(after - before > 2 for before, after in zip([-1, *still_open], [*still_open, size], strict=True))


@given(st.sampled_from(["completion", "errors"]), st.integers(4, 40), INDEXES)
def test_items_of_a_depth(kind, size, index):
    assert max_depth(controlled_item(size, index, kind=kind, axis="depth").sequence) == size


@given(st.sampled_from(["length", "depth"]), st.integers(8, 40), INDEXES)
def test_the_error_is_late_and_not_beside_its_opener(axis, size, index):
    item = controlled_item(size, index, kind="errors", axis=axis)
    length = size if axis == "length" else 8 * size
    assert (len(item.sequence), item.error_kind) == (length, "wrong_closer")
    assert item.target == checked_by_deletion(item.sequence)
    assert int(item.target) > length / 2
    assert item.sequence[int(item.target) - 2] not in CLOSER_OF


@pytest.mark.parametrize(("axis", "size"), [("length", 32), ("length", 33), ("length", 256), ("depth", 9)])
def test_no_shortcut_works(axis, size):
    hits = Counter()
    for index in range(600):
        item = controlled_item(size, index, axis=axis)
        k, openers = len(item.target.split()), [symbol for symbol in item.symbols if symbol in CLOSER_OF]
        hits["constant", item.target] += 1
        for name, guess in {"characters": item.symbols[:k], "first": openers[:k], "last": openers[-k:]}.items():
            hits[name] += closing(guess) == item.target
    assert max(hits.values()) <= 0.02 * 600


@pytest.mark.parametrize(("axis", "size"), [("length", 8), ("depth", 4)])
def test_the_chance_level_of_errors(axis, size):
    answers = Counter(controlled_item(size, n, kind="errors", axis=axis).target for n in range(800))
    assert max(answers.values()) / 800 == pytest.approx(chance_level("errors", axis, size), abs=0.04)


def test_an_item_depends_on_seed_size_and_index_alone():
    assert controlled_item(8).sequence == "{ } < { ( { ( )"
    assert len({controlled_item(64, index, seed=seed) for index in range(5) for seed in range(5)}) == 25


@pytest.mark.parametrize("kind", ["completion", "errors"])
@pytest.mark.parametrize("axis", ["length", "depth"])
def test_the_largest_size(kind, axis):
    largest = size_range(kind, axis)[1]
    assert 99_999 <= len(controlled_item(largest, kind=kind, axis=axis).symbols) <= 100_000
    with pytest.raises(InputError, match="size must be"):
        controlled_item(largest + 1, kind=kind, axis=axis)
