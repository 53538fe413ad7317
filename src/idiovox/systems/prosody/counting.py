"""N-grams of binned values (Shriberg et al. 2005, section 2.5.2).

A table counts one feature at one binning and order. Its symbols are the bins, then "missing",
"short pause" and "long pause"; an n-gram's cell is those digits in that base, oldest first. A
conditioned table repeats its cells for each group of words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.prosody.syllables import Syllables
from idiovox.systems.prosody.bins import FINEST
from idiovox.systems.prosody.durations import DurationNorms
from idiovox.systems.prosody.features import Extractor, Feature
from idiovox.systems.prosody.options import ProsodyOptions
from idiovox.systems.prosody.units import NEW_TURN, group

FEATURE, ORDER, BINS, CONDITIONED = range(4)  # the columns that describe a table
EXTRA_SYMBOLS = 3


@dataclass(frozen=True, eq=False)
class Measured:
    """The features of one kind of unit in one recording."""

    values: dict[Feature, np.ndarray]
    sequence: np.ndarray
    word_groups: np.ndarray  # for each unit, the group that its word is in, or -1


def measure(
    analysis: Analysis,
    syllables: Syllables,
    options: ProsodyOptions,
    norms: DurationNorms,
    word_groups: Sequence[Sequence[str]],
) -> dict[str, Measured]:
    extractor = Extractor(analysis, syllables, norms, options.normalisations)
    group_of = {word: index for index, words in enumerate(word_groups) for word in words}
    groups = np.array([*(group_of.get(word, -1) for word in analysis.words.tolist()), -1])
    measured = {}
    for unit in options.units:
        units = group(syllables, unit, options.long_pause)
        values = extractor.measure(unit, units.first_syllables, options.types)
        measured[unit] = Measured(
            {feature: row.astype(np.float32) for feature, row in values.items()},
            units.sequence,
            groups[syllables.words[units.first_syllables]],
        )
    return measured


def table_offsets(tables: np.ndarray, group_count: int) -> np.ndarray:
    """Where each table's cells start, and their total number."""
    sizes = (tables[:, BINS] + np.int64(EXTRA_SYMBOLS)) ** tables[:, ORDER]
    return np.append(0, np.cumsum(sizes * np.where(tables[:, CONDITIONED], group_count, 1)))


def add_counts(
    counts: np.ndarray,
    measured: dict[str, Measured],
    features: Sequence[Feature],
    edges: np.ndarray,
    tables: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Add one recording's n-grams to the cells of all tables, which are sorted by feature."""
    first_tables = np.searchsorted(tables[:, FEATURE], np.arange(len(features) + 1))
    for unit, part in measured.items():
        own = np.array([index for index, feature in enumerate(features) if feature.unit == unit])
        if len(own):
            values = np.array([part.values[features[index]] for index in own])
            spans = np.stack([first_tables[own], first_tables[own + 1]], axis=1)
            _count(
                counts, values, edges[own], spans, tables, offsets, part.sequence, part.word_groups
            )


@numba.njit(cache=True, nogil=True)
def _count(
    counts: np.ndarray,
    values: np.ndarray,
    edges: np.ndarray,
    spans: np.ndarray,
    tables: np.ndarray,
    offsets: np.ndarray,
    sequence: np.ndarray,
    word_groups: np.ndarray,
) -> None:
    length, unit_count = len(sequence), values.shape[1]
    in_turn, groups = np.zeros(length, np.int32), np.full(length, -1, np.int32)
    for at in range(1, length):  # the sequence opens with NEW_TURN
        in_turn[at] = 0 if sequence[at] == NEW_TURN else in_turn[at - 1] + 1
        groups[at] = word_groups[sequence[at]] if sequence[at] >= 0 else -1
    ranks, fine = np.zeros(unit_count, np.int32), np.zeros(length, np.uint8)
    symbols, cells = np.zeros(length, np.uint32), np.zeros(length, np.uint32)
    coarse = np.zeros(256, np.uint32)

    for feature in range(len(values)):
        row = values[feature]
        for unit in range(unit_count):
            ranks[unit] = FINEST if np.isnan(row[unit]) else 0
        for edge in edges[feature]:  # comparing with every edge vectorises; a search does not
            for unit in range(unit_count):
                ranks[unit] += row[unit] > edge
        for at in range(length):
            fine[at] = ranks[sequence[at]] if sequence[at] >= 0 else FINEST - sequence[at]

        for table in range(spans[feature, 0], spans[feature, 1]):
            order, bins = tables[table, ORDER], tables[table, BINS]
            base, block = bins + EXTRA_SYMBOLS, counts[offsets[table] : offsets[table + 1]]
            for rank in range(FINEST + EXTRA_SYMBOLS):
                coarse[rank] = rank * bins // FINEST if rank < FINEST else rank - FINEST + bins
            for at in range(length):
                symbols[at] = cells[at] = coarse[fine[at]]
            place = base
            for back in range(1, order):
                later = cells[back:]
                for at in range(len(later)):
                    later[at] += symbols[at] * np.uint32(place)
                place *= base
            if tables[table, CONDITIONED]:
                for at in range(length):
                    if in_turn[at] >= order and groups[at] >= 0:
                        block[groups[at] * place + cells[at]] += 1
            else:
                for at in range(length):
                    if in_turn[at] >= order:
                        block[cells[at]] += 1
