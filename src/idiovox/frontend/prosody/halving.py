"""The log-normal tied mixture of Sönmez et al.: a speaker's pitch range, and the octave errors."""

from dataclasses import dataclass

import numpy as np

HALVED, TRUE, DOUBLED = range(3)
OFFSETS = np.array([[-12.0], [0.0], [12.0]])  # semitones
CELL = 0.1  # semitones; fitting a histogram makes the cost independent of the recording's length
MIN_SPREAD = 0.5
ITERATIONS = 15


@dataclass(frozen=True, eq=False)
class TiedMixture:
    """Three Gaussians over semitones, an octave apart, that share one standard deviation."""

    centre: float
    spread: float
    weights: np.ndarray

    def posteriors(self, semitones: np.ndarray) -> np.ndarray:
        """(3, frames) the probability that each value is halved, true or doubled."""
        exponents = -0.5 * ((semitones - self.centre - OFFSETS) / self.spread) ** 2
        joint = self.weights[:, None] * np.exp(exponents - exponents.max(axis=0))
        return joint / joint.sum(axis=0)


def fit_tied_mixture(semitones: np.ndarray) -> TiedMixture:
    """Expectation maximisation from the median. With no values, the centre is NaN."""
    weights = np.array([0.05, 0.9, 0.05])
    if not len(semitones):
        return TiedMixture(np.nan, np.nan, weights)
    median = float(np.partition(semitones, len(semitones) // 2)[len(semitones) // 2])
    cells = np.rint((semitones - median) / CELL).astype(np.intp)
    shares = np.bincount(cells - cells.min()) / len(cells)
    values = median + CELL * (np.arange(len(shares)) + cells.min())
    corrected = values - OFFSETS

    mixture = TiedMixture(median, 3.0, weights)
    for _ in range(ITERATIONS):
        mass = mixture.posteriors(values) * shares
        centre = np.vdot(mass, corrected)
        spread = np.sqrt(np.vdot(mass, (corrected - centre) ** 2))
        mixture = TiedMixture(centre, max(spread, MIN_SPREAD), mass.sum(axis=1) + 1e-6)
    return mixture
