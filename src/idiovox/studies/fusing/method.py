"""From systems' scores to ratios: calibrate each, then fuse and bound them.

Every array of scores holds the training trials first, as many as `is_target` labels, and then the
trials whose ratios are wanted.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from idiovox.backend.bound import elub
from idiovox.backend.fusion import Fusion
from idiovox.errors import InputError
from idiovox.metrics import cllr

MIN_TRIALS = 10  # of each kind, for each system
# A calibration rests on the few trials near its threshold. These are the numbers of such trials
# at which it counts as much as a system's own ratios, or as normal curves through all its scores.
OWN_RATIOS_WORTH = 20
NORMAL_CURVES_WORTH = 2


class Calibrated(NamedTuple):
    """One system's natural-log ratios."""

    fitted: np.ndarray  # by logistic regression alone
    steadied: np.ndarray


def calibrate(scores: np.ndarray, is_target: np.ndarray, *, are_ratios: bool) -> Calibrated:
    fitted = _fitted(scores, is_target)
    return Calibrated(fitted, _steadied(fitted, scores, is_target, are_ratios))


def fused_ratios(systems: Mapping[str, Calibrated], is_target: np.ndarray) -> dict[str, np.ndarray]:
    """The wanted trials' bounded ratios: `overall`, then each system's."""
    count = len(is_target)
    steadied = {name: system.steadied for name, system in systems.items()}
    # The weights are learned on the plain fits, or they would undo the steadying.
    fits = np.column_stack([system.fitted[:count] for system in systems.values()])
    overall = Fusion.fit(fits, is_target).apply(np.column_stack(list(steadied.values())))
    return {
        name: llrs[count:].clip(*elub(llrs[:count], is_target))
        for name, llrs in ({"overall": overall} | steadied).items()
    }


def _fitted(scores: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    """A distance serves as well as a likeness."""
    known = scores[: len(is_target)]
    same, different = (known[kind & ~np.isnan(known)] for kind in (is_target, ~is_target))
    if min(len(same), len(different)) < MIN_TRIALS:
        raise InputError(
            f"training needs scores for {MIN_TRIALS} target and {MIN_TRIALS} "
            f"impostor trials, and there are {len(same)} and {len(different)}"
        )
    spread = np.copysign(np.nanstd(known) or 1, same.mean() - different.mean())
    standard = ((scores - np.nanmean(known)) / spread)[:, None]
    scored = np.flatnonzero(~np.isnan(known))
    return Fusion.fit(standard[scored], is_target[scored]).apply(standard)


def _steadied(
    fitted: np.ndarray, scores: np.ndarray, is_target: np.ndarray, are_ratios: bool
) -> np.ndarray:
    """Lean on a fallback until the training trials show enough of its errors to overrule it."""
    scored = np.flatnonzero(~np.isnan(scores[: len(is_target)]))
    known, labels = scores[scored], is_target[scored]
    same, different = known[labels], known[~labels]
    fallback, worth = scores, OWN_RATIOS_WORTH
    if not are_ratios:
        if not (variance := (same.var() + different.var()) / 2):
            return fitted
        slope = (same.mean() - different.mean()) / variance
        middle = (same.mean() + different.mean()) / 2
        fallback, worth = slope * (scores - middle), NORMAL_CURVES_WORTH
    errors = min(len(same), len(different)) * cllr(fallback[scored], labels)
    return (errors * fitted + worth * fallback) / (errors + worth)
