"""The answer to a comparison."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from idiovox.analysis import TranscriptSource

ANSWERS = ("overall", "style", "voice")
MIN_SPEECH_SECONDS = 3.0  # on each side
NOT_INDEPENDENT = (
    "These ratios must not be multiplied: they share the known recordings and the model, so they "
    "are not independent."
)

# ENFSI Guideline for Evaluative Reporting in Forensic Science (2015): the least ratio of each step.
VERBAL_SCALE = (
    (1_000_000, "extremely strong"),
    (10_000, "very strong"),
    (1_000, "strong"),
    (100, "moderately strong"),
    (10, "moderate"),
    (2, "weak"),
)


class NoScore(StrEnum):
    """Why a trial has no ratio, unless a guard took it away."""

    UNUSABLE = "a bad file or a refused pool"
    LITTLE_SPEECH = f"under {MIN_SPEECH_SECONDS:g} s of speech"
    UNLIKE_TRAINING = "speech too unlike the training data"
    FEW_WORDS = "too few words, without audio"


def verbal(log10_lr: float) -> str:
    """A base-10 log ratio in the words of the ENFSI scale.

    Example:
        >>> verbal(-1.5)
        'moderate support for different speakers'
    """
    side = "the same speaker" if log10_lr > 0 else "different speakers"
    for least, strength in VERBAL_SCALE:
        if 10 ** abs(log10_lr) >= least:
            return f"{strength} support for {side}"
    return "no support for either the same speaker or different speakers"


def spell_ratio(log10_lr: float) -> str:
    """A base-10 log ratio as the ratio itself, to two figures.

    Example:
        >>> spell_ratio(3.08), spell_ratio(-1.54)
        ('1,200', '1/35')
    """
    rounded = f"{float(f'{10 ** abs(log10_lr):.2g}'):,.10g}"
    return rounded if log10_lr >= 0 or rounded == "1" else f"1/{rounded}"


@dataclass(frozen=True)
class Reason:
    """One part of the overall log ratio.

    Attributes:
        habit: What was compared, such as "pitch height"; or the guard that held the ratio back.
        system: The system that compared it. None for a part that is no habit, such as the bound.
        log10_lr: Its part of the base-10 log ratio. Above 0 it speaks for the same speaker.
        detail: The two speakers beside the population, in words. It may be empty.
    """

    habit: str
    system: str | None
    log10_lr: float
    detail: str = ""


@dataclass(frozen=True)
class RecordingSummary:
    """What was found in one recording.

    Attributes:
        path: As it was given, or None for an array.
        speech_seconds: The time in phones, so without pauses. 0 for a transcript alone.
        words: How many words were aligned.
        transcript: Where they came from: "given", "recognised" or "none". It is "skipped" for
            speech so long and clear that it wasn't recognised.
        selection: As it was written. A library keeps none, so the JSON leaves it out.
    """

    path: str | None
    speech_seconds: float
    words: int
    transcript: TranscriptSource
    selection: str = field(default="", compare=False)


@dataclass(frozen=True)
class Evidence:
    """How much likelier the recordings are if they hold one speaker than if they hold two.

    Attributes:
        log10_lr: Base-10 log likelihood ratios: "overall", "style", "voice", then each system's.
            None gives no ratio, as for a copy or under 3 s of speech.
        verdict: The overall ratio in words, or why there is none.
        recordings: Those that were weighed: the known ones, then the questioned ones.
        warnings: What limited the answer. The ratios already allow for it.
        population: The other speakers that "different" refers to.
        reasons: The heaviest habits, then the rest, each guard that limited the ratio, and last
            the bound. They add up to the overall log ratio.

    Example:
        >>> evidence = idiovox.compare("examples/anna-1.opus", "examples/beth-1.opus")
        >>> evidence.log10_lr["overall"] < 0
        True
    """

    log10_lr: dict[str, float | None]
    verdict: str
    recordings: tuple[RecordingSummary, ...]
    warnings: tuple[str, ...]
    population: str
    reasons: tuple[Reason, ...] = field(default=(), compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints: the fields, as plain lists and dictionaries."""
        fields = asdict(self)
        for recording in fields["recordings"]:
            del recording["selection"]
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in fields.items()
        }
