"""Within-speaker covariance normalisation (Hatch et al. 2006) for few, long vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from idiovox.runtime.stored import stored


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
        """Whiten by the within-speaker covariance plus `shrinkage` times its mean variance.

        Before that, each dimension is divided by its within-speaker deviation to the power
        `scaling`. The covariance is decomposed in the dual where that is smaller.
        """
        deviations = vectors.astype(np.float32)
        for speaker in np.unique(speakers):
            deviations[speakers == speaker] -= deviations[speakers == speaker].mean(axis=0)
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


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-20))
