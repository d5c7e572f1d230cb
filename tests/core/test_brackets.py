import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import checked_by_deletion
from dyck_inspect import CompletionItem, ErrorItem, InputError, closers, first_error, max_depth


@pytest.mark.parametrize(("sequence", "position"), [(")(", 1), ("(()", 4), ("([)]", 3), ("{[}>", 3), ("())", 3)])
def test_first_error(sequence, position):
    assert first_error(sequence) == position


@pytest.mark.parametrize("sequence", ["()", "(())", "()()", "(()())", "({[]})", "<[]()>"])
def test_valid(sequence):
    assert first_error(sequence) is None
    assert ErrorItem(sequence).target == ""


@pytest.mark.parametrize("prefix", ["( ( [", "(([", "（（［", " (\t( [\n"])
def test_closers_however_written(prefix):
    assert closers(prefix) == "] ) )"
    assert CompletionItem(prefix).sequence == "( ( ["


@given(st.text("()[]{}<>", max_size=14) | st.text("()", max_size=20))
def test_oracle_agrees_with_deletion(sequence):
    assert ErrorItem(sequence).target == checked_by_deletion(sequence)


@given(st.lists(st.sampled_from(["(", "[", "{", "<", "()", "[<>]", "{}{}"]), max_size=12).map("".join))
def test_closers_make_a_valid_word(prefix):
    assert checked_by_deletion(prefix + closers(prefix).replace(" ", "")) == ""


def test_depth_stops_at_the_first_error():
    assert [max_depth(sequence) for sequence in ("(()[{}])", "(](((", ")((")] == [3, 1, 0]


def test_a_million_symbols_and_no_more():
    assert first_error("(" * 1_000_000) == 1_000_001
    with pytest.raises(InputError, match="limit is 1,000,000"):
        first_error("(" * 1_000_001)


@pytest.mark.parametrize(
    ("prefix", "cause"), [("( x", "unknown symbol 'x'"), ("( ]", "position 2"), ("( )", "no bracket open")]
)
def test_bad_prefix(prefix, cause):
    with pytest.raises(InputError, match=cause):
        CompletionItem(prefix)
