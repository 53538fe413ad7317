import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from idiovox.errors import InputError
from idiovox.scorers.normalise import cohort_moments, t_norm, z_norm
from idiovox.scorers.ranks import RankTable
from idiovox.scorers.speaker_svms import SvmOptions

quick = settings(derandomize=True, deadline=None, max_examples=30)
values = st.sampled_from([-2, -0.5, 0, 0, 0.25, 1, 3])


def ranks(background, vectors):
    return (background < vectors[:, None]).mean(axis=1)


def svc_distances(negatives, positives, tests, cost, **kernel):
    examples = np.vstack([negatives, positives])
    labels = np.arange(len(examples)) >= len(negatives)
    svc = SVC(C=cost, class_weight={True: 500, False: 1}, tol=1e-6, **kernel).fit(examples, labels)
    gram = pairwise_kernels(svc.support_vectors_, metric=svc.kernel, filter_params=True, **kernel)
    return svc.decision_function(tests) / np.sqrt(svc.dual_coef_[0] @ gram @ svc.dual_coef_[0])


@quick
@given(arrays(np.float32, (7, 4), elements=values), arrays(np.float32, (3, 4), elements=values))
def test_a_rank_is_the_share_of_the_background_below(background, vectors):
    table = RankTable.of(background)
    np.testing.assert_allclose(table.ranks(vectors), ranks(background, vectors), atol=1e-6)
    np.testing.assert_array_equal(table.background(), background)


def test_ranks_refuse_vectors_of_another_length():
    with pytest.raises(ValueError, match="expected 3 features, got 4"):
        RankTable.of(np.eye(3)).ranks(np.eye(4))


@quick
@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from(["linear", "rbf"]))
def test_distances_match_scikit_learn(seed, count, kernel):
    rng = np.random.default_rng(seed)
    background, positives, tests = (rng.random((n, 40), np.float32) for n in (50, count, 8))
    options = SvmOptions(kernel=kernel, ranked=False, cohort=0)
    svms = options.fit_vectors(background, list(map(str, range(50))))
    if kernel == "linear":
        cost, extra = 1 / (background**2).sum(axis=1).mean(), {}
    else:
        cost, extra = 1, {"gamma": 0.5 / background.var(axis=0).sum()}
    expected = svc_distances(background, positives, tests, cost, kernel=kernel, **extra)
    np.testing.assert_allclose(svms.score_vectors([positives], tests)[0], expected, atol=5e-3)


def test_cohort_models_leave_their_own_speaker_out():
    rng = np.random.default_rng(0)
    speakers = np.arange(24) % 12
    background = rng.normal(size=(12, 60))[speakers] + rng.normal(0, 0.5, (24, 60))
    enrolment, tests = rng.normal(size=(1, 60)), rng.normal(size=(5, 60))
    negatives = ranks(background, background)

    def distances(negative_rows, positives):
        cost, probes = 1 / (negatives**2).sum(axis=1).mean(), ranks(background, tests)
        return svc_distances(negatives[negative_rows], positives, probes, cost, kernel="linear")

    cohort = np.array([distances(speakers != row, negatives[[row]]) for row in range(12)])
    raw = distances(speakers >= 0, ranks(background, enrolment))
    svms = SvmOptions(cohort=12).fit_vectors(background, speakers.astype(str))
    expected = (raw - cohort.mean(axis=0)) / cohort.std(axis=0)
    np.testing.assert_allclose(svms.score_vectors(enrolment, tests)[0], expected, atol=0.02)


def test_a_speaker_inside_the_background_has_no_hyperplane():
    background = np.array([[0.0], [2.0]])
    options = SvmOptions(ranked=False, cohort=0, cost=1e-3, positive_bias=1)
    svms = options.fit_vectors(background, ["a", "b"])
    assert np.isnan(svms.score_vectors(background[1:], background)).all()


def test_bad_settings_and_identical_backgrounds_are_refused():
    with pytest.raises(InputError, match="'cubic'"):
        SvmOptions(kernel="cubic")
    with pytest.raises(InputError, match="all alike"):
        SvmOptions().fit_vectors(np.ones((3, 2)), ["a", "b", "c"])


def test_score_normalisation_on_a_worked_example():
    scores, moments = np.array([[4.0, 4], [0, 8]]), cohort_moments(np.array([[1, 3], [2, 6]]))
    assert t_norm(scores, moments).tolist() == [[2, 0], [-2, 2]]
    assert z_norm(scores, moments).tolist() == [[2, 2], [-2, 2]]
    assert t_norm(scores, cohort_moments(np.zeros((2, 0)))).tolist() == scores.tolist()
    assert np.isnan(t_norm(scores, cohort_moments(np.ones((2, 3))))).all()
