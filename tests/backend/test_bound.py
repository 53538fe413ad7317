import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.backend.bound import elub


def elub_on_a_grid(llrs, is_target, weights):
    grid = np.arange(-12, 12, 0.002)
    accepted = llrs > grid[:, None]
    targets, impostors = weights * is_target, weights * ~is_target
    misses = (~accepted @ targets + 1) / (targets.sum() + 1)
    false_alarms = (accepted @ impostors + 1) / (impostors.sum() + 1)
    harmful = grid[misses + np.exp(grid) * false_alarms > np.minimum(1, np.exp(grid))]
    return harmful[harmful <= 0].max(), harmful[harmful >= 0].min()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 1000), st.floats(0, 5), st.floats(0.3, 3))
def test_agrees_with_a_search_over_thresholds(seed, separation, overconfidence):
    random = np.random.default_rng(seed)
    is_target, weights = np.arange(200) < 40, random.uniform(0, 2, 200)
    llrs = overconfidence * random.normal(np.where(is_target, separation, -separation), 2)
    expected = elub_on_a_grid(llrs, is_target, weights)
    assert elub(llrs, is_target, weights) == pytest.approx(expected, abs=0.02)


def test_a_flawless_system_is_bounded_by_its_number_of_trials():
    is_target = np.arange(108) < 9
    low, high = elub(np.where(is_target, 50, -50), is_target)
    assert (low, high) == pytest.approx((np.log(0.1 / 0.99), np.log(0.9 / 0.01)))


def test_the_bounds_stay_within_what_was_seen():
    is_target = np.arange(200) < 100
    assert elub(np.where(is_target, 1, -2), is_target) == (-2, 1)
    assert elub(np.full(200, np.nan), is_target) == (0, 0)
    assert elub(np.where(is_target, -3, 3), is_target) == (0, 0)
