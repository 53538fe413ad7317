"""Training: fit the systems, score inner folds, and calibrate on those scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.combination import Backend
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.errors import InputError
from idiovox.explain.habits import HabitPopulation
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.text.normalisation import FILLERS
from idiovox.model.core import Model
from idiovox.model.fitting.folds import Fold, make_folds, sessions_by_speaker
from idiovox.model.fitting.validation import ValidationRecord, score_fold, validation_of
from idiovox.model.sides import Pool
from idiovox.recipes import Recipe
from idiovox.runtime.jobs import run_all
from idiovox.systems.base import ConversationSide, System, SystemSettings

MIN_RETURNING_SPEAKERS = 4  # with two sessions or more; a fold needs two for an impostor
MIN_WORDY_SHARE = 0.5


def train_model(
    spoken: Pool,
    written: Pool,
    recipe: Recipe,
    front_end: FrontEnd,
    population: str,
    jobs: int | None = None,
) -> Model:
    """Systems that need only words learn from transcripts alone where there are any."""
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
    fitted = {name: system for systems, _ in outcomes for name, system in systems.items()}
    backend, record = calibrate([folds for _, folds in outcomes], recipe)
    speakers = {side.speaker for pool, _ in plans for sides in pool for side in sides}
    systems = {name: fitted[name] for name in recipe.systems if name in fitted}
    habits = HabitPopulation.fit(spoken.training, written.training)
    names = tuple(sorted(speakers))
    return Model(recipe, front_end, systems, backend, record, habits, population, names)


def calibrate(
    validations: Sequence[Sequence[Validation]], recipe: Recipe
) -> tuple[Backend, ValidationRecord]:
    """From the folds of each pool; the first pool's systems are fused."""
    answers = {name: part.answer for name, part in recipe.systems.items()}

    def fit(*held_out: Validation) -> Backend:
        return Backend.fit(held_out, answers, recipe.side_information)

    return fit(*map(Validation.joined, validations)), ValidationRecord.of(validations[0], fit)


def fit_and_validate(
    pool: Pool, settings: Mapping[str, SystemSettings], fold_count: int, jobs: int | None
) -> tuple[dict[str, System], list[Validation]]:
    """Systems fitted on the whole pool, and the trials of each inner fold."""
    sides = [*pool.training, *pool.calibration_only]
    returning = sum(len(sessions) > 1 for sessions in sessions_by_speaker(sides).values())
    if returning < MIN_RETURNING_SPEAKERS:
        raise InputError(
            f"calibration needs at least {MIN_RETURNING_SPEAKERS} speakers who were recorded in "
            f"two sessions or more, and the corpus has {returning}"
        )
    folds = make_folds(*pool, max(2, min(fold_count, returning // 2)))
    if len(folds) < 2:
        raise InputError("calibration needs more speakers of one sex, to serve as impostors")

    # Shared channels are kept from the folds so as to surprise them; the final systems learn them.
    final = [*pool.training, *(side for side in pool.calibration_only if side.channel_label)]
    tasks: list[Callable[[], object]] = []
    for name, each in settings.items():
        tasks += [
            partial(each.fit, final),
            *(partial(_validate, f, name, each) for f in folds),
        ]
    results = run_all(_call, [(task,) for task in tasks], "Training", jobs)
    step = 1 + len(folds)
    validations = [validation_of(f, results[1 + n :: step], sides) for n, f in enumerate(folds)]
    for held_out in validations:
        for name, scores in held_out.trials.scores.items():
            if len(np.unique(held_out.is_target[~np.isnan(scores)])) < 2:
                raise InputError(f"the corpus has too little speech to calibrate `{name}`")
    return dict(zip(settings, results[::step], strict=True)), validations


def _validate(fold: Fold, name: str, settings: SystemSettings) -> ScoredTrials:
    return score_fold(fold, {name: settings.fit(fold.training)})


def _call(task: Callable[[], Any]) -> Any:
    return task()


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
