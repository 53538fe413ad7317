"""One more system of voice for a finished back end, from the trials of a few speakers.

The back end was learned on far more speakers, so all of it stays, and little is learned on top.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from idiovox.backend.bound import Bound
from idiovox.backend.calibration import OF_AMOUNT, Calibration
from idiovox.backend.combination import Backend, SecondStage
from idiovox.backend.fusion import Fusion
from idiovox.backend.guards.base import Guard
from idiovox.backend.guards.shared import SharedCircumstancesGuard, distance_scores
from idiovox.backend.logistic import fit_logistic
from idiovox.backend.trials import Validation

AMOUNT = "log_seconds"
# What the system is weighed against for each answer. Beside it, style may deserve more weight.
FIRST_ANSWERS = {"overall": ("overall", "style"), "voice": ("voice",)}


class Distance(NamedTuple):
    """The system's part in the cap for shared circumstances."""

    weight: float
    neutral: float
    others: float  # the factor on the other systems' weights


@dataclass(frozen=True, eq=False)
class Addition:
    calibration: Calibration
    stages: dict[str, SecondStage] = field(default_factory=dict)
    distance: Distance | None = None
    bound: Bound = field(default_factory=lambda: Bound({}))

    @classmethod
    def fit(cls, base: Backend, system: str, held_out: Validation) -> Self:
        """Its bound is left open."""
        held_out = held_out.take(~np.isnan(held_out.trials.scores[system]))
        trials, ordinary = held_out.trials, held_out.take(~held_out.is_shared)
        # Side information would be fitted to these few speakers and their few shared devices.
        calibration = Calibration.fit(system, ordinary, AMOUNT, measures=(), channel="")
        first = cls(calibration).added_to(base)
        llrs = {n: each.value(trials.scores) for n, each in first.ratios(trials).linear.items()}
        stages = {}
        for answer in (answer for answer in FIRST_ANSWERS if answer in llrs):
            answers = tuple(name for name in FIRST_ANSWERS[answer] if name in llrs)
            fusion = Fusion.fit(
                np.column_stack([llrs[name] for name in (*answers, system)]),
                held_out.is_target,
                calibration.familiarity(trials),
                held_out.weights,
                trusted=OF_AMOUNT,
            )
            stages[answer] = SecondStage(system, answers, fusion)
        return cls(calibration, stages, _fit_distance(first, system, held_out))

    @property
    def names(self) -> tuple[str, ...]:
        """Of the ratios that it adds or changes."""
        return *self.stages, self.calibration.system

    def added_to(self, base: Backend) -> Backend:
        return replace(
            base,
            calibrations=base.calibrations | {self.calibration.system: self.calibration},
            second_stages=self.stages,
            guards=tuple(map(self._with_distance, base.guards)),
            bound=_narrower(base.bound, self.bound),
        )

    def _with_distance(self, guard: Guard) -> Guard:
        # One that lists no distances weighs all alike, and so this one too.
        if not (self.distance and isinstance(guard, SharedCircumstancesGuard) and guard.distances):
            return guard
        weight, neutral, factor = self.distance
        others = {name: (factor * w, zero) for name, (w, zero) in guard.distances.items()}
        own = {self.calibration.system: (weight, neutral)}
        return replace(guard, second_distances=others | own)


def _shared_guard(backend: Backend) -> SharedCircumstancesGuard:
    return next(each for each in backend.guards if isinstance(each, SharedCircumstancesGuard))


def _fit_distance(backend: Backend, system: str, held_out: Validation) -> Distance | None:
    if not held_out.has_shared:
        return None
    shared = held_out.take(held_out.is_long_shared)
    fused = backend.fused(shared.trials, {})
    table = np.column_stack(
        [_shared_guard(backend).distance_llrs(fused), distance_scores(fused)[system]]
    )
    known = np.isfinite(table).all(axis=1)
    offset, others, weight = fit_logistic(table[known], shared.is_target[known]).tolist()
    return Distance(weight, -offset / weight, others) if weight > 0 else None


def _narrower(base: Bound, own: Bound) -> Bound:
    """An answer rests on both validations, so it goes no further than either supports."""

    def both(
        first: dict[str, tuple[float, float]], second: dict[str, tuple[float, float]]
    ) -> dict[str, tuple[float, float]]:
        common = {
            name: (max(first[name][0], low), min(first[name][1], high))
            for name, (low, high) in second.items()
            if name in first
        }
        return first | second | common

    return replace(
        base,
        ranges=both(base.ranges, own.ranges),
        short_ranges=both(base.ranges | base.short_ranges, own.ranges | own.short_ranges),
    )
