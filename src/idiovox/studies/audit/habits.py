"""Which habits still tell speakers apart after the anonymiser."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from idiovox.explain.habits import measure_habits
from idiovox.model.core import Model
from idiovox.recording import Recording
from idiovox.runtime.batches import OnError, run_batch
from idiovox.studies.audit.corpora import VERSIONS, Utterance, by_speaker, has_sessions

MAX_SPEAKERS = 100
MAX_UTTERANCES = 15  # in each half
MIN_SPEAKERS = 8
MIN_STEADINESS = 0.4
SURVIVED, WEAKENED = 0.8, 0.4  # of the original's correlation
FIRST, SECOND, FIRST_COPY, SECOND_COPY = range(4)  # a speaker's halves, as a table's columns


@dataclass(frozen=True)
class Habit:
    """Rank correlations over speakers, between one half of their recordings and the other."""

    name: str
    original: float  # both halves original
    across: float  # one original, one anonymised
    anonymised: float
    speakers: int
    outcome: str  # survived, weakened, lost, or unsteady even in the original


def surviving_habits(
    model: Model, utterances: Sequence[Utterance], jobs: int | None, on_error: OnError
) -> list[Habit]:
    """Best kept first. A habit that is moved alike for everyone survives, since ranks remain."""
    apart = has_sessions(utterances)
    splits = [_halves(own, apart) for own in by_speaker(utterances).values()]
    tasks = [
        ([each.entry(version).recording for each in half],)
        for halves in [each for each in splits if all(each)][:MAX_SPEAKERS]
        for version in VERSIONS
        for half in halves
    ]
    measure = partial(_measure, model)
    found = [each or {} for each in run_batch(measure, tasks, "Measuring habits", jobs, on_error)]
    habits = []
    for name in dict.fromkeys(name for each in found for name in each):
        table = np.array([each.get(name, np.nan) for each in found]).reshape(-1, 4)
        table = table[~np.isnan(table).any(axis=1)]
        if len(table) >= MIN_SPEAKERS and np.ptp(table[:, FIRST]):
            habits.append(judge_habit(name, table))
    return sorted(habits, key=lambda habit: (habit.outcome == "unsteady", -habit.across))


def judge_habit(name: str, table: np.ndarray) -> Habit:
    """A row is one speaker: the two original halves, then the same two anonymised."""
    from scipy.stats import rankdata

    ranks = rankdata(table, axis=0) - (len(table) + 1) / 2
    ranks /= np.linalg.norm(ranks, axis=0) + 1e-12
    matrix = ranks.T @ ranks
    original, anonymised = matrix[FIRST, SECOND], matrix[FIRST_COPY, SECOND_COPY]
    across = (matrix[FIRST, SECOND_COPY] + matrix[SECOND, FIRST_COPY]) / 2
    if original < MIN_STEADINESS:
        outcome = "unsteady"
    else:
        kept = abs(across) / original
        outcome = "survived" if kept >= SURVIVED else "weakened" if kept >= WEAKENED else "lost"
    return Habit(name, float(original), float(across), float(anonymised), len(table), outcome)


def _halves(own: Sequence[Utterance], apart: bool) -> list[Sequence[Utterance]]:
    """Of alternate sessions, if the corpus has any."""
    keys = [each.session if apart else each.original.id for each in own]
    first = set(list(dict.fromkeys(keys))[::2])
    ones = [each for each, key in zip(own, keys, strict=True) if key in first]
    others = [each for each, key in zip(own, keys, strict=True) if key not in first]
    return [ones[:MAX_UTTERANCES], others[:MAX_UTTERANCES]]


def _measure(model: Model, recordings: Sequence[Recording]) -> dict[str, float]:
    return measure_habits([model.front_end.analyse(recording) for recording in recordings])
