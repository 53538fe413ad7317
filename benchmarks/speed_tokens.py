"""Time the search for each token's nearest instance, side by side with librosa's DTW.

    python benchmarks/speed_tokens.py

Both get the same frames, steps and penalties, and must find the same distances. The frames
are random, with the token lengths and counts of about 80 s of speech.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import librosa
import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from idiovox.scorers.sequences import Alignment, Sequences, nearest

TARGET = 5
STEPS = np.array([[1, 1], [1, 0], [1, 2]])


def random_tokens(seed: int, count: int, type_count: int, frames: int) -> Sequences:
    random = np.random.default_rng(seed)
    edges = np.append(0, np.cumsum(random.integers(frames // 2, 3 * frames // 2 + 1, count)))
    return Sequences(
        random.normal(size=(edges[-1], 40)).astype(np.float32),
        np.stack([edges[:-1], edges[1:]], axis=1),
        np.sort(random.integers(type_count, size=count)),
    )


def our_search(queries: Sequences, pool: Sequences, alignment: Alignment) -> np.ndarray:
    return nearest(queries, pool, alignment).distances


def librosa_search(queries: Sequences, pool: Sequences, alignment: Alignment) -> np.ndarray:
    penalties = np.array([0, alignment.doubling_penalty, alignment.skip_penalty])
    best = np.full(len(queries.types), np.inf)
    for token, (span, kind) in enumerate(zip(queries.spans, queries.types, strict=True)):
        query = queries.frames[slice(*span)]
        for start, stop in pool.spans[pool.types == kind]:
            if stop - start < 2 * len(query):  # no path reaches the end of a longer one
                costs = librosa.sequence.dtw(
                    C=cdist(query, pool.frames[start:stop]),
                    step_sizes_sigma=STEPS,
                    weights_add=penalties,
                    backtrack=False,
                )
                best[token] = min(best[token], costs[-1, -1] / len(query))
    return best


def timed(search: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    """The best of three runs, so that compiling doesn't count."""
    times = []
    for _ in range(3):
        start = time.process_time()
        distances = search()
        times.append(time.process_time() - start)
    return distances, min(times)


def main() -> int:
    print("| tokens | librosa (s) | ours (s) | ratio |\n| --- | --- | --- | --- |")
    ratios = []
    for name, type_count, frames in (("phones", 39, 8), ("phone trigrams", 400, 24)):
        queries, pool = (random_tokens(seed, 1000, type_count, frames) for seed in (0, 1))
        expected, theirs = timed(partial(librosa_search, queries, pool, Alignment()))
        found, ours = timed(partial(our_search, queries, pool, Alignment()))
        np.testing.assert_allclose(found, expected, rtol=1e-5)
        ratios.append(theirs / ours)
        print(f"| {name} | {theirs:.3f} | {ours:.4f} | {ratios[-1]:.0f}× |")
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
