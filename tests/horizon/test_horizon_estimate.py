import re
from dataclasses import replace
from math import inf

import pytest

from benchmarks.horizon import Curve
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon


def trials(shares, floor=0.0, count=200):
    return [Trial(size, n < share * count, floor) for size, share in shares.items() for n in range(count)]


def test_the_fit_allows_for_the_floor():
    found = estimate_horizon(trials({16: 0.85, 32: 0.625, 64: 0.4}, floor=0.25))
    assert found.value == pytest.approx(32, rel=0.02)


@pytest.mark.parametrize(
    ("shares", "floor", "count"),
    [
        ({32: 1, 64: 1, 128: 0, 256: 0}, 0, 200),
        ({117: 1, 128: 1, 140: 0, 152: 0}, 0.01, 40),
        ({16: 0.9, 19: 0.9, 21: 0.1, 23: 0.1}, 0.1, 60),
    ],
    ids=["a grid", "a search", "slips and lucky guesses"],
)
def test_the_interval_of_a_step_reaches_the_sizes_on_either_side(shares, floor, count):
    found = estimate_horizon(trials(shares, floor, count), roughness=0)
    assert [found.low, found.high] == list(shares)[1:3]


def test_the_interval_of_a_step_is_closed_at_the_first_and_last_size():
    found = estimate_horizon(trials({100: 1, 140: 0}))
    assert found.low == 100
    assert found.high == 140


@pytest.mark.parametrize("shares", [{32: 0.9, 128: 0.1}, {32: 1, 64: 0.5, 128: 0}])
def test_a_slope_keeps_an_interval_inside_the_sizes_on_either_side(shares):
    found = estimate_horizon(trials({8: 1, **shares}))
    assert 40 < found.low < 64 < found.high < 110


def test_each_size_has_its_own_threshold_and_count():
    left_out = [Trial(16, 0, 0, control="length"), Trial(16, 0, 0, failed=True)]
    epochs = [Trial(32, success, 0, item="one") for success in (0, 1)]
    found = estimate_horizon(trials({16: 0.75}, floor=0.2, count=4) + epochs + left_out)
    assert [score.threshold for score in found.by_size] == [0.6, 0.5]
    assert [score.accuracy for score in found.by_size] == [0.75, 0.5]
    assert found.fitted_items == 5


def test_a_horizon_above_the_sizes_is_a_bound():
    found = estimate_horizon(trials({8: 1, 64: 0.9}))
    assert found.value is None
    assert found.low == 64
    assert found.high == inf
    assert found.above_largest
    assert describe_horizon(found) == "above 64, the largest tried"


def test_a_horizon_below_the_sizes_is_a_bound():
    found = estimate_horizon(trials({8: 0.1, 16: 0}))
    assert found.value is None
    assert found.low == 0
    assert found.high == 8
    assert found.below_smallest


def test_an_unsure_bound_is_the_lower_end_of_the_interval():
    words = describe_horizon(estimate_horizon(trials({8: 1, 32: 0.9, 64: 0.65}, count=20)))
    assert re.fullmatch(r"at least [\d.]+ \(the lower end of its 95% interval; tried up to 64\)", words)


def test_the_horizon_is_halfway_to_perfect_whatever_the_ceiling():
    found = estimate_horizon(
        trials({size: Curve(3, 0.75).tracks(size, 100) for size in (8, 16, 32, 64, 128, 256, 512)})
    )
    assert found.value == pytest.approx(100, rel=0.03)
    assert found.fit.ceiling == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("shares", [[0.3] * 4, [0.5] * 4, [0.55] * 4, [0.75] * 4, [0.3, 0.4, 0.6, 0.7]])
def test_results_that_do_not_fall_give_no_horizon(shares):
    found = estimate_horizon(trials(dict(zip([16, 64, 256, 1024], shares, strict=True)), count=40))
    assert found.poor_fit
    assert found.value is None
    assert found.low == 0
    assert found.high == inf
    assert not found.above_largest
    assert not found.below_smallest
    assert "poor fit" in describe_horizon(found)


def test_a_horizon_outside_the_sizes_is_fitted_there():
    below, above = (estimate_horizon(trials({64: share, 128: share})).fit for share in (0, 1))
    assert below.centre < 5
    assert above.centre > 8


def test_a_few_cut_offs_do_not_set_the_horizon():
    stray = [Trial(32, 0, 0, limited=True)] * 3
    assert not estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}) + stray).set_by_limits


def test_failures_in_place_of_wrong_answers_raise_no_model():
    lost = [replace(trial, failed=not trial.success) for trial in trials({16: 1, 32: 0.5, 64: 0.1}, count=40)]
    found = estimate_horizon(lost)
    assert found.set_by_failures
    assert found.value_or_bound < 32


def test_a_few_failures_hide_no_horizon():
    strays = [Trial(size, 0, 0, failed=True) for size in (16, 32, 64)]
    assert estimate_horizon(trials({16: 0.9, 32: 0.5, 64: 0.1}, count=40) + strays).value
