"""Many support vector machines, each one speaker against the same background."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

MAX_STEPS = 1000  # for each example; a guard that well-posed problems never reach
INDEX_MASK = (1 << 20) - 1  # a Gram matrix with more rows would fit in no memory


class Machine(NamedTuple):
    """A test's distance from the hyperplane is its kernel values times these, plus the offset."""

    negatives: np.ndarray  # a coefficient for each background vector
    positives: np.ndarray  # and for each of the speaker's
    offset: float


@dataclass(frozen=True, eq=False)
class Trainer:
    """Soft-margin SVMs with an offset, as SVMlight and libsvm define them."""

    gram: np.ndarray  # (background, background) float64 kernel values
    cost: float  # of a misclassified negative
    positive_bias: float = 500  # a misclassified positive costs this many times as much
    tolerance: float = 1e-5  # tight, so that rounding in the kernel values can't grow in a score

    def train(
        self, cross: np.ndarray, own: np.ndarray, left_out: np.ndarray | None = None
    ) -> Machine:
        """Train on the positives' kernel values with the background (`cross`) and each other.

        `left_out` marks background vectors that are not to be negatives. Where no hyperplane
        tells the classes apart, the machine is NaN.
        """
        size, count = len(self.gram), len(own)
        labels = np.repeat([-1.0, 1.0], [size, count])
        lower = np.repeat([-self.cost, 0.0], [size, count])
        upper = np.repeat([0.0, self.cost * self.positive_bias], [size, count])
        if left_out is not None:
            lower[:size][left_out] = 0
        rows = np.hstack([cross, own], dtype=float)
        diagonal = np.concatenate([self.gram.diagonal(), own.diagonal()], dtype=float)
        coefficients, slopes = np.zeros(size + count), labels.copy()
        _solve(self.gram, rows, diagonal, lower, upper, self.tolerance, coefficients, slopes)

        can_rise, can_fall = coefficients < upper, coefficients > lower
        if (free := can_rise & can_fall).any():
            offset = slopes[free].mean()
        else:
            offset = (slopes[can_rise].max(initial=-1) + slopes[can_fall].min(initial=1)) / 2
        squared_length = coefficients @ (labels - slopes)
        length = np.sqrt(squared_length) if squared_length > 1e-9 * coefficients.max() else np.nan
        return Machine(coefficients[:size] / length, coefficients[size:] / length, offset / length)


def kernel_values(left: np.ndarray, right: np.ndarray, gamma: float | None) -> np.ndarray:
    """(left, right) values of the linear kernel or, given `gamma`, of exp(−gamma |x − y|²)."""
    values = (left @ right.T).astype(float)
    if gamma is None:
        return values
    return np.exp(gamma * (2 * values - squared_lengths(left)[:, None] - squared_lengths(right)))


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors, dtype=float)


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(
    gram: np.ndarray,
    rows: np.ndarray,
    diagonal: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tolerance: float,
    coefficients: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005).

    It maximises y·c − c·Kc / 2 in place, with sum(c) = 0 and c within its bounds; `slopes` is
    the gradient. The positives' `rows` of K are apart from `gram`, which is never copied.
    """
    total = len(slopes)
    rising_row, falling_row, merits = np.empty(total), np.empty(total), np.empty(total)
    floor = -2.0  # below the slope of some coefficient that can rise, so the best merit is positive
    for _ in range(MAX_STEPS * total):
        for index in range(total):
            merit = slopes[index] - floor
            merits[index] = merit if coefficients[index] < upper[index] else 0.0
        rising = _largest(merits)
        _read_row(gram, rows, rising, rising_row)

        top, own, violations = slopes[rising], diagonal[rising], 0
        for index in range(total):
            gap = max(top - slopes[index], 0.0)
            gap = gap if coefficients[index] > lower[index] else 0.0
            violations += gap > tolerance
            merits[index] = gap * gap / max(own + diagonal[index] - 2 * rising_row[index], 1e-12)
        if violations == 0:
            return
        falling = _largest(merits)
        _read_row(gram, rows, falling, falling_row)

        curvature = max(own + diagonal[falling] - 2 * rising_row[falling], 1e-12)
        headroom = upper[rising] - coefficients[rising]
        legroom = coefficients[falling] - lower[falling]
        step = min((top - slopes[falling]) / curvature, headroom, legroom)
        coefficients[rising] = upper[rising] if step == headroom else coefficients[rising] + step
        coefficients[falling] = lower[falling] if step == legroom else coefficients[falling] - step
        for index in range(total):
            slopes[index] -= step * (rising_row[index] - falling_row[index])
        floor = slopes[falling] - 1


@njit(cache=True, nogil=True)
def _read_row(gram: np.ndarray, rows: np.ndarray, index: int, row: np.ndarray) -> None:
    size = len(gram)
    source = gram[index] if index < size else rows[index - size]
    for column in range(size):
        row[column] = source[column]
    for positive in range(len(rows)):
        row[size + positive] = rows[positive, index]


@njit(cache=True, nogil=True)
def _largest(merits: np.ndarray) -> int:
    """The index of the largest, to about nine digits. The largest must not be negative.

    Such floats sort as their bits do, and a maximum of integers compiles to vector instructions,
    where an argmax of floats doesn't. The index rides in the lowest bits.
    """
    bits, best = merits.view(np.int64), 0
    for index in range(len(bits)):
        best = max(best, (bits[index] & ~INDEX_MASK) | index)
    return best & INDEX_MASK
