import json
import os
import subprocess
import sys
from collections import Counter
from hashlib import sha256
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import checked_by_deletion
from dyck_inspect import ErrorItem, ErrorSettings, InputError, Style, generate_errors, question
from dyck_inspect.core.brackets import types_used
from dyck_inspect.core.sampling import draw_shapes, seeded, valid_words
from dyck_inspect.kinds import kind_of_prompt
from dyck_inspect.kinds.errors.generator import PRESETS, edited_draws, error_shots, most_edited
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.prompting import language_of, valid_answer_asked
from dyck_inspect.tasks import dyck_language_errors


def items(*args, **options):
    return list(generate_errors(ErrorSettings(*args, **options)))


def sequences(*args, **options):
    return [item.sequence for item in items(*args, **options)]


@pytest.mark.parametrize("seed", [42, 0, 7])
@pytest.mark.parametrize(("n_types", "length"), [*PRESETS, (1, 20)])
def test_presets(n_types, length, seed):
    preset = items(n_types, length, 1000, seed=seed)
    assert len({item.sequence for item in preset}) == 1000
    assert {len(item.sequence) for item in preset} == {length}
    assert all(item.target == checked_by_deletion(item.sequence) for item in preset)
    answers = Counter(item.target for item in preset)
    assert answers[""] == (0 if length % 2 else 200)
    assert max(answers.values()) <= 220
    kinds = {item.error_kind for item in preset} - {"valid"}
    assert kinds == {"extra_closer", "unclosed"} | ({"wrong_closer"} if n_types > 1 else set())
    assert len({item.openers for item in preset}) == {1: 4, 3: 4, 4: 1}[n_types]


@settings(max_examples=60)
@given(st.integers(1, 4), st.integers(5, 70), st.integers(0, 2**32 - 1), st.floats(0, 0.9))
def test_any_setting(n_types, length, seed, valid_fraction):
    drawn = items(n_types, length, 12, seed=seed, valid_fraction=valid_fraction)
    assert len({item.sequence for item in drawn}) == 12
    for item in drawn:
        assert len(item.sequence) == length
        assert item.target == checked_by_deletion(item.sequence)
        assert set(types_used(item.sequence)) <= set(item.openers)
        assert len(item.openers) == n_types


def test_the_default_items_and_questions_are_pinned():
    """If this changes, so must the task's version."""
    asked = json.dumps([[question(item), item.target] for item in items()])
    assert sha256(asked.encode()).hexdigest() == "1a7719540da004220b0bad25f7dd04230bac09a03f024becc052e2dc4eb3be68"


def test_sequences_ignore_language_attempts_and_count():
    base = sequences(num_of_data=3000)[:60]
    assert sequences(num_of_data=60, language="zh") == sequences(num_of_data=60, max_attempts=3) == base
    assert sequences(num_of_data=60, language="both") == [sequence for sequence in base for _ in range(2)]
    assert not set(sequences(seed=43)) & set(base)


@pytest.mark.parametrize(("n_types", "length", "count"), [(2, 4, 12), (3, 10, 200), (4, 30, 200)])
def test_no_count_reveals_a_swap(n_types, length, count):
    for item in items(n_types, length, count, valid_fraction=0, corruptions="swap"):
        assert len(item.sequence) == length
        assert item.error_kind == "wrong_closer"
        assert item.counter_guess() == ""
        at = int(item.target) - 1
        mended = item.sequence[:at] + item.sequence[at + 1] + item.sequence[at] + item.sequence[at + 2 :]
        assert checked_by_deletion(mended) == ""


@pytest.mark.parametrize("spelling", ["add,swap", " Swap, ADD,", ["swap", "add", "swap"], ("swap,add",)])
def test_corruptions_in_any_spelling(spelling):
    assert ErrorSettings(corruptions=spelling) == ErrorSettings(corruptions=["add", "swap"])


def test_corruptions_choose_the_edits():
    assert sequences(corruptions="add,remove,replace") == sequences()
    assert {item.error_kind for item in items(valid_fraction=0, corruptions="replace")} == {"wrong_closer"}
    assert {item.counter_guess() == "" for item in items(valid_fraction=0, corruptions="swap,add")} == {True, False}


