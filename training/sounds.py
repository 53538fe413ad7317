"""Measured rooms, real noises and background voices, split into training and test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from idiovox.augmentation.seeds import Random
from idiovox.formats.audio.reading import read_audio
from idiovox.recording import SAMPLE_RATE

T = TypeVar("T")
CLIPS_IN_A_NOISE = 4


@dataclass(frozen=True)
class Sounds:
    """What a distortion may draw on. Where it finds no rooms, it imitates rooms and noises."""

    rooms: tuple[Path, ...] = ()
    noises: tuple[tuple[Path, ...], ...] = ()  # by class
    voices: tuple[Path, ...] = ()

    @classmethod
    def of(cls, data: Path, *, held_out: bool = False) -> Self:
        """Every third room and class of noise is held out: those are for tests alone."""
        rooms = sorted((data / "rooms").glob("*.flac"))
        noises = sorted((data / "noises").glob("*.opus"), key=lambda p: (noise_class(p), p))
        classes = [tuple(clips) for _, clips in groupby(noises, noise_class)]
        voices = tuple(sorted((data / "librispeech-clips").glob("*.opus")))
        return cls(_share(rooms, held_out), _share(classes, held_out), voices)

    def room(self, name: str) -> np.ndarray:
        return room_response({path.stem: path for path in self.rooms}[name])

    def noise(self, name: str) -> np.ndarray:
        return load({path.stem: path for clips in self.noises for path in clips}[name])

    def any_room(self, rng: Random, max_decay: float = np.inf) -> np.ndarray:
        rooms = [path for path in self.rooms if _decay_of(path) <= max_decay]
        return room_response(rooms[rng.integers(len(rooms))])

    def any_noise(self, rng: Random) -> np.ndarray:
        """A few clips of one class, end to end."""
        clips = self.noises[rng.integers(len(self.noises))]
        chosen = rng.choice(len(clips), CLIPS_IN_A_NOISE, replace=False)
        return np.concatenate([load(clips[index]) for index in chosen])

    def any_voices(self, rng: Random, count: int) -> list[np.ndarray]:
        return [load(self.voices[index]) for index in rng.choice(len(self.voices), count)]


def _share(items: Sequence[T], held_out: bool) -> tuple[T, ...]:
    return tuple(item for index, item in enumerate(items) if (index % 3 == 2) == held_out)


def noise_class(path: Path) -> str:
    """`rain` for rain-1-17367-A."""
    return path.stem.rsplit("-", 3)[0]


@cache
def load(path: Path) -> np.ndarray:
    """Samples of unit variance. They are shared between callers, and so read-only."""
    samples = read_audio(path)[:, 0]
    samples = samples / samples.std()
    samples.flags.writeable = False
    return samples


def room_response(path: Path) -> np.ndarray:
    """From the first arrival on, which in a large room is not the peak, so that timing is kept."""
    response = load(path)
    response = response[(np.abs(response) > 0.3 * np.abs(response).max()).argmax() :]
    return response / np.linalg.norm(response)


def decay_time(response: np.ndarray) -> float:
    """RT60 in seconds, from the fall of Schroeder's curve between -5 and -25 dB."""
    remaining = np.cumsum(response[::-1].astype(float) ** 2) / np.sum(response**2)
    return 3 * float(np.diff(np.searchsorted(remaining, [10**-2.5, 10**-0.5]))[0]) / SAMPLE_RATE


@cache
def _decay_of(path: Path) -> float:
    return decay_time(room_response(path))
