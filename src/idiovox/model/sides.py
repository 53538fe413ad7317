"""Corpora as training sides: analysed on every core, with bad files set aside."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Entry, Recording
from idiovox.runtime.batches import OnError, run_batch
from idiovox.systems.base import ConversationSide


class Pool(NamedTuple):
    """Sides of one kind: with audio, or transcripts alone."""

    training: list[ConversationSide]
    calibration_only: list[ConversationSide]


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
    """The sides with speech, and those with words alone. Unlabelled entries count as strangers."""
    recordings = [(front_end, entry.recording) for entry in entries]
    sizes = run_batch(_size, recordings, "Analysing", jobs, on_error)
    spoken, written = Pool([], []), Pool([], [])
    for entry, size in zip(entries, sizes, strict=True):
        if size is not None and any(size):
            labels = entry.speaker or entry.id, entry.session or entry.id
            load = partial(front_end.analyse, entry.recording)
            setting = entry.condition, entry.channel_label, entry.extra.get("group") or None
            side = ConversationSide(load, *labels, *size, entry.sex, *setting)
            pool = spoken if side.speech_seconds else written
            set_apart = entry.extra.get("use", "").lower() == "calibration"
            (pool.calibration_only if set_apart else pool.training).append(side)
    return spoken, written


def _size(front_end: FrontEnd, recording: Recording) -> tuple[float, int]:
    analysis = front_end.analyse(recording)
    return analysis.speech_seconds, len(analysis.words)
