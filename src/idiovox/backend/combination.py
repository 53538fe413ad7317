"""The back end: every system calibrated, then fused into style, voice and overall, and bounded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from idiovox.backend.bound import elub
from idiovox.backend.calibration import OF_AMOUNT, Calibration, side_information
from idiovox.backend.circumstances import OF_SOUND, OF_WORDS
from idiovox.backend.fusion import Fusion
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.evidence import ANSWERS
from idiovox.stored import stored

# A system calibrated on another corpus may repeat what the rest say, and we can't measure that.
ADDED_WEIGHT = 0.5
# A shared odd channel's effect is corrected only on average, so this share of the ratio goes too.
CHANNEL_DOUBT = 0.3
# The phone loop errs alike on both sides of a bad line, and few held-out trials are of that kind.
WORDLESS_DOUBT = 0.3
MUSIC_BEHIND = 0.1, 0.2  # shares of the pauses that hold notes, from no music to music for sure


class Linear(NamedTuple):
    """A log ratio in terms of the raw scores: the sum of slope × score, plus the offset."""

    slopes: dict[str, np.ndarray]  # NaN where the system abstains
    offset: np.ndarray

    def value(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        parts = np.array([slope * scores[name] for name, slope in self.slopes.items()])
        return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0) + self.offset)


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
    bounds: dict[str, tuple[float, float]]  # natural log, for each answer and system
    style: tuple[str, ...]  # the systems that the same text would mislead most
    in_english: bool = True  # whether most of the held-out speech was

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
        backend = cls(calibrations, {}, {}, style)
        backend = replace(backend, in_english=bool(backend.foreign(main.trials).mean() < 0.5))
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
        return replace(backend, bounds=bounds)

    def log_ratios(self, trials: ScoredTrials, *, cautious: bool = True) -> dict[str, np.ndarray]:
        """Natural logs for the answers, then the systems. Caution shrinks and bounds them."""
        ratios = {
            name: each.value(trials.scores) for name, each in self.linear(trials, cautious).items()
        }
        if not (cautious and self.bounds):
            return ratios
        for name, values in ratios.items():
            values.clip(*self.bounds[name], out=values)
        for answer, combination in self.combinations.items():
            # Where one added system answers alone, only its own validation speaks for the ratio.
            alone = np.isnan([ratios[n] for n in combination.fused if n in ratios]).all(axis=0)
            for name in set(combination.added) & set(ratios):
                ratios[answer] = np.where(alone, ratios[name], ratios[answer])
        return ratios

    def foreign(self, trials: ScoredTrials) -> np.ndarray:
        """(trials, 2) from 0 to 1, which a side reaches when half of it is in another language."""
        shares = np.nan_to_num(trials.measures(["foreign_share"])[..., 0])
        return (2 * shares).clip(max=1) * self.in_english

    def linear(self, trials: ScoredTrials, cautious: bool = True) -> dict[str, Linear]:
        """Each ratio before its bound. Systems that the trials lack are left out."""
        systems, trusts = {}, {}
        in_likeness = {is_style: _trust_in_likeness(trials, is_style) for is_style in (False, True)}
        foreign = self.foreign(trials)
        for name in (name for name in self.calibrations if name in trials.scores):
            calibration = self.calibrations[name]
            slope, offset = calibration.terms(trials)
            ratio = slope * trials.scores[name] + offset
            trust = calibration.trust(trials)
            trust *= 1 - CHANNEL_DOUBT * calibration.shared_channel(trials)
            trust *= np.where(ratio > 0, in_likeness[name in self.style], 1)
            trust *= _trust_in_language(foreign, name in self.style)
            trust = trusts[name] = np.where(np.isnan(ratio), np.nan, trust if cautious else 1)
            systems[name] = Linear({name: trust * slope}, trust * offset)
        answers = {
            name: _combined(each, trials, systems, trusts)
            for name, each in self.combinations.items()
        }
        return {name: each for name, each in answers.items() if each.slopes} | systems


def _trust_in_likeness(trials: ScoredTrials, is_style: bool) -> np.ndarray:
    """One text, no words, or music behind both can make strangers alike, but not unlike."""
    same_text = (2 * trials.shared_text).clip(max=1)
    fit = np.nan_to_num(trials.measures(["share_in_words"]).max(axis=(1, 2)), nan=1)
    trust = 1 - WORDLESS_DOUBT * (1 - fit)
    if is_style:
        return trust * (1 - same_text)
    return trust * (1 - same_text / 2) * (1 - music_behind_both(trials))


def music_behind_both(trials: ScoredTrials) -> np.ndarray:
    shares = np.nan_to_num(trials.measures(["notes_in_pauses"])).min(axis=(1, 2))
    return np.interp(shares, MUSIC_BEHIND, [0, 1])


def _trust_in_language(foreign: np.ndarray, is_style: bool) -> np.ndarray:
    """Next to English, any two speakers of another language talk alike, and unlike themselves."""
    doubt = foreign.max(axis=1)
    return np.where(doubt < 1, 1 - doubt, np.nan) if is_style else 1 - doubt / 2


def _combined(
    combination: Combination,
    trials: ScoredTrials,
    systems: Mapping[str, Linear],
    trusts: Mapping[str, np.ndarray],
) -> Linear:
    weights: dict[str, np.ndarray] = {}
    offset = np.zeros(len(trials.shared_text))
    accompanied = offset > 0
    if combination.fusion and set(combination.fused) <= set(systems):
        side = side_information(trials.measures(combination.measures))
        table, offset = combination.fusion.terms(side)
        weights = dict(zip(combination.fused, table.T, strict=True))
        trust = np.column_stack([trusts[name] for name in combination.fused])
        offset = offset * np.nansum(table * trust, axis=1) / table.sum(axis=1)
        accompanied = ~np.isnan(trust).all(axis=1)
    weights |= {
        n: np.where(accompanied, ADDED_WEIGHT, 1) for n in combination.added if n in systems
    }
    return Linear(
        {name: weight * systems[name].slopes[name] for name, weight in weights.items()},
        offset + np.nansum([weight * systems[n].offset for n, weight in weights.items()], axis=0),
    )
