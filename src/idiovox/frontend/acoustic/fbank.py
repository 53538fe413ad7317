"""Kaldi's log mel filterbank, as speaker-embedding networks take it."""

from typing import Literal

import numpy as np

from idiovox.frontend.acoustic.spectrum import FFT_SIZE, HOP, WINDOW, to_mel, triangles
from idiovox.recording import SAMPLE_RATE

Convention = Literal["wespeaker", "3d-speaker"]

PRE_EMPHASIS = np.float32(0.97)
LOW_HERTZ = 20
RATES = (8000, SAMPLE_RATE)


def fbank(
    samples: np.ndarray,
    frames: np.ndarray,
    convention: Convention,
    bands: int,
    rate: int = SAMPLE_RATE,
) -> np.ndarray:
    """(frames, bands) less each band's mean, without dither. Frame t starts at t × 10 ms.

    The samples are at `rate`, one of RATES.
    """
    hop, window, fft_size = (size * rate // SAMPLE_RATE for size in (HOP, WINDOW, FFT_SIZE))
    block = samples.take(frames[:, None] * hop + np.arange(window), mode="clip")
    block -= block.mean(axis=1, keepdims=True)
    block -= PRE_EMPHASIS * np.c_[block[:, 0], block[:, :-1]]
    power = np.abs(np.fft.rfft(block * _scaled_window(convention, window), fft_size)) ** 2
    mels = to_mel(np.fft.rfftfreq(fft_size, 1 / rate))
    energies = power @ triangles(mels, LOW_HERTZ, rate / 2, bands)
    levels = np.log(energies.clip(np.finfo(np.float32).eps))
    return (levels - levels.mean(axis=0)).astype(np.float32)


def _scaled_window(convention: Convention, size: int) -> np.ndarray:
    """The window, times the full scale of the samples."""
    if convention == "wespeaker":
        return np.hamming(size) * 2**15
    return np.hanning(size) ** 0.85  # Povey's
