"""Kaldi's log mel filterbank, as speaker-embedding networks take it."""

from typing import Literal

import numpy as np

from idiovox.frontend.acoustic.spectrum import FFT_SIZE, HOP, WINDOW, to_mel, triangles
from idiovox.recording import SAMPLE_RATE

Convention = Literal["wespeaker", "3d-speaker"]

PRE_EMPHASIS = np.float32(0.97)
LOW_HERTZ = 20
# The window, times the full scale of the samples.
_WINDOWS = {
    "wespeaker": np.hamming(WINDOW) * 2**15,
    "3d-speaker": np.hanning(WINDOW) ** 0.85,  # Povey's
}


def fbank(
    samples: np.ndarray, frames: np.ndarray, convention: Convention, bands: int
) -> np.ndarray:
    """(frames, bands) less each band's mean, without dither. Frame t starts at sample t × HOP."""
    block = samples.take(frames[:, None] * HOP + np.arange(WINDOW), mode="clip")
    block -= block.mean(axis=1, keepdims=True)
    block -= PRE_EMPHASIS * np.c_[block[:, 0], block[:, :-1]]
    power = np.abs(np.fft.rfft(block * _WINDOWS[convention], FFT_SIZE)) ** 2
    mels = to_mel(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE))
    energies = power @ triangles(mels, LOW_HERTZ, SAMPLE_RATE / 2, bands)
    levels = np.log(energies.clip(np.finfo(np.float32).eps))
    return (levels - levels.mean(axis=0)).astype(np.float32)
