"""Loops to play behind speech: drums, music and mains buzz."""

from functools import cache

import numpy as np
from scipy import signal

from idiovox.augmentation.seeds import Random
from idiovox.recording import SAMPLE_RATE

MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def times(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE


def add_at(loop: np.ndarray, seconds: float, sound: np.ndarray) -> None:
    """What rings on past the end is heard at the start, so the loop has no seam."""
    loop[(round(seconds * SAMPLE_RATE) + np.arange(len(sound))) % len(loop)] += sound


def drum_loop(rng: Random, tempo: float) -> np.ndarray:
    """Two bars of a random kit, at `tempo` beats a minute."""
    time, step = times(0.4), 60 / tempo / 4

    def hiss(low: float) -> np.ndarray:
        high_pass = signal.butter(2, low, "highpass", fs=SAMPLE_RATE)
        return signal.lfilter(*high_pass, rng.standard_normal(len(time)))

    def struck(sound: np.ndarray, shortest: float, longest: float) -> np.ndarray:
        return sound * np.exp(-time / rng.uniform(shortest, longest))

    falling = rng.uniform(45, 75) + rng.uniform(60, 160) * np.exp(-time / 0.03)
    kick = struck(np.sin(2 * np.pi * np.cumsum(falling) / SAMPLE_RATE), 0.05, 0.12)
    shell = np.sin(2 * np.pi * rng.uniform(160, 260) * time)
    snare = struck(0.4 * shell + 0.5 * hiss(rng.uniform(400, 1800)), 0.04, 0.1)
    hat = struck(0.35 * hiss(rng.uniform(4000, 6500)), 0.01, 0.05)
    loop = np.zeros_like(times(32 * step))
    # Each drum has its regular steps, and a chance of a lighter stroke on any other.
    for sound, period, first, chance in (kick, 8, 0, 0.2), (snare, 8, 4, 0.1), (hat, 2, 0, 0.3):
        for number in range(32):
            if number % period == first:
                add_at(loop, number * step, sound)
            elif rng.random() < chance:
                add_at(loop, number * step, 0.6 * sound)
    return loop


def music_loop(rng: Random, tempo: float, decay: float) -> np.ndarray:
    """Eight bars of chords under a melody. Notes die in `decay` seconds: plucked, or held."""
    beat, key = 60 / tempo, rng.uniform(100, 190)
    partials = rng.uniform(0.3, 1, 10) / np.arange(1, 11) ** rng.uniform(0.8, 1.6)

    @cache
    def note(degree: int, seconds: float) -> np.ndarray:
        time, hertz = times(seconds), key * 2 ** (degree // 7 + MAJOR_SCALE[degree % 7] / 12)
        tone = sum(
            level * np.sin(2 * np.pi * number * hertz * time)
            for number, level in enumerate(partials, 1)
            if number * hertz < SAMPLE_RATE / 2
        )
        return tone * np.exp(-time / decay) * (np.minimum(time, seconds - time) / 0.01).clip(0, 1)

    loop = np.zeros_like(times(32 * beat))
    for bar, root in enumerate(rng.choice([0, 1, 3, 4, 5], 8)):
        chord = np.sum([note(root + up, 2 * beat) for up in (0, 2, 4)], axis=0)
        for start in (4 * bar, 4 * bar + 2):
            add_at(loop, start * beat, chord / 2)
    for number, degree in enumerate(rng.integers(7, 15, 64)):
        if rng.random() < 0.7:
            add_at(loop, number * beat / 2, note(degree, beat / 2))
    return loop


def mains_buzz(rng: Random, hertz: int) -> np.ndarray:
    """One second, which holds whole periods."""
    numbers = np.arange(1, 4000 // hertz)[:, None]
    levels = rng.uniform(0.2, 1, numbers.shape) / numbers ** rng.uniform(0.5, 1)
    phases = numbers * hertz * times(1) + rng.random(numbers.shape)
    return (levels * np.sin(2 * np.pi * phases)).sum(axis=0)
