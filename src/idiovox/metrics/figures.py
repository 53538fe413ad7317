"""Equal error rate, detection costs and Cllr (Brümmer and du Preez, 2006)."""

import numpy as np
from numpy.typing import ArrayLike

from idiovox.metrics.costs import KALDI, SRE08, SRE10, CostModel
from idiovox.metrics.roc import Roc, checked, class_masses, threshold_curve

COST_SUFFIXES = {"": SRE08, "_sre10": SRE10, "_kaldi": KALDI}
_THRESHOLDS = [costs.threshold for costs in COST_SUFFIXES.values()]


def eer(scores: ArrayLike, is_target: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The equal error rate of the ROC's convex hull, as a fraction."""
    _, roc = threshold_curve(scores, is_target, weights)
    return roc.hull().equal_error_rate()


def min_dcf(
    scores: ArrayLike,
    is_target: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    costs: CostModel = SRE08,
) -> float:
    """The normalised detection cost at the best threshold."""
    _, roc = threshold_curve(scores, is_target, weights)
    return float(costs.dcf(*roc.error_rates()).min())


def actual_dcf(
    llrs: ArrayLike,
    is_target: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    costs: CostModel = SRE08,
) -> float:
    """The normalised detection cost of deciding as the likelihood ratios advise."""
    values, labels, masses = checked(llrs, is_target, weights)
    return float(_decision_losses(values, labels, costs) @ _class_shares(labels, masses))


def cllr(llrs: ArrayLike, is_target: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The log-likelihood-ratio cost in bits: 0 is perfect, and always abstaining costs 1."""
    values, labels, masses = checked(llrs, is_target, weights)
    return float(_log_losses(values, labels) @ _class_shares(labels, masses))


def min_cllr(scores: ArrayLike, is_target: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Cllr after the best calibration that keeps the order of the scores."""
    _, roc = threshold_curve(scores, is_target, weights)
    return roc.hull().cllr()


class Scorecard:
    """Every figure of one list of scores. It sorts them once, to be weighted many times."""

    def __init__(self, llrs: ArrayLike, is_target: ArrayLike) -> None:
        values, self.is_target, _ = checked(llrs, is_target)
        levels, lowest = _runs_of_one_class(values, self.is_target)
        self._cells = 2 * levels + self.is_target
        self._accepted_from = np.searchsorted(lowest, _THRESHOLDS)
        self._log_losses = _log_losses(values, self.is_target) * [~self.is_target, self.is_target]

    def figures(self, weights: np.ndarray | None = None) -> dict[str, float]:
        """The plain `min_dcf` and `actual_dcf` use SRE08's costs."""
        weights = np.ones(len(self.is_target)) if weights is None else weights
        masses = class_masses(self._cells, weights)
        roc = Roc.of(masses)
        hull, decided = roc.hull(), np.array(roc.error_rates())[:, self._accepted_from].T
        rates = hull.error_rates()
        return (
            {"eer": hull.equal_error_rate(), "min_cllr": hull.cllr()}
            | {"cllr": float((self._log_losses @ weights / masses.sum(axis=1)).sum())}
            | {
                f"actual_dcf{suffix}": float(costs.dcf(*errors))
                for (suffix, costs), errors in zip(COST_SUFFIXES.items(), decided, strict=True)
            }
            | {
                f"min_dcf{suffix}": float(costs.dcf(*rates).min())
                for suffix, costs in COST_SUFFIXES.items()
            }
        )


def _runs_of_one_class(scores: np.ndarray, is_target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each score's level, and each level's lowest score.

    Neighbours of one class merge, as no hull has a corner between them, unless a cost's threshold
    parts them.
    """
    distinct, levels = np.unique(scores, return_inverse=True)
    target_share = np.bincount(levels, is_target) / np.bincount(levels)
    mixed = (target_share > 0) & (target_share < 1)
    parted = np.diff(np.searchsorted(np.sort(_THRESHOLDS), distinct, "right")) > 0
    starts = np.append(True, (np.diff(target_share) != 0) | mixed[1:] | parted)
    return (np.cumsum(starts) - 1)[levels], distinct[starts]


def _class_shares(is_target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights, scaled to sum to 1 in each class."""
    return weights / np.where(is_target, weights @ is_target, weights @ ~is_target)


def _log_losses(llrs: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(is_target, -llrs, llrs)) / (2 * np.log(2))


def _decision_losses(llrs: np.ndarray, is_target: np.ndarray, costs: CostModel) -> np.ndarray:
    accepted = llrs >= costs.threshold
    return costs.dcf(is_target & ~accepted, ~is_target & accepted)
