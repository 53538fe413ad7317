"""The guard against a pool that holds more than one person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.backend.guards.base import Guard
from idiovox.backend.trials import ScoredTrials
from idiovox.runtime.stored import stored


@stored("pool-guard")
@dataclass(frozen=True)
class PoolGuard(Guard):
    """A pool resembles everyone in it, so its ratio stands only if most of it agrees.

    It also holds the settings by which a model makes its pools.
    """

    label = "a pool whose recordings answer differently"
    opposition: float = 2.0  # the ratio the other way at which nothing is left of a pool's
    odd_ratio: float = 4.0  # times the pool's size: the ratio against a recording that makes it odd
    session_distance: float = 1.2  # dB between long-term spectra, up to which they are one session

    def limit(self, trials: ScoredTrials, name: str, llrs: np.ndarray) -> np.ndarray:
        if trials.majority is None:
            return llrs
        at_least, at_most = np.nan_to_num(trials.majority).T
        against = np.where(llrs > 0, -at_least, at_most)
        return llrs * np.interp(against, [0, np.log(self.opposition)], [1, 0])

    def sentence(self, trial: ScoredTrials, sides: Sequence[str], touched: Sequence[str]) -> str:
        return (
            "taken one by one, half or more of the pooled recordings point the other way, "
            f"so {'the ratio' if 'overall' in touched else 'the ratio of ' + ', '.join(touched)} "
            "was held back"
        )
