"""Within-speaker covariance normalisation (Hatch et al. 2006) for few, long vectors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from idiovox.runtime.stored import stored

MEAN_RELEVANCE = 2  # speakers at which adapting moves the mean half of the way
SPREAD_RELEVANCE = 100  # repeat recordings at which their variation counts by half
# Short speech lies nearer to the old mean than long speech does, so no one mean centres all
# lengths. The direction of the move is damped too, as if it varied by this share of itself.
SHIFT_DOUBT = 0.5


@stored("whitening")
@dataclass(frozen=True, eq=False)
class Wccn:
    """Centres, rescales each dimension, and damps the directions in which a speaker varies."""

    mean: np.ndarray
    scale: np.ndarray
    directions: np.ndarray  # (rank, dimensions), orthonormal, float16
    damping: np.ndarray  # (rank,) the share of each direction that is removed

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        speakers: np.ndarray,
        *,
        rank: int,
        shrinkage: float,
        scaling: float,
    ) -> Self:
        """Normalise by the within-speaker covariance plus `shrinkage` times its mean variance.

        Before that, each dimension is divided by its within-speaker deviation to the power
        `scaling`. The covariance is decomposed in the dual where that is smaller.
        """
        deviations = deviations_within(vectors.astype(np.float32, copy=False), speakers)
        variance = (deviations**2).mean(axis=0)
        scale = (variance + 0.1 * variance.mean() + 1e-20) ** np.float32(-scaling / 2)
        deviations *= scale

        count, dimensions = deviations.shape
        dual = count < dimensions
        product = deviations @ deviations.T if dual else deviations.T @ deviations
        values, bases = np.linalg.eigh(product.astype(np.float64))
        floor = shrinkage * values.sum() / dimensions
        kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:rank]
        values, directions = values[kept], bases[:, kept].T.astype(np.float32)
        if dual:
            directions = directions @ deviations / np.sqrt(values)[:, None]
        damping = (1 - np.sqrt(floor / (floor + values))).astype(np.float32)
        return cls(vectors.mean(axis=0), scale, directions.astype(np.float16), damping)

    @cached_property
    def _directions(self) -> np.ndarray:
        return self.directions.astype(np.float32)

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        scaled = (vectors - self.mean) * self.scale
        return scaled - (scaled @ self._directions.T * self.damping) @ self._directions

    def offsets(self, normalised: np.ndarray) -> np.ndarray:
        """Undo `apply`, but for the centring: how far the original vectors lay from the mean."""
        vectors = normalised.astype(np.float32)
        gains = self.damping / (1 - self.damping)
        return (vectors + (vectors @ self._directions.T * gains) @ self._directions) / self.scale

    def adapted(self, vectors: np.ndarray, speakers: np.ndarray, conditions: np.ndarray) -> Self:
        """Move the mean, and add the new nuisance directions to the within-speaker covariance."""
        count, centre = len(set(speakers)), vectors.mean(axis=0)
        shifts = np.array([vectors[conditions == c].mean(axis=0) for c in np.unique(conditions)])
        repeats = len(vectors) - count
        spread = deviations_within(vectors, speakers) / np.sqrt(repeats + SPREAD_RELEVANCE)
        nuisance = np.vstack([SHIFT_DOUBT * (shifts - self.mean), spread])
        # The old covariance is the identity plus `known`, in units of the normalised variance.
        deviation = np.sqrt(self.apply(vectors).var(axis=0).mean()) + 1e-12
        known = np.sqrt((1 - self.damping.astype(float)) ** -2 - 1)[:, None] * self.directions
        rows = np.vstack([known, nuisance * self.scale / deviation])

        values, bases = np.linalg.eigh(rows @ rows.T)
        kept = np.flatnonzero(values > 1e-3)[::-1][: 2 * len(self.damping) + len(shifts)]
        directions = bases[:, kept].T @ rows / np.sqrt(values[kept])[:, None]
        return replace(
            self,
            mean=self.mean + (centre - self.mean) * (count / (count + MEAN_RELEVANCE)),
            directions=directions.astype(np.float16),
            damping=(1 - 1 / np.sqrt(1 + values[kept])).astype(np.float32),
        )


def deviations_within(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each vector less the mean of those with its label."""
    deviations = vectors.copy()
    for label in np.unique(labels):
        deviations[labels == label] -= vectors[labels == label].mean(axis=0)
    return deviations


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-20))
