"""One comparison with all that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from idiovox.analysis import Analysis
from idiovox.evidence import Evidence, Reason
from idiovox.explain.measures import Likeness, Measure, Measures
from idiovox.explain.reasons import likeness, main_reasons, related_measure, score_parts
from idiovox.model.core import Model
from idiovox.model.pooling import pooling_doubts
from idiovox.model.speaker import Speaker
from idiovox.recording import Recording

NOT_INDEPENDENT = (
    "These ratios must not be multiplied: they share the known recordings and the model, so they "
    "are not independent."
)


class Exhibit(NamedTuple):
    label: str  # A and B, or A1, A2… where a side has several
    recording: Recording
    analysis: Analysis


@dataclass(frozen=True, eq=False)
class Party:
    """Recordings that are taken to hold one speaker."""

    exhibits: tuple[Exhibit, ...]
    speaker: Speaker
    doubts: tuple[str, ...] = ()  # that they do

    @classmethod
    def of(cls, model: Model, exhibits: Sequence[Exhibit]) -> Self:
        analyses = [each.analysis for each in exhibits]
        doubts = pooling_doubts(model, [each.recording.name for each in exhibits], analyses)
        return cls(tuple(exhibits), model.speaker(analyses), tuple(doubts))

    @property
    def label(self) -> str:
        return " + ".join(each.label for each in self.exhibits)

    @property
    def recordings(self) -> list[Recording]:
        return [each.recording for each in self.exhibits]

    @property
    def analyses(self) -> list[Analysis]:
        return [each.analysis for each in self.exhibits]

    @property
    def speech_seconds(self) -> float:
        return sum(each.speech_seconds for each in self.analyses)


@dataclass(frozen=True, eq=False)
class Finding:
    model: Model
    known: Party
    questioned: Party

    @cached_property
    def evidence(self) -> Evidence:
        return replace(self.without_reasons(), reasons=main_reasons(self.parts, self.details))

    def without_reasons(self) -> Evidence:
        parties = self.known, self.questioned
        found = self.model.weigh(
            [p.recordings for p in parties],
            [p.analyses for p in parties],
            [p.speaker for p in parties],
        )
        return replace(found, warnings=self.known.doubts + self.questioned.doubts + found.warnings)

    @cached_property
    def parts(self) -> list[Reason]:
        """All of them, where the evidence has the main ones."""
        return score_parts(self.model, self.known.speaker, self.questioned.speaker)

    @cached_property
    def measures(self) -> Measures:
        return Measures((self.known.analyses, self.questioned.analyses), self.model.habits)

    def details(self, reason: Reason) -> list[Measure | Likeness]:
        """What sets a habit against the population."""
        alike = likeness(reason, self.model, self.known.speaker, self.questioned.speaker)
        return [each for each in (related_measure(reason, self.measures), alike) if each]
