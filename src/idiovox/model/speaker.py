"""A speaker as a model sees them: one profile for each system, from one or more recordings."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.quality import QualityMeasures, quality_measures
from idiovox.backend.trials import ScoredTrials
from idiovox.evidence import MIN_SPEECH_SECONDS, NoScore
from idiovox.frontend.copies import Fingerprint
from idiovox.model.scoring import score_pairs
from idiovox.model.shared_text import share_in_common, share_in_passages
from idiovox.runtime.stored import stored
from idiovox.systems.base import Profile, System
from idiovox.systems.words import word_grams

PHRASE_WORDS = 4  # two texts that share many phrases this long are the same text
# The phone loop errs so often that two readings of one text share only about a tenth of such runs.
RUN_PHONES, SURVIVING_RUNS = 8, 0.1
STOCK_SHARE = 0.03  # of any text, in phrases that any other may have


def has_enough(analyses: Sequence[Analysis]) -> bool:
    """Words alone are for their system to judge; with audio, there is a floor for all."""
    with_audio = any(analysis.has_audio for analysis in analyses)
    return not with_audio or sum(each.speech_seconds for each in analyses) >= MIN_SPEECH_SECONDS


@stored("repeat")
@dataclass(frozen=True)
class Repeat:
    """A pooled recording that repeats another's speech. Both are indices into the pool."""

    index: int
    original: int
    is_whole: bool  # whether all of it was left out, and not only the part that they share


@stored("speaker")
@dataclass(frozen=True, eq=False)
class Speaker:
    """One side of a trial, ready to be scored. `Model.speaker` makes one, with every safeguard."""

    profiles: Mapping[str, Profile | None]
    quality: np.ndarray  # the fields of QualityMeasures
    phrases: np.ndarray  # checksums, which can't be read back as text
    runs: np.ndarray  # the same, of runs of phones
    no_score: str = ""  # the NoScore that any trial of this speaker gets, if there is one
    fingerprint: Fingerprint | None = None  # to find copies by
    repeats: tuple[Repeat, ...] = ()
    odd: tuple[int, ...] = ()  # pooled recordings that disagree with most of the others
    parts: tuple["Speaker", ...] = ()  # a pool's sessions or runs of them, if there are several
    part_sizes: tuple[int, ...] = ()  # the recordings in each
    phones: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))  # all, in order

    @property
    def has_audio(self) -> bool:
        """Whether there is speech to hear, and not only words."""
        return not np.isnan(QualityMeasures(*self.quality).log_seconds)

    @classmethod
    def of(cls, analyses: Sequence[Analysis], systems: Mapping[str, System]) -> Self:
        """Profiles alone, with no safeguard. Each analysis counts as one session."""
        enough = has_enough(analyses)
        phrases = {p for each in analyses for p in word_grams(each.words.tolist(), [PHRASE_WORDS])}
        phones = [each.phones.astype(np.uint8).tobytes() for each in analyses]
        return cls(
            {
                name: system.profile(analyses) if enough else None
                for name, system in systems.items()
            },
            np.array(quality_measures(analyses)),
            _checksums(phrase.encode() for phrase in phrases),
            _checksums(
                p[n : n + RUN_PHONES] for p in phones for n in range(len(p) - RUN_PHONES + 1)
            ),
            "" if enough else NoScore.LITTLE_SPEECH.value,
            phones=np.frombuffer(b"".join(phones), np.uint8),
        )


def _checksums(pieces: Iterable[bytes]) -> np.ndarray:
    return np.unique(np.fromiter(map(zlib.crc32, pieces), np.uint32))


def score_speakers(
    systems: Mapping[str, System], speakers: Sequence[Speaker], pairs: np.ndarray
) -> ScoredTrials:
    """Raw scores for (trials, 2) indices into `speakers`: enrolment, then test."""
    scores, out_of_domain = {}, {}
    for name, system in systems.items():
        profiles = [speaker.profiles[name] for speaker in speakers]
        scores[name], out_of_domain[name] = score_pairs(system, profiles, pairs)
    known = np.array([speaker.quality for speaker in speakers])
    return ScoredTrials(known[pairs], scores, out_of_domain, _shared_text(speakers, pairs))


def _shared_text(speakers: Sequence[Speaker], pairs: np.ndarray) -> np.ndarray:
    """By phrases where both sides have words, and else by runs of phones, which miss much.

    Passages show one text whatever has words, but not the same few words in another order.
    """
    shared = share_in_common([each.phrases for each in speakers], pairs) - STOCK_SHARE
    wordless = np.array([not len(each.phrases) for each in speakers])[pairs].any(axis=1)
    if wordless.any():
        in_runs = share_in_common([each.runs for each in speakers], pairs[wordless], spared=3)
        shared[wordless] = (in_runs - 0.01) / SURVIVING_RUNS
    in_passages = share_in_passages([each.phones for each in speakers], pairs)
    return np.maximum(shared, in_passages - STOCK_SHARE).clip(0, 1)
