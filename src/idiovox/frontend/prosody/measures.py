"""Levels, slopes and fall-rise patterns of a contour inside each syllable, or any other unit.

`edges` are the units' starts and the end, in speech frames. Only the frames marked in `region`
count, and a unit without any has NaN.
"""

import numba
import numpy as np

from idiovox.frontend.prosody.stylise import FALLING, LABELS, RISING, Contour

PATTERN_LENGTH = 10  # labels; the most whose code a float32 holds exactly
PATTERN_BASE = len(LABELS) + 1
SHAPE_MEASURES = (
    "first slope",
    "last slope",
    "mean slope",
    "steepest rise",
    "steepest fall",
    "first slope frames",
    "last slope frames",
    "rising frames",
    "falling frames",
    "fall-rise changes",
    "pattern",
)


def count_frames(region: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.add.reduceat(region, edges[:-1], dtype=np.int32)


@numba.njit(cache=True, nogil=True)
def levels(values: np.ndarray, region: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(3, units) the maximum, mean and minimum."""
    result = np.full((3, len(edges) - 1), np.nan)
    for unit in range(len(edges) - 1):
        high, total, low, count = -np.inf, 0.0, np.inf, 0
        for frame in range(edges[unit], edges[unit + 1]):
            if region[frame]:
                value = values[frame]
                high, low = max(high, value), min(low, value)
                total += value
                count += 1
        if count:
            result[0, unit], result[1, unit], result[2, unit] = high, total / count, low
    return result


def shapes(
    contour: Contour, segments: np.ndarray, region: np.ndarray, edges: np.ndarray
) -> dict[str, np.ndarray]:
    """Each of SHAPE_MEASURES. The steepest rise is NaN where nothing rises; likewise the fall."""
    table = _shapes(contour.slopes, contour.labels, segments, region, edges)
    return dict(zip(SHAPE_MEASURES, table, strict=True))


def spell_pattern(code: float) -> str:
    """A pattern's code as labels, such as "RF". Codes sort as words do in a dictionary."""
    if np.isnan(code):
        return ""
    digits = np.base_repr(int(code), PATTERN_BASE).rstrip("0")
    return "".join(LABELS[int(digit) - 1] for digit in digits)


@numba.njit(cache=True, nogil=True)
def _shapes(
    slopes: np.ndarray,
    labels: np.ndarray,
    segments: np.ndarray,
    region: np.ndarray,
    edges: np.ndarray,
) -> np.ndarray:
    result = np.full((len(SHAPE_MEASURES), len(edges) - 1), np.nan)
    for unit in range(len(edges) - 1):
        first = last = label = -1
        count = first_frames = last_frames = rising = falling = turns = pattern = 0
        total = highest = lowest = 0.0
        place = PATTERN_BASE ** (PATTERN_LENGTH - 1)
        for frame in range(edges[unit], edges[unit + 1]):
            if not region[frame]:
                continue
            if first < 0:
                first = last = frame
            first_frames += segments[frame] == segments[first]
            last_frames = last_frames + 1 if segments[frame] == segments[last] else 1
            last, count, total = frame, count + 1, total + slopes[frame]
            highest, lowest = max(highest, slopes[frame]), min(lowest, slopes[frame])
            if labels[frame] != label:
                turns += label == FALLING and labels[frame] == RISING
                label = labels[frame]
                pattern, place = pattern + (label + 1) * place, place // PATTERN_BASE
            rising += label == RISING
            falling += label == FALLING
        if count:
            column = result[:, unit]
            column[0], column[1], column[2] = slopes[first], slopes[last], total / count
            column[3] = highest if highest > 0 else np.nan
            column[4] = lowest if lowest < 0 else np.nan
            column[5], column[6], column[7], column[8] = first_frames, last_frames, rising, falling
            column[9], column[10] = turns, pattern
    return result
