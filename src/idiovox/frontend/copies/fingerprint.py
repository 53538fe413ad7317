"""What is kept of a side's speech to recognise it again, as in Haitsma and Kalker (2002)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.acoustic.spectrum import BAND_MELS, to_mel, triangles
from idiovox.runtime.stored import stored

TELEPHONE_BAND = (300.0, 3400.0)
GAP = 2 * FRAME_RATE  # left blank around each recording, so that no match runs on into the next

WIDE_BANDS = 8
COMPRESSION = 0.3  # of power: loud sounds, which outlast noise, count for more than in a logarithm
ONSET_REACH = 4  # frames on each side, over which a rise is measured and must be the steepest
MIN_RISE = 0.02  # of the loudness, in a frame
SHAPE_REACH = 24  # frames on each side of a landmark
SHAPE_BITS = 64
SHAPE_RATES = 13  # of ripple in time, from 1 to 13 Hz, for each ripple across the bands

GRAIN_BITS = 32
GRAIN_BAND = (350.0, 2400.0)  # what the harshest codecs keep best
GRAIN_OCTAVES = float(np.log2(GRAIN_BAND[1] / GRAIN_BAND[0])) / (GRAIN_BITS - 1)  # between bits
PITCH_CLASSES = 255  # in an octave. They count from 1, and 0 is unvoiced
LOUD_REACH = 25  # frames on each side, whose mean loudness a frame is held against
MIN_LOUDNESS = 0.8  # of that mean


@stored("fingerprint")
@dataclass(frozen=True, eq=False)
class Fingerprint:
    """One side's recordings, end to end. It holds no level or spectrum to make speech from."""

    landmarks: np.ndarray  # (landmarks,) int32, the frames at which loudness rises most steeply
    shapes: np.ndarray  # (landmarks,) uint64, the coarse spectrogram around each
    loud: np.ndarray  # uint8, a bit for each frame: whether it is loud speech
    grain: np.ndarray  # (loud frames,) uint32, a bit for each narrow band
    melody: np.ndarray  # (loud frames,) uint8, the pitch class, which an octave error leaves right
    texts: np.ndarray  # uint64, a checksum of each transcript that came without audio

    @cached_property
    def rank(self) -> tuple[int, bytes]:
        """A place in an order of all fingerprints, which depends on their contents alone."""
        return len(self.landmarks), hashlib.sha256(self.shapes.tobytes()).digest()

    def by_frame(self, values: np.ndarray) -> np.ndarray:
        """Spread the grain or the melody over all frames, with 0 where there is no loud speech."""
        loud = np.unpackbits(self.loud).view(bool)
        spread = np.zeros(len(loud), values.dtype)
        spread[loud] = values
        return spread


def fingerprint_speech(analyses: Sequence[Analysis]) -> Fingerprint:
    """The fingerprint of one side's recordings. Only frames inside phones count."""
    landmarks, shapes = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)]
    loud, grain, melody = [np.zeros(GAP, bool)], [np.zeros(0, np.uint32)], [np.zeros(0, np.uint8)]
    start = GAP
    for analysis in (each for each in analyses if len(each.phones)):
        speech = np.zeros(len(analysis.spectrum), bool)
        speech[analysis.speech_frames] = True
        spectrum = analysis.spectrum[:, _USED_BANDS].astype(np.float32)
        envelopes = (np.exp(spectrum) @ _WIDE_FILTERS) ** COMPRESSION
        loudness = envelopes.sum(axis=1)
        onsets = np.flatnonzero(speech & _is_onset(loudness))
        is_loud = speech & (loudness > MIN_LOUDNESS * _local_mean(loudness, LOUD_REACH))
        landmarks.append((start + onsets).astype(np.int32))
        shapes.append(_shapes(envelopes, onsets))
        loud.append(np.pad(is_loud, (0, GAP)))
        grain.append(_grain(spectrum, np.flatnonzero(is_loud)))
        melody.append(_pitch_classes(analysis.pitch[is_loud]))
        start += len(speech) + GAP
    texts = [_checksum(each.words) for each in analyses if len(each.words) and not each.has_audio]
    return Fingerprint(
        np.concatenate(landmarks),
        np.concatenate(shapes),
        np.packbits(np.concatenate(loud)),
        np.concatenate(grain),
        np.concatenate(melody),
        np.array(texts, np.uint64),
    )


