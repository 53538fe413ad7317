"""Scoring a list of trials over corpora."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.trials import ScoredTrials
from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.formats.scores.table import ScoreTable
from idiovox.model.core import Model
from idiovox.model.scoring import in_blocks
from idiovox.model.speaker import Speaker
from idiovox.recording import Entry, Recording, Trial
from idiovox.runtime.batches import OnError, run_batch
from idiovox.runtime.jobs import as_done

TILE = (128, 512)  # the most enrolments and tests in one job


def recordings_by_name(
    entries: Sequence[Entry], models: Mapping[str, Sequence[str]] | None = None
) -> dict[str, tuple[Entry, ...]]:
    """What a trial may name: one of `models`, else an id, a speaker, a session or a file."""
    by_id = {entry.id: (entry,) for entry in entries}
    files, sessions, speakers = defaultdict(list), defaultdict(list), defaultdict(list)
    for entry in entries:
        files[Path(entry.recording.name).name].append(entry)
        sessions[entry.session or entry.id].append(entry)
        speakers[entry.speaker or entry.id].append(entry)
    names = {name: tuple(own) for name, own in files.items() if len(own) == 1}
    names |= {k: tuple(v) for k, v in sessions.items() if len({e.speaker for e in v}) == 1}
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


def count_self_comparisons(groups: Sequence[Sequence[Entry]], pairs: np.ndarray) -> int:
    """How many trials have one and the same recording on both sides."""
    parts = [{(e.recording.path, e.recording.selection) for e in group} for group in groups]
    return sum(
        not parts[first].isdisjoint(parts[second])
        for first, second in zip(*pairs.T.tolist(), strict=True)
    )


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
    return model.trials(group_speakers(model, groups, jobs, on_error, check_voices), pairs)


def group_speakers(
    model: Model,
    groups: Sequence[Sequence[Entry]],
    jobs: int | None = None,
    on_error: OnError = None,
    check_voices: bool = True,
) -> list[Speaker]:
    """One speaker for each group. Every system abstains on a group with a bad file."""
    recordings = [[entry.recording for entry in group] for group in groups]
    profile = partial(_speaker, model, check_voices)
    found = run_batch(profile, [(each,) for each in recordings], "Analysing", jobs, on_error)
    nobody = Speaker.of([Analysis.of_words([])], model.systems)
    return [speaker or nobody for speaker in found]


def _speaker(model: Model, check_voices: bool, recordings: Sequence[Recording]) -> Speaker:
    analyse = model.analyse if check_voices else model.front_end.analyse
    return model.speaker([analyse(recording) for recording in recordings])


def score_table(
    model: Model,
    trials: Sequence[Trial],
    speakers: Sequence[Speaker],
    pairs: np.ndarray,
    raw: bool,
    jobs: int | None = None,
) -> ScoreTable:
    """Trials go through the systems and the back end a tile at a time, whatever the job count."""
    tiles, work = list(_tiles(pairs)), []
    for rows in tiles:
        named, renumbered = np.unique(pairs[rows], return_inverse=True)
        work.append(([speakers[index] for index in named], renumbered.reshape(-1, 2)))
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.empty(len(pairs)))
    score = partial(_score_tile, model, raw)
    for number, found in as_done(score, work, "Scoring", jobs, share_memory=True):
        for name, values in found.items():
            columns[f"{'raw' if raw else 'llr'}_{name}"][tiles[number]] = values
    return ScoreTable(
        [trial.enroll for trial in trials], [trial.test for trial in trials], dict(columns)
    )


def _tiles(pairs: np.ndarray) -> Iterator[np.ndarray]:
    for band in in_blocks(np.arange(len(pairs)), pairs[:, 0], TILE[0]):
        yield from in_blocks(band, pairs[:, 1], TILE[1])


def _score_tile(
    model: Model, raw: bool, speakers: Sequence[Speaker], pairs: np.ndarray
) -> dict[str, np.ndarray]:
    scored = model.trials(speakers, pairs)
    return scored.scores if raw else model.log_ratios(scored)
