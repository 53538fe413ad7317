"""Scoring a list of trials over corpora."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.trials import ScoredTrials
from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.formats.scores import ScoreTable
from idiovox.model.core import Model
from idiovox.model.sides import OnError, run_batch
from idiovox.model.speaker import Speaker
from idiovox.recording import Entry, Recording, Trial


def recordings_by_name(
    entries: Sequence[Entry], models: Mapping[str, Sequence[str]] | None = None
) -> dict[str, tuple[Entry, ...]]:
    """What a trial may name: an id, else one of `models`, else a speaker, else a session."""
    by_id = {entry.id: (entry,) for entry in entries}
    sessions, speakers = defaultdict(list), defaultdict(list)
    for entry in entries:
        sessions[entry.session or entry.id].append(entry)
        speakers[entry.speaker or entry.id].append(entry)
    names = {k: tuple(v) for k, v in sessions.items() if len({e.speaker for e in v}) == 1}
    names |= {name: tuple(own) for name, own in speakers.items()} | by_id
    for name, members in (models or {}).items():
        if unknown := [member for member in members if member not in names]:
            raise InputError(f"the model {name} lists {listed(unknown)}, which the corpus lacks")
        names[name] = tuple(entry for member in members for entry in names[member])
    return names


def resolve_trials(
    trials: Sequence[Trial],
    enrolments: Mapping[str, tuple[Entry, ...]],
    tests: Mapping[str, tuple[Entry, ...]],
) -> tuple[list[tuple[Entry, ...]], np.ndarray]:
    """The distinct sets of recordings that the trials name, and (trials, 2) indices into them."""
    groups: dict[tuple[Entry, ...], int] = {}
    columns = []
    for known, names in (enrolments, [t.enroll for t in trials]), (tests, [t.test for t in trials]):
        if unknown := [name for name in dict.fromkeys(names) if name not in known]:
            raise InputError(f"the trials name {listed(unknown)}, which the corpus lacks")
        numbers = {
            name: groups.setdefault(known[name], len(groups)) for name in dict.fromkeys(names)
        }
        columns.append([numbers[name] for name in names])
    return list(groups), np.array(columns, int).T


def score_groups(
    model: Model,
    groups: Sequence[Sequence[Entry]],
    pairs: np.ndarray,
    jobs: int | None = None,
    on_error: OnError = None,
    *,
    check_voices: bool = True,
) -> ScoredTrials:
    """Raw scores. Trials with a bad file are NaN throughout."""
    recordings = [[entry.recording for entry in group] for group in groups]
    profile = partial(_speaker, model, check_voices)
    found = run_batch(profile, [(each,) for each in recordings], "Analysing", jobs, on_error)
    nobody = Speaker.of([Analysis.of_words([])], model.systems)
    return model.trials([speaker or nobody for speaker in found], pairs)


def _speaker(model: Model, check_voices: bool, recordings: Sequence[Recording]) -> Speaker:
    analyse = model.analyse if check_voices else model.front_end.analyse
    return model.speaker([analyse(recording) for recording in recordings])


def score_table(
    model: Model, trials: Sequence[Trial], scored: ScoredTrials, raw: bool
) -> ScoreTable:
    prefix, columns = ("raw", scored.scores) if raw else ("llr", model.log_ratios(scored))
    return ScoreTable(
        [trial.enroll for trial in trials],
        [trial.test for trial in trials],
        {f"{prefix}_{name}": values for name, values in columns.items()},
    )
