from itertools import islice

import numpy as np
import pytest

from idiovox.metrics import bootstrap, eer, mcnemar
from idiovox.metrics.significance import speaker_resamples


def population(seed, speakers=30):
    random = np.random.default_rng(seed)
    pairs = np.argwhere(np.ones((speakers, speakers)))
    is_target = pairs[:, 0] == pairs[:, 1]
    return random.normal(np.where(is_target, 2, -2), 2), is_target, pairs


def test_a_trials_weight_follows_both_speakers():
    _, is_target, pairs = population(0, 4)
    for weights in islice(speaker_resamples(pairs, is_target, 0), 200):
        table = weights.reshape(4, 4)
        drawn = np.diag(table)
        assert drawn.sum() == 4 and drawn.max() < 4
        assert np.array_equal(weights[~is_target], np.outer(drawn, drawn).ravel()[~is_target])


def test_intervals_usually_cover_the_true_rate():
    true_eer = 0.1587  # normal scores, two deviations apart
    intervals = np.array([bootstrap(*population(s, 60), resamples=80)["eer"] for s in range(20)])
    assert np.mean((intervals[:, 0] < true_eer) & (true_eer < intervals[:, 1])) >= 0.75
    assert np.diff(intervals).mean() < 0.16


def test_repeating_trials_adds_no_confidence():
    data = population(0)
    once = bootstrap(*data, resamples=50)
    repeated = bootstrap(*(np.repeat(part, 5, axis=0) for part in data), resamples=50)
    assert repeated["cllr"] == pytest.approx(once["cllr"])
    assert bootstrap(*data, resamples=50, seed=1) != once


def test_pairing_reveals_a_small_steady_gain():
    scores, is_target, pairs = population(0)
    better = scores + 0.1 * np.where(is_target, 1, -1)
    low, high = bootstrap(better, is_target, pairs, baseline=scores, resamples=100)["cllr"]
    assert -0.05 < low < high < 0
    assert eer(better, is_target) < eer(scores, is_target)


def test_mcnemar_worked_example():
    is_target = np.arange(20) < 10
    perfect = np.where(is_target, 101.0, 100.0)
    flawed = np.where(is_target, 1.0, -1.0)
    flawed[7:13] *= -1
    assert mcnemar(perfect, flawed, is_target) == pytest.approx((0, 6, 2 / 2**6))
    assert mcnemar(flawed, 3 * flawed + 7, is_target) == (0, 0, 1)
