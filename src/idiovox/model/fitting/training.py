"""Training: fit the systems, score inner folds, and calibrate on those scores."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.combination import Backend
from idiovox.backend.fitting import fit_backend
from idiovox.backend.trials import Validation
from idiovox.errors import InputError, SmallCorpusError
from idiovox.explain.habits import HabitPopulation
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.text.normalisation import FILLERS
from idiovox.model.core import Model
from idiovox.model.fitting.calibration import calibrate
from idiovox.model.fitting.folds import Fold, make_folds
from idiovox.model.fitting.speakers import returning_speakers
from idiovox.model.fitting.validation import (
    SystemScores,
    ValidationRecord,
    score_fold,
    score_system,
    validation_of,
)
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

    parts, known = recipe.systems, front_end.speakers
    if len(returning_speakers(spoken) - known) < MIN_RETURNING_SPEAKERS:
        # The speaker network scores those whom it learned too well to be calibrated on them.
        parts, known = {n: part for n, part in parts.items() if not part.is_speaker_network}, set()

    def settings(*needs: str) -> dict[str, SystemSettings]:
        return {name: part.settings for name, part in parts.items() if part.needs in needs}

    plans = [
        (spoken, settings("audio", "words" if wordy and not written.training else "audio")),
        (_with_fillerless_copies(written), settings("words")),
    ]
    plans = [(pool, chosen) for pool, chosen in plans if pool.training and chosen]
    if not plans:
        raise InputError("no recording in the corpus suits any of the recipe's systems")

    outcomes = [fit_and_validate(pool, chosen, recipe, known, jobs) for pool, chosen in plans]
    fitted = {name: system for each in outcomes for name, system in each.systems.items()}
    if all(recipe.systems[name].answer == "channel" for name in fitted):
        causes = dict.fromkeys(cause for each in outcomes for cause in each.left_out.values())
        raise InputError("; ".join(causes) or "the recipe has no system of style or of voice")
    backend, record = calibrate_recipe([each.folds for each in outcomes if each.systems], recipe)
    speakers = {side.speaker for pool, _ in plans for sides in pool for side in sides}
    systems = {name: fitted[name] for name in recipe.systems if name in fitted}
    habits = HabitPopulation.fit(spoken.training, written.training)
    names = tuple(sorted(speakers | front_end.speakers))
    return Model(recipe, front_end, systems, backend, record, habits, population, names)


def calibrate_recipe(
    validations: Sequence[Sequence[Validation]], recipe: Recipe
) -> tuple[Backend, ValidationRecord]:
    """From the folds of each pool; the first pool's systems are fused."""
    scored = {name for folds in validations for name in folds[0].trials.scores}
    answers = {name: part.answer for name, part in recipe.systems.items() if name in scored}
    fit = partial(fit_backend, answers=answers, with_side_information=recipe.side_information)
    return calibrate(validations, fit)


def fit_and_validate(
    pool: Pool,
    settings: Mapping[str, SystemSettings],
    recipe: Recipe,
    known: Collection[str],
    jobs: int | None,
) -> Fitted:
    """A system is kept if it can be fitted on the whole pool, and calibrated in every fold."""
    try:
        folds = _inner_folds(pool, recipe, known)
    except SmallCorpusError as error:
        return Fitted({}, [], dict.fromkeys(settings, str(error)))

    tasks: dict[tuple[str, Fold | None], Callable[[], object]] = {}  # None for the whole pool
    for name, each in settings.items():
        tasks[name, None] = partial(each.fit, pool.training)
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
    validations = []
    unscored = run_all(score_fold, [(fold, {}) for fold in folds], "Measuring quality", jobs)
    for fold, trials in zip(folds, unscored, strict=True):
        for name in systems:
            trials.scores[name], trials.out_of_domain[name] = results[name, fold]
        validations.append(validation_of(fold, trials, sides))
    return Fitted(systems, validations, left_out)


def _inner_folds(pool: Pool, recipe: Recipe, known: Collection[str]) -> list[Fold]:
    returning = returning_speakers(pool)
    if len(returning) < MIN_RETURNING_SPEAKERS:
        raise SmallCorpusError(
            f"calibration needs at least {MIN_RETURNING_SPEAKERS} speakers who were recorded in "
            f"two sessions or more, and the corpus has {len(returning)}"
        )
    count = max(2, min(recipe.folds, len(returning.difference(known)) // 2))
    folds = make_folds(*pool, count, recipe.held_out, known)
    if len(folds) < 2:
        raise SmallCorpusError("calibration needs more speakers of one sex, to serve as impostors")
    return folds


def _validate(fold: Fold, name: str, settings: SystemSettings) -> SystemScores:
    scored = score_system(fold, settings.fit(fold.training))
    if len(np.unique(fold.is_target[~np.isnan(scored.scores)])) < 2:
        raise SmallCorpusError(f"the corpus has too little speech to calibrate `{name}`")
    return scored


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
