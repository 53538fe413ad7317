"""Adapting a model to another population, and calibrating it again where labels allow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from idiovox.backend.trials import ScoredTrials
from idiovox.errors import InputError
from idiovox.model.core import Model
from idiovox.model.fitting.folds import Fold, make_folds
from idiovox.model.fitting.recalibration import recalibrate
from idiovox.model.fitting.speakers import returning_speakers
from idiovox.model.fitting.validation import score_fold, validation_of
from idiovox.model.sides import Pool, load_sides
from idiovox.model.speaker import MIN_SPEECH_SECONDS
from idiovox.recording import Entry
from idiovox.runtime.batches import OnError
from idiovox.runtime.jobs import run_all
from idiovox.systems.adaptation import adapt_system, measure_side
from idiovox.systems.base import ConversationSide, System

MIN_SPEAKERS = 15
MIN_RETURNING = 12  # speakers with two sessions or more, to calibrate
MAX_RECORDINGS = 1600
MAX_SPEAKERS = 200
FOLDS = 3

Measurements = Mapping[ConversationSide, Mapping[str, object]]


def sample_entries(entries: Sequence[Entry], most: int = MAX_RECORDINGS) -> list[Entry]:
    """All of a small corpus. Of a large one, several sessions each of a bounded set of speakers."""
    if len(entries) <= most:
        return list(entries)
    speakers: dict[str, dict[object, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for index in np.random.default_rng(0).permutation(len(entries)):
        entry = entries[index]
        speakers[entry.speaker or entry.id][entry.session, entry.condition].append(entry)
    queues = [_in_turn(list(sessions.values())) for sessions in speakers.values()]
    return (_in_turn(queues[:MAX_SPEAKERS]) + _in_turn(queues[MAX_SPEAKERS:]))[:most]


def _in_turn(queues: Sequence[Sequence[Entry]]) -> list[Entry]:
    return [entry for turn in zip_longest(*queues) for entry in turn if entry]


def load_pool(model: Model, entries: Sequence[Entry], jobs: int | None, on_error: OnError) -> Pool:
    """The sides with enough speech. Without a session label, a speaker has only one session."""
    _require_speakers(len({entry.speaker or entry.id for entry in entries}))
    entries = [replace(entry, session=entry.session or entry.speaker) for entry in entries]
    spoken, _ = load_sides(entries, model.front_end, jobs, on_error)
    return Pool(*([s for s in sides if s.speech_seconds >= MIN_SPEECH_SECONDS] for sides in spoken))


def can_calibrate(pool: Pool) -> bool:
    return len(returning_speakers(pool)) >= MIN_RETURNING


def adapt_model(model: Model, pool: Pool, jobs: int | None = None) -> Model:
    """Systems of words stay as they are, because they also serve transcripts alone."""
    _require_speakers(len({side.speaker for side in pool.training}))
    systems = model.systems
    heard = {n: each for n, each in systems.items() if model.recipe.systems[n].needs == "audio"}
    found = run_all(measure_side, [(heard, side) for side in pool.training], "Adapting", jobs)
    measured = dict(zip(pool.training, found, strict=True))
    labels = {side.speaker for sides in pool for side in sides}
    adapted = replace(
        model,
        systems=_adapted(systems, measured),
        speakers=tuple(sorted(labels.union(model.speakers))),
    )
    if not can_calibrate(pool):
        return adapted
    folds = make_folds(*pool, FOLDS)
    if len(folds) < 2:
        raise InputError("calibration needs more speakers of one sex, to serve as impostors")
    tasks = [(systems, {side: measured[side] for side in fold.training}, fold) for fold in folds]
    scored = run_all(_validate, tasks, "Validating", jobs)
    sides = [*pool.training, *pool.calibration_only]
    validations = [validation_of(f, t, sides) for f, t in zip(folds, scored, strict=True)]
    backend, record = recalibrate(model, validations)
    return replace(adapted, backend=backend, validation=record)


def _require_speakers(count: int) -> None:
    if count < MIN_SPEAKERS:
        raise InputError(
            f"adapting needs audio of at least {MIN_SPEAKERS} speakers, each recording with "
            f"{MIN_SPEECH_SECONDS:g} s of speech or more, and there are {count}"
        )


def _adapted(systems: Mapping[str, System], measured: Measurements) -> dict[str, System]:
    return {
        name: adapt_system(system, {side: each.get(name) for side, each in measured.items()})
        for name, system in systems.items()
    }


def _validate(systems: Mapping[str, System], measured: Measurements, fold: Fold) -> ScoredTrials:
    return score_fold(fold, _adapted(systems, measured))
