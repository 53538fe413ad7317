"""Conditions that several readers share. They teach the calibration that alike is not the same.

A device is one fixed setting of a kind, shared by readers of one sex.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import soxr

from idiovox.augmentation import disguises, effects, synthesis
from idiovox.augmentation.seeds import Random, seeded
from idiovox.recording import SAMPLE_RATE
from training import channels, distortions
from training.sounds import Sounds
from training.unseen_channels import EFFECTS
from training.writing import Distortion, Row, unchanged

Devices = dict[str, dict[str, Distortion]]  # by sex, then by name


def sox(effect: str) -> Distortion:
    return lambda samples, *_: channels.sox_whole(samples, effect.split())


def speed(factor: float) -> Distortion:
    return lambda samples, *_: soxr.resample(samples, SAMPLE_RATE * factor, SAMPLE_RATE)


def in_room(name: str) -> Distortion:
    return lambda samples, _, sounds: effects.convolve(samples, sounds.room(name))


def behind(make_loop: Callable[..., np.ndarray], snr: float, **settings: float) -> Distortion:
    return lambda samples, rng, _: effects.mix(samples, make_loop(rng, **settings), snr)


def _shifted(semitones: float) -> Distortion:
    return lambda samples, *_: disguises.shift(samples, semitones, 2 ** (semitones / 12))


def _machine(name: str, snr: float) -> Distortion:
    return lambda samples, _, sounds: effects.mix(samples, sounds.noise(name), snr)


def _talk(
    samples: np.ndarray, rng: Random, sounds: Sounds, talkers: int, snr: float, loudspeaker: bool
) -> np.ndarray:
    """People talking across the room, or one announcement over and over."""
    talk = effects.reverberate(np.concatenate(sounds.any_voices(rng, talkers)), rng, 0.9, 0)
    if loudspeaker:
        talk = effects.overdrive(effects.equalise(talk, rng, 350, 3500, 5), rng)
    return effects.mix(samples, talk, snr)


def _imitated(distortion: Distortion) -> Distortion:
    """Without measured rooms, so that leaving out `hall` leaves no hall in a line."""
    return lambda samples, rng, sounds: distortion(samples, rng, replace(sounds, rooms=()))


def _effects(names: Iterable[str]) -> dict[str, Distortion]:
    return {name: lambda samples, *_, name=name: EFFECTS[name](samples) for name in names}


_beat = partial(behind, synthesis.drum_loop)
_music = partial(behind, synthesis.music_loop)
_buzz = partial(behind, synthesis.mains_buzz)
_telephone = _imitated(channels.telephone)

SHARED: dict[str, Devices] = {
    # Two ways of shifting, so that the traces of one program aren't what is learned.
    "pitch": {
        "m": {"down6.5": _shifted(-6.5), "up3.5": sox("pitch 350")},
        "f": {"up7": _shifted(7), "down4": sox("pitch -400")},
    },
    "speed": {
        "m": {"0.82": speed(0.82), "1.18": speed(1.18)},
        "f": {"0.72": speed(0.72), "1.3": speed(1.3)},
    },
    "beat": {
        "m": {"88": _beat(5, tempo=88), "140": _beat(11, tempo=140)},
        "f": {"100": _beat(13, tempo=100), "128": _beat(6, tempo=128)},
    },
    "music": {
        "m": {"plucked": _music(7, tempo=112, decay=0.25), "held": _music(13, tempo=72, decay=4)},
        "f": {"plucked": _music(12, tempo=132, decay=0.4), "held": _music(8, tempo=90, decay=2)},
    },
    "hum": {
        "m": {"50": _buzz(5, hertz=50), "motor": _machine("chainsaw-1-64398-B", 10)},
        "f": {"120": _buzz(9, hertz=120), "motor": _machine("chainsaw-1-47250-A", 6)},
    },
    "talk": {
        "m": {
            "people": partial(_talk, talkers=3, snr=14, loudspeaker=False),
            "announcement": partial(_talk, talkers=1, snr=9, loudspeaker=True),
        },
        "f": {
            "people": partial(_talk, talkers=2, snr=10, loudspeaker=False),
            "announcement": partial(_talk, talkers=1, snr=13, loudspeaker=True),
        },
    },
    "hall": {
        "m": {
            "ballroom": in_room("commercial-royal-ballroom"),
            "sox": sox("gain -10 reverb -w 60 25 70"),
        },
        "f": {
            "church": in_room("historical-sunnybrook-farm-willowdale-church"),
            "cafe": in_room("commercial-tall-coffee-shop-distant"),
        },
    },
    "line": {
        "m": {"telephone": _telephone, "warp": _imitated(distortions.warp)},
        "f": {"telephone": _telephone, "room": _imitated(channels.room)},
    },
    "effect": {"m": _effects(list(EFFECTS)[::2]), "f": _effects(list(EFFECTS)[1::2])},
}

# Each of these devices also has its own set of words, of the size in its name.
VOCABULARIES: Devices = {
    "m": {"12": unchanged, "25": in_room("residential-old-home-living-room")},
    "f": {"20": unchanged, "16": in_room("residential-colonial-bedroom-no-treatment")},
}


def assign_devices(kind: str, devices: Devices, folds: Iterable[list[Row]]) -> dict[str, str]:
    """Each speaker's device. They are dealt in turn, so each has as many readers of either fold."""
    queues: dict[str, list[str]] = {sex: [] for sex in devices}
    for rows in folds:
        readers = sorted({(row["speaker"], row["sex"]) for row in rows})
        for index in seeded(kind, *readers[0]).permutation(len(readers)):
            speaker, sex = readers[index]
            queues[sex].append(speaker)
    return {
        speaker: list(devices[sex])[turn % len(devices[sex])]
        for sex, queue in queues.items()
        for turn, speaker in enumerate(queue)
    }
