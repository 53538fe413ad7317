"""A comparison's numbers in words: the verdict, and what limited it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.combination import Backend
from idiovox.backend.quality import QualityMeasures
from idiovox.backend.trials import ScoredTrials
from idiovox.evidence import verbal
from idiovox.frontend.copies import is_copy
from idiovox.model.speaker import MIN_SPEECH_SECONDS, has_enough

LITTLE_SPEECH_SECONDS = 30
NOISY_DYNAMIC_RANGE = 26  # dB
NARROW_HIGH_BAND_RATIO = -33  # dB

COPY = "one recording is a copy of the other, whole or in part"

NamedSide = tuple[str, Sequence[Analysis]]


def verdict(
    log10_lr: float | None,
    sides: Sequence[NamedSide],
    trials: ScoredTrials,
    limited_by: Sequence[str],
) -> str:
    if log10_lr is not None and COPY in limited_by:
        return (
            f"no evidence: {COPY}; two separate recordings this alike would give {verbal(log10_lr)}"
        )
    if log10_lr is not None:
        return verbal(log10_lr)
    for name, analyses in sides:
        if not has_enough(analyses):
            seconds = sum(analysis.speech_seconds for analysis in analyses)
            found = f"only {seconds:.1f} s of speech" if seconds else "no speech"
            return f"no score: {name} holds {found}, and {MIN_SPEECH_SECONDS:g} s are needed"
    if not np.isnan(list(trials.scores.values())).all():
        return "no score: the speech is too unlike what the model was trained on"
    name, analyses = min(sides, key=lambda side: sum(len(each.words) for each in side[1]))
    words = sum(len(analysis.words) for analysis in analyses)
    return f"no score: without audio on both sides only words count, and {name} has {words}"


def limits(
    sides: Sequence[NamedSide],
    trials: ScoredTrials,
    ratios: Mapping[str, np.ndarray],
    backend: Backend,
) -> Iterator[str]:
    """What held back the evidence of one trial."""
    for name, analyses in sides:
        yield from (f"{name}: {warning}" for each in analyses for warning in each.warnings)
    if np.isnan(ratios["overall"][0]):
        return
    if any(is_copy(a, b) for a in sides[0][1] for b in sides[1][1]):
        yield COPY
    first, second = known = [QualityMeasures(*row) for row in trials.quality[0]]
    for (name, _), each in zip(sides, known, strict=True):
        if (seconds := np.exp(each.log_seconds)) < LITTLE_SPEECH_SECONDS:
            yield f"{name}: little speech ({int(seconds)} s)"
        if each.dynamic_range < NOISY_DYNAMIC_RANGE:
            yield f"{name}: noise or echo"
        if each.high_band_ratio < NARROW_HIGH_BAND_RATIO:
            yield f"{name}: no high frequencies, as on a telephone line"
    if (
        abs(first.high_band_ratio - second.high_band_ratio) > 20
        or abs(first.dynamic_range - second.dynamic_range) > 15
    ):
        yield "the recordings differ in bandwidth or noise"
    for effect in backend.ratios(trials).effects:
        if touched := [name for name, rows in effect.touched.items() if rows[0]]:
            yield effect.guard.sentence(trials, [name for name, _ in sides], touched)
