"""Telling when two analyses come from one stretch of speech, which says nothing of the speaker."""

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.acoustic.spectrum import BAND_MELS, to_mel

MIN_SHARED_FRAMES = 2 * FRAME_RATE
MAX_CHECKED_FRAMES = 10 * FRAME_RATE
MIN_LIKENESS = 0.15  # unrelated speech stays under 0.07; Opus at 8 kbit/s leaves 0.17 or more
TELEPHONE_BANDS = np.flatnonzero((to_mel(300) < BAND_MELS) & (to_mel(3400) > BAND_MELS))


def is_copy(a: Analysis, b: Analysis) -> bool:
    """Whether they share 2 s of speech or more, in any coding, at any gain and at any offset.

    Two readings of one text are no copies. Transcripts alone are when their words are the same.
    """
    if not (a.has_audio or b.has_audio):
        return len(a.words) > 0 and np.array_equal(a.words, b.words)
    return likeness(a, b) >= MIN_LIKENESS


def likeness(a: Analysis, b: Analysis) -> float:
    """Line the two up by loudness, then correlate the fine grain of their spectra, -1 to 1.

    A practised speaker can repeat a rhythm, but not the grain. Only speech frames count, so two
    people selected from one conversation share nothing.
    """
    ours, theirs = _inner_frames(a), _inner_frames(b)
    if min(len(ours), len(theirs)) < MIN_SHARED_FRAMES:
        return 0.0
    lag = _best_lag(_ripple(a, ours), _ripple(b, theirs))
    shared = np.intersect1d(ours, theirs + lag, assume_unique=True)
    if len(shared) < MIN_SHARED_FRAMES:
        return 0.0
    shared = shared[:: len(shared) // MAX_CHECKED_FRAMES + 1]
    first, second = _grain(a, shared), _grain(b, shared - lag)
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))


def _inner_frames(analysis: Analysis) -> np.ndarray:
    frames = analysis.speech_frames
    return frames[(frames >= 2) & (frames < len(analysis.energy) - 2)]


def _detail(track: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """How far each of these frames stands out from those 20 ms before and after it."""
    before, now, after = (track[frames + step].astype(np.float32) for step in (-2, 0, 2))
    return now - (before + after) / 2


def _ripple(analysis: Analysis, frames: np.ndarray) -> np.ndarray:
    """(3, frames) the high-passed loudness, its square, and where there is speech."""
    rows = np.zeros((3, frames[-1] + 1))
    ripple = np.tanh(_detail(analysis.energy, frames) / 2)  # so that no few bursts decide
    rows[:, frames] = ripple, ripple**2, np.ones(len(frames))
    return rows


def _best_lag(first: np.ndarray, second: np.ndarray) -> int:
    """The delay of `second` at which their correlation is least likely to be chance."""
    size = 1 << (first.shape[1] + second.shape[1]).bit_length()
    ours, theirs = np.fft.rfft(first, size), np.fft.rfft(second, size).conj()
    sums = np.fft.irfft(ours[[0, 1, 2, 2]] * theirs[[0, 2, 1, 2]], size)
    lags = np.flatnonzero(sums[3] > MIN_SHARED_FRAMES - 0.5)
    if not len(lags):
        return 0
    products, our_power, their_power, counts = sums[:, lags]
    correlations = products / np.sqrt(np.abs(our_power * their_power) + 1e-6)
    lag = int(lags[np.argmax(np.arctanh(correlations.clip(0, 0.99)) * np.sqrt(counts))])
    return lag if lag < first.shape[1] else lag - size


def _grain(analysis: Analysis, frames: np.ndarray) -> np.ndarray:
    return np.diff(_detail(analysis.spectrum, frames)[:, TELEPHONE_BANDS], 2).ravel()
