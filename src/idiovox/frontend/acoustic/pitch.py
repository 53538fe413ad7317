"""Raw pitch: peaks of a flattened autocorrelation, joined by dynamic programming (Boersma 1993)."""

import numba
import numpy as np
import soxr

from idiovox.analysis import FRAME_RATE
from idiovox.recording import SAMPLE_RATE

LOW_HERTZ, HIGH_HERTZ = 55, 550
RATE, WINDOW, FFT_SIZE = 8000, 360, 768
HOP = RATE // FRAME_RATE
BLOCK = 512  # frames at a time
CANDIDATES = 5

# Dividing by the spectral envelope keeps a strong formant, or a telephone's missing bass, from
# passing for the pitch.
ENVELOPE_BINS = 31
FLATTENING = 0.9
TAPER_HERTZ = 1000
WINDOW_CORRECTION = 0.4  # power of the taper of long lags that is undone

VOICING_THRESHOLD = 0.35
OCTAVE_COST = 0.02  # for each higher octave, since flattening favours short lags
JUMP_COST = 0.7  # an octave
SWITCH_COST = 0.25  # between voiced and unvoiced
QUIET = -19  # dB below the loudest frame nearby, where echo and hum would pass for voice


def track_pitch(samples: np.ndarray, frames: int) -> np.ndarray:
    """Hz for each frame, and 0 where it is unvoiced."""
    from scipy.fft import irfft, rfft
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    narrow = np.pad(soxr.resample(samples, SAMPLE_RATE, RATE), ((WINDOW - HOP) // 2, WINDOW))
    windows = np.lib.stride_tricks.sliding_window_view(narrow, WINDOW)[::HOP][:frames]
    window = np.hanning(WINDOW).astype(np.float32)
    lags = RATE // LOW_HERTZ + 2
    fading = irfft(np.abs(rfft(window, FFT_SIZE)) ** 2)[:lags]
    correction = (fading / fading[0]) ** -WINDOW_CORRECTION
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    taper = ((hertz > LOW_HERTZ) / (1 + (hertz / TAPER_HERTZ) ** 3)).astype(np.float32)

    pitches, strengths = np.ones((2, frames, CANDIDATES + 1), np.float32)
    levels = np.empty(frames)
    for start in range(0, frames, BLOCK):
        block = slice(start, start + BLOCK)
        power = np.abs(rfft(windows[block] * window, FFT_SIZE)) ** 2
        levels[block] = 10 * np.log10(power @ taper + 1e-12)
        envelope = np.abs(uniform_filter1d(power, ENVELOPE_BINS, axis=1))
        envelope += 1e-4 * envelope.max(axis=1, keepdims=True) + 1e-12
        correlation = irfft(power * taper * envelope**-FLATTENING)[:, :lags]
        correlation = correlation * correction / (correlation[:, :1] + 1e-20)
        _find_peaks(correlation, pitches[block, 1:], strengths[block, 1:])
    too_quiet = (maximum_filter1d(levels, 3 * FRAME_RATE) + QUIET - levels).clip(0)
    strengths[:, 0] = VOICING_THRESHOLD + too_quiet / 20
    path = _best_path(np.log2(pitches), strengths)
    return np.where(path > 0, pitches[np.arange(frames), path], 0).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _find_peaks(correlation: np.ndarray, pitches: np.ndarray, strengths: np.ndarray) -> None:
    strengths[:] = -10
    for frame in range(len(correlation)):
        for lag in range(RATE // HIGH_HERTZ, correlation.shape[1] - 1):
            before, peak = correlation[frame, lag - 1], correlation[frame, lag]
            after = correlation[frame, lag + 1]
            if peak > 0.05 and peak > before and peak >= after:
                offset = (after - before) / (2 * (2 * peak - before - after))
                hertz = RATE / (lag + offset)
                height = peak + offset * (after - before) / 4 - OCTAVE_COST * np.log2(hertz / 150)
                weakest = strengths[frame].argmin()
                if height > strengths[frame, weakest]:
                    pitches[frame, weakest], strengths[frame, weakest] = hertz, height


@numba.njit(cache=True, nogil=True)
def _best_path(octaves: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """The candidate chosen in each frame; candidate 0 is unvoiced."""
    frames, count = strengths.shape
    scores, previous = np.zeros((frames, count)), np.zeros((frames, count), np.int8)
    for frame in range(frames):
        for now in range(count):
            best = -np.inf if frame else 0.0
            for before in range(count if frame else 0):
                if now and before:
                    cost = JUMP_COST * abs(octaves[frame, now] - octaves[frame - 1, before])
                else:
                    cost = SWITCH_COST if now != before else 0.0
                if scores[frame - 1, before] - cost > best:
                    best, previous[frame, now] = scores[frame - 1, before] - cost, before
            scores[frame, now] = best + strengths[frame, now]
    path, chosen = np.empty(frames, np.int64), scores[-1].argmax()
    for frame in range(frames - 1, -1, -1):
        path[frame], chosen = chosen, previous[frame, chosen]
    return path
