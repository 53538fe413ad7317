import numpy as np
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from idiovox.scorers.discriminant import Scatter


def test_shared_metric_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.integers(6, size=600)
    vectors = (random.normal(size=(6, 5))[labels] + random.normal(size=(600, 5))) @ random.normal(
        size=(5, 5)
    )
    batches = [
        (str(label), half, np.zeros(len(half), int))
        for label in range(6)
        for half in np.array_split(vectors[labels == label], 2)
    ]
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(vectors, labels).scalings_[:, :2]
    assert subspace_angles(Scatter.of(batches, 1).shared_metric(2), expected).max() < 1e-6


def test_each_type_learns_its_own_direction_and_ignores_batch_effects():
    random = np.random.default_rng(0)
    types, batches = np.arange(60) % 2, []
    for source in range(30):
        own = random.normal() * np.eye(3)[types]
        for _ in range(3):
            channel = [0, 0, 5 * random.normal()]
            batches.append((str(source), own + channel + random.normal(size=(60, 3)), types))
    directions = Scatter.of(batches, 3).metrics(1, batch_weight=4, pooling=10)[..., 0]
    cosines = np.abs(directions) / np.linalg.norm(directions, axis=1, keepdims=True)
    assert cosines[0, 0] > 0.95 and cosines[1, 1] > 0.95
    assert cosines[2, 2] < 0.2  # a type never seen borrows from the others
