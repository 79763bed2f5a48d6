import numpy as np
import pytest

from nivaradi.models.scores.bootstrap import Measured, compare, percentage


def accuracy(hits):
    return Measured([(hit, 1) for hit in hits], percentage)


def test_the_interval_of_a_proportion_is_the_textbook_one():
    [estimate], _ = compare([accuracy([1] * 120 + [0] * 280)])
    margin = 196 * (0.3 * 0.7 / 400) ** 0.5
    assert estimate == pytest.approx((30, 30 - margin, 30 + margin), abs=0.5)


def test_pairing_finds_a_small_steady_gain_although_the_intervals_overlap():
    first, second = [1] * 200 + [0] * 200, [1] * 212 + [0] * 188
    (worse, better), [gain] = compare([accuracy(first), accuracy(second)])
    assert better.low < worse.high
    assert 0 < gain.low < gain.value == 3
    assert gain.p < 0.01


def test_a_system_does_not_differ_from_itself():
    system = accuracy([1, 0, 0, 1, 1])
    assert compare([system, system])[1] == [(0, 0, 0, 1)]


def test_equal_systems_are_seldom_told_apart():
    trials = np.random.default_rng(0).integers(2, size=(100, 2, 150))
    alarms = sum(compare([*map(accuracy, pair)], resamples=100)[1][0].p < 0.05 for pair in trials)
    assert alarms <= 10
