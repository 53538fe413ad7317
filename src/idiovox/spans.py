"""Arithmetic on stretches of time. Any spans may go in; they come out sorted and apart."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from idiovox.recording import Span


def union(*groups: Iterable[Span]) -> tuple[Span, ...]:
    """The time that any span of any group covers."""
    merged: list[Span] = []
    for start, end in sorted(span for span in chain(*groups) if span[0] < span[1]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return tuple(merged)


def subtract(spans: Iterable[Span], removed: Iterable[Span]) -> tuple[Span, ...]:
    """The time in `spans` that is not in `removed`."""
    return _complement(union(_complement(spans), removed))


def intersect(first: Iterable[Span], second: Iterable[Span]) -> tuple[Span, ...]:
    """The time that is in both."""
    return subtract(first, _complement(second))


def span_numbers(spans: Sequence[Span] | np.ndarray, times: ArrayLike) -> np.ndarray:
    """Which of these sorted, separate spans holds each time, or -1. A span's end is outside it."""
    edges_passed = np.searchsorted(np.ravel(spans), times, "right")
    return np.where(edges_passed % 2 == 1, edges_passed // 2, -1)


def within(spans: Sequence[Span] | np.ndarray, times: ArrayLike) -> np.ndarray:
    return span_numbers(spans, times) >= 0


def _complement(spans: Iterable[Span]) -> tuple[Span, ...]:
    edges = [-math.inf, *chain(*union(spans)), math.inf]
    return union(zip(edges[::2], edges[1::2], strict=True))
