"""Each phone's neighbours. Trained systems store these codes, so they are part of the format."""

import numpy as np

from idiovox.analysis import Analysis
from idiovox.phones import PHONES

PAUSE = len(PHONES)  # as a neighbour
MIN_PAUSE_FRAMES = 8


def pauses_before(analysis: Analysis) -> np.ndarray:
    """Frames of silence before each phone; a long time for the first."""
    return analysis.starts - np.append(-1000, analysis.ends[:-1])


def triphones(analysis: Analysis) -> np.ndarray:
    """(3, phones): each phone, its left neighbour and its right one."""
    phones, first = analysis.phones, pauses_before(analysis) >= MIN_PAUSE_FRAMES
    left = np.where(first, PAUSE, np.roll(phones, 1))
    return np.array([phones, left, np.where(np.roll(first, -1), PAUSE, np.roll(phones, -1))])
