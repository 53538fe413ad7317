"""The three kinds of duration token (Shriberg et al., 2005, section 2.7), and their mixtures."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idiovox.analysis import Analysis
from idiovox.errors import InputError, SmallCorpusError
from idiovox.phones import PHONES, STATES_PER_PHONE
from idiovox.runtime.stored import stored
from idiovox.scorers.mixture import train_mixture
from idiovox.scorers.mixture_bank import MixtureBank, Tokens
from idiovox.systems.background import measure_background
from idiovox.systems.base import ConversationSide

STREAMS = ("word", "phone", "state")
MAX_TOKENS = 5000  # of one unit, to train its mixture on


class Spoken(NamedTuple):
    """One recording's tokens of one stream."""

    names: list[str]  # a phone, or a pronunciation such as "the/DH AH"
    starts: np.ndarray  # where each token's durations begin in `frames`
    frames: np.ndarray


def spoken_tokens(analysis: Analysis, stream: str) -> Spoken:
    phones = [PHONES[phone] for phone in analysis.phones.tolist()]
    if stream == "phone":
        return Spoken(phones, np.arange(len(phones)), analysis.durations)
    if stream == "state":
        starts = np.arange(len(phones)) * STATES_PER_PHONE
        return Spoken(phones, starts, np.diff(analysis.bounds).ravel())
    ranges = analysis.word_phones
    words = zip(analysis.words.tolist(), ranges.tolist(), strict=True)
    names = [f"{word}/{' '.join(phones[first:stop])}" for word, (first, stop) in words]
    return Spoken(names, ranges[:, 0], analysis.durations)


def log_durations(frames: np.ndarray) -> np.ndarray:
    """A state that the aligner skipped counts as half a frame."""
    return np.log(np.maximum(frames, 0.5, dtype=np.float32))


@stored("duration-stream")
@dataclass(frozen=True, eq=False)
class Stream:
    name: str
    units: tuple[str, ...]  # the phones or pronunciations that have a mixture
    bank: MixtureBank

    @cached_property
    def _index(self) -> dict[str, int]:
        return {unit: index for index, unit in enumerate(self.units)}

    def tokens(self, analysis: Analysis) -> Tokens:
        """The log durations of every token that has a mixture."""
        names, starts, frames = spoken_tokens(analysis, self.name)
        index = self._index
        units = np.array([index.get(name, -1) for name in names], np.int32)
        units, starts = units[units >= 0], starts[units >= 0]
        sizes = np.diff(self.bank.starts)[units]
        positions = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        return Tokens(units, log_durations(frames[positions]))


@dataclass(frozen=True)
class StreamSettings:
    streams: tuple[str, ...] = STREAMS
    components: int = 4  # at most
    least_tokens: int = 20  # in the background, for a unit's mixture and for each component of it
    max_words: int = 1000  # the commonest pronunciations
    relevance: float = 16
    variance_floor: float = 0.03  # of a log duration; whole frames would otherwise draw spikes
    least_phones: int = 10  # below which a recording is passed over
    background: int = 400  # sides to learn from

    def __post_init__(self) -> None:
        if not self.streams or not set(self.streams) <= set(STREAMS):
            raise InputError(f"Duration streams are among {STREAMS}, not {self.streams}.")

    def suits(self, analysis: Analysis) -> bool:
        return len(analysis.phones) >= max(self.least_phones, 1)

    def fit_streams(self, sides: Sequence[ConversationSide]) -> tuple[Stream, ...]:
        """The streams for which the corpus has tokens enough; with no words, none for words."""

        def read(analysis: Analysis) -> list[Spoken] | None:
            if not self.suits(analysis):
                return None
            return [spoken_tokens(analysis, name) for name in self.streams]

        spoken = [side for side in sides if side.speech_seconds > 0]
        _, found = measure_background(spoken, self.background, read, "audio of speech")
        streams = map(self._fit_stream, self.streams, zip(*found, strict=True))
        if usable := tuple(stream for stream in streams if stream.units):
            return usable
        raise SmallCorpusError(
            f"Training durations needs a word or phone that is said {self.least_tokens} times, "
            "and the corpus has none."
        )

    def _fit_stream(self, stream: str, recordings: Sequence[Spoken]) -> Stream:
        counts = Counter(name for recording in recordings for name in recording.names)
        commonest = counts.most_common(self.max_words if stream == "word" else None)
        units = sorted(name for name, count in commonest if count >= self.least_tokens)
        positions: dict[str, list[int]] = {unit: [] for unit in units}
        offset = 0
        for names, starts, frames in recordings:
            for name, start in zip(names, (starts + offset).tolist(), strict=True):
                if name in positions:
                    positions[name].append(start)
            offset += len(frames)
        values = log_durations(np.concatenate([recording.frames for recording in recordings]))

        mixtures = []
        for unit, found in positions.items():
            size = STATES_PER_PHONE if stream == "state" else len(unit.rpartition("/")[2].split())
            sample = np.array(found[:: math.ceil(len(found) / MAX_TOKENS)])
            components = min(self.components, len(sample) // max(self.least_tokens, 1))
            tokens = values[sample[:, None] + np.arange(size)]
            mixtures.append(train_mixture(tokens, components, variance_floor=self.variance_floor))
        return Stream(stream, tuple(units), MixtureBank.of(mixtures, self.components))
