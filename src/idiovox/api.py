"""The Python interface. The command line only calls this."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from idiovox.analysis import Analysis
from idiovox.case import compare_case
from idiovox.cluster import on_cluster
from idiovox.embeddings import embedders_for
from idiovox.errors import InputError
from idiovox.evidence import Evidence
from idiovox.formats.scores import ScoreTable, join_trials, read_scores
from idiovox.formats.trials import read_models, read_trials
from idiovox.inputs import (
    CorpusLike,
    ModelLike,
    PathLike,
    RecordingLike,
    as_entries,
    as_model,
    as_recording,
)
from idiovox.model import batch
from idiovox.model.core import Model
from idiovox.model.overlap import overlap_note
from idiovox.model.sides import OnError, load_sides, require_labels
from idiovox.model.training import train_model
from idiovox.recipes import load_recipe
from idiovox.studies import evaluation
from idiovox.studies.plots import save_plots


def compare(
    a: RecordingLike,
    b: RecordingLike,
    *,
    model: ModelLike = None,
    transcript: str | None = None,
    transcript_a: PathLike | None = None,
    transcript_b: PathLike | None = None,
    select_a: str | None = None,
    select_b: str | None = None,
    sample_rate: int | None = None,
    report: PathLike | None = None,
    report_audio: bool = True,
    report_quotes: bool = True,
    conditions: Sequence[str] | None = None,
) -> Evidence:
    """Weigh the evidence that two recordings hold the same speaker.

    A recording is a path, `(samples, rate)`, or an array with `sample_rate`. A transcript is a
    file, `"recognise"` or `"none"`; by default, the one beside the audio, or else recognition.
    `report` is an HTML file to write; its options are those of `compare_case`.
    """
    first = as_recording(a, transcript_a or transcript, select_a, sample_rate)
    second = as_recording(b, transcript_b or transcript, select_b, sample_rate)
    (evidence,) = compare_case(
        [first],
        [second],
        model=model,
        report=report,
        report_audio=report_audio,
        report_quotes=report_quotes,
        conditions=conditions,
    )
    return evidence


def analyze(
    recording: RecordingLike,
    *,
    model: ModelLike = None,
    transcript: PathLike | None = None,
    select: str | None = None,
    sample_rate: int | None = None,
) -> Analysis:
    """The words, phones, pitch, energy and spectrum of a recording."""
    return as_model(model).analyse(as_recording(recording, transcript, select, sample_rate))


def train(
    corpora: PathLike | Sequence[PathLike],
    *,
    recipe: PathLike = "default",
    transcript: str | None = None,
    population: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
) -> Model:
    """Train and calibrate a model, with the shipped aligner. One label is one speaker throughout.

    `population` describes the speakers, and is quoted with every result.
    """
    paths = [
        Path(each) for each in ([corpora] if isinstance(corpora, str | os.PathLike) else corpora)
    ]
    chosen, entries = load_recipe(os.fspath(recipe)), []
    for path in paths:
        require_labels(found := as_entries(path, transcript), path)
        entries += found
    embedders = embedders_for(chosen, Path(recipe).parent, entries)
    front_end = replace(Model.load().front_end, recogniser=chosen.recogniser, embedders=embedders)
    pools = load_sides(entries, front_end, jobs, on_error)
    count = len({side.speaker for pool in pools for side in pool.training})
    population = population or f"{count} speakers of {', '.join(path.name for path in paths)}"
    try:
        return train_model(*pools, chosen, front_end, population, jobs)
    except InputError as error:
        raise InputError(f"{', '.join(map(str, paths))}: {error}") from error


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
    try:
        groups, pairs = batch.resolve_trials(listed, known, tests)
    except InputError as error:
        raise InputError(f"{trials}: {error}") from error
    if count := batch.count_self_comparisons(groups, pairs):
        on_note(f"{count:,} of the trials have the same recording on both sides, and prove nothing")
    if overlap := overlap_note(loaded, [entry for group in groups for entry in group]):
        on_note(overlap)
    with on_cluster(cluster):
        speakers = batch.group_speakers(loaded, groups, jobs, on_error)
        return batch.score_table(loaded, listed, speakers, pairs, raw, jobs)


def evaluate(
    scores: ScoreTable | PathLike, *, trials: PathLike, plots: PathLike | None = None
) -> dict[str, dict[str, Any]]:
    """EER, DCF and Cllr with intervals, for each column. `plots` is a folder to draw in."""
    listed = list(dict.fromkeys(read_trials(Path(trials))))  # a repeat would narrow the intervals
    table = scores if isinstance(scores, ScoreTable) else read_scores(Path(scores))
    try:
        joined = join_trials(table, listed).columns
        columns = {name.removeprefix("llr_"): values for name, values in joined.items()}
        results = evaluation.evaluate(columns, listed)
    except InputError as error:
        raise InputError(f"{trials}: {error}") from error
    if plots:
        save_plots(Path(plots), columns, evaluation.labels_of(listed))
    return results
