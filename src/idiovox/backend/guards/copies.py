"""The guard against weighing a stretch of speech against itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.backend.guards.base import Fused, Guard
from idiovox.backend.trials import ScoredTrials
from idiovox.runtime.stored import stored

COPY = "one recording is a copy of the other, whole or in part"


@stored("copy-guard")
@dataclass(frozen=True)
class CopyGuard(Guard):
    """A copy is like its original whoever speaks, so no answer and no system gives it a ratio."""

    label = "a copy, or the same recording on both sides"
    always = True

    def limit(self, fused: Fused) -> dict[str, np.ndarray]:
        if (copied := fused.trials.copied) is None:
            return {}
        return {name: np.where(copied, np.nan, llrs) for name, llrs in fused.llrs.items()}

    def sentence(self, trial: ScoredTrials, sides: Sequence[str], touched: Sequence[str]) -> str:
        return COPY
