"""A comparison's numbers in words: the verdict, and what limited it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.circumstances import Circumstances
from idiovox.backend.combination import Backend, music_behind_both
from idiovox.backend.trials import ScoredTrials
from idiovox.evidence import verbal
from idiovox.model.copies import is_copy
from idiovox.model.speaker import LEAST_SPEECH_SECONDS, has_enough

LITTLE_SPEECH_SECONDS = 30
NOISY_CLARITY = 26  # dB
NARROW_TREBLE = -33  # dB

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
            return f"no score: {name} holds {found}, and {LEAST_SPEECH_SECONDS:g} s are needed"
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
    first, second = known = [Circumstances(*row) for row in trials.circumstances[0]]
    for (name, _), each in zip(sides, known, strict=True):
        if (seconds := np.exp(each.log_seconds)) < LITTLE_SPEECH_SECONDS:
            yield f"{name}: little speech ({int(seconds)} s)"
        if each.clarity < NOISY_CLARITY:
            yield f"{name}: noise or echo"
        if each.treble < NARROW_TREBLE:
            yield f"{name}: no high frequencies, as on a telephone line"
    for (name, _), doubt in zip(sides, backend.foreign(trials)[0], strict=True):
        if doubt > 0.2:
            weight = "no" if doubt == 1 else "less"
            yield (
                f"{name}: it doesn't sound like English, or is too unclear to tell, "
                f"so style got {weight} weight and voice less"
            )
    if abs(first.treble - second.treble) > 20 or abs(first.clarity - second.clarity) > 15:
        yield "the recordings differ in bandwidth or noise"
    if any(each.shared_channel(trials)[0] > 0.2 for each in backend.calibrations.values()):
        yield "both seem to share a line, room or processing, so similarity was discounted"
    if music_behind_both(trials)[0] > 0.2:
        yield "both have music or a tone behind the speech, so similarity of voice was discounted"
    strange = [
        name
        for name, each in backend.calibrations.items()
        if not (np.isnan(trials.scores[name][0]) or each.trust(trials)[0] > 0.8)
    ]
    if "words" in strange and len(strange) < len(backend.calibrations):
        strange.remove("words")
        yield "word habits got little or no weight, as the model learned them on other talk"
    if strange:
        names = ", ".join(strange)
        yield f"this speech is unlike the training data, so little or no weight went to: {names}"
    if trials.shared_text[0] > 0.1:
        yield "the recordings share their text, so similarity was discounted"
    if ratios["overall"][0] in backend.bounds["overall"]:
        yield "the ratio is capped at the strongest that the model's validation supports"
