"""Error rates at every threshold, and their convex hull."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from idiovox.errors import InputError

CERTAIN = 1e30  # stands for an infinite score, so that a weight of zero still cancels it


def checked(
    scores: ArrayLike, is_target: ArrayLike, weights: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The trials as arrays, with each abstention as a score of 0."""
    values = np.nan_to_num(np.asarray(scores, float), posinf=CERTAIN, neginf=-CERTAIN)
    labels = np.asarray(is_target, bool)
    masses = np.ones(labels.shape) if weights is None else np.asarray(weights, float)
    if values.ndim != 1 or not values.shape == labels.shape == masses.shape:
        raise InputError(
            f"Expected one score, label and weight for each trial, but got {values.size} scores, "
            f"{labels.size} labels and {masses.size} weights."
        )
    if not np.all(np.isfinite(masses) & (masses >= 0)):
        raise InputError("Trial weights must be finite and not negative.")
    for kind, members in (("target", labels), ("impostor", ~labels)):
        if not masses[members].any():
            raise InputError(f"There are no {kind} trials, so error rates can't be measured.")
    return values, labels, masses


def class_masses(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(2, levels), impostors first. A trial's cell is twice its level, plus 1 for a target."""
    masses = np.bincount(cells, weights)
    if len(masses) % 2:  # the top level has no target
        masses = np.append(masses, 0)
    return masses.reshape(-1, 2).T.copy()


@dataclass(frozen=True, eq=False)
class Roc:
    """The share of the targets and of the impostors at each level of score, from the lowest."""

    targets: np.ndarray
    impostors: np.ndarray

    @classmethod
    def of(cls, masses: np.ndarray) -> Self:
        impostors, targets = masses / masses.sum(axis=1, keepdims=True)
        return cls(targets, impostors)

    def error_rates(self) -> tuple[np.ndarray, np.ndarray]:
        """Miss and false-alarm rates. Entry i accepts level i and up; the last accepts nothing."""
        misses = np.append(0, np.cumsum(self.targets))
        return misses, np.append(np.cumsum(self.impostors[::-1])[::-1], 0)

    def hull(self) -> "Roc":
        """Pool neighbouring levels until the likelihood ratio rises with the score."""
        from scipy.optimize import isotonic_regression

        used = self.targets + self.impostors > 0
        targets, impostors = self.targets[used], self.impostors[used]
        mass = targets + impostors
        starts = isotonic_regression(targets / mass, weights=mass).blocks[:-1]
        return Roc(np.add.reduceat(targets, starts), np.add.reduceat(impostors, starts))

    def equal_error_rate(self) -> float:
        misses, false_alarms = self.error_rates()
        return float(np.interp(0, misses - false_alarms, misses))

    def cllr(self) -> float:
        """The cost in bits if each level reported its own observed likelihood ratio."""
        shares = np.concatenate([self.targets, self.impostors])
        totals = np.tile(self.targets + self.impostors, 2)
        used = shares > 0
        return float(shares[used] @ np.log2(totals[used] / shares[used]) / 2)


def threshold_curve(
    scores: ArrayLike, is_target: ArrayLike, weights: ArrayLike | None = None
) -> tuple[np.ndarray, Roc]:
    """The distinct scores in rising order, and the ROC that has one level for each."""
    values, labels, masses = checked(scores, is_target, weights)
    distinct, levels = np.unique(values, return_inverse=True)
    return distinct, Roc.of(class_masses(2 * levels + labels, masses))
