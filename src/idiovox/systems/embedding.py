"""A speaker embedding, ours or the user's, as the `features` of a system that scores vectors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend import speaker_network
from idiovox.frontend.acoustic.fbank import Convention
from idiovox.runtime.stored import stored
from idiovox.scorers.wccn import unit
from idiovox.systems.background import measure_background
from idiovox.systems.base import ConversationSide, Representation

SHORTEST_SHARE = 0.5  # of the short end of the recordings that calibrate a ready-made embedding


@stored("fitted-embedding")
@dataclass(frozen=True)
class Embedding(Representation):
    name: str  # among an analysis's embeddings
    dimensions: int = 0
    least_seconds: float = 0.0

    def statistics(self, analysis: Analysis) -> np.ndarray | None:
        """The mean direction, weighted by the amount of speech."""
        found = {each.name: each.vectors for each in analysis.embeddings}.get(self.name)
        if found is None or not found.any() or analysis.speech_seconds <= self.least_seconds:
            return None
        return unit(found).mean(axis=0) * analysis.speech_seconds

    def vector(self, statistics: np.ndarray) -> np.ndarray:
        return unit(statistics).astype(np.float32)

    def parts(self) -> tuple[Sequence[str], np.ndarray]:
        return ("speaker embedding",), np.zeros(self.dimensions, np.intp)


def _fitted(name: str, sides: Sequence[ConversationSide]) -> Embedding:
    _, (first, *_) = measure_background(sides, 1, Embedding(name).statistics, "an embedding")
    return Embedding(name, len(first))


@stored("speaker-network")
@dataclass(frozen=True)
class SpeakerNetworkSettings:
    """The network of the shipped model."""

    def fit(self, sides: Sequence[ConversationSide]) -> Embedding:
        return _fitted(speaker_network.NAME, sides)


@stored("onnx-embedding")
@dataclass(frozen=True)
class NetworkSettings:
    file: str  # from the recipe's folder, or within the hub's repository
    convention: Literal["auto", Convention] = "auto"  # by default, as its metadata says
    hub: str = ""

    @property
    def name(self) -> str:
        return f"{self.convention}:{self.hub}:{self.file}"

    def fit(self, sides: Sequence[ConversationSide]) -> Embedding:
        return _fitted(self.name, sides)


@stored("ready-made-embedding")
@dataclass(frozen=True)
class TableSettings:
    file: str  # from the recipe's folder

    @property
    def name(self) -> str:
        return self.file

    def fit(self, sides: Sequence[ConversationSide]) -> Embedding:
        """No excerpt calibrates it, so it says nothing of much shorter recordings than these."""
        sessions = Counter(speaker for speaker, _ in {(s.speaker, s.session) for s in sides})
        returning = [side for side in sides if sessions[side.speaker] > 1] or sides
        embedding = _fitted(self.name, sides)
        short = np.percentile([side.speech_seconds for side in returning], 10)
        return replace(embedding, least_seconds=SHORTEST_SHARE * float(short))
