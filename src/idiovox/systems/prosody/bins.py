"""Bins of equal mass (Shriberg et al. 2005, section 2.5.1.4)."""

import numpy as np

BINNINGS = (2, 3, 5, 10, 30, 60)
FINEST = BINNINGS[-1]  # all others divide it, so its edges hold theirs


def equal_mass_edges(values: np.ndarray) -> np.ndarray:
    """The inner edges of FINEST bins, each in the gap between values that is nearest its quantile.

    Equal values are never split, so edges may repeat. They are infinite if nothing varies.
    """
    ordered = np.sort(values[~np.isnan(values)])
    gaps = np.flatnonzero(np.diff(ordered) > 1e-5) + 1  # closer values differ only by rounding
    if not len(gaps):
        return np.full(FINEST - 1, np.inf, np.float32)
    quantiles = np.arange(1, FINEST) * len(ordered) / FINEST
    nearest = gaps[np.searchsorted((gaps[1:] + gaps[:-1]) / 2, quantiles)]
    return ((ordered[nearest - 1] + ordered[nearest]) / 2).astype(np.float32)


def distinct_binnings(edges: np.ndarray) -> list[int]:
    """The binnings that differ from all coarser ones; a feature with few values has few."""
    first_with: dict[frozenset[float], int] = {}
    for bins in BINNINGS:
        step = FINEST // bins
        first_with.setdefault(frozenset(edges[step - 1 :: step].tolist()), bins)
    return list(first_with.values())
