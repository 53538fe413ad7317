import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import log_loss, roc_curve

from idiovox.errors import InputError
from idiovox.metrics import KALDI, SRE10, Scorecard, actual_dcf, cllr, eer, min_cllr, min_dcf

FIGURES = [eer, min_dcf, actual_dcf, cllr, min_cllr]
quick = settings(derandomize=True, deadline=None, max_examples=40)


@st.composite
def trials(draw):
    """Coarse scores, so that ties are common, and whole weights, some of them zero."""
    row = st.tuples(st.integers(-8, 8), st.booleans(), st.integers(0, 3))
    rows = [(draw(row)[0], True, 1), (draw(row)[0], False, 1), *draw(st.lists(row, max_size=40))]
    scores, is_target, weights = map(np.array, zip(*rows, strict=True))
    return scores.astype(float), is_target, weights


def test_worked_example():
    scores, is_target = [1, 2, 3, 4], [False, True, False, True]
    assert eer(scores, is_target) == pytest.approx(0.25)  # the staircase would give 0.5
    assert min_dcf(scores, is_target) == pytest.approx(0.5)
    assert actual_dcf(scores, is_target) == pytest.approx(0.5 + 9.9 * 0.5)  # accepts from ln 9.9
    assert actual_dcf(scores, is_target, costs=KALDI) == pytest.approx(1)
    assert min_cllr(scores, is_target) == pytest.approx(0.5)


def test_abstaining_is_worth_nothing_and_certainty_everything():
    is_target = [True, False, False]
    assert [f([np.nan] * 3, is_target) for f in FIGURES] == pytest.approx([0.5, 1, 1, 1, 1])
    assert [f([np.inf, -np.inf, -np.inf], is_target) for f in FIGURES] == [0] * 5


@quick
@given(trials())
def test_eer_and_min_dcf_agree_with_scikit_learns_roc(data):
    scores, is_target, _ = data
    false_alarms, hits, _ = roc_curve(is_target, scores)
    misses = 1 - hits
    priors = np.linspace(0, 1, 20_001)[:, None]
    worst_bayes_error = (priors * misses + (1 - priors) * false_alarms).min(axis=1).max()
    assert eer(scores, is_target) == pytest.approx(worst_bayes_error, abs=1e-4)
    assert min_dcf(scores, is_target, costs=SRE10) == pytest.approx(
        min(misses + 999 * false_alarms)
    )


@quick
@given(trials())
def test_cllr_agrees_with_scikit_learns_log_loss(data):
    scores, is_target, _ = data
    balance = 1 / np.where(is_target, is_target.sum(), (~is_target).sum())
    best = IsotonicRegression().fit_transform(scores, is_target, sample_weight=balance)
    for figure, posteriors in ((cllr, 1 / (1 + np.exp(-scores))), (min_cllr, best.clip(0, 1))):
        bits = log_loss(is_target, posteriors, sample_weight=balance) / np.log(2)
        assert figure(scores, is_target) == pytest.approx(bits, abs=1e-9)


@quick
@given(trials())
def test_a_weight_repeats_its_trial(data):
    scores, is_target, weights = data
    card = Scorecard(scores, is_target).figures(weights)
    for figure in FIGURES:
        repeated = figure(np.repeat(scores, weights), np.repeat(is_target, weights))
        assert figure(scores, is_target, weights) == pytest.approx(repeated)
        assert card[figure.__name__] == pytest.approx(repeated)
    assert card["min_dcf_kaldi"] == pytest.approx(min_dcf(*data, costs=KALDI))


@pytest.mark.parametrize(
    ("is_target", "weights", "message"),
    [
        ([True, True], None, "no impostor"),
        ([True, False], [0, 1], "no target"),
        ([True, False], [1, -1], "not negative"),
        ([True, False, True], None, "2 scores, 3 labels"),
    ],
)
def test_unusable_trials_are_refused(is_target, weights, message):
    with pytest.raises(InputError, match=message):
        eer([0, 1], is_target, weights)
