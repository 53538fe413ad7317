"""Logistic fusion (Shriberg et al., 2005, section 2.8), guided by side information."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.backend.logistic import balanced
from idiovox.runtime.stored import stored


@stored("fusion")
@dataclass(frozen=True, eq=False)
class Fusion:
    """A weighted sum of scores plus an offset. No weight is ever negative.

    The weights and the offset are functions of each trial's side information, which is
    standardised and held to the range seen in training. With none, this is the paper's combiner.
    """

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    slopes: np.ndarray  # (1 + side information, scores), before the softplus
    offsets: np.ndarray  # (1 + side information,)

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        is_target: np.ndarray,
        side: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        *,
        caution: float = 1e-2,
        trusted: int = 0,
    ) -> Self:
        """Minimise Cllr on (trials, scores), less `caution` times the squared side coefficients.

        The first `trusted` side features are hardly held back: unlike the rest, they can't stand
        in for a speaker. NaN scores add nothing to their trial.
        """
        from scipy.optimize import minimize
        from scipy.special import expit

        side = np.zeros((len(scores), 0)) if side is None else side
        low, high = np.percentile(side, [0.5, 99.5], axis=0).reshape(2, -1)
        held = side.clip(low, high)
        scaling = low, high, held.mean(axis=0), held.std(axis=0) + 1e-6
        design, scores = _design(side, *scaling), np.nan_to_num(scores)
        signs = np.where(is_target, 1.0, -1.0)
        masses = balanced(is_target, weights)
        # Platt's soft labels: a few trials that happen to separate can't justify a steep slope.
        doubts = 1 / (2 + np.where(is_target, is_target.sum(), (~is_target).sum()))
        penalties = np.r_[caution / 200, np.full(side.shape[1], caution)][:, None]
        penalties[1 : 1 + trusted] /= 100

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            parameters = flat.reshape(design.shape[1], -1)
            linear = design @ parameters
            margins = signs * ((_softplus(linear[:, 1:]) * scores).sum(axis=1) + linear[:, 0])
            pull = (masses * signs * (doubts - expit(-margins)))[:, None]
            gradient = design.T @ np.hstack([pull, pull * scores * expit(linear[:, 1:])])
            cost = (
                masses @ (_softplus(-margins) + doubts * margins)
                + (penalties * parameters**2).sum()
            )
            return cost, (gradient + 2 * penalties * parameters).ravel()

        start = np.zeros((design.shape[1], 1 + scores.shape[1]))
        best = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B").x.reshape(start.shape)
        return cls(*scaling, best[:, 1:], best[:, 0])

    def terms(self, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's weights, (trials, scores), and its offset."""
        design = _design(side, self.low, self.high, self.mean, self.spread)
        return _softplus(design @ self.slopes), design @ self.offsets

    def apply(self, scores: np.ndarray, side: np.ndarray | None = None) -> np.ndarray:
        """Natural-log likelihood ratios; NaN where every score is."""
        weights, offset = self.terms(np.zeros((len(scores), 0)) if side is None else side)
        fused = np.nansum(weights * scores, axis=1) + offset
        return np.where(np.isnan(scores).all(axis=1), np.nan, fused)


def _design(
    side: np.ndarray, low: np.ndarray, high: np.ndarray, mean: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    return np.column_stack([np.ones(len(side)), (side.clip(low, high) - mean) / spread])


def _softplus(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
