"""Reading a bounded part of the training sides."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from idiovox.analysis import Analysis
from idiovox.errors import SmallCorpusError
from idiovox.frontend.acoustic.cepstra import CepstralSettings, cepstra
from idiovox.systems.base import (
    ConversationSide,
    Representation,
    pooled_vector,
    spread_over_speakers,
)

T = TypeVar("T")


def measure_background(
    sides: Sequence[ConversationSide],
    count: int,
    measure: Callable[[Analysis], T | None],
    needs: str,
) -> tuple[list[ConversationSide], list[T]]:
    """Up to `count` sides on which `measure` doesn't abstain, and what it gives for each."""
    used: list[ConversationSide] = []
    results: list[T] = []
    for side in spread_over_speakers(sides, len(sides)):
        if len(used) == count:
            break
        if (result := measure(side.load())) is not None:
            used.append(side)
            results.append(result)
    if (speakers := len({side.speaker for side in used})) < min(count, 2):
        raise SmallCorpusError(
            f"Training needs at least 2 speakers with {needs}, and the corpus has {speakers}."
        )
    return used, results


def background_vectors(
    features: Representation, sides: Sequence[ConversationSide], count: int
) -> tuple[list[str], list[np.ndarray]]:
    """The speakers of up to `count` sides that have a vector, and those vectors."""
    used, vectors = measure_background(
        sides, count, lambda analysis: pooled_vector(features, [analysis]), "enough speech"
    )
    return [side.speaker for side in used], vectors


def speech_cepstra(
    analysis: Analysis, settings: CepstralSettings, min_seconds: float
) -> np.ndarray | None:
    """The cepstra of the speech frames, or None if there are too few."""
    if not analysis.speech_seconds or analysis.speech_seconds < min_seconds:
        return None
    return cepstra(analysis, settings)[analysis.speech_frames]


def sample_cepstra(
    sides: Sequence[ConversationSide], settings: CepstralSettings, *, count: int, frames: int
) -> tuple[list[ConversationSide], list[np.ndarray]]:
    """Up to `count` sides with speech, and evenly spaced frames of each, up to `frames` in all."""
    spoken = [side for side in sides if side.speech_seconds > 0]
    share = max(frames // max(min(count, len(spoken)), 1), 1)

    def sample(analysis: Analysis) -> np.ndarray | None:
        speech = speech_cepstra(analysis, settings, 0)
        if speech is None or len(speech) <= share:
            return speech
        return speech[np.arange(share) * len(speech) // share]

    return measure_background(spoken, count, sample, "audio of speech")
