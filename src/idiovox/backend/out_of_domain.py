"""How far a recording lies from held-out speech of the same amount, by a system's own measures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.runtime.stored import stored
from idiovox.scorers.out_of_domain import OutOfDomain

# Only a surprisingly large distance or self-score is a reason for doubt.
ONE_SIDED = [OutOfDomain._fields.index(name) for name in ("distance", "self_score")]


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
        out_of_domain: np.ndarray,
        unusual_percent: float,
        strictness: float,
    ) -> Self:
        """`unusual_percent` of the sides, at either end, are not trusted in full."""
        count, design = out_of_domain.shape[1], np.vander(amounts, 3)
        curves, spreads, limits = np.full((3, count), np.nan), np.ones(count), np.zeros((2, count))
        for measure, values in enumerate(out_of_domain.T):
            if (known := ~np.isnan(values)).any():
                curves[:, measure] = np.linalg.lstsq(design[known], values[known], rcond=1e-6)[0]
                excess = (values - design @ curves[:, measure])[known]
                spreads[measure] = excess.std() + 1e-9
                ends = np.percentile(excess, [unusual_percent, 100 - unusual_percent])
                limits[:, measure] = ends / spreads[measure]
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

    def excess_self_score(self, standardised: np.ndarray) -> np.ndarray:
        """The score that both sides' unusual likeness to themselves could add to each trial."""
        self_score = OutOfDomain._fields.index("self_score")
        return self.spreads[self_score] * np.sqrt(
            standardised[..., self_score].clip(0).prod(axis=1)
        )
