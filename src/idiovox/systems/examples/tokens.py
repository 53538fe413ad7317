"""Runs of phones or words, as tokens to search for."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.prosody.syllables import starts_stretch
from idiovox.phones import PHONES


class Unit(NamedTuple):
    of_words: bool
    length: int


UNITS = {
    "phones": Unit(False, 1),
    "phone_bigrams": Unit(False, 2),
    "phone_trigrams": Unit(False, 3),
    "words": Unit(True, 1),
    "word_bigrams": Unit(True, 2),
}


def find_tokens(analysis: Analysis, unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    """The range of phones (tokens, 2) and the type of each token that no pause or turn breaks."""
    if unit.of_words:
        ranges = analysis.word_phones
        symbols = np.array([crc32(word.encode()) for word in analysis.words], np.int64)
    else:
        ranges = np.arange(len(analysis.phones))[:, None] + np.arange(2)
        symbols = analysis.phones.astype(np.int64)
    starts = np.arange(len(symbols) - unit.length + 1)
    types = np.zeros(len(starts), np.int64)
    for offset in range(unit.length):
        types = types * (2**32 if unit.of_words else len(PHONES)) + symbols[starts + offset]
    firsts, stops = ranges[starts, 0], ranges[starts + unit.length - 1, 1]

    stretch = np.cumsum(starts_stretch(analysis))
    whole = stretch[firsts] == stretch[stops - 1]
    return np.stack([firsts, stops], axis=1)[whole], types[whole]


def token_table(analyses: Sequence[Analysis], unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    """Spans and types, sorted by type. Spans count the analyses' speech frames, end to end."""
    spans, types, offset = [], [], 0
    for analysis in analyses:
        edges = offset + np.append(0, np.cumsum(analysis.durations, dtype=np.int64))
        ranges, found = find_tokens(analysis, unit)
        spans.append(edges[ranges])
        types.append(found)
        offset = edges[-1]
    order = np.argsort(np.concatenate(types), kind="stable")
    return np.concatenate(spans)[order], np.concatenate(types)[order]
