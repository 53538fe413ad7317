"""How far a recording lies from held-out speech of the same amount, by a system's own measures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.runtime.stored import stored
from idiovox.scorers.out_of_domain import DISTANCE, SELF_SCORE

# Only a surprisingly large distance or self-score is a reason for doubt.
ONE_SIDED = [DISTANCE, SELF_SCORE]


@stored("novelty-scale")
@dataclass(frozen=True, eq=False)
class OutOfDomainScale:
    """A measure that is NaN, here or throughout training, counts as usual."""

    amounts: tuple[float, float]  # the range of log amounts seen
    curves: np.ndarray  # (3, measures) polynomials from the log amount to the usual value
    spreads: np.ndarray
    limits: np.ndarray  # (2, measures) the usual range, in spreads
    strictness: float

    @classmethod
    def fit(
        cls,
        amounts: np.ndarray,
        measures: np.ndarray,
        is_ordinary: np.ndarray,
        unusual_percent: float,
        strictness: float,
    ) -> Self:
        """The ordinary sides set the scale. Of all, `unusual_percent` at either end are shrunk."""
        count, design = measures.shape[1], np.vander(amounts, 3)
        curves, spreads, limits = np.full((3, count), np.nan), np.ones(count), np.zeros((2, count))
        for index, values in enumerate(measures.T):
            if (usual := is_ordinary & ~np.isnan(values)).any():
                curves[:, index] = np.linalg.lstsq(design[usual], values[usual], rcond=1e-6)[0]
                excess = values - design @ curves[:, index]
                spreads[index] = excess[usual].std() + 1e-9
                ends = np.nanpercentile(excess, [unusual_percent, 100 - unusual_percent])
                limits[:, index] = ends / spreads[index]
        limits[0, ONE_SIDED] = -np.inf
        seen = float(amounts.min()), float(amounts.max())
        return cls(seen, curves, spreads, limits, strictness)

    def standardise(self, amounts: np.ndarray, out_of_domain: np.ndarray) -> np.ndarray:
        usual = amounts.clip(*self.amounts)[..., None] ** np.array([2, 1, 0]) @ self.curves
        return np.nan_to_num((out_of_domain - usual) / self.spreads)

    def shrinkage(self, standardised: np.ndarray) -> np.ndarray:
        """From 1 to 0, by the stranger of (trials, 2, measures) sides."""
        beyond = np.abs(standardised - standardised.clip(*self.limits))
        return np.exp(-self.strictness * beyond.max(axis=(1, 2)))
