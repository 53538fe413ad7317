"""Guards that shrink a system's log ratio before it is fused."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.backend.guards.base import Guard, SystemRatio
from idiovox.backend.trials import ScoredTrials
from idiovox.runtime.stored import stored


@stored("out-of-domain-guard")
@dataclass(frozen=True)
class OutOfDomainGuard(Guard):
    label = "speech unlike the training data"
    min_factor: float = 0.02  # below it the system abstains

    def shrinkage(self, trials: ScoredTrials, system: SystemRatio) -> np.ndarray:
        return np.where(system.in_domain < self.min_factor, np.nan, system.in_domain)

    def sentence(self, trial: ScoredTrials, sides: Sequence[str], touched: Sequence[str]) -> str:
        if list(touched) == ["words"] and len(trial.scored_systems()) > 1:
            return "word habits got little or no weight, as the model learned them on other talk"
        names = ", ".join(touched)
        return f"this speech is unlike the training data, so less or no weight went to: {names}"


@stored("shared-text-guard")
@dataclass(frozen=True)
class SharedTextGuard(Guard):
    """One text can make strangers alike, but not unlike."""

    label = "shared text"
    same_text: float = 0.5  # the share of phrases at which two texts count as one
    voice_weight: float = 0.5  # what is then left of likeness of voice; of style, nothing is

    def shrinkage(self, trials: ScoredTrials, system: SystemRatio) -> np.ndarray:
        sameness = (trials.shared_text / self.same_text).clip(max=1)
        lost = 1 if system.is_style else 1 - self.voice_weight
        return np.where(system.llrs > 0, 1 - lost * sameness, 1)

    def sentence(self, trial: ScoredTrials, sides: Sequence[str], touched: Sequence[str]) -> str:
        return "the recordings share their text, so similarity was discounted"


@stored("language-guard")
@dataclass(frozen=True)
class LanguageGuard(Guard):
    """Next to English, any two speakers of another language talk alike, and unlike themselves.

    A model whose calibration has met other languages does without it.
    """

    label = "another language"
    foreign_share: float = 0.5  # of a side's speech, at which style abstains
    voice_weight: float = 0.5  # what is then left of voice

    def doubts(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2) from 0 to 1."""
        shares = np.nan_to_num(trials.measures(["foreign_share"])[..., 0])
        return (shares / self.foreign_share).clip(max=1)

    def shrinkage(self, trials: ScoredTrials, system: SystemRatio) -> np.ndarray:
        doubt = self.doubts(trials).max(axis=1)
        if system.is_style:
            return np.where(doubt < 1, 1 - doubt, np.nan)
        return 1 - (1 - self.voice_weight) * doubt

    def sentence(self, trial: ScoredTrials, sides: Sequence[str], touched: Sequence[str]) -> str:
        (doubts,) = self.doubts(trial)
        names = " and ".join(name for name, doubt in zip(sides, doubts, strict=True) if doubt)
        return (
            f"{names}: it doesn't sound like English, or is too unclear to tell, "
            f"so style got {'no' if doubts.max() == 1 else 'less'} weight"
            f"{' and voice less' if self.voice_weight < 1 else ''}"
        )
