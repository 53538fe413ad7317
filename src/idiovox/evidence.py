"""The answer to a comparison."""

from dataclasses import asdict, dataclass, field
from typing import Any

from idiovox.analysis import TranscriptSource

ANSWERS = ("overall", "style", "voice")

# ENFSI Guideline for Evaluative Reporting in Forensic Science (2015): the least ratio of each step.
VERBAL_SCALE = (
    (1_000_000, "extremely strong"),
    (10_000, "very strong"),
    (1_000, "strong"),
    (100, "moderately strong"),
    (10, "moderate"),
    (2, "weak"),
)


def verbal(log10_lr: float) -> str:
    side = "the same speaker" if log10_lr > 0 else "different speakers"
    for least, strength in VERBAL_SCALE:
        if 10 ** abs(log10_lr) >= least:
            return f"{strength} support for {side}"
    return "no support for either the same speaker or different speakers"


def spell_ratio(log10_lr: float) -> str:
    """The ratio to two figures, such as 1,200 or 1/35."""
    rounded = f"{float(f'{10 ** abs(log10_lr):.2g}'):,.10g}"
    return rounded if log10_lr >= 0 or rounded == "1" else f"1/{rounded}"


@dataclass(frozen=True)
class Reason:
    """One part of the overall log ratio."""

    habit: str
    system: str | None  # None for a part that is no habit, such as the bound
    log10_lr: float  # above 0 it speaks for the same speaker
    detail: str = ""  # the two speakers beside the population, in words


@dataclass(frozen=True)
class RecordingSummary:
    path: str | None
    speech_seconds: float
    words: int
    transcript: TranscriptSource


@dataclass(frozen=True)
class Evidence:
    """How much likelier the recordings are if they hold one speaker than if they hold two."""

    log10_lr: dict[str, float | None]  # overall, style, voice, then each system; None abstains
    verdict: str
    recordings: tuple[RecordingSummary, ...]
    warnings: tuple[str, ...]  # what limited the answer; the ratios already allow for it
    population: str  # the other speakers that "different" refers to
    # The heaviest habits first, and the bound last. They add up to the overall log ratio.
    reasons: tuple[Reason, ...] = field(default=(), compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }
