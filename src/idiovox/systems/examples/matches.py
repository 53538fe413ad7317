"""The stretches of two recordings that sound most alike, for a person to listen to."""

from collections.abc import Callable

import numpy as np

from idiovox.analysis import Analysis
from idiovox.phones import PHONES
from idiovox.recording import Span
from idiovox.scorers.sequences import Alignment, Sequences, nearest
from idiovox.systems.base import Match
from idiovox.systems.examples.tokens import UNITS, Unit, find_tokens

SHORTEST_FRAMES = 30
MATCHED_UNITS = (UNITS["word_bigrams"], UNITS["words"], Unit(False, 4), UNITS["phone_trigrams"])


def closest_matches(
    a: Analysis,
    b: Analysis,
    count: int,
    features: Callable[[Analysis], np.ndarray],
    alignment: Alignment,
) -> list[Match]:
    """At most `count` matches of 0.3 s or more, closest first, and none overlapping another."""
    if not len(a.phones) or not len(b.phones):
        return []
    frames_a, frames_b = features(a), features(b)
    candidates = []
    for unit in MATCHED_UNITS:
        queries, ranges = _long_tokens(a, frames_a, unit)
        pool, _ = _long_tokens(b, frames_b, unit)
        found = nearest(queries, pool, alignment)
        candidates += [
            Match(
                _in_seconds(a, queries.spans[token]),
                _in_seconds(b, pool.spans[found.indices[token]]),
                _label(a, unit, slice(*ranges[token])),
                float(found.distances[token]),
            )
            for token in np.flatnonzero(found.frames)
        ]
    chosen: list[Match] = []
    for match in sorted(candidates, key=lambda match: match.distance):
        if len(chosen) >= count:
            break
        if not any(_overlap(match.a, other.a) or _overlap(match.b, other.b) for other in chosen):
            chosen.append(match)
    return chosen


def _long_tokens(
    analysis: Analysis, frames: np.ndarray, unit: Unit
) -> tuple[Sequences, np.ndarray]:
    ranges, types = find_tokens(analysis, unit)
    first_phones, stop_phones = ranges.T
    starts, stops = analysis.starts[first_phones], analysis.ends[stop_phones - 1]
    order = np.argsort(types, kind="stable")
    kept = order[(stops - starts)[order] >= SHORTEST_FRAMES]
    spans = np.stack([starts, stops], axis=1).astype(np.int64)
    return Sequences(frames, spans[kept], types[kept]), ranges[kept]


def _in_seconds(analysis: Analysis, span: np.ndarray) -> Span:
    start, end = analysis.seconds(span).tolist()
    return start, end


def _label(analysis: Analysis, unit: Unit, phones: slice) -> str:
    if unit.of_words:
        owners = analysis.phone_words[phones]
        return " ".join(analysis.words[owners[0] : owners[-1] + 1])
    return f"/{' '.join(PHONES[phone] for phone in analysis.phones[phones])}/"


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
