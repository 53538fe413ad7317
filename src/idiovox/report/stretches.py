"""The closest stretches of the two sides, to look at and to hear."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.formats.audio.reading import encode_wav
from idiovox.frontend.source import Source
from idiovox.model.finding import Finding
from idiovox.model.trial_side import Exhibit
from idiovox.recording import SAMPLE_RATE, Span

COUNT = 4
DECODERS = 2  # each holds a whole recording
FADE = 80  # samples, against clicks


@dataclass(eq=False)
class Stretch:
    exhibit: Exhibit
    span: Span
    audio: str = ""  # a WAV file in base 64

    @property
    def pitch(self) -> np.ndarray:
        analysis = self.exhibit.analysis
        start, stop = (round(time * FRAME_RATE) - analysis.first_frame for time in self.span)
        return analysis.pitch[start:stop]


def closest_stretches(finding: Finding) -> list[tuple[str, Stretch, Stretch]]:
    """What was said, and where on each side. Empty if no system searches for examples."""
    if finding.evidence.log10_lr["overall"] is None:
        return []
    for system in finding.model.systems.values():
        found = [
            (match, a, b)
            for a, b in product(finding.known.exhibits, finding.questioned.exhibits)
            for match in system.matches(a.analysis, b.analysis, COUNT)
        ]
        if found:
            found.sort(key=lambda each: each[0].distance)
            return [(m.label, Stretch(a, m.a), Stretch(b, m.b)) for m, a, b in found[:COUNT]]
    return []


def add_audio(stretches: Sequence[Stretch]) -> None:
    """Exactly the stretch, since a margin might hold someone else. Each file is decoded once."""
    by_recording = defaultdict(list)
    for stretch in stretches:
        by_recording[stretch.exhibit.recording].append(stretch)
    with ThreadPoolExecutor(DECODERS) as threads:
        list(threads.map(_add_clips, by_recording.values()))


def _add_clips(stretches: Sequence[Stretch]) -> None:
    samples = Source(stretches[0].exhibit.recording).samples
    for stretch in stretches:
        start, stop = (round(time * SAMPLE_RATE) for time in stretch.span)
        clip = samples[start:stop]
        ramp = np.minimum(np.arange(len(clip)) / FADE, 1)
        clip = clip * ramp * ramp[::-1] * 0.7 / max(np.abs(clip).max(), 1e-6)
        stretch.audio = b64encode(encode_wav(clip)).decode()
