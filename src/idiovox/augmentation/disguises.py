"""Random changes of the voice that keep the timing: warps, and shifts of pitch and formants."""

from collections.abc import Callable

import numba
import numpy as np
import soxr
from scipy import fft

from idiovox.recording import SAMPLE_RATE

WINDOW, HOP = 512, 128
RADIANS = np.linspace(0, np.pi, WINDOW // 2 + 1)


def refilter(samples: np.ndarray, gains: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Multiply each short-time spectrum by `gains(power)`, keeping the frame's energy."""
    window = np.sin(np.pi * (np.arange(WINDOW) + 0.5) / WINDOW).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, WINDOW), WINDOW)[::HOP]
    spectra = fft.rfft(frames * window)
    power = np.abs(spectra) ** 2 + np.float32(1e-12)
    factors = gains(power)
    factors *= np.sqrt(power.sum(axis=1) / (power * factors**2).sum(axis=1))[:, None]
    pieces = (fft.irfft(spectra * factors) * window).reshape(len(frames), -1, HOP)
    output = np.zeros((len(frames) + pieces.shape[1], HOP), np.float32)
    for part in range(pieces.shape[1]):
        output[part : part + len(frames)] += pieces[:, part]
    return output.ravel()[WINDOW : WINDOW + len(samples)]


def warp_envelope(samples: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """Move the spectral envelope at each of RADIANS to `moved`; the harmonics stay."""
    source = np.rint(np.interp(RADIANS, moved, np.arange(len(RADIANS)))).astype(int)

    def gains(power: np.ndarray) -> np.ndarray:
        cepstrum = fft.dct(np.log(power) / 2)
        envelope = fft.idct(cepstrum[:, :36], n=len(RADIANS))
        return np.exp(np.clip(envelope[:, source] - envelope, -5, 5))

    return refilter(samples, gains)


def warp_poles(
    samples: np.ndarray, order: int, move: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Move the resonances of an all-pole model and keep their widths, as anonymisers do."""
    lag = np.abs(np.subtract.outer(np.arange(order), np.arange(order)))

    def gains(power: np.ndarray) -> np.ndarray:
        correlation = fft.irfft(power[::2].astype(np.float64))[:, : order + 1]
        correlation[:, 0] *= 1 + 1e-6
        weights = np.linalg.solve(correlation[:, lag], correlation[:, 1:, None])[..., 0]
        companion = np.zeros((len(weights), order, order))
        companion[:, 0], companion[:, 1:, :-1] = weights, np.eye(order - 1)
        poles = np.linalg.eigvals(companion)
        angles = np.angle(poles)
        moved = np.abs(poles) * np.exp(1j * np.sign(angles) * move(np.abs(angles)))
        polynomial = np.eye(1, order + 1, dtype=complex).repeat(len(poles), axis=0)
        for pole in np.where(poles.imag == 0, poles, moved).T:
            polynomial[:, 1:] -= pole[:, None] * polynomial[:, :-1]
        before = np.abs(fft.rfft(np.c_[np.ones(len(weights)), -weights], WINDOW))
        ratio = before / (np.abs(fft.rfft(polynomial.real, WINDOW)) + 1e-12)
        return ratio.astype(np.float32).repeat(2, axis=0)[: len(power)]

    return refilter(samples, gains)


def warp(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A power law around a random pivot, on the poles or, with a random bend, on the envelope."""
    pivot, power = rng.uniform(0.6, 1.3), rng.uniform(0.45, 1.0)
    if rng.random() < 0.6:
        order = 2 * int(rng.integers(7, 12))
        return warp_poles(samples, order, lambda angle: pivot * (angle / pivot) ** power)
    bend = rng.uniform(-0.12, 0.12) * np.sin(RADIANS * rng.integers(1, 5))
    return warp_envelope(samples, pivot * ((RADIANS + bend).clip(0) / pivot) ** (power + 0.25))


def shift(samples: np.ndarray, semitones: float, formant_factor: float) -> np.ndarray:
    """Stretch time, resample back to raise the whole spectrum, then put the formants in place."""
    factor = 2 ** (semitones / 12)
    raised = soxr.resample(_stretch(samples, factor), SAMPLE_RATE * factor, SAMPLE_RATE)
    raised = np.pad(raised, (0, WINDOW))[: len(samples)]
    return warp_envelope(raised, RADIANS * formant_factor / factor)


@numba.njit(cache=True, fastmath=True)
def _stretch(samples: np.ndarray, factor: float) -> np.ndarray:
    """Waveform-similarity overlap-add (Verhelst and Roelands 1993)."""
    size, step, reach = 384, 192, 110
    margin = np.zeros(2 * size + reach, np.float32)
    padded = np.concatenate((margin, samples, margin))
    window = np.sin(np.pi * np.arange(size) / size) ** 2
    output = np.zeros(int(len(samples) * factor) + 2 * size, np.float32)
    previous = len(margin) - 2 * step
    for target in range(0, len(output) - size, step):
        ideal = len(margin) + int(target / factor) - step
        natural = padded[previous + step : previous + step + size]
        best = np.float32(-np.inf)
        for start in range(ideal - reach, min(ideal + reach, len(padded) - size - step)):
            candidate, match = padded[start : start + size], np.float32(0)
            for i in range(size):
                match += natural[i] * candidate[i]
            if match > best:
                best, previous = match, start
        output[target : target + size] += padded[previous : previous + size] * window
    return output[step:]
