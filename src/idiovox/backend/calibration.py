"""One system's scores as likelihood ratios, shrunk where the speech is unlike the background."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from idiovox.backend.fusion import Fusion
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.stored import stored

UNUSUAL_PERCENT = 0.5  # of held-out speech at either end, which is not trusted in full
WORDS_STRICTNESS = 3.0  # word habits change with the kind of talk far more than voices do
OF_AMOUNT = 3
LEAST_SHARED_IMPOSTORS = 200
USUAL_CHANNEL_PERCENT = 97
LEAST_TRUST = 0.02  # below it the system abstains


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


@stored("novelty-scale")
@dataclass(frozen=True, eq=False)
class NoveltyScale:
    """How far a recording lies from held-out speech of the same amount, by each measure."""

    amounts: tuple[float, float]  # the range of log amounts seen
    curves: np.ndarray  # (3, measures) polynomials from the log amount to the usual value
    spreads: np.ndarray
    limits: np.ndarray  # (2, measures) the usual range, in spreads
    strictness: float

    @classmethod
    def fit(cls, amounts: np.ndarray, novelty: np.ndarray, strictness: float) -> Self:
        design = np.vander(amounts, 3)
        curves = np.linalg.lstsq(design, novelty, rcond=1e-6)[0]
        excess = novelty - design @ curves
        spreads = excess.std(axis=0) + 1e-9
        unusual = UNUSUAL_PERCENT * strictness
        limits = np.percentile(excess / spreads, [unusual, 100 - unusual], axis=0)
        limits[0, 0] = -np.inf  # the first measure is a distance, and being close is no surprise
        return cls(
            (float(amounts.min()), float(amounts.max())), curves, spreads, limits, strictness
        )

    def standardise(self, amounts: np.ndarray, novelty: np.ndarray) -> np.ndarray:
        usual = amounts.clip(*self.amounts)[..., None] ** np.array([2, 1, 0]) @ self.curves
        return (novelty - usual) / self.spreads

    def trust(self, standardised: np.ndarray) -> np.ndarray:
        """From 1 to 0, by the stranger of (trials, 2, measures) sides."""
        beyond = np.abs(standardised - standardised.clip(*self.limits))
        return np.exp(-self.strictness * beyond.max(axis=(1, 2)))


@stored("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    system: str
    amount: str  # the circumstance that measures how much the system had to go on
    measures: tuple[str, ...]  # side information, beginning with the amount; or none
    novelty: NoveltyScale
    channel: str | None  # the system that measures a shared channel
    inflation: np.ndarray  # what such a channel adds to a score, at the least and most amount
    fusion: Fusion | None = None  # None only while it is being fitted
    usual_channel: float = 0.0  # the level up to which a shared channel goes undiscounted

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
        scores, novelty = trials.scores[system], trials.novelty[system].reshape(-1, 2)
        strictness = WORDS_STRICTNESS if amount == "log_words" else 1.0
        scale = NoveltyScale.fit(trials.measures([amount]).ravel(), novelty, strictness)
        partial = cls(system, amount, measures, scale, channel, np.zeros(2))

        shares, shared = partial._by_amount(trials), partial.shared_channel(trials)
        if np.sum(held_out.same_channel[scored] & ~is_target) >= LEAST_SHARED_IMPOSTORS:
            # Only impostors show what a channel adds: one speaker's recordings often share one.
            design = np.hstack([shared[:, None] * shares, shares, -shares])[~is_target]
            partial = replace(partial, inflation=nnls(design, scores[~is_target])[0][:2])
        elif channel:
            # With nothing to learn from, a channel odder than a speaker's own may explain it all.
            ours, theirs = (
                np.linalg.lstsq(shares[k], scores[k])[0] for k in (is_target, ~is_target)
            )
            usual = float(np.percentile(shared[is_target], USUAL_CHANNEL_PERCENT))
            partial = replace(partial, inflation=(ours - theirs).clip(0), usual_channel=usual)
        corrected = scores - partial._correction(trials)
        fusion = Fusion.fit(corrected[:, None], is_target, partial._side(trials), trusted=OF_AMOUNT)
        return replace(partial, fusion=fusion)

    def terms(self, trials: ScoredTrials) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's slope and offset: its ratio is slope × score + offset."""
        assert self.fusion
        slopes, offset = self.fusion.terms(self._side(trials))
        return slopes[:, 0], offset - slopes[:, 0] * self._correction(trials)

    def trust(self, trials: ScoredTrials) -> np.ndarray:
        """The factor by which novelty shrinks the ratio; NaN where nothing is left."""
        trust = self.novelty.trust(self._novelty(trials))
        return np.where(trust < LEAST_TRUST, np.nan, trust)

    def shared_channel(self, trials: ScoredTrials) -> np.ndarray:
        absent = np.zeros(len(trials.shared_text))
        shared = np.nan_to_num(trials.scores.get(self.channel or "", absent))
        return (shared - self.usual_channel).clip(0) / max(1 - self.usual_channel, 0.1)

    def _novelty(self, trials: ScoredTrials) -> np.ndarray:
        amounts = trials.measures([self.amount])[..., 0]
        return self.novelty.standardise(amounts, trials.novelty[self.system])

    def _side(self, trials: ScoredTrials) -> np.ndarray:
        known = trials.measures(self.measures)
        return side_information(
            np.dstack([known, self._novelty(trials)]) if self.measures else known
        )

    def _by_amount(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2) weights of the least and the most amount."""
        amounts = trials.measures([self.amount])[..., 0].min(axis=1)
        share = np.interp(np.nan_to_num(amounts), self.novelty.amounts, [0, 1])
        return np.column_stack([1 - share, share])

    def _correction(self, trials: ScoredTrials) -> np.ndarray:
        return self.shared_channel(trials) * (self._by_amount(trials) @ self.inflation)
