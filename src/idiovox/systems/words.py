"""Relative frequencies of word n-grams (Shriberg et al., 2005, section 2.6)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.analysis import Analysis
from idiovox.errors import SmallCorpusError
from idiovox.runtime.stored import stored
from idiovox.systems.background import measure_background
from idiovox.systems.base import ConversationSide, Representation


def word_grams(words: Sequence[str], orders: Sequence[int]) -> Iterator[str]:
    """Every run of words of these lengths, joined by spaces."""
    for order in orders:
        yield from map(" ".join, zip(*(words[skip:] for skip in range(order)), strict=False))


@stored("fitted-word-grams")
@dataclass(frozen=True, eq=False)
class WordGrams(Representation):
    settings: "WordGramSettings"
    grams: tuple[str, ...]
    scales: np.ndarray  # one for each n-gram

    @cached_property
    def _index(self) -> dict[str, int]:
        return {gram: index for index, gram in enumerate(self.grams)}

    def statistics(self, analysis: Analysis) -> np.ndarray | None:
        """The count of each n-gram, and last the number of words."""
        if (words := self.settings.usable_words(analysis)) is None:
            return None
        index = self._index
        found = [index[gram] for gram in word_grams(words, self.settings.orders) if gram in index]
        if not found:
            return None
        counts = np.bincount(found, minlength=len(index) + 1).astype(np.float32)
        counts[-1] = len(words)
        return counts

    def vector(self, statistics: np.ndarray) -> np.ndarray:
        frequencies = (statistics[:-1] / statistics[-1]).astype(np.float32)
        return (np.sqrt(frequencies) if self.settings.root else frequencies) * self.scales

    def parts(self) -> tuple[Sequence[str], np.ndarray]:
        return [f"“{gram}”" for gram in self.grams], np.arange(len(self.grams))


@stored("word-grams")
@dataclass(frozen=True)
class WordGramSettings:
    """The defaults are the paper's."""

    orders: tuple[int, ...] = (1, 2, 3)
    min_count: int = 2  # in the background
    min_speakers: int = 1  # who say it there; more keeps names and topics out
    max_features: int = 150_000  # the commonest
    root: bool = False  # square roots of the frequencies, which evens out their noise
    rarity: float = 0  # a feature is divided by its background frequency to this power
    least_words: int = 50  # below which a recording is passed over
    background: int = 1200  # sides to learn from

    def usable_words(self, analysis: Analysis) -> list[str] | None:
        return analysis.words.tolist() if len(analysis.words) >= max(self.least_words, 1) else None

    def fit(self, sides: Sequence[ConversationSide]) -> WordGrams:
        wordy = [side for side in sides if side.words >= self.least_words]
        used, texts = measure_background(
            wordy, self.background, self.usable_words, f"{self.least_words} words in a recording"
        )
        by_speaker = defaultdict(list)
        for side, words in zip(used, texts, strict=True):
            by_speaker[side.speaker].append(words)
        counts: Counter[str] = Counter()
        speakers: Counter[str] = Counter()
        for own in by_speaker.values():
            said = [gram for words in own for gram in word_grams(words, self.orders)]
            counts.update(said)
            speakers.update(set(said))

        kept = [
            gram
            for gram, count in counts.items()
            if count >= self.min_count and speakers[gram] >= self.min_speakers
        ]
        grams = sorted(kept, key=lambda gram: (-counts[gram], gram))[: self.max_features]
        if not grams:
            raise SmallCorpusError(
                f"Training needs words that occur {self.min_count} times, among "
                f"{self.min_speakers} speakers or more, and the corpus has none."
            )
        frequencies = np.array([counts[gram] for gram in grams]) / sum(map(len, texts))
        return WordGrams(self, tuple(grams), (frequencies**-self.rarity).astype(np.float32))