def _checksum(words: np.ndarray) -> int:
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest())


def _local_mean(track: np.ndarray, reach: int) -> np.ndarray:
    width = 2 * reach + 1
    return np.correlate(np.pad(track, reach, "edge"), np.ones(width, np.float32) / width)


def _is_onset(loudness: np.ndarray) -> np.ndarray:
    steps = np.arange(-ONSET_REACH, ONSET_REACH + 1)
    slope = steps * np.cos(np.pi / 2 * steps / (ONSET_REACH + 1)) ** 2
    rise = np.correlate(np.pad(loudness, ONSET_REACH, "edge"), slope / (slope @ steps))
    steepest = sliding_window_view(np.pad(rise, ONSET_REACH), len(rise)).max(axis=0)
    return (rise == steepest) & (rise > MIN_RISE * _local_mean(loudness, LOUD_REACH))


def _shapes(envelopes: np.ndarray, onsets: np.ndarray) -> np.ndarray:
    """Signs of slow, broad ripples around each onset, which a change of tempo or pitch spares."""
    padded = np.pad(envelopes, ((SHAPE_REACH, SHAPE_REACH), (0, 0)), "edge")
    patches = sliding_window_view(padded, 2 * SHAPE_REACH + 1, axis=0)[onsets]
    relative = patches / (patches @ _TAPER)[:, :, None] - 1  # so that the channel drops out
    return _signs(relative.reshape(-1, len(_RIPPLES)) @ _RIPPLES, "<u8")


def _grain(spectrum: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Where these frames stand out from those 20 ms before and after, and from the bands around."""
    bands = spectrum @ _GRAIN_FILTERS
    before, now, after = (bands.take(frames + step, axis=0, mode="clip") for step in (-2, 0, 2))
    return _signs(2 * now - before - after, "<u4")


def _pitch_classes(pitch: np.ndarray) -> np.ndarray:
    steps = np.rint(np.log2(pitch.clip(1)) * PITCH_CLASSES)
    return np.where(pitch > 0, 1 + steps % PITCH_CLASSES, 0).astype(np.uint8)


def _signs(values: np.ndarray, dtype: str) -> np.ndarray:
    return np.packbits(values > 0, bitorder="little").view(dtype)


def _cosines(length: int, orders: np.ndarray) -> np.ndarray:
    return np.cos(np.pi * np.outer(np.arange(length) + 0.5, orders) / length)


def _ripples() -> np.ndarray:
    """(bands × frames, SHAPE_BITS) tapered cosines, in time and across the wide bands."""
    rows, along = np.divmod(np.arange(SHAPE_BITS), SHAPE_RATES)
    across = (rows + 1) % (rows.max() + 1)  # the flat one last: it is much the same at every onset
    in_time = _cosines(len(_TAPER), along + 1) * _TAPER[:, None]
    ripples = _cosines(WIDE_BANDS, across)[:, None] * in_time
    return ripples.reshape(-1, SHAPE_BITS).astype(np.float32)


def _grain_filters() -> np.ndarray:
    """(bands, GRAIN_BITS) evenly spaced in octaves, so that a change of pitch shifts the bits."""
    centres = to_mel(np.geomspace(*GRAIN_BAND, GRAIN_BITS))
    spacing = BAND_MELS[1] - BAND_MELS[0]
    widths = np.maximum(np.gradient(centres), spacing)
    distances = (BAND_MELS[_USED_BANDS, None] - centres) / widths
    below, band, above = (np.maximum(1 - np.abs(distances - step), 0) for step in (-1, 0, 1))
    curvature = 2 * band / band.sum(axis=0) - below / below.sum(axis=0) - above / above.sum(axis=0)
    return curvature.astype(np.float32)


_USED_BANDS = slice(*np.searchsorted(BAND_MELS, to_mel(np.array([250, 3600]))))
_WIDE_FILTERS = triangles(BAND_MELS[_USED_BANDS], *TELEPHONE_BAND, WIDE_BANDS)
_TAPER = np.sqrt(np.hanning(2 * SHAPE_REACH + 1)).astype(np.float32)
_TAPER /= _TAPER.sum()
_RIPPLES = _ripples()
_GRAIN_FILTERS = _grain_filters()
