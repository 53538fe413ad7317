"""A speaker as a model sees them: one profile for each system, from one or more recordings."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.circumstances import circumstances
from idiovox.backend.trials import ScoredTrials
from idiovox.model.scoring import score_pairs
from idiovox.stored import stored
from idiovox.systems.base import Profile, System
from idiovox.systems.words import word_grams

LEAST_SPEECH_SECONDS = 3.0
PHRASE_WORDS = 4  # two texts that share many phrases this long are the same text


def has_enough(analyses: Sequence[Analysis]) -> bool:
    """Words alone are for their system to judge; with audio, there is a floor for all."""
    with_audio = any(analysis.has_audio for analysis in analyses)
    return not with_audio or sum(each.speech_seconds for each in analyses) >= LEAST_SPEECH_SECONDS


@stored("speaker")
@dataclass(frozen=True, eq=False)
class Speaker:
    profiles: Mapping[str, Profile | None]
    circumstances: np.ndarray
    phrases: np.ndarray  # checksums, which can't be read back as text

    @classmethod
    def of(cls, analyses: Sequence[Analysis], systems: Mapping[str, System]) -> Self:
        enough = has_enough(analyses)
        phrases = {p for each in analyses for p in word_grams(each.words.tolist(), [PHRASE_WORDS])}
        return cls(
            {
                name: system.profile(analyses) if enough else None
                for name, system in systems.items()
            },
            np.array(circumstances(analyses)),
            np.sort(np.array([zlib.crc32(phrase.encode()) for phrase in phrases], np.uint32)),
        )


def score_speakers(
    systems: Mapping[str, System], speakers: Sequence[Speaker], pairs: np.ndarray
) -> ScoredTrials:
    """Raw scores for (trials, 2) indices into `speakers`: enrolment, then test."""
    scores, novelty = {}, {}
    for name, system in systems.items():
        profiles = [speaker.profiles[name] for speaker in speakers]
        scores[name], novelty[name] = score_pairs(system, profiles, pairs)
    phrases = [set(speaker.phrases.tolist()) for speaker in speakers]
    shared = np.array([len(phrases[first] & phrases[second]) for first, second in pairs.tolist()])
    fewer = np.array([len(each) for each in phrases])[pairs].min(axis=1)
    known = np.array([speaker.circumstances for speaker in speakers])
    # Stock phrases recur in any two texts.
    return ScoredTrials(known[pairs], scores, novelty, (shared / fewer.clip(1) - 0.03).clip(0))
