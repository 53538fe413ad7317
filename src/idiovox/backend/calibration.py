"""One system's scores as likelihood ratios, by the amount and the quality of the speech."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.backend.fusion import Fusion
from idiovox.backend.out_of_domain import OutOfDomainScale
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.runtime.stored import stored

# The percentage of held-out speech that counts as unusual, and how fast weight falls beyond it.
CAUTION_OF_SOUND = 0.5, 2.0
CAUTION_OF_WORDS = 1.5, 3.0  # word habits change with the kind of talk far more than voices do
OF_AMOUNT = 3


def side_information(measures: np.ndarray) -> np.ndarray:
    """Symmetric features from (trials, 2, measures). The first measure is the log amount.

    The first `OF_AMOUNT` features depend on it alone.
    """
    if not measures.shape[2]:
        return measures[:, 0]
    measures = np.nan_to_num(measures)
    # Two noisy estimates are compared, so their amounts combine harmonically.
    amount = -np.logaddexp(-measures[:, 0, 0], -measures[:, 1, 0])
    means, gaps = measures.mean(axis=1), np.abs(measures[:, 0] - measures[:, 1])
    return np.column_stack([amount, np.exp(-amount / 2), gaps, means[:, 1:]])


@stored("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    system: str
    amount: str  # the quality measure of how much the system had to go on
    measures: tuple[str, ...]  # side information, beginning with the amount; or none
    out_of_domain: OutOfDomainScale
    fusion: Fusion

    @classmethod
    def fit(cls, system: str, held_out: Validation, amount: str, measures: tuple[str, ...]) -> Self:
        held_out = held_out.take(~np.isnan(held_out.trials.scores[system]))
        trials = held_out.trials
        caution = CAUTION_OF_WORDS if amount == "log_words" else CAUTION_OF_SOUND
        amounts, found = trials.measures([amount])[..., 0], trials.out_of_domain[system]
        sides = amounts.ravel(), found.reshape(amounts.size, -1), ~held_out.is_shared.repeat(2)
        scale = OutOfDomainScale.fit(*sides, *caution)
        side = _side(trials.measures(measures), scale.standardise(amounts, found))
        scores = trials.scores[system][:, None]
        fusion = Fusion.fit(scores, held_out.is_target, side, held_out.weights, trusted=OF_AMOUNT)
        return cls(system, amount, measures, scale, fusion)

    def terms(self, trials: ScoredTrials) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's slope and offset: its ratio is slope × score + offset."""
        side = _side(trials.measures(self.measures), self.standardised(trials))
        slopes, offset = self.fusion.terms(side)
        return slopes[:, 0], offset

    def standardised(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2, measures) how far each side is from what is usual for its amount."""
        amounts = trials.measures([self.amount])[..., 0]
        return self.out_of_domain.standardise(amounts, trials.out_of_domain[self.system])


def _side(quality: np.ndarray, out_of_domain: np.ndarray) -> np.ndarray:
    return side_information(np.dstack([quality, out_of_domain]) if quality.size else quality)
