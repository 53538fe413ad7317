"""The nearest instance of a token, where tokens are sequences of vectors of any length."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numba import njit

from idiovox.errors import InputError
from idiovox.runtime.stored import stored

Method = Literal["dtw", "sliding", "first", "unconstrained"]
METHODS = get_args(Method)
DTW, SLIDING, FIRST, UNCONSTRAINED = range(len(METHODS))


@stored("token_alignment")
@dataclass(frozen=True)
class Alignment:
    """How a query's frames are paired with an instance's (Gillick et al., 2005, section 2.3).

    - `dtw`: each query frame takes the instance's next frame, the same one again (doubling) or the
      one after next (a skip). Up to `free_edge_frames` at each end of the instance can be left out.
    - `sliding`: the shorter token lies, frame for frame, where it fits the longer one best.
    - `first`: the same, but both start together.
    - `unconstrained`: each query frame takes its nearest, in any order.
    """

    method: Method = "dtw"
    skip_penalty: float = 1.0
    doubling_penalty: float = 1.0
    free_edge_frames: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(
                f"Unknown alignment '{self.method}'; choose from {', '.join(METHODS)}."
            )
        if min(self.skip_penalty, self.doubling_penalty, self.free_edge_frames) < 0:
            raise InputError("An alignment's penalties and free edge frames can't be negative.")


class Sequences(NamedTuple):
    frames: np.ndarray  # (frames, features) float32
    spans: np.ndarray  # (tokens, 2) int64, the start and stop of each; they may overlap
    types: np.ndarray  # (tokens,) int64; only tokens of one type are compared


class Nearest(NamedTuple):
    """One entry for each query."""

    distances: np.ndarray  # Euclidean, per matched frame; infinite where nothing matched
    frames: np.ndarray  # how many were matched
    indices: np.ndarray  # of the instance in the pool, or -1
    instances: np.ndarray  # how many the pool has of this type


def nearest(queries: Sequences, pool: Sequences, alignment: Alignment) -> Nearest:
    """Match each query to its best instance in the pool, which is sorted by type."""
    firsts = np.searchsorted(pool.types, queries.types)
    stops = np.searchsorted(pool.types, queries.types, "right")
    count = len(firsts)
    found = Nearest(
        np.full(count, np.inf), np.zeros(count, np.int64), np.full(count, -1), stops - firsts
    )
    _search(
        *queries[:2],
        *pool[:2],
        firsts,
        stops,
        METHODS.index(alignment.method),
        float(alignment.skip_penalty),
        float(alignment.doubling_penalty),
        int(alignment.free_edge_frames),
        np.empty((2, np.diff(pool.spans).max(initial=0) + 2)),
        *found[:3],
    )
    return found


@njit(cache=True, nogil=True)
def _search(
    frames: np.ndarray,
    spans: np.ndarray,
    pool_frames: np.ndarray,
    pool_spans: np.ndarray,
    firsts: np.ndarray,
    stops: np.ndarray,
    method: int,
    skip: float,
    doubling: float,
    edge: int,
    rows: np.ndarray,
    distances: np.ndarray,
    matched: np.ndarray,
    indices: np.ndarray,
) -> None:
    for token in range(len(spans)):
        query = frames[spans[token, 0] : spans[token, 1]]
        for index in range(firsts[token], stops[token]):
            instance = pool_frames[pool_spans[index, 0] : pool_spans[index, 1]]
            length = len(query)
            if method == DTW:
                total = _warp(
                    query, instance, skip, doubling, edge, distances[token] * length, rows
                )
            elif method == UNCONSTRAINED:
                total = _any_order(query, instance, distances[token] * length)
            else:
                length = min(length, len(instance))
                total = _slide(query, instance, method == SLIDING, distances[token] * length)
            if total / length < distances[token]:
                distances[token], matched[token], indices[token] = total / length, length, index


# Each of these returns the summed distance, and may give up with infinity once that passes `limit`.


@njit(cache=True, nogil=True)
def _warp(
    query: np.ndarray,
    instance: np.ndarray,
    skip: float,
    doubling: float,
    edge: int,
    limit: float,
    rows: np.ndarray,
) -> float:
    length, width = len(query), len(instance)
    least = np.inf
    for i in range(length):
        now, before = i % 2, 1 - i % 2
        for j in range(width + 2):  # column j + 2 is frame j, so no step reads out of range
            rows[now, j] = np.inf
        least = np.inf
        # Only these frames can be reached from the start and can still reach the end.
        for j in range(
            max(0, width - 1 - edge - 2 * (length - 1 - i)), min(width, edge + 2 * i + 1)
        ):
            cost = 0.0
            if i > 0:
                cost = min(rows[before, j + 1], rows[before, j + 2] + doubling)
                cost = min(cost, rows[before, j] + skip)
            if cost < limit:
                rows[now, j + 2] = cost + _distance(query, i, instance, j)
                least = min(least, rows[now, j + 2])
        if least >= limit:
            return np.inf
    return least


@njit(cache=True, nogil=True)
def _slide(query: np.ndarray, instance: np.ndarray, moving: bool, limit: float) -> float:
    short, long = (query, instance) if len(query) <= len(instance) else (instance, query)
    least = np.inf
    for offset in range(len(long) - len(short) + 1 if moving else 1):
        total = 0.0
        for i in range(len(short)):
            total += _distance(short, i, long, offset + i)
            if total >= limit:
                break
        if total < limit:
            least = limit = total
    return least


@njit(cache=True, nogil=True)
def _any_order(query: np.ndarray, instance: np.ndarray, limit: float) -> float:
    total = 0.0
    for i in range(len(query)):
        least = np.inf
        for j in range(len(instance)):
            least = min(least, _distance(query, i, instance, j))
        total += least
        if total >= limit:
            return np.inf
    return total


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    total = np.float32(0)
    for feature in range(a.shape[1]):
        gap = a[i, feature] - b[j, feature]
        total += gap * gap
    return math.sqrt(total)
