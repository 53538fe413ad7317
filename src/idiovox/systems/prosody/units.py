"""Syllables, words and phrases as sequences of units and pauses."""

from dataclasses import dataclass

import numpy as np

from idiovox.frontend.prosody.syllables import Syllables, changes

UNITS = ("syllable", "word", "phrase")
SHORT_PAUSE, LONG_PAUSE, NEW_TURN = -1, -2, -3


@dataclass(frozen=True, eq=False)
class Units:
    first_syllables: np.ndarray
    sequence: np.ndarray  # the units' numbers, with SHORT_PAUSE, LONG_PAUSE or NEW_TURN between


def group(syllables: Syllables, unit: str, long_pause: int) -> Units:
    """A phrase ends at a long pause or with its turn. A syllable in no word stands for one."""
    pauses = syllables.pause_before
    starts = {
        "syllable": np.ones(len(syllables), bool),
        "word": changes(syllables.words) | (syllables.words < 0),
        "phrase": pauses >= long_pause,
    }
    first = np.flatnonzero(starts[unit] | syllables.starts_turn)
    before = np.where(pauses[first] < long_pause, SHORT_PAUSE, LONG_PAUSE)
    before[syllables.starts_turn[first]] = NEW_TURN
    parted = np.flatnonzero((pauses[first] > 0) | syllables.starts_turn[first])
    return Units(first, np.insert(np.arange(len(first)), parted, before[parted]))
