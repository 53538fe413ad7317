"""The distortions that the systems learn from. Each copy gets its own setting, and keeps time."""

import numpy as np

from idiovox.augmentation import disguises
from idiovox.augmentation.seeds import Random
from training import channels
from training.sounds import Sounds
from training.writing import Distortion


def warp(samples: np.ndarray, rng: Random, sounds: Sounds) -> np.ndarray:
    if rng.random() < 0.25:
        samples = channels.room(samples, rng, sounds, mild=True)
    return disguises.warp(samples, rng)


def shift(samples: np.ndarray, rng: Random, sounds: Sounds) -> np.ndarray:
    samples = disguises.shift(samples, rng.uniform(-5, 5), np.exp(rng.uniform(-0.2, 0.2)))
    return channels.room(samples, rng, sounds, mild=True) if rng.random() < 0.25 else samples


DISTORTIONS: dict[str, Distortion] = {
    "telephone": channels.telephone,
    "room": channels.room,
    "warp": warp,
    "shift": shift,
    "file": channels.saved,
}
SEVERE = ("telephone", "room", "warp", "shift")