def test_only_unusual_corruptions_show_in_the_settings():
    usual, unusual = (
        dyck_language_errors(num_of_data=2, corruptions=given).metadata["dyck_inspect"]["settings"]
        for given in ("add,replace,remove", ["swap", "add"])
    )
    assert "corruptions" not in usual
    assert unusual == usual | {"corruptions": "add,swap"}


def test_languages_and_wordings():
    assert len({(item.language, item.wording) for item in items(num_of_data=200)}) == 10
    assert [item.language for item in items(num_of_data=2, language="both")] == ["en", "zh", "en", "zh"]
    assert {item.language for item in items(language="zh")} == {"zh"}


@pytest.mark.parametrize(("language", "wording"), list(product(["en", "zh"], range(5))))
@pytest.mark.parametrize("style", [Style(), Style(cot=True, valid_answer="-1")])
def test_a_question_shows_its_item(language, wording, style):
    text = question(ErrorItem("{}{{[]()", language, wording), style)
    assert sequence_in(text) == "{}{{[]()"
    assert kind_of_prompt(text).item == ErrorItem
    assert language_of(text) == language
    assert valid_answer_asked(text) == style.valid_answer


def test_shots_avoid_the_tests():
    small = ErrorSettings(1, 6, 20)
    tests = sequences(1, 6, 20)
    assert len({shot.sequence for shot in error_shots(small, 15, tests)} - set(tests)) == 15
    with pytest.raises(InputError, match="shots=500"):
        error_shots(small, 500, tests)


def test_shapes_are_uniform():
    counts = Counter(map(tuple, draw_shapes(seeded(0), 14_000, 4).tolist()))
    assert len(counts) == 14
    assert all(900 < count < 1100 for count in counts.values())


@pytest.mark.parametrize(("n_types", "length"), [(1, 1), (1, 4), (2, 4), (4, 3), (3, 2)])
def test_counts_of_what_exists(n_types, length):
    everything = ["".join(symbols) for symbols in product("()[]{}<>", repeat=length // 2 * 2)]
    valid = [s for s in everything if s and checked_by_deletion(s) == "" and len(types_used(s)) <= n_types]
    assert valid_words(length // 2, n_types) == len(valid)
    reached = {sequence for sequence, _ in islice(edited_draws(seeded(0), n_types, length), 20_000)}
    assert len(reached) <= most_edited(n_types, length)


def test_same_items_under_another_hash_seed():
    script = "from dyck_inspect.cli import main; main()"
    for kind in ("errors", "completion"):
        first, second = (
            subprocess.check_output(
                [sys.executable, "-c", script, "generate", kind], env=os.environ | {"PYTHONHASHSEED": seed}
            )
            for seed in "12"
        )
        assert first == second != b""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_types": 5}, "n_types must be a whole number from 1 to 4"),
        ({"total_length": 0}, "total_length"),
        ({"total_length": 1_000_001}, "total_length"),
        ({"num_of_data": 10_000_001}, "num_of_data"),
        ({"num_of_data": "ten"}, "num_of_data"),
        ({"language": False}, "language must be one of mixed, en, zh, both"),
        ({"corruptions": "swap,cross"}, "corruptions must be one of replace, remove, add, swap, not 'cross'"),
        ({"corruptions": []}, "corruptions must name one or more"),
        ({"corruptions": "add,swap", "n_types": 1}, "swap needs two bracket types"),
        ({"corruptions": "replace", "n_types": 1}, "replace needs two bracket types"),
        ({"corruptions": "swap", "total_length": 2}, "even total_length of 4 or more"),
        ({"corruptions": "swap", "total_length": 15}, "even total_length of 4 or more"),
        ({"corruptions": "swap", "total_length": 4}, "num_of_data=100 .* no more than"),
        ({"valid_fraction": 1.5}, "valid_fraction"),
        ({"valid_fraction": 1, "total_length": 15}, "even total_length"),
        ({"n_types": 1, "total_length": 10, "num_of_data": 1000}, "num_of_data=1,000 .* no more than 168"),
        ({"n_types": 1, "total_length": 3, "num_of_data": 25}, "num_of_data=25 .* at most 16"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        items(**options)


def test_a_subtraction_in_a_question_does_not_ask_for_minus_one():
    assert valid_answer_asked("Give the position, from 0 to n-1, of the first error in ([)]") == "empty"
