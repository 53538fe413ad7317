"""Speech of a few words said over and over, as when people spell names or read out digits."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiovox.augmentation.seeds import Random, seeded
from idiovox.recording import SAMPLE_RATE

COMMON_WORDS = 60
MIN_WORD_SECONDS = 0.07  # less is a trace of a vowel, which nobody would hear as the word
PAUSE_SECONDS = (0.08, 0.35)
FADE = 80  # samples


class Token(NamedTuple):
    word: str
    start: float
    end: float


def common_words(data: Path, *, held_out: bool = False) -> list[str]:
    """The readers' commonest words, commonest first. Every third is held out for tests."""
    texts = sorted((data / "librispeech").glob("*/*/*.txt"))
    counts = Counter(word for path in texts for word in path.read_text().lower().split())
    ranked = [word for word, _ in counts.most_common(COMMON_WORDS)]
    return [word for rank, word in enumerate(ranked) if (rank % 3 == 2) == held_out]


def draw_words(ranked: Sequence[str], count: int, rng: Random) -> frozenset[str]:
    """Commoner words are likelier, or a session would hold too few tokens of a small set."""
    weights = 1 / np.arange(1, len(ranked) + 1)
    return frozenset(rng.choice(ranked, count, replace=False, p=weights / weights.sum()).tolist())


def read_tokens(path: Path) -> list[Token]:
    with path.open(newline="") as file:
        return [Token(word, float(start), float(end)) for word, start, end in csv.reader(file)]


@dataclass(frozen=True)
class Splice:
    """A recording's own tokens of some words, in random order.

    A token heard twice makes the two halves of a copy falsely alike. So a copy falls short of
    `seconds` when the tokens run out, and repeats them only to reach `min_seconds`.
    """

    source: Path
    word_times: Path
    words: frozenset[str]
    seconds: float
    min_seconds: float

    def cut(self, samples: np.ndarray) -> tuple[np.ndarray, str]:
        rng = seeded(self.source.stem, *sorted(self.words))
        tokens = [
            token
            for token in read_tokens(self.word_times)
            if token.word in self.words and token.end - token.start >= MIN_WORD_SECONDS
        ]
        if not tokens:
            raise ValueError(f"{self.source}: it holds none of the words to splice")
        order, quiet = rng.permutation(len(tokens)), _quiet_frames(samples)
        pieces, said, length = [], [], 0.0
        while length < (self.seconds if len(said) < len(tokens) else self.min_seconds):
            word, start, end = tokens[order[len(said) % len(tokens)]]
            pause = rng.uniform(*PAUSE_SECONDS)
            pieces += [
                _faded(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]),
                _faded(_room_tone(quiet, pause, rng)),
            ]
            said.append(word)
            length += end - start + pause
        return np.concatenate(pieces), " ".join(said).upper()


def _quiet_frames(samples: np.ndarray) -> np.ndarray:
    """The quietest twentieth of the recording, in frames of 50 ms."""
    size = SAMPLE_RATE // 20
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return frames[np.argsort(frames.var(axis=1), kind="stable")[: 1 + len(frames) // 20]]


def _room_tone(quiet: np.ndarray, seconds: float, rng: Random) -> np.ndarray:
    """Pauses keep the recording's own noise, since digital silence would give the splices away."""
    length = round(seconds * SAMPLE_RATE)
    return rng.choice(quiet, 1 + length // quiet.shape[1]).ravel()[:length]


def _faded(piece: np.ndarray) -> np.ndarray:
    ramp = np.minimum(np.arange(1, len(piece) + 1, dtype=np.float32) / FADE, 1)
    return piece * ramp * ramp[::-1]
