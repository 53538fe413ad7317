"""Leaving out music, which the speech detector often takes for speech."""

import math
from dataclasses import replace

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.phonotactics import ENGLISH, spoken_sequences, total_weight
from idiovox.spans import subtract

BLOCK = 80  # phones that are judged together, about 7 s
LEAST_PHONES = 20
LAG, STEADY_CHANGE = 3, 0.006  # a held note moves by under a tenth of a semitone in 30 ms
MOST_STEADY_SHARE = 0.35  # of voiced frames; speech has about 0.13, and music 0.7


def without_music(analysis: Analysis) -> Analysis:
    """Less the stretches that have no words, hold their notes, and don't sound like English.

    A disguise may flatten the pitch of speech, so steadiness alone doesn't decide.
    """
    loose = np.flatnonzero(analysis.phone_words < 0)
    if len(loose) < LEAST_PHONES:
        return analysis
    is_music = np.zeros(len(analysis.phones), bool)
    for block in np.array_split(loose, max(1, len(loose) // BLOCK)):
        is_music[block] = _is_music(analysis, block)
    if not is_music.any():
        return analysis
    spans = analysis.seconds(analysis.bounds[is_music][:, [0, 3]]).tolist()
    rest = analysis.crop(subtract([(0, math.inf)], map(tuple, spans)))
    seconds = analysis.durations[is_music].sum() / FRAME_RATE
    return replace(rest, warnings=(*rest.warnings, f"{seconds:.0f} s of music was left out"))


def _is_music(analysis: Analysis, block: np.ndarray) -> bool:
    bounds = analysis.bounds[block]
    codes = spoken_sequences(analysis.phones[block], bounds)
    # A repeated figure may happen to spell a word, so each sequence counts once.
    if total_weight(np.unique(codes)) > ENGLISH * len(codes):
        return False
    frames = np.concatenate([np.arange(start, end) for start, end in bounds[:, [0, 3]]])
    now, later = analysis.pitch[frames], analysis.pitch.take(frames + LAG, mode="clip")
    voiced = (now > 0) & (later > 0)
    steady = np.abs(np.log(later[voiced] / now[voiced])) < STEADY_CHANGE
    return bool(steady.sum() > MOST_STEADY_SHARE * max(voiced.sum(), 10))
