"""One system's scores as likelihood ratios, shrunk where the speech is unlike the background."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from idiovox.backend.fusion import Fusion
from idiovox.backend.out_of_domain import OutOfDomainScale
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.runtime.stored import stored

# The percentage of held-out speech that counts as unusual, and how fast trust falls beyond it.
CAUTION_OF_SOUND = 0.5, 2.0
CAUTION_OF_WORDS = 1.5, 3.0  # word habits change with the kind of talk far more than voices do
OF_AMOUNT = 3
MIN_SHARED_IMPOSTORS = 200
USUAL_CHANNEL_PERCENT = 97
STEEPNESS = 10  # a channel that measures 0.08 already adds half of what one can
# Strangers who sound alike seem to share more of a channel, so least squares credits it with too
# much; and with too little of the ceiling, which is noisy. These factors won on unseen channels.
REGRESSION_FACTORS = 0.7, 0.7, 1.3, 1.3
SELF_SCORE_SHARES = 0.3, 1.0  # of an extra ceiling that is the channel's, where we can't learn it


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
    amount: str  # the circumstance that measures how much the system had to go on
    measures: tuple[str, ...]  # side information, beginning with the amount; or none
    out_of_domain: OutOfDomainScale
    channel: str | None  # the system that measures a shared channel
    # What such a channel adds to a score at the least and most amount, then the same for each
    # unit of extra ceiling. A channel that makes strangers alike makes each more like themselves.
    inflation: np.ndarray
    fusion: Fusion | None = None  # None only while it is being fitted
    usual_channel: float = 0.0  # the level up to which a shared channel goes undiscounted
    steepness: float = 0.0  # 0 discounts in proportion to the level; more does so sooner

    @classmethod
    def fit(
        cls,
        system: str,
        held_out: Validation,
        amount: str,
        measures: tuple[str, ...],
        channel: str | None,
    ) -> Self:
        from scipy.optimize import nnls

        scored = ~np.isnan(held_out.trials.scores[system])
        trials, is_target = held_out.trials.take(scored), held_out.is_target[scored]
        scores, sides = (
            trials.scores[system],
            trials.out_of_domain[system].reshape(2 * scored.sum(), -1),
        )
        caution = CAUTION_OF_WORDS if amount == "log_words" else CAUTION_OF_SOUND
        scale = OutOfDomainScale.fit(trials.measures([amount]).ravel(), sides, *caution)
        partial = cls(system, amount, measures, scale, channel, np.zeros(4))

        shares = partial._by_amount(trials)
        if np.sum(held_out.same_channel[scored] & ~is_target) >= MIN_SHARED_IMPOSTORS:
            # Only impostors show what a channel adds: one speaker's recordings often share one.
            partial = replace(partial, steepness=STEEPNESS)
            design = np.hstack([partial._inflating(trials), shares, -shares])[~is_target]
            inflation = nnls(design, scores[~is_target])[0][:4] * REGRESSION_FACTORS
            partial = replace(partial, inflation=inflation)
        elif channel:
            # With nothing to learn from, a channel odder than a speaker's own may explain it all.
            ours, theirs = (
                np.linalg.lstsq(shares[k], scores[k])[0] for k in (is_target, ~is_target)
            )
            usual = np.percentile(partial.shared_channel(trials)[is_target], USUAL_CHANNEL_PERCENT)
            inflation = np.r_[(ours - theirs).clip(0), SELF_SCORE_SHARES]
            partial = replace(partial, inflation=inflation, usual_channel=float(usual))
        corrected = scores - partial._correction(trials)
        fusion = Fusion.fit(corrected[:, None], is_target, partial._side(trials), trusted=OF_AMOUNT)
        return replace(partial, fusion=fusion)

    def terms(self, trials: ScoredTrials) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's slope and offset: its ratio is slope × score + offset."""
        assert self.fusion
        slopes, offset = self.fusion.terms(self._side(trials))
        return slopes[:, 0], offset - slopes[:, 0] * self._correction(trials)

    def in_domain(self, trials: ScoredTrials) -> np.ndarray:
        return self.out_of_domain.shrinkage(self._out_of_domain(trials))

    def shared_channel(self, trials: ScoredTrials) -> np.ndarray:
        absent = np.zeros(len(trials.shared_text))
        shared = np.nan_to_num(trials.scores.get(self.channel or "", absent))
        return (shared - self.usual_channel).clip(0) / max(1 - self.usual_channel, 0.1)

    def _out_of_domain(self, trials: ScoredTrials) -> np.ndarray:
        amounts = trials.measures([self.amount])[..., 0]
        return self.out_of_domain.standardise(amounts, trials.out_of_domain[self.system])

    def _side(self, trials: ScoredTrials) -> np.ndarray:
        known = trials.measures(self.measures)
        return side_information(
            np.dstack([known, self._out_of_domain(trials)]) if self.measures else known
        )

    def _by_amount(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2) weights of the least and the most amount."""
        amounts = trials.measures([self.amount])[..., 0].min(axis=1)
        share = np.interp(np.nan_to_num(amounts), self.out_of_domain.amounts, [0, 1])
        return np.column_stack([1 - share, share])

    def _inflating(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 4) what each of `inflation` is multiplied by."""
        level = self.shared_channel(trials)
        weight = level * (1 + self.steepness) / (1 + self.steepness * level)
        shares = weight[:, None] * self._by_amount(trials)
        extra = self.out_of_domain.excess_self_score(self._out_of_domain(trials))
        return np.hstack([shares, shares * extra[:, None]])

    def _correction(self, trials: ScoredTrials) -> np.ndarray:
        return self._inflating(trials) @ self.inflation
