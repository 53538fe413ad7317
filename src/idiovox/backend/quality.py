"""What the calibration knows of a speaker's recordings: how much there is, and how good it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.acoustic.music import notes_in_pauses
from idiovox.frontend.acoustic.spectrum import BAND_MELS, to_mel
from idiovox.frontend.text.normalisation import FILLERS
from idiovox.frontend.text.phonotactics import foreign_share


class QualityMeasures(NamedTuple):
    """Those of sound are NaN for a transcript alone."""

    log_seconds: float
    log_recordings: float
    dynamic_range: float  # dB from the quietest frames to the loudest
    high_band_ratio: float  # dB above 4.5 kHz, against the telephone band; low on a narrow line
    low_band_ratio: float  # the same below 200 Hz
    share_in_words: float
    foreign_share: float
    notes_in_pauses: float
    log_words: float
    has_fillers: float


OF_SOUND = QualityMeasures._fields[:6]
OF_WORDS = ("log_words", "log_recordings", "has_fillers")


def quality_measures(analyses: Sequence[Analysis]) -> QualityMeasures:
    words = np.concatenate([analysis.words for analysis in analyses])
    log_recordings = np.log(len(analyses))
    of_words = np.log(max(len(words), 1)), float(np.isin(words, FILLERS).sum() > 0.005 * len(words))
    spoken = [analysis for analysis in analyses if analysis.speech_seconds]
    if not spoken:
        return QualityMeasures._make([np.nan, log_recordings, *[np.nan] * 6, *of_words])
    seconds = [analysis.speech_seconds for analysis in spoken]
    quality = np.average([_quality(analysis) for analysis in spoken], axis=0, weights=seconds)
    return QualityMeasures._make([np.log(sum(seconds)), log_recordings, *quality, *of_words])


def _quality(analysis: Analysis) -> tuple[float, ...]:
    frames = analysis.speech_frames
    quiet, loud = np.percentile(analysis.energy[frames], [3, 97])
    spectrum = analysis.spectrum[frames[:: len(frames) // 2000 + 1]]
    level = 10 / np.log(10) * spectrum.mean(axis=0, dtype=np.float64)

    def band(low: float, high: float) -> float:
        return level[(to_mel(low) < BAND_MELS) & (to_mel(high) > BAND_MELS)].mean()

    middle = band(400, 3000)
    high_band_ratio, low_band_ratio = band(4500, 7000) - middle, band(0, 200) - middle
    shares = analysis.share_in_words, foreign_share(analysis), notes_in_pauses(analysis)
    return loud - quiet, high_band_ratio, low_band_ratio, *shares
