"""What the front end finds in a recording. It needs no trained speaker model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from idiovox.recording import Span
from idiovox.runtime.stored import stored
from idiovox.spans import span_numbers, within

FRAME_RATE = 100
"""Frames a second. Frame t covers the time from t / 100 to (t + 1) / 100."""

TranscriptSource = Literal["given", "recognised", "none"]


def share_in_words(bounds: np.ndarray, phone_words: np.ndarray) -> float:
    """How much of the speech the words account for."""
    durations = bounds[:, 3] - bounds[:, 0]
    return float(durations[phone_words >= 0].sum() / max(durations.sum(), 1))


@stored("embeddings")
@dataclass(frozen=True, eq=False)
class Embeddings:
    """The user's own speaker embedding: of windows of speech, or one of the whole recording."""

    name: str
    vectors: np.ndarray  # (count, dimensions)
    anchors: np.ndarray  # (count, n) the times, in seconds, that a crop must hold to keep each

    def crop(self, spans: Sequence[Span]) -> Self:
        kept = within(spans, self.anchors).all(axis=1)
        return replace(self, vectors=self.vectors[kept], anchors=self.anchors[kept])


@dataclass(frozen=True, eq=False)
class Analysis:
    """Words, phones and frame tracks of one speaker, all in order of time.

    Speech that no word accounts for still has phones, from the phone loop. A transcript without
    audio gives words alone: every other array is empty.
    """

    words: np.ndarray  # (words,) str, as spoken and in lower case
    phones: np.ndarray  # (phones,) index into PHONES
    bounds: np.ndarray  # (phones, 4) the frames at which the three states start, and the end
    phone_words: np.ndarray  # (phones,) index into `words`, or -1
    phone_turns: np.ndarray  # (phones,) a gap is a pause only between phones of one turn
    articulation: np.ndarray  # (phones, n) the aligner's last layer, averaged over each state
    pitch: np.ndarray  # (frames,) raw, in Hz; 0 where unvoiced
    energy: np.ndarray  # (frames,) RMS level in dB, with an arbitrary zero
    spectrum: np.ndarray  # (frames, bands) natural log of the mel-band power, float16
    transcript: TranscriptSource
    first_frame: int = 0  # where frame 0 of these arrays lies in the recording
    warnings: tuple[str, ...] = ()
    embeddings: tuple[Embeddings, ...] = ()

    @classmethod
    def of_words(cls, words: Sequence[str]) -> Self:
        indices, track = np.zeros(0, np.int32), np.zeros(0, np.float32)
        table = np.zeros((0, 0), np.float16)
        bounds = np.zeros((0, 4), np.int32)
        return cls(
            np.array(words, str),
            indices,
            bounds,
            indices,
            indices,
            table,
            track,
            track,
            table,
            "given",
        )

    @property
    def has_audio(self) -> bool:
        return len(self.energy) > 0

    @property
    def durations(self) -> np.ndarray:
        """The length of each phone, in frames."""
        return self.bounds[:, 3] - self.bounds[:, 0]

    @property
    def speech_seconds(self) -> float:
        """Time spent in phones, so without pauses."""
        return float(self.durations.sum()) / FRAME_RATE

    @property
    def share_in_words(self) -> float:
        return share_in_words(self.bounds, self.phone_words)

    @property
    def speech_frames(self) -> np.ndarray:
        """Indices of the frames that lie in a phone."""
        durations = self.durations
        before = np.cumsum(durations) - durations
        return np.repeat(self.bounds[:, 0] - before, durations) + np.arange(durations.sum())

    @property
    def word_phones(self) -> np.ndarray:
        """(words, 2) the range of phones of each word. Needs audio."""
        spoken = np.flatnonzero(self.phone_words >= 0)
        owners, words = self.phone_words[spoken], np.arange(len(self.words))
        first, last = np.searchsorted(owners, words), np.searchsorted(owners, words, "right") - 1
        return np.stack([spoken[first], spoken[last] + 1], axis=1)

    @property
    def word_bounds(self) -> np.ndarray:
        """(words, 2) the start and end frame of each word. Needs audio."""
        first, stop = self.word_phones.T
        return np.stack([self.bounds[first, 0], self.bounds[stop - 1, 3]], axis=1)

    def seconds(self, frames: np.ndarray) -> np.ndarray:
        """The time in the recording at which these frames start."""
        return (frames + self.first_frame) / FRAME_RATE

    def crop(self, spans: Sequence[Span]) -> Self:
        """Keep the words and loose phones whose middle lies in a span; each span is a turn.

        The spans are sorted, apart, and in seconds of the recording.
        """
        middles = (self.bounds[:, 0] + self.bounds[:, 3]) / 2
        in_word = self.phone_words >= 0
        middles[in_word] = self.word_bounds.mean(axis=1)[self.phone_words[in_word]]
        numbers = span_numbers(spans, self.seconds(middles))
        kept = np.flatnonzero(numbers >= 0)

        owners = self.phone_words[kept]
        words = np.unique(owners[owners >= 0])
        turns = self.phone_turns[kept] + numbers[kept]
        start, stop = (self.bounds[kept[0], 0], self.bounds[kept[-1], 3]) if len(kept) else (0, 1)
        return replace(
            self,
            words=self.words[words],
            phones=self.phones[kept],
            bounds=self.bounds[kept] - start,
            phone_words=np.where(owners >= 0, np.searchsorted(words, owners), -1).astype(np.int32),
            phone_turns=turns.astype(np.int32),
            articulation=self.articulation[kept],
            pitch=self.pitch[start:stop],
            energy=self.energy[start:stop],
            spectrum=self.spectrum[start:stop],
            first_frame=self.first_frame + int(start),
            embeddings=tuple(each.crop(spans) for each in self.embeddings),
        )

    @cached_property
    def halves(self) -> tuple[Self, Self]:
        """The first and the second half of the speech, or of the words where there is none."""
        if not len(self.phones):
            first, second = np.array_split(self.words, 2)
            return replace(self, words=first), replace(self, words=second)
        middle = float(self.seconds(self.bounds[len(self.phones) // 2, 0]))
        return self.crop([(0, middle)]), self.crop([(middle, np.inf)])

    def excerpt(self, speech_seconds: float, position: float = 0.0) -> Self:
        """A stretch with about this much speech; `position` runs from 0, the start, to 1."""
        spoken = np.cumsum(self.durations) / FRAME_RATE
        if not len(spoken) or spoken[-1] <= speech_seconds:
            return self
        skipped = position * (spoken[-1] - speech_seconds)
        first, last = np.searchsorted(spoken[:-1], [skipped, skipped + speech_seconds])
        start, end = self.seconds(np.array([self.bounds[first, 0], self.bounds[last, 3]]))
        return self.crop([(start, end)])
