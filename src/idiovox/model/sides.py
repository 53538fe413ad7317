"""Corpora as training sides: analysed on every core, with bad files set aside."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.frontend.pipeline import FrontEnd
from idiovox.parallel import run_all
from idiovox.recording import Entry, Recording
from idiovox.systems.base import Side

T = TypeVar("T")
OnError = Callable[[InputError], None] | None
"""Is told of each bad file, which is then left out. With None, the first one raises."""


class Pool(NamedTuple):
    """Sides of one kind: with audio, or transcripts alone."""

    training: list[Side]
    calibration_only: list[Side]


def run_batch(
    function: Callable[..., T],
    arguments: Sequence[tuple[object, ...]],
    description: str,
    jobs: int | None,
    on_error: OnError,
) -> list[T | None]:
    """Like `run_all`, but bad input costs only its own result."""
    results = run_all(partial(_attempt, function), arguments, description, jobs)
    for error in {str(each): each for each in results if isinstance(each, InputError)}.values():
        if on_error is None:
            raise error
        on_error(error)
    return [None if isinstance(result, InputError) else result for result in results]


def _attempt(function: Callable[..., T], *arguments: object) -> T | InputError:
    try:
        return function(*arguments)
    except InputError as error:
        return error


def require_labels(entries: Sequence[Entry], corpus: object) -> None:
    for label in ("speaker", "session"):
        if missing := [entry.id for entry in entries if getattr(entry, label) is None]:
            raise InputError(
                f"{corpus}: each recording needs a {label}; {listed(missing)} lack one"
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
            side = Side(load, *labels, *size, entry.sex, entry.condition, entry.channel_label)
            pool = spoken if side.speech_seconds else written
            set_apart = entry.extra.get("use", "").lower() == "calibration"
            (pool.calibration_only if set_apart else pool.training).append(side)
    return spoken, written


def _size(front_end: FrontEnd, recording: Recording) -> tuple[float, int]:
    analysis = front_end.analyse(recording)
    return analysis.speech_seconds, len(analysis.words)
