"""Smoothing and line fits inside runs of frames. `edges` are the starts of runs, and the end."""

import numba
import numpy as np

SHORTEST_SEGMENT = 3  # frames


def median_filter(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The median of five frames, with a run's first and last value repeated beyond it."""
    lengths, frames = np.diff(edges), np.arange(len(values))
    first, last = np.repeat(edges[:-1], lengths), np.repeat(edges[1:] - 1, lengths)
    a, b = (values[np.maximum(frames - step, first)] for step in (1, 2))
    c, d = (values[np.minimum(frames + step, last)] for step in (1, 2))
    # Neither the least nor the greatest of the four neighbours can be the median.
    e = np.maximum(np.minimum(a, b), np.minimum(c, d))
    f = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.clip(values, np.minimum(e, f), np.maximum(e, f))


def fit_lines(values: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One least-squares line for each run: every frame's fitted value, and its slope a frame."""
    starts, lengths = edges[:-1], np.diff(edges)
    times = np.arange(len(values)) - np.repeat(starts + (lengths - 1) / 2, lengths)
    squares = np.maximum(lengths * (lengths**2.0 - 1) / 12, 0.5)
    slopes = np.repeat(np.add.reduceat(values * times, starts) / squares, lengths)
    return np.repeat(np.add.reduceat(values, starts) / lengths, lengths) + slopes * times, slopes


@numba.njit(cache=True, nogil=True)
def fit_splines(
    values: np.ndarray, edges: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A continuous, piecewise linear least-squares fit to each run.

    A segment is split at the frame farthest from its chord, while that is past `tolerance`.
    Gives every frame's fitted value, its slope a frame, and whether it starts a segment.
    """
    size = len(values)
    fitted, slopes, starts = np.zeros(size), np.zeros(size), np.zeros(size, np.bool_)
    knots, pending = np.zeros(size, np.int64), np.zeros(size, np.int64)
    diagonal, beside, heights = np.zeros(size), np.zeros(size), np.zeros(size)
    for run in range(len(edges) - 1):
        first, last = edges[run], edges[run + 1] - 1
        if first == last:
            fitted[first], starts[first] = values[first], True
            continue
        knots[0], pending[0], count, waiting = first, last, 1, 1
        while waiting:
            left, right = knots[count - 1], pending[waiting - 1]
            chord = (values[right] - values[left]) / (right - left)
            split, farthest = -1, tolerance
            for frame in range(left + SHORTEST_SEGMENT, right - SHORTEST_SEGMENT + 1):
                distance = abs(values[frame] - values[left] - chord * (frame - left))
                if distance > farthest + 1e-4:  # so that rounding doesn't decide a tie
                    split, farthest = frame, distance
            if split < 0:
                knots[count], count, waiting = right, count + 1, waiting - 1
            else:
                pending[waiting], waiting = split, waiting + 1

        # The normal equations for the knots' heights are tridiagonal.
        diagonal[0], heights[0] = 1.0, values[first]
        for k in range(1, count):
            diagonal[k], beside[k], heights[k] = 0.0, 0.0, 0.0
            for frame in range(knots[k - 1] + 1, knots[k] + 1):
                share = (frame - knots[k - 1]) / (knots[k] - knots[k - 1])
                diagonal[k - 1] += (1 - share) * (1 - share)
                diagonal[k] += share * share
                beside[k] += share * (1 - share)
                heights[k - 1] += (1 - share) * values[frame]
                heights[k] += share * values[frame]
            diagonal[k] -= beside[k] * beside[k] / diagonal[k - 1]
            heights[k] -= beside[k] * heights[k - 1] / diagonal[k - 1]
        heights[count - 1] /= diagonal[count - 1]
        for k in range(count - 2, -1, -1):
            heights[k] = (heights[k] - beside[k + 1] * heights[k + 1]) / diagonal[k]

        for k in range(count - 1):
            starts[knots[k]] = True
            slope = (heights[k + 1] - heights[k]) / (knots[k + 1] - knots[k])
            for frame in range(knots[k], knots[k + 1] + 1):
                fitted[frame], slopes[frame] = heights[k] + slope * (frame - knots[k]), slope
    return fitted, slopes, starts
