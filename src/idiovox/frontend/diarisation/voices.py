"""The voices in a recording: their turns, and how a user is told of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.formats.fields import quoted
from idiovox.frontend.acoustic.speech import runs
from idiovox.recording import Span
from idiovox.spans import within

MAX_VOICES_SHOWN, MAX_TURNS_SHOWN = 10, 4


@dataclass(frozen=True)
class Voice:
    number: int  # from 1, the one who speaks most first
    spans: tuple[Span, ...]  # its turns, without overlap
    seconds: float  # of speech, so without pauses
    name: str | None = None  # in the transcript

    def __str__(self) -> str:
        turns = ", ".join(f"{start:.1f}-{end:.1f}" for start, end in self.spans[:MAX_TURNS_SHOWN])
        if len(self.spans) > MAX_TURNS_SHOWN:
            turns += f" and {len(self.spans) - MAX_TURNS_SHOWN} more"
        name = f"{quoted(self.name)}, " if self.name else ""
        where = f" at {turns}" if turns else ""
        return f"voice={self.number} ({name}{self.seconds:.0f} s{where})"


def listing(voices: Sequence[Voice]) -> str:
    shown = "; ".join(map(str, voices[:MAX_VOICES_SHOWN])) or "none"
    return shown if len(voices) <= MAX_VOICES_SHOWN else f"{shown}; and more"


def turns_of(times: np.ndarray, own: np.ndarray) -> list[Span]:
    """The runs of those among these (units, 2) words or phones that are the voice's own."""
    starts, ends = times.T
    return [(float(starts[first]), float(ends[stop - 1])) for first, stop in runs(own)]


def speech_within(analysis: Analysis, spans: Sequence[Span]) -> float:
    middles = analysis.seconds(analysis.phone_bounds.mean(axis=1))
    return float(analysis.durations[within(spans, middles)].sum()) / FRAME_RATE


def numbered(
    analysis: Analysis, found: Iterable[tuple[tuple[Span, ...], str | None]]
) -> list[Voice]:
    """Voices from their turns and names. Those that never speak are left out."""
    voices = [Voice(0, spans, speech_within(analysis, spans), name) for spans, name in found]
    spoken = sorted((voice for voice in voices if voice.seconds), key=lambda voice: -voice.seconds)
    return [replace(voice, number=number) for number, voice in enumerate(spoken, 1)]
