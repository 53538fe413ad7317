"""How high a voice is: a smoothed histogram of its pitch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.analysis import Analysis
from idiovox.errors import InputError
from idiovox.runtime.stored import stored
from idiovox.systems.base import ConversationSide, Representation

MIN_VOICED_FRAMES = 20


@stored("pitch-level")
@dataclass(frozen=True)
class PitchSettings(Representation):
    """It learns nothing from the background, so it is its own representation."""

    low_hertz: float = 50
    high_hertz: float = 500
    step: float = 0.5  # semitones between bins
    smoothing: float = 1.0  # semitones; the standard deviation of the Gaussian kernel

    def __post_init__(self) -> None:
        if not (0 < self.low_hertz < self.high_hertz and min(self.step, self.smoothing) >= 0.05):
            raise InputError(
                "The pitch settings need 0 < low_hertz < high_hertz, "
                "and a step and smoothing of at least 0.05 semitones."
            )

    @property
    def _bins(self) -> int:
        return int(12 * np.log2(self.high_hertz / self.low_hertz) / self.step) + 2

    def fit(self, sides: Sequence[ConversationSide]) -> Self:
        return self

    def statistics(self, analysis: Analysis) -> np.ndarray | None:
        """Voiced frames in each bin; a frame is shared between the two nearest."""
        hertz = analysis.pitch[analysis.speech_frames].astype(np.float64)
        hertz = np.clip(hertz[hertz > 0], self.low_hertz, self.high_hertz)
        if len(hertz) < MIN_VOICED_FRAMES:
            return None
        upper_share, below = np.modf(12 * np.log2(hertz / self.low_hertz) / self.step)
        bins = np.concatenate([below, below + 1]).astype(np.intp)
        shares = np.concatenate([1 - upper_share, upper_share])
        return np.bincount(bins, shares, self._bins).astype(np.float32)

    def vector(self, statistics: np.ndarray) -> np.ndarray:
        """Square roots of shares, so that the cosine of two is their Bhattacharyya coefficient."""
        semitones = np.arange(self._bins) * self.step
        kernel = np.exp(-0.5 * (np.subtract.outer(semitones, semitones) / self.smoothing) ** 2)
        smoothed = kernel @ statistics
        return np.sqrt(smoothed / smoothed.sum()).astype(np.float32)

    def parts(self) -> tuple[Sequence[str], np.ndarray]:
        return ("pitch height",), np.zeros(self._bins, np.intp)
