import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from idiovox.scorers.mixture import Mixture, adapted_weights, refine, train_mixture
from idiovox.scorers.mixture_bank import MixtureBank, Tokens

quick = settings(derandomize=True, deadline=None, max_examples=15)
seeds = st.integers(0, 1000)


def random_mixture(rng, components, features, centre=0):
    shape = components, features
    arrays = rng.dirichlet([5] * components), rng.normal(centre, 1, shape), rng.uniform(1, 2, shape)
    return Mixture(*(array.astype(np.float32) for array in arrays))


def log_densities(mixture, frames, shifts=0):
    means, deviations = mixture.means.astype(float) + shifts, np.sqrt(mixture.variances)
    return norm.logpdf(frames[:, None], means, deviations).sum(axis=2) + np.log(mixture.weights)


@quick
@given(seeds, st.integers(1, 600), st.integers(1, 5), st.sampled_from([0, 1000]))
def test_statistics_and_likelihoods_follow_their_definitions(seed, components, features, centre):
    rng = np.random.default_rng(seed)
    mixture = random_mixture(rng, components, features, centre)
    frames = rng.normal(centre, 2, (300, features)).astype(np.float32)
    logs = log_densities(mixture, frames)
    gaps = frames[:, None] - mixture.means
    powers = np.concatenate([np.ones_like(gaps[..., :1]), gaps, gaps**2], axis=2)
    expected = np.einsum("tc,tcd->cd", softmax(logs, axis=1), powers)
    np.testing.assert_allclose(mixture.statistics(frames, squares=True), expected, 1e-3, 1e-3)
    np.testing.assert_allclose(mixture.statistics(frames), expected[:, : 1 + features], 1e-3, 1e-3)
    np.testing.assert_allclose(mixture.log_likelihoods(frames), logsumexp(logs, axis=1), 1e-4)


@pytest.mark.filterwarnings("ignore:Best performing")
def test_em_matches_scikit_learn():
    rng = np.random.default_rng(0)
    start, frames = random_mixture(rng, 6, 3), rng.normal(0, 2, (2000, 3))
    ours = refine(start, frames.astype(np.float32), 5, 0)
    theirs = GaussianMixture(
        6,
        covariance_type="diag",
        max_iter=5,
        tol=0,
        reg_covar=0,
        weights_init=start.weights.astype(float) / start.weights.sum(dtype=float),
        means_init=start.means,
        precisions_init=1 / start.variances,
    ).fit(frames)
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-3)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, atol=1e-3)


def test_training_finds_planted_clusters():
    rng = np.random.default_rng(0)
    centres = np.array([[-9, 0], [0, 7], [8, 0]])
    frames = (centres[rng.integers(0, 3, 3000)] + rng.normal(size=(3000, 2))).astype(np.float32)
    mixture = train_mixture(frames, 3)
    np.testing.assert_allclose(mixture.means[mixture.means[:, 0].argsort()], centres, atol=0.15)
    np.testing.assert_allclose(mixture.variances, 1, atol=0.2)


def test_training_survives_constant_frames():
    frames = np.ones((40, 2), np.float32)
    assert np.isfinite(train_mixture(frames, 8).log_likelihoods(frames)).all()


def test_adaptation_on_a_worked_example():
    mixture = Mixture(*map(np.float32, ([1], [[1]], [[4]])))
    statistics = mixture.statistics(np.float32([[2], [4]]), squares=True)
    adapted = mixture.adapted(statistics, relevance=2)
    assert adapted.means == pytest.approx(2)  # halfway from 1 to 3
    assert adapted.variances == pytest.approx((10 + 5) / 2 - 2**2)
    assert mixture.supervector(statistics, relevance=2) == pytest.approx(0.5)
    weights = adapted_weights(np.array([0.5, 0.5]), np.array([16.0, 0]), relevance=16)
    assert weights == pytest.approx([0.6, 0.4])


@quick
@given(seeds, st.integers(1, 12))
def test_ratios_use_the_best_five_components(seed, components):
    rng = np.random.default_rng(seed)
    mixture = random_mixture(rng, components, 3)
    shifts = rng.normal(0, 0.5, (70, components, 3)).astype(np.float32)
    frames = rng.normal(0, 2, (2100, 3)).astype(np.float16)
    best = np.argsort(-log_densities(mixture, frames), axis=1)[:, :5]

    def total(shift):
        return logsumexp(np.take_along_axis(log_densities(mixture, frames, shift), best, 1), 1)

    ratios = mixture.log_ratios(shifts, [frames])[:, 0]
    for model in (0, 69):
        assert ratios[model] == pytest.approx((total(shifts[model]) - total(0)).mean(), abs=1e-3)
        alone = mixture.log_ratios([shifts[model]], [frames])[0, 0]
        assert alone == pytest.approx(ratios[model], abs=1e-12)


@quick
@given(seeds)
def test_a_bank_equals_its_mixtures_one_by_one(seed):
    rng = np.random.default_rng(seed)
    mixtures = [random_mixture(rng, rng.integers(1, 4), size) for size in (2, 1, 4)]
    bank, units = MixtureBank.of(mixtures, 3), rng.permutation(np.arange(30, dtype=np.int32) % 3)
    values = [rng.normal(size=(2, 1, 4)[unit]).astype(np.float32) for unit in units]
    tokens = Tokens(units, np.concatenate(values))

    total = 0
    for unit, mixture in enumerate(mixtures):
        frames = np.array([values[token] for token in np.flatnonzero(units == unit)])
        statistics = mixture.statistics(frames)
        weights = adapted_weights(mixture.weights, statistics[:, 0], 4)
        own = Mixture(
            weights, mixture.means + mixture.mean_shifts(statistics, 4), mixture.variances
        )
        total += (own.log_likelihoods(frames) - mixture.log_likelihoods(frames)).sum()
    (ratio,) = bank.log_ratios([bank.adapted(bank.statistics(tokens), 4)], tokens)
    assert ratio == pytest.approx(total / len(tokens.values), abs=1e-5)
