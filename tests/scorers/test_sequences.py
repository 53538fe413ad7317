from itertools import product

import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from idiovox.errors import InputError
from idiovox.scorers.sequences import METHODS, Alignment, Sequences, nearest


def sequences(tokens, types):
    edges = np.cumsum([0, *map(len, tokens)])
    frames = np.vstack(tokens).astype(np.float32)
    return Sequences(frames, np.stack([edges[:-1], edges[1:]], axis=1), np.array(types))


def by_trying_everything(query, instance, alignment):
    distances = cdist(query, instance)
    height, width = distances.shape
    if alignment.method == "unconstrained":
        return distances.min(axis=1).mean()
    if alignment.method != "dtw":
        shifts = range(min(0, width - height), max(0, width - height) + 1)
        return min(
            distances.diagonal(s).mean() for s in ([0] if alignment.method == "first" else shifts)
        )
    penalties = np.array([alignment.doubling_penalty, 0, alignment.skip_penalty])
    edge, best = alignment.free_edge_frames, np.inf
    for start, steps in product(range(edge + 1), product(range(3), repeat=height - 1)):
        path = np.cumsum([start, *steps])
        if width - 1 - edge <= path[-1] < width:
            best = min(best, distances[range(height), path].sum() + penalties[list(steps)].sum())
    return best / height


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    st.integers(0, 1000),
    st.builds(
        Alignment, st.sampled_from(METHODS), st.floats(0, 2), st.floats(0, 2), st.integers(0, 2)
    ),
)
def test_finds_the_best_instance_by_any_path(seed, alignment):
    random = np.random.default_rng(seed)
    queries = [random.normal(size=(random.integers(1, 6), 3)) for _ in range(3)]
    pool = [random.normal(size=(random.integers(1, 9), 3)) for _ in range(7)]
    types = [0, 0, 0, 0, 0, 2, 2]
    found = nearest(sequences(queries, [0, 1, 2]), sequences(pool, types), alignment)
    assert found.instances.tolist() == [5, 0, 2]
    for kind, query in enumerate(queries):
        costs = [
            by_trying_everything(query, instance, alignment) if own == kind else np.inf
            for instance, own in zip(pool, types, strict=True)
        ]
        assert found.distances[kind] == pytest.approx(min(costs), rel=1e-5)
        if np.isinf(min(costs)):
            assert (found.indices[kind], found.frames[kind]) == (-1, 0)
        else:
            assert found.indices[kind] == np.argmin(costs)
            shorter = min(len(query), len(pool[found.indices[kind]]))
            assert found.frames[kind] == (
                shorter if alignment.method in ("first", "sliding") else len(query)
            )


def test_dtw_agrees_with_librosa():
    random = np.random.default_rng(0)
    query, instance = random.normal(size=(30, 40)), random.normal(size=(41, 40))
    costs = librosa.sequence.dtw(
        query.T,
        instance.T,
        step_sizes_sigma=np.array([[1, 1], [1, 2], [1, 0]]),
        weights_add=np.array([0, 0.3, 0.7]),
        backtrack=False,
    )
    found = nearest(sequences([query], [0]), sequences([instance], [0]), Alignment("dtw", 0.3, 0.7))
    assert found.distances[0] == pytest.approx(costs[-1, -1] / 30, rel=1e-5)


@pytest.mark.parametrize("wrong", [{"method": "warp"}, {"skip_penalty": -1}])
def test_impossible_alignments_are_refused(wrong):
    with pytest.raises(InputError, match="alignment"):
        Alignment(**wrong)
