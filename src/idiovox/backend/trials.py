"""Scored trials, as the back end takes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from idiovox.backend.quality import QualityMeasures


@dataclass(frozen=True, eq=False)
class ScoredTrials:
    """The middle axis of length 2 is enrolment, then test."""

    quality: np.ndarray  # (trials, 2, fields of QualityMeasures)
    scores: dict[str, np.ndarray]  # for each system, (trials,); NaN abstains
    out_of_domain: dict[str, np.ndarray]  # for each system, (trials, 2, fields of OutOfDomain)
    shared_text: np.ndarray  # (trials,) how much of the shorter text the other repeats, 0 to 1

    def measures(self, names: Sequence[str]) -> np.ndarray:
        return self.quality[..., [QualityMeasures._fields.index(name) for name in names]]

    def __len__(self) -> int:
        return len(self.quality)

    def scored_systems(self) -> list[str]:
        return [name for name, scores in self.scores.items() if not np.isnan(scores).all()]

    def take(self, rows: np.ndarray) -> Self:
        scores, out_of_domain = (
            {k: v[rows] for k, v in each.items()} for each in (self.scores, self.out_of_domain)
        )
        return type(self)(self.quality[rows], scores, out_of_domain, self.shared_text[rows])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        systems = parts[0].scores
        return cls(
            np.concatenate([part.quality for part in parts]),
            {name: np.concatenate([part.scores[name] for part in parts]) for name in systems},
            {
                name: np.concatenate([part.out_of_domain[name] for part in parts])
                for name in systems
            },
            np.concatenate([part.shared_text for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class Validation:
    """Labelled trials among speakers whom the systems that scored them had not seen."""

    trials: ScoredTrials
    is_target: np.ndarray
    speakers: np.ndarray  # (trials, 2) numbers
    sessions: np.ndarray  # (trials, 2) numbers
    conditions: np.ndarray  # (trials, 2) str; empty for the corpus's plain recordings
    same_channel: np.ndarray  # (trials,)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        labels = ("is_target", "speakers", "sessions", "conditions", "same_channel")
        return cls(
            ScoredTrials.joined([part.trials for part in parts]),
            *(np.concatenate([getattr(part, name) for part in parts]) for name in labels),
        )

    def independent_weights(self) -> np.ndarray:
        """Excerpts and copies of one pair of sessions together count as one observation."""
        pairs = np.sort(self.sessions, axis=1)
        _, groups, sizes = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
        return 1 / sizes[groups.ravel()]
