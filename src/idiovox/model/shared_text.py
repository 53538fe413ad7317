"""How much of their text two sides share, by checksums of its pieces or by their phones."""

from collections.abc import Sequence

import numba
import numpy as np

from idiovox.phones import PHONES

SEED = 4  # phones that must be the same
MAX_GAP = 40  # phones from one seed to the next
MAX_DRIFT = 4  # phones by which the two sides' gaps may differ
MIN_SEEDS = 5  # in a row, which stock phrases and chance seldom reach
BUCKETS = 65_521  # a prime


def share_in_common(
    checksums: Sequence[np.ndarray], pairs: np.ndarray, spared: int = 0
) -> np.ndarray:
    """The share of each pair's smaller set that the other has too, less `spared` members.

    Each set is a sorted array, and `pairs` are (trials, 2) indices into them.
    """
    sizes = np.array([len(each) for each in checksums])
    starts, rows = np.append(0, sizes.cumsum()), np.ascontiguousarray(pairs)
    common = _count_common(np.concatenate(checksums), starts, rows)
    return (common - spared) / sizes[pairs].min(axis=1).clip(1)


@numba.njit(cache=True, nogil=True)
def _count_common(members: np.ndarray, starts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(pairs), np.int64)
    for row, (first, second) in enumerate(pairs):
        here, there = starts[first], starts[second]
        while here < starts[first + 1] and there < starts[second + 1]:
            ours, theirs = members[here], members[there]
            counts[row] += ours == theirs
            here += ours <= theirs
            there += theirs <= ours
    return counts


def share_in_passages(phones: Sequence[np.ndarray], pairs: np.ndarray) -> np.ndarray:
    """For (trials, 2) indices into `phones`, how much of the shorter side the other says too.

    The phone loop errs, so two readings of one text share few long runs of phones. But they share
    many short ones, the seeds, in the same order.
    """
    if not len(pairs):
        return np.zeros(0)
    # The search isn't symmetric, so the order within a pair is ours.
    used = sorted(np.unique(pairs).tolist(), key=lambda n: (len(phones[n]), phones[n].tobytes()))
    places = np.zeros(len(phones), np.int64)
    places[used] = np.arange(len(used))
    seeds, pairs = [_seeds(phones[n]) for n in used], np.sort(places[pairs], axis=1).copy()
    starts = np.cumsum([0, *map(len, seeds)])
    return _shares(np.concatenate(seeds), starts, pairs, np.argsort(pairs[:, 1]))


def _seeds(phones: np.ndarray) -> np.ndarray:
    """A code for the run that starts at each phone."""
    if len(phones) < SEED:
        return np.zeros(0, np.int64)
    return np.lib.stride_tricks.sliding_window_view(phones, SEED) @ len(PHONES) ** np.arange(SEED)


@numba.njit(cache=True, nogil=True)
def _shares(
    seeds: np.ndarray, starts: np.ndarray, pairs: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Each pair has its shorter side first. In this `order`, a longer one is indexed only once."""
    shares, indexed = np.zeros(len(pairs)), -1
    latest, earlier = np.empty(BUCKETS, np.int32), np.empty(len(seeds), np.int32)
    for row in order:
        first, second = pairs[row]
        shorter = seeds[starts[first] : starts[first + 1]]
        longer = seeds[starts[second] : starts[second + 1]]
        if second != indexed:
            latest[:], indexed = -1, second
            for place, seed in enumerate(longer):
                earlier[place], latest[seed % BUCKETS] = latest[seed % BUCKETS], place
        shares[row] = _covered(shorter, longer, latest, earlier) / (len(shorter) + SEED - 1)
    return shares


@numba.njit(cache=True, nogil=True)
def _covered(
    shorter: np.ndarray, longer: np.ndarray, latest: np.ndarray, earlier: np.ndarray
) -> int:
    """How many of the shorter side's phones lie in a chain of seeds.

    `latest` gives the last place in `longer` of each bucket of seeds, and `earlier` the one before.
    """
    # For each offset between the sides, the chain that last reached it.
    offsets = len(shorter) + len(longer) + 2 * MAX_DRIFT
    began, ended = np.zeros(offsets, np.int32), np.zeros(offsets, np.int32)
    links = np.zeros(offsets, np.int32)
    covered, covered_until = 0, 0
    for here, seed in enumerate(shorter):
        there = latest[seed % BUCKETS]
        while there >= 0:
            offset = there - here + len(shorter) + MAX_DRIFT
            if longer[there] == seed and ended[offset] <= here:
                count, start = 0, here
                for near in range(offset - MAX_DRIFT, offset + MAX_DRIFT + 1):
                    if links[near] > count and 0 <= here - ended[near] <= MAX_GAP:
                        count, start = links[near], began[near]
                began[offset], ended[offset], links[offset] = start, here + SEED, count + 1
                if count + 1 >= MIN_SEEDS:
                    covered += here + SEED - max(start, covered_until)
                    covered_until = here + SEED
            there = earlier[there]
    return covered
