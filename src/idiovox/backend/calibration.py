"""One system's scores as likelihood ratios, shrunk where the speech is unlike the background."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.backend.fusion import Fusion
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.stored import stored

UNUSUAL_PERCENT = 0.5  # of held-out speech at either end, which is not trusted in full
LEAST_TRUST = 0.02  # below it the system abstains


def side_information(measures: np.ndarray) -> np.ndarray:
    """Symmetric features from (trials, 2, measures). The first measure is the log amount."""
    if not measures.shape[2]:
        return measures[:, 0]
    measures = np.nan_to_num(measures)
    # Two noisy estimates are compared, so their amounts combine harmonically.
    amount = -np.logaddexp(-measures[:, 0, 0], -measures[:, 1, 0])
    means, gaps = measures.mean(axis=1), np.abs(measures[:, 0] - measures[:, 1])
    return np.column_stack([amount, np.exp(-amount / 2), means[:, 1:], gaps])


@stored("novelty-scale")
@dataclass(frozen=True, eq=False)
class NoveltyScale:
    """How far a recording lies from held-out speech of the same amount, by each measure."""

    amounts: tuple[float, float]  # the range of log amounts seen
    curves: np.ndarray  # (3, measures) polynomials from the log amount to the usual value
    spreads: np.ndarray
    limits: np.ndarray  # (2, measures) the usual range, in spreads

    @classmethod
    def fit(cls, amounts: np.ndarray, novelty: np.ndarray) -> Self:
        design = np.vander(amounts, 3)
        curves = np.linalg.lstsq(design, novelty, rcond=1e-6)[0]
        excess = novelty - design @ curves
        spreads = excess.std(axis=0) + 1e-9
        limits = np.percentile(excess / spreads, [UNUSUAL_PERCENT, 100 - UNUSUAL_PERCENT], axis=0)
        return cls((float(amounts.min()), float(amounts.max())), curves, spreads, limits)

    def standardise(self, amounts: np.ndarray, novelty: np.ndarray) -> np.ndarray:
        usual = amounts.clip(*self.amounts)[..., None] ** np.array([2, 1, 0]) @ self.curves
        return (novelty - usual) / self.spreads

    def trust(self, standardised: np.ndarray) -> np.ndarray:
        """From 1 to 0, by the stranger of (trials, 2, measures) sides."""
        beyond = np.abs(standardised - standardised.clip(*self.limits))
        return np.exp(-beyond.max(axis=(1, 2)))


@stored("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    system: str
    amount: str  # the circumstance that measures how much the system had to go on
    measures: tuple[str, ...]  # side information, beginning with the amount; or none
    novelty: NoveltyScale
    fusion: Fusion

    @classmethod
    def fit(cls, system: str, held_out: Validation, amount: str, measures: tuple[str, ...]) -> Self:
        scored = ~np.isnan(held_out.trials.scores[system])
        trials = held_out.trials.take(scored)
        scale = NoveltyScale.fit(trials.measures([amount]).ravel(), trials.novelty[system].reshape(-1, 2))
        side, _ = _side_and_trust(trials, system, amount, measures, scale)
        fusion = Fusion.fit(trials.scores[system][:, None], held_out.is_target[scored], side)
        return cls(system, amount, measures, scale, fusion)

    def terms(self, trials: ScoredTrials) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's slope, offset and trust: its ratio is trust × (slope × score + offset)."""
        side, trust = _side_and_trust(trials, self.system, self.amount, self.measures, self.novelty)
        slopes, offset = self.fusion.terms(side)
        return slopes[:, 0], offset, np.where(trust < LEAST_TRUST, np.nan, trust)


def _side_and_trust(
    trials: ScoredTrials, system: str, amount: str, measures: tuple[str, ...], scale: NoveltyScale
) -> tuple[np.ndarray, np.ndarray]:
    novelty = scale.standardise(trials.measures([amount])[..., 0], trials.novelty[system])
    known = np.dstack([trials.measures(measures), novelty]) if measures else trials.measures([])
    return side_information(known), scale.trust(novelty)
