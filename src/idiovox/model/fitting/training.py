"""Training: fit the systems, score inner folds, and calibrate on those scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.combination import Backend
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.errors import InputError, SmallCorpusError
from idiovox.explain.habits import HabitPopulation
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.text.normalisation import FILLERS
from idiovox.model.core import Model
from idiovox.model.fitting.folds import Fold, make_folds
from idiovox.model.fitting.speakers import sessions_by_speaker
from idiovox.model.fitting.validation import ValidationRecord, score_fold, validation_of
from idiovox.model.sides import Pool
from idiovox.recipes import Recipe
from idiovox.runtime.jobs import run_all
from idiovox.systems.base import ConversationSide, System, SystemSettings

MIN_RETURNING_SPEAKERS = 4  # with two sessions or more; a fold needs two for an impostor
MIN_WORDY_SHARE = 0.5


class Fitted(NamedTuple):
    """What came of training some systems on one pool."""

    systems: dict[str, System]  # fitted on the whole pool
    folds: list[Validation]  # their trials in each inner fold
    left_out: dict[str, str]  # why the pool can't support each of the others


def train_model(
    spoken: Pool,
    written: Pool,
    recipe: Recipe,
    front_end: FrontEnd,
    population: str,
    jobs: int | None = None,
) -> Model:
    """Systems that need only words learn from transcripts alone where there are any.

    A system that the corpus can't support is left out of the model.
    """
    wordy = sum(side.words >= 100 for side in spoken.training) > MIN_WORDY_SHARE * len(
        spoken.training
    )

    def settings(*needs: str) -> dict[str, SystemSettings]:
        return {name: part.settings for name, part in recipe.systems.items() if part.needs in needs}

    plans = [
        (spoken, settings("audio", "words" if wordy and not written.training else "audio")),
        (_with_fillerless_copies(written), settings("words")),
    ]
    plans = [(pool, chosen) for pool, chosen in plans if pool.training and chosen]
    if not plans:
        raise InputError("no recording in the corpus suits any of the recipe's systems")

    outcomes = [fit_and_validate(pool, chosen, recipe.folds, jobs) for pool, chosen in plans]
    fitted = {name: system for each in outcomes for name, system in each.systems.items()}
    if all(recipe.systems[name].answer == "channel" for name in fitted):
        causes = dict.fromkeys(cause for each in outcomes for cause in each.left_out.values())
        raise InputError("; ".join(causes) or "the recipe has no system of style or of voice")
    backend, record = calibrate([each.folds for each in outcomes if each.systems], recipe)
    speakers = {side.speaker for pool, _ in plans for sides in pool for side in sides}
    systems = {name: fitted[name] for name in recipe.systems if name in fitted}
    habits = HabitPopulation.fit(spoken.training, written.training)
    names = tuple(sorted(speakers))
    return Model(recipe, front_end, systems, backend, record, habits, population, names)


def calibrate(
    validations: Sequence[Sequence[Validation]], recipe: Recipe
) -> tuple[Backend, ValidationRecord]:
    """From the folds of each pool; the first pool's systems are fused."""
    scored = {name for folds in validations for name in folds[0].trials.scores}
    answers = {name: part.answer for name, part in recipe.systems.items() if name in scored}

    def fit(*held_out: Validation) -> Backend:
        return Backend.fit(held_out, answers, recipe.side_information)

    return fit(*map(Validation.joined, validations)), ValidationRecord.of(validations[0], fit)


def fit_and_validate(
    pool: Pool, settings: Mapping[str, SystemSettings], fold_count: int, jobs: int | None
) -> Fitted:
    """A system is kept if it can be fitted on the whole pool, and calibrated in every fold."""
    try:
        folds = _inner_folds(pool, fold_count)
    except SmallCorpusError as error:
        return Fitted({}, [], dict.fromkeys(settings, str(error)))

    # Shared channels are kept from the folds so as to surprise them; the final systems learn them.
    final = [*pool.training, *(side for side in pool.calibration_only if side.channel_label)]
    tasks: dict[tuple[str, Fold | None], Callable[[], object]] = {}  # None for the whole pool
    for name, each in settings.items():
        tasks[name, None] = partial(each.fit, final)
        tasks |= {(name, fold): partial(_validate, fold, name, each) for fold in folds}
    done = run_all(_attempt, [(task,) for task in tasks.values()], "Training", jobs)
    results = dict(zip(tasks, done, strict=True))

    left_out: dict[str, str] = {}
    for (name, _), result in results.items():
        if isinstance(result, SmallCorpusError):
            left_out.setdefault(name, str(result))
    systems = {name: results[name, None] for name in settings if name not in left_out}
    if not systems:
        return Fitted({}, [], left_out)
    sides = [*pool.training, *pool.calibration_only]
    validations = [
        validation_of(fold, [results[name, fold] for name in systems], sides) for fold in folds
    ]
    return Fitted(systems, validations, left_out)


def _inner_folds(pool: Pool, most: int) -> list[Fold]:
    sessions = sessions_by_speaker([*pool.training, *pool.calibration_only])
    returning = sum(len(each) > 1 for each in sessions.values())
    if returning < MIN_RETURNING_SPEAKERS:
        raise SmallCorpusError(
            f"calibration needs at least {MIN_RETURNING_SPEAKERS} speakers who were recorded in "
            f"two sessions or more, and the corpus has {returning}"
        )
    folds = make_folds(*pool, max(2, min(most, returning // 2)))
    if len(folds) < 2:
        raise SmallCorpusError("calibration needs more speakers of one sex, to serve as impostors")
    return folds


def _validate(fold: Fold, name: str, settings: SystemSettings) -> ScoredTrials:
    trials = score_fold(fold, {name: settings.fit(fold.training)})
    if len(np.unique(fold.is_target[~np.isnan(trials.scores[name])])) < 2:
        raise SmallCorpusError(f"the corpus has too little speech to calibrate `{name}`")
    return trials


def _attempt(task: Callable[[], Any]) -> Any:
    try:
        return task()
    except SmallCorpusError as error:
        return error


def _with_fillerless_copies(pool: Pool) -> Pool:
    """Recognisers and most typists leave fillers out, and two such texts must not look alike."""
    copies = [
        replace(side, load=partial(_without_fillers, side), condition="no fillers")
        for side in pool.training
    ]
    return Pool(pool.training, [*pool.calibration_only, *copies])


def _without_fillers(side: ConversationSide) -> Analysis:
    words = side.load().words
    return Analysis.of_words(words[~np.isin(words, FILLERS)].tolist())
