"""How far a figure, or the difference between two systems, could be chance."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from idiovox.errors import InputError
from idiovox.metrics.figures import Scorecard
from idiovox.metrics.roc import checked, threshold_curve

LONG_LIST = 100_000  # trials


def bootstrap(
    llrs: ArrayLike,
    is_target: ArrayLike,
    speakers: ArrayLike,
    *,
    baseline: ArrayLike | None = None,
    resamples: int | None = None,
    confidence: float = 0.95,
    seed: int = 0,
) -> dict[str, tuple[float, float]]:
    """Percentile intervals for every figure of a `Scorecard`, by resampling speakers.

    `speakers` is (trials, 2): the enrolled speaker and the tested one. With a `baseline`, the
    intervals are of this system's figure less the baseline's on the same resample. The default is
    1,000 resamples, or 200 for more than 100,000 trials.
    """
    card = Scorecard(llrs, is_target)
    other = None if baseline is None else Scorecard(baseline, is_target)
    pairs, count = np.asarray(speakers), len(card.is_target)
    if pairs.shape != (count, 2):
        raise InputError(f"Expected two speakers for each of {count} trials, not {pairs.shape}.")
    resamples = resamples or (200 if count > LONG_LIST else 1000)
    rows = []
    for weights in islice(speaker_resamples(pairs, card.is_target, seed), resamples):
        figures = card.figures(weights)
        offsets = other.figures(weights) if other else {}
        rows.append([value - offsets.get(name, 0) for name, value in figures.items()])
    lows, highs = np.quantile(rows, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0).tolist()
    return dict(zip(figures, zip(lows, highs, strict=True), strict=True))


def speaker_resamples(pairs: np.ndarray, is_target: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Endless trial weights: the product of how often each speaker in the trial was drawn.

    A target trial holds one speaker, who counts once. Draws that lack a class are passed over.
    """
    names, indices = np.unique(pairs.ravel(), return_inverse=True)
    count = len(names)
    first, second = indices.reshape(-1, 2).T.copy()
    second[first == second] = count
    random, targets = np.random.default_rng(seed), np.flatnonzero(is_target)
    while True:
        drawn = np.append(np.bincount(random.integers(count, size=count), minlength=count), 1.0)
        weights = drawn.take(first)
        weights *= drawn.take(second)
        if 0 < weights.take(targets).sum() < weights.sum():
            yield weights


class McNemar(NamedTuple):
    only_first_wrong: int
    only_second_wrong: int
    p_value: float


def mcnemar(first: ArrayLike, second: ArrayLike, is_target: ArrayLike) -> McNemar:
    """The exact two-sided test of two systems' decisions, each at its own EER threshold.

    It takes trials to be independent. Those that share a speaker are not, so it finds differences
    more readily than `bootstrap` does.
    """
    from scipy.special import bdtr

    first_wrong, second_wrong = _errors_at_eer(first, is_target), _errors_at_eer(second, is_target)
    a, b = int(np.sum(first_wrong & ~second_wrong)), int(np.sum(second_wrong & ~first_wrong))
    return McNemar(a, b, min(1.0, 2 * float(bdtr(min(a, b), a + b, 0.5))))


def _errors_at_eer(scores: ArrayLike, is_target: ArrayLike) -> np.ndarray:
    values, labels, _ = checked(scores, is_target)
    thresholds, roc = threshold_curve(values, labels)
    misses, false_alarms = roc.error_rates()
    threshold = np.append(thresholds, np.inf)[np.abs(misses - false_alarms).argmin()]
    return (values >= threshold) != labels
