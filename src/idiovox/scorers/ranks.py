"""Rank normalisation (Shriberg et al., 2005, section 2.5.3)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from idiovox.runtime.stored import stored

BLOCK_FEATURES = 4096


@stored("rank-table")
@dataclass(frozen=True, eq=False)
class RankTable:
    """A matrix of background vectors, kept as the sorted non-zero values of each feature."""

    size: int  # the number of vectors
    starts: np.ndarray  # (features + 1,) where each feature's values begin
    values: np.ndarray  # float32
    owners: np.ndarray  # the vector from which each value came

    @classmethod
    def of(cls, background: np.ndarray) -> Self:
        values, owners, counts = [], [], [np.zeros(1, int)]
        for start in range(0, background.shape[1], BLOCK_FEATURES):
            block = np.ascontiguousarray(background[:, start : start + BLOCK_FEATURES].T, "float32")
            order = block.argsort(axis=1)
            block = np.take_along_axis(block, order, axis=1)
            kept = block != 0
            values.append(block[kept])
            owners.append(order[kept].astype(np.min_scalar_type(len(background))))
            counts.append(kept.sum(axis=1))
        starts = np.concatenate(counts).cumsum()
        return cls(len(background), starts, np.concatenate(values), np.concatenate(owners))

    def background(self) -> np.ndarray:
        """The matrix that the table was made of."""
        features = np.arange(len(self.starts) - 1, dtype=np.int32)
        matrix = np.zeros((self.size, len(features)), np.float32)
        matrix[self.owners, np.repeat(features, np.diff(self.starts))] = self.values
        return matrix

    def ranks(self, vectors: np.ndarray) -> np.ndarray:
        """For each value of (vectors, features), the share of the background that lies below it.

        A count of zero therefore stays zero.
        """
        if vectors.shape[1] != len(self.starts) - 1:
            raise ValueError(f"expected {len(self.starts) - 1} features, got {vectors.shape[1]}")
        return _ranks(self.size, self.starts, self.values, np.ascontiguousarray(vectors, "float32"))


@njit(cache=True, nogil=True)
def _ranks(size: int, starts: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    ranks = np.zeros(vectors.shape, np.float32)
    for feature in range(vectors.shape[1]):
        first, count = starts[feature], starts[feature + 1] - starts[feature]
        signed = count > 0 and values[first] < 0
        for row in range(len(vectors)):
            value = vectors[row, feature]
            if value <= 0 and not signed:
                continue
            # A binary search with no branch on the data.
            low, span = first, count
            while span > 0:
                half = (span + 1) // 2
                low += half * (values[low + half - 1] < value)
                span -= half
            ranks[row, feature] = (low - first + (size - count) * (value > 0)) / size
    return ranks
