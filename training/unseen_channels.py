"""Odd channels that no system is trained on. They teach the calibration what a surprise costs."""

from collections.abc import Callable

import numpy as np
from scipy import signal

from idiovox.augmentation.disguises import refilter
from idiovox.recording import SAMPLE_RATE
from training import channels


def _effect(*arguments: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda samples: channels.sox_effect(samples, arguments)


def _coded(*coding: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda samples: channels.without_delay(channels.through_sox(samples, *coding), samples)


def _mistuned(samples: np.ndarray) -> np.ndarray:
    """Single-sideband radio, 70 Hz off."""
    turn = np.exp(2j * np.pi * 70 * np.arange(len(samples)) / SAMPLE_RATE)
    return (signal.hilbert(samples) * turn).real.astype(np.float32)


def _denoised(samples: np.ndarray) -> np.ndarray:
    """An eager noise suppressor, which leaves holes in the spectrum."""
    return refilter(samples, lambda power: 0.01 + (power > np.percentile(power[::7], 70, axis=0)))


def _crushed(samples: np.ndarray) -> np.ndarray:
    """Few bits, and a low rate with no filter against aliasing."""
    step = samples.std() / 3
    return (np.rint(samples[::3] / step) * step).repeat(3)[: len(samples)]


def _lossy(samples: np.ndarray) -> np.ndarray:
    """One packet in eight is lost."""
    arrived = np.random.default_rng(0).random(len(samples) // 320 + 1) > 1 / 8
    return samples * arrived.repeat(320)[: len(samples)]


EFFECTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mistuned": _mistuned,
    "denoised": _denoised,
    "crushed": _crushed,
    "lossy": _lossy,
    "dithered": _effect("rate", "6000", "dither", "-p", "5", "rate", "16000"),
    "adpcm": _coded("-t", "vox"),
    "flanged": _effect("flanger", "2", "4", "40", "90", "1.5"),
    "chorused": _effect("chorus", "0.6", "0.9", "35", "0.7", "0.8", "3", "-t"),
    "echoed": _effect("echo", "0.7", "0.7", "110", "0.4"),
    "compressed": _effect("compand", "0.005,0.08", "-80,-60,-50,-15,0,-8"),
    "muffled": _effect("lowpass", "700", "lowpass", "1100"),
    "megaphone": _effect("highpass", "700", "overdrive", "28", "lowpass", "2600"),
}
