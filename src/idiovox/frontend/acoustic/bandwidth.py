"""The band that a recording has, and the speech sounds that lie outside it."""

from collections.abc import Sequence

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.acoustic.spectrum import BAND_MELS, to_mel
from idiovox.phones import IS_FRICATIVE

NARROW_HIGH_BAND_RATIO = -33  # dB
MAX_FRAMES = 2000


def band_ratios(analysis: Analysis) -> tuple[float, float]:
    """The speech's level above 4.5 kHz and below 200 Hz, in dB against the telephone band."""
    frames = analysis.speech_frames
    spectrum = analysis.spectrum[frames[:: len(frames) // MAX_FRAMES + 1]]
    level = 10 / np.log(10) * spectrum.mean(axis=0, dtype=np.float64)

    def band(low: float, high: float) -> float:
        return level[(to_mel(low) < BAND_MELS) & (to_mel(high) > BAND_MELS)].mean()

    middle = band(400, 3000)
    return band(4500, 7000) - middle, band(0, 200) - middle


def phones_in_band(analyses: Sequence[Analysis]) -> np.ndarray:
    """For each phone, whether these recordings carry it. A telephone line loses the fricatives."""
    high_bands = (band_ratios(each)[0] for each in analyses if len(each.phones))
    return ~IS_FRICATIVE | any(ratio >= NARROW_HIGH_BAND_RATIO for ratio in high_bands)
