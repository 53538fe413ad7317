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
    vouch: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    on_error: OnError = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> ScoreTable:
    """Score a list of trials, with the safeguards of `compare`.

    Args:
        corpus: A manifest, a Kaldi data directory or a folder, whose recordings the trials name.
        test_corpus: Where the tests are, if not in `corpus`.
        trials: The trial list's file. A side that names a speaker or a session is pooled.
        model: A `Model` or its file; None is the default model.
        enrolments: A file that lists each enrolled model's recordings.
        transcript: "recognise" or "none", in place of every recording's own transcript.
        raw: Give each system's own score, which is neither calibrated nor guarded.
        vouch: Take each pool for one speaker's even if its recordings disagree.
        jobs: Processes to use; by default, one a core.
        cluster: The address of a Dask scheduler to work on.
        on_error: Is told of each bad file or refused pool, whose trials then get NaN.
        on_note: Is told of speakers that the model was trained on and, at the end, how many
            trials each safeguard touched.

    Returns:
        Columns of natural-log likelihood ratios, such as "llr_overall". NaN gives no ratio.

    Raises:
        InputError: A list can't be read or names what the corpus lacks; or, without `on_error`,
            a file is bad or a pool is refused.

    Example:
        >>> table = idiovox.score("corpus.csv", trials="trials.txt", on_note=print)
        2 of 40 trials got no ratio: under 3 s of speech
    """
    listed, loaded = read_trials(Path(trials)), as_model(model)
    members = read_models(Path(enrolments)) if enrolments else None
    known = batch.recordings_by_name(as_entries(corpus, transcript), members)
    tests = batch.recordings_by_name(as_entries(test_corpus, transcript)) if test_corpus else known
    with naming(trials):
        groups, pairs = batch.resolve_trials(listed, known, tests)
    if overlap := overlap_note(loaded, [entry for group in groups for entry in group]):
        on_note(overlap)
    with on_cluster(cluster):
        speakers = batch.group_speakers(loaded, groups, jobs, on_error, vouch=vouch)
        if disagreeing := sum(bool(speaker.odd) for speaker in speakers):
            on_note(f"{disagreeing:,} of the pools that you vouch for seem to hold several people")
        if repeating := sum(bool(speaker.repeats) for speaker in speakers):
            on_note(f"{repeating:,} of the pools hold a copy, whose speech counts once")
        return batch.score_table(loaded, listed, speakers, pairs, raw, jobs, on_note)
