"""The back end: every system calibrated, then fused into style, voice and overall, and bounded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from idiovox.backend.bound import Bound, elub
from idiovox.backend.calibration import OF_AMOUNT, Calibration, side_information
from idiovox.backend.fusion import Fusion
from idiovox.backend.guards.base import Guard, SystemRatio
from idiovox.backend.guards.copies import CopyGuard
from idiovox.backend.guards.discounts import (
    LanguageGuard,
    MusicGuard,
    OutOfDomainGuard,
    SharedChannelGuard,
    SharedTextGuard,
    WordlessGuard,
)
from idiovox.backend.guards.pools import PoolGuard
from idiovox.backend.quality import OF_SOUND, OF_WORDS
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.evidence import ANSWERS
from idiovox.runtime.stored import stored

# A system calibrated on another corpus may repeat what the rest say, and we can't measure that.
ADDED_WEIGHT = 0.5
MIN_CHANGE = 0.005 * np.log(10)  # of a log ratio, below which no printed figure moves


class Linear(NamedTuple):
    """A log ratio in terms of the raw scores: the sum of slope × score, plus the offset."""

    slopes: dict[str, np.ndarray]  # NaN where the system abstains
    offset: np.ndarray

    def value(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        parts = np.array([slope * scores[name] for name, slope in self.slopes.items()])
        return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0) + self.offset)


class Effect(NamedTuple):
    """What one guard did to a list of trials."""

    guard: Guard
    touched: dict[str, np.ndarray]  # for each answer and system, the trials whose ratio it changed
    change: np.ndarray  # of the overall log ratio after fusion; a shrinkage is in `linear` instead

    @property
    def trials(self) -> np.ndarray:
        return np.any(list(self.touched.values()), axis=0)


class Ratios(NamedTuple):
    llrs: dict[str, np.ndarray]  # natural logs: the answers, then the systems; NaN abstains
    linear: dict[str, Linear]  # the same, before any guard's limit
    effects: list[Effect]  # in the order in which the guards apply


@stored("combination")
@dataclass(frozen=True, eq=False)
class Combination:
    fused: tuple[str, ...]  # systems that were validated together
    added: tuple[str, ...]  # and those validated on another corpus
    measures: tuple[str, ...]
    fusion: Fusion | None  # None if nothing is fused


@stored("backend")
@dataclass(frozen=True, eq=False)
class Backend:
    calibrations: dict[str, Calibration]
    combinations: dict[str, Combination]
    style: tuple[str, ...]  # the systems of style; the rest are of voice
    guards: tuple[Guard, ...]
    bound: Bound

    @classmethod
    def fit(
        cls,
        validations: Sequence[Validation],
        answers: Mapping[str, str],
        with_side_information: bool,
    ) -> Self:
        """The first validation's systems are fused; `answers` says which each system belongs to."""

        def known(held_out: Validation) -> tuple[str, ...]:
            has_sound = not np.isnan(held_out.trials.measures(OF_SOUND[:1])).all()
            return OF_SOUND if has_sound else OF_WORDS

        def measures(held_out: Validation) -> tuple[str, ...]:
            return known(held_out) if with_side_information else ()

        source = {name: each for each in validations for name in each.trials.scores}
        channel = next((name for name, answer in answers.items() if answer == "channel"), None)
        calibrations = {
            name: Calibration.fit(
                name,
                each,
                known(each)[0],
                measures(each),
                channel if channel in each.trials.scores else None,
            )
            for name in answers
            if (each := source.get(name)) and name != channel
        }
        main, style = validations[0], tuple(n for n in calibrations if answers[n] == "style")
        guards: tuple[Guard, ...] = (
            OutOfDomainGuard(),
            SharedTextGuard(),
            WordlessGuard(),
            MusicGuard(),
            CopyGuard(),
            PoolGuard(),
        )
        if channel:
            usual = {
                name: each.usual_channel for name, each in calibrations.items() if each.channel
            }
            guards += (SharedChannelGuard(usual, channel),)
        if LanguageGuard().doubts(main.trials).mean() < 0.5:  # most of the speech is English
            guards += (LanguageGuard(),)
        backend = cls(calibrations, {}, style, guards, Bound({}))
        ratios = backend.log_ratios(main.trials)
        combinations = {}
        for answer in ANSWERS:
            members = [name for name in calibrations if answer in ("overall", answers[name])]
            fused = tuple(name for name in members if source[name] is main)
            added = tuple(name for name in members if name not in fused)
            fusion = None
            if fused:
                side = side_information(main.trials.measures(measures(main)))
                fusion = Fusion.fit(
                    np.column_stack([ratios[n] for n in fused]),
                    main.is_target,
                    side,
                    trusted=OF_AMOUNT,
                )
            if members:
                combinations[answer] = Combination(fused, added, measures(main), fusion)

        backend, bounds = replace(backend, combinations=combinations), {}
        for held_out in reversed(validations):
            weights = held_out.independent_weights()
            for name, llrs in backend.log_ratios(held_out.trials).items():
                bounds[name] = elub(llrs, held_out.is_target, weights)
        return replace(backend, bound=Bound(bounds))

    def log_ratios(self, trials: ScoredTrials, *, cautious: bool = True) -> dict[str, np.ndarray]:
        return self.ratios(trials, cautious=cautious).llrs

    def ratios(self, trials: ScoredTrials, *, cautious: bool = True) -> Ratios:
        """Calibrate, shrink, fuse and limit. Systems that the trials lack are left out."""
        guards = [guard for guard in (*self.guards, self.bound) if cautious or guard.always]
        effects = [Effect(guard, {}, np.zeros(len(trials))) for guard in guards]
        linear = self._linear(trials, effects)
        llrs = {name: each.value(trials.scores) for name, each in linear.items()}
        for answer, combination in self.combinations.items():
            # Where one added system answers alone, only its own validation speaks for the ratio.
            alone = np.isnan([llrs[n] for n in combination.fused if n in llrs]).all(axis=0)
            for name in set(combination.added) & set(llrs) if cautious else ():
                own = self.bound.limit(trials, name, llrs[name])
                effects[-1].touched[name] = alone & _differs(llrs[name], own)
                llrs[answer] = np.where(alone, own, llrs[answer])
        for effect in effects:
            for name, before in llrs.items():
                after = llrs[name] = effect.guard.limit(trials, name, before)
                effect.touched[name] = effect.touched.get(name, False) | _differs(before, after)
                if name == "overall":
                    effect.change[:] = after - before
        return Ratios(llrs, linear, effects)

    def _linear(self, trials: ScoredTrials, effects: Sequence[Effect]) -> dict[str, Linear]:
        systems, shrinkages = {}, {}
        for name in (name for name in self.calibrations if name in trials.scores):
            calibration = self.calibrations[name]
            slope, offset = calibration.terms(trials)
            llrs = slope * trials.scores[name] + offset
            system = SystemRatio(name, name in self.style, llrs, calibration.in_domain(trials))
            total = np.where(np.isnan(llrs), np.nan, 1)
            for effect in effects:
                factor = effect.guard.shrinkage(trials, system)
                effect.touched[name] = _differs(llrs * total, llrs * total * factor)
                total = total * factor
            shrinkages[name] = total
            systems[name] = Linear({name: total * slope}, total * offset)
        answers = {
            name: _combined(each, trials, systems, shrinkages)
            for name, each in self.combinations.items()
        }
        return {name: each for name, each in answers.items() if each.slopes} | systems


def _differs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return ~np.isnan(before) & ~(np.abs(after - before) < MIN_CHANGE)


def _combined(
    combination: Combination,
    trials: ScoredTrials,
    systems: Mapping[str, Linear],
    shrinkages: Mapping[str, np.ndarray],
) -> Linear:
    weights: dict[str, np.ndarray] = {}
    offset = np.zeros(len(trials.shared_text))
    accompanied = offset > 0
    if combination.fusion and set(combination.fused) <= set(systems):
        side = side_information(trials.measures(combination.measures))
        table, offset = combination.fusion.terms(side)
        weights = dict(zip(combination.fused, table.T, strict=True))
        shrinkage = np.column_stack([shrinkages[name] for name in combination.fused])
        offset = offset * np.nansum(table * shrinkage, axis=1) / table.sum(axis=1)
        accompanied = ~np.isnan(shrinkage).all(axis=1)
    weights |= {
        n: np.where(accompanied, ADDED_WEIGHT, 1) for n in combination.added if n in systems
    }
    return Linear(
        {name: weight * systems[name].slopes[name] for name, weight in weights.items()},
        offset + np.nansum([weight * systems[n].offset for n, weight in weights.items()], axis=0),
    )
