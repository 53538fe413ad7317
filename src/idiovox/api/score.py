"""`score`: likelihood ratios for a list of trials."""

from collections.abc import Callable
from pathlib import Path

from idiovox.cluster import on_cluster
from idiovox.errors import naming
from idiovox.formats.scores.table import ScoreTable
from idiovox.formats.scores.trials import read_models, read_trials
from idiovox.inputs import (
    CorpusLike,
    ModelLike,
    PathLike,
    as_entries,
    as_model,
)
from idiovox.model import batch
from idiovox.model.overlap import overlap_note
from idiovox.runtime.batches import OnError


def score(
    corpus: CorpusLike,
    test_corpus: CorpusLike | None = None,
    *,
    trials: PathLike,
    model: ModelLike = None,
    enrolments: PathLike | None = None,
    transcript: str | None = None,
    raw: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    on_error: OnError = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> ScoreTable:
    """Natural-log likelihood ratios for a trial list, or with `raw` each system's own score.

    `enrolments` is a file that lists each model's recordings, and `cluster` is the address of
    a Dask scheduler. `on_note` is told of whatever makes the scores too good.
    """
    listed, loaded = read_trials(Path(trials)), as_model(model)
    members = read_models(Path(enrolments)) if enrolments else None
    known = batch.recordings_by_name(as_entries(corpus, transcript), members)
    tests = batch.recordings_by_name(as_entries(test_corpus, transcript)) if test_corpus else known
    with naming(trials):
        groups, pairs = batch.resolve_trials(listed, known, tests)
    if count := batch.count_self_comparisons(groups, pairs):
        on_note(f"{count:,} of the trials have the same recording on both sides, and prove nothing")
    if overlap := overlap_note(loaded, [entry for group in groups for entry in group]):
        on_note(overlap)
    with on_cluster(cluster):
        speakers = batch.group_speakers(loaded, groups, jobs, on_error)
        return batch.score_table(loaded, listed, speakers, pairs, raw, jobs)
