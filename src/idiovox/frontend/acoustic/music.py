"""Leaving out music, which the speech detector often takes for speech."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.acoustic.speech import sums_around, widened
from idiovox.frontend.diarisation.voices import turns_of
from idiovox.recording import Span
from idiovox.spans import subtract

LAG, STEADY_CHANGE = 3, 0.006  # a held note moves by under a tenth of a semitone in 30 ms
MAX_STEADY_SHARE = 0.35  # of voiced frames; speech has about 0.13, and music 0.7
# A hall holds each pitch too, up to about this share. But there the detector hears speech
# throughout, where in music it does so only now and then.
MAX_STEADY_SHARE_IN_SPEECH = 0.55
MIN_VOICED_SHARE = 0.2
REACH = 3 * FRAME_RATE  # over which steadiness is judged, either way
MARGIN = FRAME_RATE
MIN_FRAMES = 20
NEIGHBOURS = 20  # phones either way
MIN_SPREAD = 1.5  # of the aligner's last layer; speech has about 2, and music 1.1
MIN_MENTIONED_SECONDS = 2
LONGEST_PAUSE, MIN_PAUSING = 150, 30  # frames


def may_hold_music(pitch: np.ndarray, speech: np.ndarray) -> bool:
    """Whether any detected speech lies among held notes. It spares most recordings the search."""
    return bool((speech & _among_notes(pitch, speech)).sum() > MIN_FRAMES)


def music_spans(wordless: Analysis, speech: np.ndarray) -> tuple[Span, ...]:
    """Where the phone loop's phones lie among held notes, and the aligner can't tell them apart.

    A vocoder or a disguise may flatten the pitch of speech, so steadiness alone doesn't decide.
    """
    middles = wordless.bounds[:, [0, 3]].sum(axis=1) // 2
    is_music = widened(_among_notes(wordless.pitch, speech), MARGIN)[middles]
    is_blurred = _local_spread(wordless.articulation[is_music]) < MIN_SPREAD
    is_music[is_music] = widened(is_blurred, NEIGHBOURS)
    return tuple(turns_of(wordless.seconds(wordless.bounds[:, [0, 3]]), is_music))


def without_music(analysis: Analysis, music: Sequence[Span]) -> Analysis:
    if not music:
        return analysis
    rest = analysis.crop(subtract([(0, math.inf)], music))
    if (seconds := sum(end - start for start, end in music)) < MIN_MENTIONED_SECONDS:
        return rest
    return replace(rest, warnings=(*rest.warnings, f"{seconds:.0f} s of music was left out"))


def notes_in_pauses(analysis: Analysis) -> float:
    """The share of the short pauses that a held note fills: 0.5 over music, and else under 0.07."""
    ends, starts = analysis.bounds[:-1, 3], analysis.bounds[1:, 0]
    short = (starts - ends <= LONGEST_PAUSE) & (np.diff(analysis.phone_turns) == 0)
    held = np.append(0, _held_notes(analysis.pitch)[1].cumsum())
    pausing = max((starts - ends)[short].sum(), MIN_PAUSING)
    return float((held[starts] - held[ends])[short].sum() / pausing)


def _held_notes(pitch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames that stay voiced, and those of them that hold their pitch."""
    later = np.append(pitch[LAG:], np.zeros(LAG, pitch.dtype))[: len(pitch)]
    voiced = (pitch > 0) & (later > 0)
    return voiced, voiced & (np.abs(later - pitch) < STEADY_CHANGE * pitch)


def _among_notes(pitch: np.ndarray, speech: np.ndarray) -> np.ndarray:
    voiced, held = (sums_around(each, REACH) for each in _held_notes(pitch))
    detected = sums_around(speech, REACH) / sums_around(np.ones(len(speech)), REACH)
    allowed = np.interp(detected**2, [0, 1], [MAX_STEADY_SHARE, MAX_STEADY_SHARE_IN_SPEECH])
    return held > allowed * voiced.clip(MIN_VOICED_SHARE * 2 * REACH)


def _local_spread(rows: np.ndarray) -> np.ndarray:
    """The mean standard deviation of the columns, around each row."""
    values = rows.astype(float)
    counts = sums_around(np.ones(len(values)), NEIGHBOURS)[:, None]
    means, squares = (sums_around(each, NEIGHBOURS) / counts for each in (values, values**2))
    return np.sqrt((squares - means**2).clip(0)).mean(axis=1)
