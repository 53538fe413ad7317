"""Corpora as conversation sides: analysed on every core, with bad files set aside."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from idiovox.analysis import Analysis, TranscriptSource
from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Entry, Recording
from idiovox.runtime.batches import OnError, run_batch
from idiovox.systems.base import ConversationSide

Retranscription = Literal["recognise", "none"] | None
"""What a side's `load` takes in place of the corpus's own transcript."""


class Pool(NamedTuple):
    """Sides of one kind: with audio, or transcripts alone."""

    training: list[ConversationSide]
    calibration_only: list[ConversationSide]


class _Summary(NamedTuple):
    """All that a worker sends back of an analysis."""

    speech_seconds: float
    words: int
    transcript: TranscriptSource


def require_labels(entries: Sequence[Entry], corpus: object) -> None:
    for label in ("speaker", "session"):
        if missing := [entry.id for entry in entries if getattr(entry, label) is None]:
            raise InputError(
                f"{corpus}: each recording needs a {label}; {listed(missing)} lack one. "
                f"Give a manifest a `{label}` column, or use folders as SPEAKER/SESSION/FILE"
            )


def load_sides(
    entries: Sequence[Entry], front_end: FrontEnd, jobs: int | None = None, on_error: OnError = None
) -> tuple[Pool, Pool]:
    """Analyse a corpus, and sort its recordings into what systems learn from.

    Parameters
    ----------
    entries
        The corpus, as `idiovox.inputs.as_entries` reads it. An entry without a speaker counts as
        a stranger's, and one without a session as a session of its own.
    front_end
        A model's `front_end`.
    jobs
        How many processes to use; by default, one for each core.
    on_error
        Called with the `InputError` of each recording that can't be used, which is left out.

    Returns
    -------
    spoken, written : Pool
        The sides with speech, and those with words alone, in the order of `entries`. A recording
        with neither is left out. Those whose `use` column says `calibration` are in a pool's
        `calibration_only`, and the rest in its `training`.

    Raises
    ------
    InputError
        If a recording can't be used, and there is no `on_error`.

    Examples
    --------
    >>> spoken, _ = load_sides(as_entries("corpus.csv"), idiovox.Model.load().front_end)
    >>> analysis = spoken.training[0].load()
    """
    spoken, written = Pool([], []), Pool([], [])
    for entry, side in analyse_sides(entries, front_end, jobs, on_error):
        pool = spoken if side.speech_seconds else written
        if entry.extra.get("use", "").lower() == "calibration":
            pool.calibration_only.append(side)
        else:
            pool.training.append(side)
    return spoken, written


def analyse_sides(
    entries: Sequence[Entry],
    front_end: FrontEnd,
    jobs: int | None = None,
    on_error: OnError = None,
    seconds: float | None = None,
) -> list[tuple[Entry, ConversationSide]]:
    """Each entry that holds speech or words, with its side, cut to `seconds` of speech."""
    arguments = [(front_end, entry.recording, seconds) for entry in entries]
    summaries = run_batch(_summarise, arguments, "Analysing", jobs, on_error)
    usable = []
    for entry, summary in zip(entries, summaries, strict=True):
        if summary is None or not (summary.speech_seconds or summary.words):
            continue
        side = ConversationSide(
            load=partial(_analyse, front_end, entry.recording, seconds),
            speaker=entry.speaker or entry.id,
            session=entry.session or entry.id,
            speech_seconds=summary.speech_seconds,
            words=summary.words,
            sex=entry.sex,
            condition=entry.condition,
            channel_label=entry.channel_label,
            group=entry.extra.get("group") or None,
            id=entry.id,
            transcript=summary.transcript,
        )
        usable.append((entry, side))
    return usable


def _summarise(front_end: FrontEnd, recording: Recording, seconds: float | None) -> _Summary:
    analysis = _analyse(front_end, recording, seconds)
    return _Summary(analysis.speech_seconds, len(analysis.words), analysis.transcript)


def _analyse(
    front_end: FrontEnd,
    recording: Recording,
    seconds: float | None,
    transcript: Retranscription = None,
) -> Analysis:
    if transcript:
        recording = replace(recording, transcript=transcript)
    analysis = front_end.analyse(recording)
    return analysis.excerpt(seconds) if seconds else analysis
