"""A learned metric: the directions in which sources differ most among vectors of one type."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

RIDGE = 1e-4  # of the mean variance


@dataclass(frozen=True, eq=False)
class Scatter:
    """Sums of squares for each type, split by cause. The last three are (types, size, size)."""

    counts: np.ndarray
    means: np.ndarray
    within_batches: np.ndarray
    between_batches: np.ndarray  # of one source
    between_sources: np.ndarray

    @classmethod
    def of(cls, batches: Iterable[tuple[str, np.ndarray, np.ndarray]], type_count: int) -> Self:
        """Each batch is a source's name, some vectors and their types. There must be one."""
        sources: dict[str, np.ndarray] = {}
        squares, batch_squares = np.zeros(()), np.zeros(())
        for source, vectors, types in batches:
            groups = [vectors[types == kind].astype(float) for kind in range(type_count)]
            totals = np.array([[len(group), *group.sum(axis=0)] for group in groups])
            squares = squares + np.array([group.T @ group for group in groups])
            batch_squares = batch_squares + _squares_of_means(totals)
            sources[source] = sources.get(source, 0) + totals
        source_squares = sum(map(_squares_of_means, sources.values()))
        totals = np.sum(list(sources.values()), axis=0)
        counts, sums = np.hsplit(totals, [1])
        return cls(
            counts=counts.ravel(),
            means=sums / counts.clip(1),
            within_batches=squares - batch_squares,
            between_batches=batch_squares - source_squares,
            between_sources=source_squares - _squares_of_means(totals),
        )

    def shared_metric(self, dimensions: int) -> np.ndarray:
        """(size, dimensions) one projection for all types, which keeps distances' usual size."""
        within = (self.within_batches + self.between_batches).sum(axis=0) / self.counts.sum()
        projection = discriminants(self.between_sources.sum(axis=0), within, dimensions)
        return projection * np.sqrt(np.trace(within) / projection.shape[1])

    def metrics(self, dimensions: int, batch_weight: float, pooling: float) -> np.ndarray:
        """(types, size, dimensions) a projection for each type.

        Variation between one source's batches counts `batch_weight` times, as more vectors don't
        average it away. Each type's scatter is blended with `pooling` vectors' worth of all types'.
        """

        def blended(scatter: np.ndarray) -> np.ndarray:
            pooled = scatter.sum(axis=0) / self.counts.sum()
            return (scatter + pooling * pooled) / (self.counts + pooling)[:, None, None]

        within = blended(self.within_batches + batch_weight * self.between_batches)
        return discriminants(blended(self.between_sources), within, dimensions)


def discriminants(between: np.ndarray, within: np.ndarray, dimensions: int) -> np.ndarray:
    """Fisher's discriminants as columns, best first, scaled to unit variance within classes."""
    variances, axes = np.linalg.eigh(within)
    floor = RIDGE * variances.mean(axis=-1, keepdims=True) + 1e-12
    wccn = axes / np.sqrt(np.maximum(variances, floor))[..., None, :]
    directions = np.linalg.eigh(wccn.mT @ between @ wccn)[1]
    return wccn @ directions[..., ::-1][..., :dimensions]


def _squares_of_means(totals: np.ndarray) -> np.ndarray:
    """n × the mean's outer product, from rows that hold n and then the sum."""
    counts, sums = np.hsplit(totals, [1])
    scaled = sums / np.sqrt(counts.clip(1))
    return scaled[:, :, None] * scaled[:, None, :]
