import pytest

from dyck_inspect import (
    CompletionItem,
    CompletionSettings,
    ErrorItem,
    ErrorSettings,
    InputError,
    generate_completion,
    generate_errors,
)
from dyck_inspect.core.tally import Result, tally, wilson
from dyck_inspect.files.records import read_records
from dyck_inspect.kinds.base import counter_passes
from dyck_inspect.kinds.completion.item import COMPLETION, grade_closers, grade_last_bracket, grade_strict
from dyck_inspect.kinds.errors.generator import PRESETS
from dyck_inspect.kinds.errors.item import grade_position


def test_the_counters_answers():
    assert [CompletionItem(prefix).counter_guess() for prefix in ("([(", "(([", "[]([")] == ["] ) )", "] ) )", "] )"]
    assert [ErrorItem(sequence).counter_guess() for sequence in ("([)]", "(]", "(()")] == ["", "2", "4"]


@pytest.mark.parametrize(("pairs", "right"), [(2, 453), (3, 459), (4, 469)])
def test_the_counter_on_helms_items(pairs, right):
    items = [item for split, item in generate_completion(CompletionSettings(pairs)) if split == "test"]
    assert sum(counter_passes(item, grade_strict) for item in items) == right
    assert all(counter_passes(item, grade_last_bracket) for item in items)


def test_the_counter_on_the_presets():
    presets = [generate_errors(ErrorSettings(*preset, 1000)) for preset in PRESETS]
    assert [sum(counter_passes(item, grade_position) for item in items) for items in presets] == [810, 630, 689, 620]


@pytest.mark.parametrize(("name", "right"), [("bbh", 239), ("bigbench", 947)])
def test_the_counter_on_the_frozen_sets(shared, name, right):
    records = read_records(shared / name / "dyck_languages.json", COMPLETION)
    assert sum(counter_passes(record.item, grade_closers) for record in records) == right


def test_beyond_the_counter():
    figures = tally(Result(n, str(n), n < 7, counter_passes=n < 6) for n in range(10))
    assert figures.counter_floor == 0.6
    assert figures.beyond_counter == 0.25
    assert figures.beyond_counter_n == 4
    assert (figures.beyond_counter_lower, figures.beyond_counter_upper) == pytest.approx(wilson(0.25, 4))
    assert tally([Result(0, "", 1, counter_passes=True)]).beyond_counter is None


def test_epochs_add_no_certainty():
    once = [Result(n, str(n), n % 3 == 0, str(n % 2)) for n in range(12)]
    assert tally(once * 5).numbers() == pytest.approx(tally(once).numbers() | {"correct": 20})


def test_failures_give_a_range_in_which_each_item_weighs_the_same():
    failed = [Result(sample, "", reason="failed") for sample in ("a", "c", "c")]
    figures = tally([Result("a", "a", 1), Result("b", "b", 0), Result("b", "b", 1), *failed])
    assert figures.n == 2
    assert figures.accuracy == 0.75
    assert figures.failed == 3
    assert (figures.accuracy_min, figures.accuracy_max) == pytest.approx((1 / 3, 2.5 / 3))
    with pytest.raises(InputError, match="no score"):
        tally(failed)


def test_an_altered_sequence_is_wrong_and_not_no_answer():
    reasons = ["altered_sequence", "loop", None, None]
    figures = tally(
        Result(None, str(n), 0, reason=one, rule=None if one else "stated") for n, one in enumerate(reasons)
    )
    assert figures.no_answer == 0.25
    assert figures.no_answer_reasons == {"loop": 1}
    assert figures.mistakes == {"altered_sequence": 1}
    assert figures.read_from_prose == 0.5
