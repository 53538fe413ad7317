import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from idiovox.backend.fusion import Fusion

RNG = np.random.default_rng(0)
IS_TARGET = RNG.random(20_000) < 0.2


def gaussian_scores(separation):
    return RNG.normal(size=len(IS_TARGET)) + separation * IS_TARGET


def test_without_side_information_it_is_balanced_logistic_regression():
    scores = np.column_stack([gaussian_scores(2), gaussian_scores(1)])
    oracle = LogisticRegression(class_weight="balanced", C=1e6).fit(scores, IS_TARGET)
    fused = Fusion.fit(scores, IS_TARGET, caution=0).apply(scores)
    assert fused == pytest.approx(oracle.decision_function(scores), abs=0.03)


def test_side_information_recovers_each_groups_true_ratio():
    separation = RNG.choice([0.5, 2.0], len(IS_TARGET))
    scores = gaussian_scores(separation)
    fusion = Fusion.fit(scores[:, None], IS_TARGET, separation[:, None], caution=1e-5)
    truth = separation * scores - separation**2 / 2
    assert np.abs(fusion.apply(scores[:, None], separation[:, None]) - truth).mean() < 0.06


def test_a_misleading_system_gets_no_negative_weight():
    weights, _ = Fusion.fit(gaussian_scores(-1)[:, None], IS_TARGET).terms(np.zeros((1, 0)))
    assert 0 <= weights[0, 0] < 0.02


def test_side_information_is_never_extrapolated():
    side = RNG.uniform(0, 2, (len(IS_TARGET), 1))
    fusion = Fusion.fit(gaussian_scores(side[:, 0])[:, None], IS_TARGET, side)
    near, far = fusion.apply(np.ones((2, 1)), np.array([[2.0], [200.0]]))
    assert near == far


def test_a_few_separable_trials_give_modest_ratios():
    scores = np.r_[np.linspace(1, 2, 20), np.linspace(-2, -1, 20)][:, None]
    fused = Fusion.fit(scores, scores[:, 0] > 0).apply(np.array([[1.5]]))
    assert fused == pytest.approx(np.log(21), abs=0.2)  # Laplace's rule of succession
