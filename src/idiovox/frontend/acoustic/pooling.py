"""Sums and means of rows, by group."""

import numba
import numpy as np


def state_means(track: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """(phones, 3 × features): a (frames, features) track averaged over each state."""
    lengths = np.diff(bounds).ravel()
    states = np.repeat(np.arange(len(lengths)), lengths)
    frames = np.arange(len(states)) + (bounds[:, :3].ravel() - lengths.cumsum() + lengths)[states]
    means = group_sums(
        states, track[frames].astype(np.float32, copy=False), len(lengths)
    ) / lengths[:, None].astype(np.float32)
    return means.reshape(len(bounds), 3 * track.shape[1])


@numba.njit(cache=True, nogil=True)
def group_sums(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    totals = np.zeros((count, values.shape[1]), np.float32)
    for row, group in enumerate(groups):
        for column in range(values.shape[1]):
            totals[group, column] += values[row, column]
    return totals
