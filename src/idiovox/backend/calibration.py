"""One system's scores as likelihood ratios, by the amount and the quality of the speech."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from idiovox.backend.fusion import Fusion
from idiovox.backend.out_of_domain import OutOfDomainScale
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.runtime.stored import stored
from idiovox.scorers.out_of_domain import DISTANCE, SELF_SCORE

# The percentage of held-out speech that counts as unusual, and how fast weight falls beyond it.
CAUTION_OF_SOUND = 0.5, 2.0
CAUTION_OF_WORDS = 1.5, 3.0  # word habits change with the kind of talk far more than voices do
OF_AMOUNT = 3
USUAL_CHANNEL = 0.02  # the score of a shared channel that ordinary pairs seldom pass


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
    # The system that measures a shared channel, or "". None if no sign of sharing was learned.
    sharing: str | None = field(default=None, kw_only=True)

    @classmethod
    def fit(
        cls, system: str, held_out: Validation, amount: str, measures: tuple[str, ...], channel: str
    ) -> Self:
        """`channel` is the system that measures a shared channel, if there is one."""
        # Without strangers who share something, the signs of sharing would point to a true pair.
        sharing = channel if held_out.has_shared else None
        held_out = held_out.take(~np.isnan(held_out.trials.scores[system]))
        trials = held_out.trials
        caution = CAUTION_OF_WORDS if amount == "log_words" else CAUTION_OF_SOUND
        amounts, found = trials.measures([amount])[..., 0], trials.out_of_domain[system]
        sides = amounts.ravel(), found.reshape(amounts.size, -1), ~held_out.is_shared.repeat(2)
        scale = OutOfDomainScale.fit(*sides, *caution)
        signs, side = _side(trials, measures, scale.standardise(amounts, found), sharing)
        fusion = Fusion.fit(
            trials.scores[system][:, None],
            held_out.is_target,
            np.hstack([signs, side]),
            held_out.weights,
            trusted=signs.shape[1] + OF_AMOUNT,
        )
        return cls(system, amount, measures, scale, fusion, sharing=sharing)

    def terms(self, trials: ScoredTrials) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's slope and offset: its ratio is slope × score + offset."""
        side = _side(trials, self.measures, self.standardised(trials), self.sharing)
        slopes, offset = self.fusion.terms(np.hstack(side))
        return slopes[:, 0], offset

    def standardised(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2, measures) how far each side is from what is usual for its amount."""
        amounts = trials.measures([self.amount])[..., 0]
        return self.out_of_domain.standardise(amounts, trials.out_of_domain[self.system])

    def familiarity(self, trials: ScoredTrials) -> np.ndarray:
        """Side information of the amount, and of the sides' distances from the background."""
        distances = self.standardised(trials)[..., [DISTANCE]]
        return side_information(np.dstack([trials.measures([self.amount]), distances]))


def _side(
    trials: ScoredTrials, measures: tuple[str, ...], out_of_domain: np.ndarray, sharing: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The signs of shared circumstances, and the rest of the side information."""
    quality = trials.measures(measures)
    side = side_information(np.dstack([quality, out_of_domain]) if measures else quality)
    if sharing is None:
        return side[:, :0], side
    # Both are near 0 in ordinary pairs, which therefore don't pay for what shared ones teach.
    channel = trials.scores_or_zero(sharing) / USUAL_CHANNEL
    self_scores = out_of_domain[..., SELF_SCORE].clip(0).prod(axis=1)
    signs = np.log1p(np.column_stack([channel, self_scores]))
    amount = np.nan_to_num(np.log(trials.seconds))[:, None] - 1
    return np.hstack([signs, signs * amount]), side
