"""Speakers whom a model has already heard."""

import re
from collections.abc import Sequence
from dataclasses import replace

from idiovox.formats.fields import listed
from idiovox.model.core import Model
from idiovox.recording import Entry

_LIBRISPEECH_ID = re.compile(r"(?:lbi-)?(\d+)-(\d+)-\d{4}", re.ASCII)


def with_librispeech_labels(entry: Entry) -> Entry:
    """An id such as 1272-128104-0000 names the reader and the chapter, which is the session."""
    if not (named := _LIBRISPEECH_ID.fullmatch(entry.id)):
        return entry
    reader, chapter = named.groups()
    # Kaldi's recipe calls each chapter a speaker, and each utterance a recording.
    is_reader = entry.speaker in (None, entry.id.rpartition("-")[0])
    return replace(
        entry,
        speaker=reader if is_reader else entry.speaker,
        session=chapter if entry.session in (None, entry.id) else entry.session,
    )


def trained_on(model: Model, entries: Sequence[Entry]) -> list[str]:
    """The entries' speaker labels that the model lists among its own."""
    return sorted({*model.speakers} & {with_librispeech_labels(e).speaker or "" for e in entries})


def overlap_note(model: Model, entries: Sequence[Entry]) -> str | None:
    if not (known := trained_on(model, entries)):
        return None
    return (
        f"the model was trained on speakers with these labels: {listed(known)}; "
        "if they are the same people, results on them are too good"
    )
