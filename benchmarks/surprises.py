"""Three shared conditions that resemble nothing in training. Don't design with them in mind."""

import numpy as np
from scipy import fft, signal

from idiovox.augmentation.seeds import Random
from idiovox.recording import SAMPLE_RATE
from training.writing import Distortion

FRAMES = {"fs": SAMPLE_RATE, "nperseg": 512, "noverlap": 384}
ENVELOPE_COEFFICIENTS = 36


def _excited_by(samples: np.ndarray, excitation: np.ndarray, tilt: float = 0) -> np.ndarray:
    """The speech's spectral envelope on another source, made `tilt` dB an octave brighter."""
    hertz, _, spectra = signal.stft(samples, **FRAMES)
    source = signal.stft(excitation.astype(np.float32), **FRAMES)[2]
    cepstra = fft.dct(np.log(np.abs(spectra) + 1e-8), axis=0)[:ENVELOPE_COEFFICIENTS]
    envelope = np.exp(fft.idct(cepstra, n=len(spectra), axis=0))
    envelope *= np.linalg.norm(spectra, axis=0) / np.linalg.norm(envelope, axis=0)
    envelope *= (hertz[:, None].clip(50, 2000) / 1000) ** (tilt / 6)
    return signal.istft(envelope * source, **FRAMES)[1][: len(samples)]


def whispered(samples: np.ndarray, rng: Random, _: object) -> np.ndarray:
    return _excited_by(samples, rng.standard_normal(len(samples)), tilt=5)


def monotone(samples: np.ndarray, *_: object) -> np.ndarray:
    """Everyone on one steady buzz of 125 Hz, as from an artificial larynx."""
    return _excited_by(samples, (np.arange(len(samples)) % (SAMPLE_RATE // 125) == 0))


def warbling(samples: np.ndarray, *_: object) -> np.ndarray:
    """A damaged tape: its speed swings by 12% twice a second, with a flutter on top."""
    time = np.arange(len(samples)) / SAMPLE_RATE
    speed = 1 + 0.12 * np.sin(2 * np.pi * 2.1 * time) + 0.04 * np.sin(2 * np.pi * 9 * time)
    fine = signal.resample_poly(samples, 4, 1)  # so that interpolating doesn't dull it
    return np.interp(4 * np.cumsum(speed), np.arange(len(fine)), fine)


SURPRISES: tuple[Distortion, ...] = (whispered, monotone, warbling)
