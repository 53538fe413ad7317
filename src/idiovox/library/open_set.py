"""The answer to a search, in which the speaker may be no one that the library holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from idiovox.backend.guards.copies import COPY
from idiovox.evidence import Evidence, verbal

# A stranger's calibrated ratio passes 10 N at most once in 10 N trials (Markov's inequality), so
# a search among N speakers fits a stranger to someone at most once in 10.
MIN_LOG10_LR = 1.0


@dataclass(frozen=True)
class Candidate:
    """One enrolled speaker in the answer to a search.

    Attributes:
        speaker: Their name in the library.
        evidence: What `verify` gives for them, without its reasons.
        log10_lr_searched: The overall base-10 log ratio, less that of the number of speakers
            searched. None if there is no ratio.
    """

    speaker: str
    evidence: Evidence
    log10_lr_searched: float | None

    @classmethod
    def among(cls, size: int, speaker: str, evidence: Evidence) -> Self:
        """A speaker who was found by searching `size` of them."""
        if (overall := evidence.log10_lr["overall"]) is None:
            return cls(speaker, evidence, None)
        if size > 1 and overall > 0:
            note = f"found by a search among {size:,} speakers, so it counts {size:,} times less"
            evidence = replace(evidence, warnings=(*evidence.warnings, note))
        return cls(speaker, evidence, round(overall - math.log10(size), 3) + 0.0)

    @property
    def is_copy(self) -> bool:
        """Whether the recording repeats speech that they were enrolled with. It then can't fit."""
        return COPY in self.evidence.warnings

    @property
    def fits(self) -> bool:
        """Whether a ratio of 10 or more is left after allowing for the search."""
        return self.log10_lr_searched is not None and self.log10_lr_searched >= MIN_LOG10_LR

    def to_dict(self) -> dict[str, Any]:
        """One item of what `identify --json` prints."""
        search = {"fits": self.fits, "log10_lr_searched": self.log10_lr_searched}
        return {"speaker": self.speaker} | search | self.evidence.to_dict()


@dataclass(frozen=True)
class Identification:
    """What `Library.identify` gives.

    Attributes:
        candidates: The best first, after any of whose speech the recording is a copy.
        searched: How many speakers the library holds.
        verdict: Who fits, or why no one does.

    Example:
        >>> found = library.identify("examples/anna-2.opus")
        >>> [each.speaker for each in found.candidates if each.fits]
        ['anna']
    """

    candidates: tuple[Candidate, ...]
    searched: int
    verdict: str

    @classmethod
    def of(cls, found: Sequence[tuple[str, Evidence]], size: int, log10_cap: float) -> Self:
        """`log10_cap` is the strongest overall ratio that the model ever gives."""
        candidates = tuple(Candidate.among(size, *each) for each in found)
        return cls(candidates, size, _verdict(candidates, size, log10_cap))

    def to_list(self) -> list[dict[str, Any]]:
        """What `identify --json` prints."""
        return [candidate.to_dict() for candidate in self.candidates]


def _verdict(candidates: Sequence[Candidate], size: int, log10_cap: float) -> str:
    best, fitting = candidates[0], [each.speaker for each in candidates if each.fits]
    search = f"a search among {size:,} {'speakers' if size > 1 else 'speaker'}"
    if copied := [each.speaker for each in candidates if each.is_copy]:
        return (
            f"no evidence: the recording is a copy, whole or in part, of what was enrolled as "
            f"{', '.join(copied)}"
        )
    if best.log10_lr_searched is None:
        return best.evidence.verdict
    if len(fitting) > 1:
        return f"several fit, so none is singled out: {', '.join(fitting)}"
    if fitting:
        return f"{best.speaker} fits: {verbal(best.log10_lr_searched)}, allowing for {search}"
    needed = f"{search} needs a ratio of {10**MIN_LOG10_LR * size:,.0f}"
    if log10_cap - math.log10(size) < MIN_LOG10_LR:
        return (
            f"no one can be said to fit: {needed}, and the model's validation supports at most "
            f"{10**log10_cap:,.0f}; take the ranking as leads only"
        )
    return f"no one in the library fits: {needed}"
