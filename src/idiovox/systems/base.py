"""What every system promises, and what it learns from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from idiovox.analysis import Analysis

Profile = dict[str, np.ndarray]
"""All that a system needs of one speaker to score them, as enrolment or as test. Numeric arrays.

A system may add `out_of_domain`, an array of an `OutOfDomain`.
"""


@dataclass(frozen=True, eq=False)
class ConversationSide:
    """One speaker's part of a training recording. It is loaded on demand, to keep memory flat."""

    load: Callable[[], Analysis]
    speaker: str
    session: str
    speech_seconds: float
    words: int
    sex: str | None = None
    condition: str | None = None
    channel_label: str | None = None
    group: str | None = None  # people who talk with each other, and so about the same things


def spread_over_speakers(sides: Sequence[ConversationSide], count: int) -> list[ConversationSide]:
    """At most `count` sides, the same on every run: one of each speaker before a second of any."""
    taken: dict[str, int] = {}
    ranked = []
    for position, index in enumerate(np.random.default_rng(0).permutation(len(sides))):
        speaker = sides[index].speaker
        taken[speaker] = taken.get(speaker, 0) + 1
        ranked.append((taken[speaker], position, index))
    return [sides[index] for *_, index in sorted(ranked)[:count]]


class System(Protocol):
    """A trained system: a frozen, `stored` dataclass."""

    def profile(self, analyses: Sequence[Analysis]) -> Profile | None:
        """Pool one speaker's recordings. None means that there is too little to go on."""

    def score(self, enrolments: Sequence[Profile], tests: Sequence[Profile]) -> np.ndarray:
        """Normalised scores, (enrolments, tests); higher is more alike, and NaN abstains."""

    def explain(self, enrolment: Profile, test: Profile) -> dict[str, float]:
        """Named parts of the pair's score, which add up to it."""


class Representation(Protocol):
    """Turns speech into a vector of fixed length. A frozen, `stored` dataclass."""

    def statistics(self, analysis: Analysis) -> np.ndarray | None:
        """Counts or sums, which add up over a speaker's recordings. None abstains."""

    def vector(self, statistics: np.ndarray) -> np.ndarray:
        """The float32 vector to score."""

    def parts(self) -> tuple[Sequence[str], np.ndarray]:
        """Names of the habits measured, and for each dimension the index of its name."""


def pooled_vector(features: Representation, analyses: Sequence[Analysis]) -> np.ndarray | None:
    found = [each for each in map(features.statistics, analyses) if each is not None]
    return features.vector(np.sum(found, axis=0)) if found else None


class SystemSettings(Protocol):
    """A frozen, `stored` dataclass with defaults. A recipe names it by its tag, as `kind`."""

    def fit(self, sides: Sequence[ConversationSide]) -> System: ...


class RepresentationSettings(Protocol):
    """The same, for the `features` of a system that scores vectors."""

    def fit(self, sides: Sequence[ConversationSide]) -> Representation: ...
