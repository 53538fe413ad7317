"""Whole conditions of recording, each with random settings. One seed gives one channel."""

from collections.abc import Callable
from functools import partial

import numpy as np
import soxr

from idiovox.augmentation import disguises, effects, synthesis
from idiovox.augmentation.seeds import Random
from idiovox.recording import SAMPLE_RATE

Distortion = Callable[[np.ndarray, Random], np.ndarray]

MU, MU_LAW_STEPS = 255, 127


def telephone(samples: np.ndarray, rng: Random) -> np.ndarray:
    """A small room, noise and a handset, at 8 kHz in 8 bits."""
    samples = effects.reverberate(samples, rng, max_decay=0.55, min_direct=4)
    samples = effects.mix(samples, effects.background(rng), rng.uniform(8, 30))
    low, high = rng.uniform(100, 450), rng.uniform(2800, 3800)
    samples = effects.equalise(samples, rng, low, high, ripple=rng.uniform(1, 6))
    if rng.random() < 0.6:
        samples = effects.overdrive(samples, rng)
    narrow = effects.normalised(soxr.resample(samples, SAMPLE_RATE, effects.NARROW_RATE))
    codes = np.rint(np.log1p(MU * np.abs(narrow)) / np.log1p(MU) * MU_LAW_STEPS)
    decoded = np.sign(narrow) * np.expm1(codes / MU_LAW_STEPS * np.log1p(MU)) / MU
    return soxr.resample(decoded, effects.NARROW_RATE, SAMPLE_RATE)


def room(samples: np.ndarray, rng: Random) -> np.ndarray:
    """A noisy room and a microphone."""
    samples = effects.reverberate(samples, rng, max_decay=1.0, min_direct=-6)
    samples = effects.mix(samples, effects.background(rng), rng.uniform(5, 30))
    low, high = rng.uniform(30, 250), rng.uniform(4500, 9000)
    return effects.equalise(samples, rng, low, high, ripple=rng.uniform(1, 5))


def shift(samples: np.ndarray, rng: Random) -> np.ndarray:
    """Pitch moves by up to 5 semitones. The formants follow it, or move by themselves."""
    semitones = rng.uniform(-5, 5)
    formant_factor = 2 ** (semitones / 12) if rng.random() < 0.5 else np.exp(rng.uniform(-0.2, 0.2))
    return disguises.shift(samples, semitones, formant_factor)


def _transposed(samples: np.ndarray, _: Random, semitones: float) -> np.ndarray:
    return disguises.shift(samples, semitones, 2 ** (semitones / 12))


def _over_a_beat(samples: np.ndarray, rng: Random) -> np.ndarray:
    return effects.mix(samples, synthesis.drum_loop(rng, tempo=104), snr=6)


def _recorded_call(samples: np.ndarray, rng: Random) -> np.ndarray:
    return telephone(room(samples, rng), rng)


# Each copy gets its own settings of these.
OWN: dict[str, Distortion] = {
    "telephone": telephone,
    "room": room,
    "warp": disguises.warp,
    "shift": shift,
}
# Each of these is one device, which many speakers share.
SHARED: dict[str, tuple[Distortion, ...]] = {
    "shared shift": (partial(_transposed, semitones=-5.5), partial(_transposed, semitones=5.5)),
    "shared sound": (_over_a_beat, _recorded_call),
}
