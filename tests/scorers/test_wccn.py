import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.scorers.wccn import Wccn


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([5, 60]), st.sampled_from([0.3, 1, 5]))
def test_products_match_the_inverse_of_the_shrunk_covariance(seed, dimensions, shrinkage):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(24, dimensions)).astype(np.float32) * rng.uniform(0.2, 3, dimensions)
    speakers = np.arange(24) % 6
    deviations = vectors - np.array([vectors[speakers == each].mean(axis=0) for each in speakers])
    scatter = deviations.T @ deviations
    floor = shrinkage * np.trace(scatter) / dimensions
    tests = rng.normal(size=(4, dimensions))
    centred = tests - vectors.mean(axis=0)
    expected = floor * centred @ np.linalg.inv(scatter + floor * np.eye(dimensions)) @ centred.T

    normalised = Wccn.fit(vectors, speakers, rank=100, shrinkage=shrinkage, scaling=0).apply(tests)
    assert normalised @ normalised.T == pytest.approx(expected, abs=0.005 * expected.max())
