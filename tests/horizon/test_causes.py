import random
from collections import Counter

import pytest

from benchmarks.horizon import Curve, measures, run_search, search, search_dear_model, search_weak_model
from dyck_inspect.horizon.controls import cause_of, score_controls
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import CONTROLS, Pool
from dyck_inspect.horizon.settings import HorizonSettings


def round_of(size, right, **notes):
    """Twelve of each control, with so many right."""
    return [
        Trial(size, number < count, 0, control=name, length=size, **notes)
        for name, count in zip(CONTROLS, right, strict=True)
        for number in range(12)
    ]


def search_with_easy_controls(weakness, limit, settings):
    """Search a model that, like a learned one, bears three quarters more of its weakness in a control."""

    def is_right(probe, floor):
        return measures(settings.pool, probe)[weakness] <= (1.75 * limit if probe.control else limit)

    return run_search(settings, is_right)


@pytest.mark.parametrize(
    ("kind", "axis", "limits", "cause"),
    [
        ("completion", "length", {"depth": 16}, "depth"),
        ("completion", "length", {"answer": 9}, "answer"),
        ("completion", "depth", {"length": 100}, "length"),
        ("completion", "depth", {"length": 130}, "length"),
        ("errors", "length", {"depth": 12}, "depth"),
        ("completion", "length", {"length": 100, "depth": 12}, None),
        ("completion", "depth", {"length": 400, "depth": 16}, None),
        ("errors", "length", {"length": 64, "depth": 8}, None),
    ],
)
@pytest.mark.slow
def test_the_true_cause_is_named(kind, axis, limits, cause):
    found = search_weak_model(limits, Curve(None), random.Random(0), HorizonSettings(Pool(kind, axis)))
    assert found.value
    assert found.cause == cause
    assert ("no single control reproduced" in describe_horizon(found)) == (cause is None)


@pytest.mark.parametrize(
    ("axis", "weakness", "limit"),
    [("length", "length", 64), ("length", "answer", 16), ("depth", "answer", 10), ("depth", "depth", 12)],
)
def test_the_second_round_finds_a_cause_that_the_first_misses(axis, weakness, limit):
    trials = search_with_easy_controls(weakness, limit, HorizonSettings(Pool(axis=axis)))
    found = estimate_horizon(trials)
    assert not any(control.fails for control in found.controls if control.round == 1)
    assert found.cause == weakness
    assert found.figures()[f"control_{weakness}"] <= 0.5
    assert len(trials) == 200


def test_the_second_round_stays_within_max_size():
    trials = search_with_easy_controls("length", 64, HorizonSettings(max_size=100))
    assert max(trial.length for trial in trials) <= 100


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        pytest.param((12, 12, 9), (12, 12, 2), "answer", id="one fails"),
        pytest.param((12, 12, 12), (12, 9, 7), None, id="none fails"),
        pytest.param((12, 12, 8), (2, 12, 0), "answer", id="a second weakness shows"),
        pytest.param((12, 12, 12), (0, 12, 0), None, id="two fail alike"),
        pytest.param((12, 10, 11), (12, 1, 1), "depth", id="a long answer is also deep"),
        pytest.param((12, 6, 5), (12, 1, 0), "depth", id="a narrow failure is confirmed"),
        pytest.param((6, 12, 4), (9, 9, 0), "answer", id="a narrow failure was bad luck"),
    ],
)
def test_two_rounds_are_judged_together(first, second, cause):
    assert cause_of(score_controls(round_of(20, first) + round_of(28, second)), length_at_horizon=100) == cause


def test_a_second_depth_control_as_long_as_the_failing_items_names_no_cause():
    scores = score_controls(round_of(20, (12, 12, 12)) + round_of(28, (12, 0, 12)))
    assert cause_of(scores, length_at_horizon=30) is None


def test_a_plain_first_round_leaves_the_rest_of_the_budget_to_the_fit():
    searched = search(Curve(None), 100, random.Random(0), HorizonSettings())
    assert Counter(trial.control for trial in searched) == {None: 164, "length": 12, "depth": 12, "answer": 12}
    assert estimate_horizon(searched).fit == estimate_horizon([one for one in searched if not one.control]).fit


def test_a_small_budget_has_no_controls():
    found = estimate_horizon(search(Curve(3), 100, random.Random(0), HorizonSettings(budget=79)))
    assert describe_horizon(found).endswith("the cause was not tested")


def test_set_by_answer_says_what_it_means():
    found = search_weak_model({"answer": 9}, Curve(None), random.Random(0), HorizonSettings())
    assert "cannot recall or write that many closers" in describe_horizon(found)


def test_controls_that_a_limit_ended_are_not_judged():
    assert score_controls(round_of(20, (0, 0, 0), limited=True)) == ()


def test_a_control_that_is_missing_hides_the_cause_from_later_ones():
    scores = score_controls([trial for trial in round_of(20, (0, 0, 0)) if trial.control != "length"])
    assert [score.name for score in scores] == ["depth", "answer"]
    assert cause_of(scores, 20) is None


def test_a_dear_model_gets_the_controls_that_its_tokens_allow():
    trials, _ = search_dear_model(7000, random.Random(0), HorizonSettings())
    assert {trial.control for trial in trials} == {None, "depth", "answer"}
    assert "no control of length, for lack of tokens, and" in describe_horizon(estimate_horizon(trials))


def test_a_second_round_that_failed_leaves_the_first():
    scores = score_controls(round_of(20, (12, 12, 12)) + round_of(28, (0, 0, 0), failed=True))
    assert [score.round for score in scores] == [1, 1, 1]


def test_a_stack_has_no_horizon_by_length_once_the_depth_is_held():
    found = search_weak_model({"depth": 16}, Curve(None), random.Random(0), HorizonSettings(Pool(hold_depth=8)))
    assert found.above_largest
    assert not found.controls
