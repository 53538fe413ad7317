"""One channel of a recording, and what is measured on it before any words are known."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.errors import InputError
from idiovox.formats.arrays import Arrays
from idiovox.formats.audio import read_audio, to_sample_rate
from idiovox.formats.files import reading
from idiovox.frontend.cache import RecordingCache, cache_folder
from idiovox.frontend.pitch import track_pitch
from idiovox.frontend.spectrum import HOP, WINDOW, levelled, spectrum_and_energy
from idiovox.frontend.speech import detect_talkers
from idiovox.recording import Recording

# Raise a stage's version with any change to its results.
VERSIONS = {"talkers": 1, "tracks": 1}
SAME_SPEECH = 0.8  # least correlation of two channels' loudness when they carry one signal
SILENT_CHANNEL = 1e-4  # of the strongest channel's power


def fingerprint(recording: Recording) -> str:
    """The SHA-256 of the file, or of the samples and their rate."""
    if recording.path is None:
        samples = np.ascontiguousarray(recording.samples)
        digest = hashlib.sha256(f"{recording.sample_rate}{samples.dtype}{samples.shape}".encode())
        digest.update(samples.data)
        return digest.hexdigest()
    with reading(recording.path):
        status = recording.path.stat()
        state = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return _file_digest(recording.path.absolute(), state)


@lru_cache(maxsize=65536)
def _file_digest(path: Path, state: tuple[int, ...]) -> str:
    """Training reads each analysis many times; `state` changes whenever the file does."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class Source:
    """Every stage is cached, and the audio is decoded only if one of them has to run."""

    recording: Recording

    @cached_property
    def cache(self) -> RecordingCache:
        return RecordingCache(cache_folder() / fingerprint(self.recording))

    @property
    def identity(self) -> tuple[object, ...]:
        """What a later stage depends on, through the stages here."""
        return (VERSIONS, self.recording.selection.channel)

    @cached_property
    def samples(self) -> np.ndarray:
        recording = self.recording
        if recording.path:
            channels = read_audio(recording.path)
        elif recording.samples is None or recording.sample_rate is None:
            raise InputError("an array of samples needs its sample rate")
        else:
            channels = to_sample_rate(recording.samples, recording.sample_rate)
            channels = channels.reshape(len(channels), -1)
        if len(channels) < WINDOW:
            channels = np.pad(channels, ((0, WINDOW), (0, 0)))
        return levelled(channels[:, self._channel(channels)])

    def release_samples(self) -> None:
        self.__dict__.pop("samples", None)

    @cached_property
    def talkers(self) -> np.ndarray:
        return self._stage("talkers", lambda: {"talkers": detect_talkers(self.samples)})["talkers"]

    @cached_property
    def tracks(self) -> Arrays:
        """`spectrum`, `energy` and `pitch`."""

        def measure() -> Arrays:
            spectrum, energy = spectrum_and_energy(self.samples)
            pitch = track_pitch(self.samples, len(energy))
            return {"spectrum": spectrum, "energy": energy, "pitch": pitch}

        return self._stage("tracks", measure)

    def _stage(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        return self.cache.get(name, (VERSIONS[name], self.recording.selection.channel), compute)

    def _channel(self, channels: np.ndarray) -> int:
        name, count, chosen = (
            self.recording.name,
            channels.shape[1],
            self.recording.selection.channel,
        )
        if chosen is not None:
            if chosen > count:
                raise InputError(f"{name}: there is no channel {chosen}; it has {count}")
            return chosen - 1
        if count == 1:
            return 0
        # Mixing could cancel channels in opposite phase, so the strongest stands for its copies.
        blocks = len(channels) // HOP
        power = [channels[: blocks * HOP, i].reshape(blocks, HOP).var(axis=1) for i in range(count)]
        strongest = int(np.argmax([track.sum() for track in power]))
        others = [
            index
            for index, track in enumerate(power)
            if track.sum() > SILENT_CHANNEL * power[strongest].sum()
            and np.corrcoef(np.sqrt([track, power[strongest]]))[0, 1] < SAME_SPEECH
        ]
        if not others:
            return strongest
        spoken = {
            i: np.count_nonzero(detect_talkers(levelled(channels[:, i])))
            for i in (strongest, *others)
        }
        voiced = sorted(index for index, frames in spoken.items() if frames > FRAME_RATE)
        if len(voiced) < 2:
            return max(spoken, key=spoken.__getitem__)
        listing = ", ".join(f"channel={i + 1} ({spoken[i] / FRAME_RATE:.0f} s)" for i in voiced)
        raise InputError(f"{name}: its channels hold different speech; select one of {listing}")
