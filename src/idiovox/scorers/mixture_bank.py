"""Many small mixtures, one for each kind of token, each with its own number of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from idiovox.runtime.stored import stored
from idiovox.scorers.mixture import Mixture, adapted_weights


class Tokens(NamedTuple):
    units: np.ndarray  # (tokens,) int32, the mixture of each
    values: np.ndarray  # float32, the tokens' features end to end


@stored("mixture-bank")
@dataclass(frozen=True, eq=False)
class MixtureBank:
    """A model adapted from the bank is one array: its weights stacked on its means."""

    starts: np.ndarray  # (units + 1,) unit u owns the rows from starts[u] to starts[u + 1]
    weights: np.ndarray  # (units, components); zero where a mixture has fewer
    means: np.ndarray  # (rows, components)
    variances: np.ndarray  # (rows, components)

    @classmethod
    def of(cls, mixtures: Sequence[Mixture], components: int) -> Self:
        starts = np.cumsum([0, *(mixture.means.shape[1] for mixture in mixtures)])
        weights = np.zeros((len(mixtures), components), np.float32)
        means = np.zeros((starts[-1], components), np.float32)
        variances = np.ones_like(means)
        for unit, mixture in enumerate(mixtures):
            rows, used = slice(starts[unit], starts[unit + 1]), slice(len(mixture.weights))
            weights[unit, used] = mixture.weights
            means[rows, used], variances[rows, used] = mixture.means.T, mixture.variances.T
        return cls(starts, weights, means, variances)

    @cached_property
    def row_units(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.weights)), np.diff(self.starts))

    @cached_property
    def _log_peaks(self) -> np.ndarray:
        """The log density of each component at its mean."""
        peaks = np.zeros_like(self.weights)
        np.add.at(peaks, self.row_units, -np.log(2 * np.pi * self.variances) / 2)
        return peaks

    def _log_densities(self, weights: np.ndarray, means: np.ndarray, tokens: Tokens) -> np.ndarray:
        """(components, tokens) weighted log densities."""
        with np.errstate(divide="ignore"):
            constants = np.log(weights) + self._log_peaks
        return _log_densities(self.starts, constants, means, 0.5 / self.variances, *tokens)

    def statistics(self, tokens: Tokens) -> np.ndarray:
        """(units + rows, components) the counts, stacked on the sums of (x − mean)."""
        densities = self._log_densities(self.weights, self.means, tokens)
        posteriors = np.exp(densities - _log_sum(densities))
        return _accumulate(self.starts, self.means, posteriors, *tokens)

    def adapted(self, statistics: np.ndarray, relevance: float) -> np.ndarray:
        """The model that MAP adaptation of weights and means gives."""
        counts, sums = np.split(statistics, [len(self.weights)])
        means = self.means + sums / (counts[self.row_units] + relevance)
        weights = adapted_weights(self.weights, counts, relevance)
        return np.vstack([weights, means], dtype=np.float32)

    def supervector(self, statistics: np.ndarray, relevance: float) -> np.ndarray:
        """The adapted model's offsets, scaled so that their length approximates its divergence."""
        weights, means = np.split(self.adapted(statistics, relevance), [len(self.weights)])
        scales = np.sqrt(self.weights[self.row_units] / self.variances)
        weight_offsets = 2 * (np.sqrt(weights) - np.sqrt(self.weights))
        return np.vstack([weight_offsets, (means - self.means) * scales])

    def log_ratios(self, models: Sequence[np.ndarray] | np.ndarray, tokens: Tokens) -> np.ndarray:
        """Each model's log-likelihood ratio against the bank, divided by the features scored."""
        units = len(self.weights)
        background = _log_sum(self._log_densities(self.weights, self.means, tokens))
        totals = [
            (_log_sum(self._log_densities(model[:units], model[units:], tokens)) - background).sum()
            for model in models
        ]
        return np.array(totals, float) / len(tokens.values)


def _log_sum(logs: np.ndarray) -> np.ndarray:
    peaks = logs.max(axis=0)
    return peaks + np.log(np.exp(logs - peaks).sum(axis=0))


@njit(cache=True, nogil=True)
def _log_densities(
    starts: np.ndarray,
    constants: np.ndarray,
    means: np.ndarray,
    curvatures: np.ndarray,
    units: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    densities = np.empty((means.shape[1], len(units)), np.float32)
    position = 0
    for token, unit in enumerate(units):
        first, size = starts[unit], starts[unit + 1] - starts[unit]
        for component in range(means.shape[1]):
            total = constants[unit, component]
            for feature in range(size):
                gap = values[position + feature] - means[first + feature, component]
                total -= gap * gap * curvatures[first + feature, component]
            densities[component, token] = total
        position += size
    return densities


@njit(cache=True, nogil=True)
def _accumulate(
    starts: np.ndarray,
    means: np.ndarray,
    posteriors: np.ndarray,
    units: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    first_sum = len(starts) - 1
    totals = np.zeros((first_sum + len(means), means.shape[1]))
    position = 0
    for token, unit in enumerate(units):
        for component in range(means.shape[1]):
            totals[unit, component] += posteriors[component, token]
        for row in range(starts[unit], starts[unit + 1]):
            for component in range(means.shape[1]):
                gap = values[position] - means[row, component]
                totals[first_sum + row, component] += posteriors[component, token] * gap
            position += 1
    return totals
