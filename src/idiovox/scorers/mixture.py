"""Diagonal Gaussian mixtures: training, MAP adaptation and scoring (Reynolds et al., 2000)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from idiovox.runtime.stored import stored

BLOCK_CELLS = 1 << 17  # frames × components at a time, so that the work stays in the cache
MIN_LOG_POSTERIOR = np.float32(-40)  # keeps denormal numbers, which are slow, out of products
SPLITTING_FRAMES = 200  # for each component, while the mixture is still growing
SPLITTING_ITERATIONS = 4
SCORING_FRAMES = 2048
SCORING_MODELS = 64


@stored("mixture")
@dataclass(frozen=True, eq=False)
class Mixture:
    weights: np.ndarray  # (components,) float32, as are the others
    means: np.ndarray  # (components, features)
    variances: np.ndarray  # (components, features)

    @cached_property
    def _centre(self) -> np.ndarray:
        """Working about this point keeps squares small enough for float32."""
        return self.weights @ self.means

    @cached_property
    def _coefficients(self) -> np.ndarray:
        """Each component's weighted log density, as a linear function of (1, x, x²)."""
        means, variances = (self.means - self._centre).astype(float), self.variances.astype(float)
        spread = (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
        constant = np.log(self.weights) - spread / 2
        return np.column_stack([constant, means / variances, -0.5 / variances]).astype(np.float32)

    def _powers(self, frames: np.ndarray) -> Iterator[np.ndarray]:
        """Blocks of (1, x, x²), one column a frame."""
        components, features = self.means.shape
        size = max(BLOCK_CELLS // components, 256)
        for start in range(0, len(frames), size):
            block = frames[start : start + size]
            powers = np.empty((1 + 2 * features, len(block)), np.float32)
            powers[0] = 1
            np.subtract(block.T, self._centre[:, None], out=powers[1 : 1 + features])
            np.square(powers[1 : 1 + features], out=powers[1 + features :])
            yield powers

    def _densities(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(components, frames) weighted densities over each frame's largest, and its log."""
        densities = self._coefficients @ powers
        peaks = densities.max(axis=0)
        np.maximum(densities, peaks + MIN_LOG_POSTERIOR, out=densities)
        densities -= peaks
        return np.exp(densities, out=densities), peaks

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """The log density of each frame."""
        blocks = map(self._densities, self._powers(frames))
        return np.concatenate([peaks + np.log(rest.sum(axis=0)) for rest, peaks in blocks])

    def statistics(self, frames: np.ndarray, *, squares: bool = False) -> np.ndarray:
        """Baum-Welch statistics, one row a component. They add up over recordings.

        The columns hold the count, the sums of (x − mean) and, if asked, the sums of (x − mean)².
        """
        components, features = self.means.shape
        width = 1 + features * (2 if squares else 1)
        totals = np.zeros((components, width))
        for powers in self._powers(frames):
            densities, _ = self._densities(powers)
            totals += densities @ (powers[:width] / densities.sum(axis=0)).T
        counts, sums, second = np.split(totals, [1, 1 + features], axis=1)
        means = (self.means - self._centre).astype(float)
        if squares:
            second += means * (counts * means - 2 * sums)
        sums -= counts * means
        return totals

    def best_components(self, frames: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(frames, count) the likeliest components, best first, and their posteriors' logs."""
        count = min(count, len(self.weights))
        best = np.empty((len(frames), count), np.int32)
        logs = np.empty((len(frames), count), np.float32)
        start = 0
        for powers in self._powers(frames):
            densities = powers.T @ self._coefficients.T
            rows = np.arange(len(densities))
            for rank in range(count):
                best[start + rows, rank] = columns = densities.argmax(axis=1)
                logs[start + rows, rank] = densities[rows, columns]
                densities[rows, columns] = -np.inf
            start += len(rows)
        logs -= logs[:, :1].copy()
        return best, logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))

    def mean_shifts(self, statistics: np.ndarray, relevance: float) -> np.ndarray:
        """(components, features) how far MAP adaptation moves the means."""
        sums = statistics[:, 1 : 1 + self.means.shape[1]]
        return (sums / (statistics[:, :1] + relevance)).astype(np.float32)

    def supervector(self, statistics: np.ndarray, relevance: float) -> np.ndarray:
        """The shifts as one vector, scaled so that distance bounds divergence (Campbell, 2006)."""
        scales = np.sqrt(self.weights[:, None] / self.variances)
        return (self.mean_shifts(statistics, relevance) * scales).ravel()

    def adapted(self, statistics: np.ndarray, relevance: float) -> "Mixture":
        """MAP adaptation of means and variances, from statistics with squares."""
        shifts = self.mean_shifts(statistics, relevance)
        squares = statistics[:, 1 + shifts.shape[1] :] + relevance * self.variances
        variances = squares / (statistics[:, :1] + relevance) - shifts**2
        return Mixture(self.weights, self.means + shifts, variances.astype(np.float32))

    def log_ratios(
        self, shifts: Sequence[np.ndarray], tests: Sequence[np.ndarray], best: int = 5
    ) -> np.ndarray:
        """(models, tests) the mean log-likelihood ratio of a frame, against this mixture.

        Each model is this mixture with shifted means. A frame is scored on its `best` components.
        """
        ratios = np.zeros((len(shifts), len(tests)))
        if not len(shifts):
            return ratios
        shortlists = [self.best_components(frames, best) for frames in tests]
        for first in range(0, len(shifts), SCORING_MODELS):
            models = slice(first, first + SCORING_MODELS)
            lines = np.stack([self._ratio_lines(shift) for shift in shifts[models]], axis=-1)
            for test, (frames, (chosen, logs)) in enumerate(zip(tests, shortlists, strict=True)):
                for start in range(0, len(frames), SCORING_FRAMES):
                    part = slice(start, start + SCORING_FRAMES)
                    centred = frames[part] - self._centre
                    terms = _shortlist_terms(
                        lines, centred, chosen[part], logs[part], chosen[part].argsort(axis=None)
                    )
                    peaks = terms.max(axis=0)
                    terms -= peaks
                    frame_ratios = peaks + np.log(np.exp(terms, out=terms).sum(axis=0))
                    ratios[models, test] += frame_ratios.sum(axis=0, dtype=float) / len(frames)
        return ratios

    def _ratio_lines(self, shifts: np.ndarray) -> np.ndarray:
        """The log ratio of each shifted component to its original: linear in (1, x)."""
        slopes = shifts / self.variances
        constants = -(slopes * (self.means - self._centre + shifts / 2)).sum(axis=1)
        return np.column_stack([constants, slopes])


@njit(cache=True, nogil=True)
def _shortlist_terms(
    lines: np.ndarray, frames: np.ndarray, chosen: np.ndarray, logs: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """(ranks, frames, models) log posterior plus log ratio. `order` groups equal components."""
    ranks, models = chosen.shape[1], lines.shape[2]
    terms = np.empty((ranks, len(frames), models), np.float32)
    for cell in order:
        frame, rank = cell // ranks, cell % ranks
        line, term = lines[chosen[frame, rank]], terms[rank, frame]
        for model in range(models):
            term[model] = logs[frame, rank] + line[0, model]
        for feature in range(frames.shape[1]):
            value = frames[frame, feature]
            for model in range(models):
                term[model] += value * line[feature + 1, model]
    return terms


def adapted_weights(weights: np.ndarray, counts: np.ndarray, relevance: float) -> np.ndarray:
    """MAP adaptation of weights, with the components on the last axis."""
    shrinkage = counts / (counts + relevance)
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)
    mixed = shrinkage * shares + (1 - shrinkage) * weights
    return (mixed / mixed.sum(axis=-1, keepdims=True)).astype(np.float32)


def refine(
    mixture: Mixture, frames: np.ndarray, iterations: int, variance_floor: np.ndarray | float
) -> Mixture:
    """Run EM from this mixture."""
    for _ in range(iterations):
        statistics = mixture.statistics(frames, squares=True)
        moved = mixture.adapted(statistics, 1e-6)  # a component with no frames stays where it is
        counts = statistics[:, 0] + 1e-6
        mixture = Mixture(
            (counts / counts.sum()).astype(np.float32),
            moved.means,
            np.maximum(moved.variances, variance_floor, dtype=np.float32),
        )
    return mixture


def train_mixture(
    frames: np.ndarray, components: int, *, iterations: int = 10, variance_floor: float = 1e-6
) -> Mixture:
    """Grow a mixture by splitting its heaviest components, then run `iterations` of EM.

    No variance falls below `variance_floor`, nor below 1% of the frames' own.
    """
    mean, variance = frames.mean(axis=0, dtype=float), frames.var(axis=0, dtype=float)
    floor = np.maximum(variance / 100, variance_floor)
    start = np.ones(1), mean[None], np.maximum(variance, floor)[None]
    mixture = Mixture(*(array.astype(np.float32) for array in start))
    while len(mixture.weights) < components:
        mixture = _split(mixture, components - len(mixture.weights))
        step = max(len(frames) // (SPLITTING_FRAMES * max(len(mixture.weights), 32)), 1)
        mixture = refine(mixture, frames[::step], SPLITTING_ITERATIONS, floor)
    return refine(mixture, frames, iterations, floor)


def _split(mixture: Mixture, most: int) -> Mixture:
    """Cut the heaviest components in two, each across its widest feature."""
    weights, means, variances = (
        array.copy() for array in (mixture.weights, mixture.means, mixture.variances)
    )
    heavy = np.argsort(-weights, kind="stable")[:most]
    widest = variances[heavy].argmax(axis=1)
    steps = np.zeros_like(means)
    # Each half of a Gaussian has its mean 0.8 deviations out, and 0.36 of the variance.
    steps[heavy, widest] = 0.8 * np.sqrt(variances[heavy, widest])
    variances[heavy, widest] *= 0.36
    weights[heavy] /= 2
    return Mixture(
        np.concatenate([weights, weights[heavy]]),
        np.concatenate([means - steps, (means + steps)[heavy]]),
        np.concatenate([variances, variances[heavy]]),
    )
