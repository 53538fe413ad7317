"""A corpus's recordings, analysed once, as sides that an experiment can name and reread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from idiovox.analysis import Analysis, TranscriptSource
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Entry, Recording
from idiovox.runtime.batches import OnError, run_batch
from idiovox.systems.base import ConversationSide

Retranscription = Literal["recognise", "none"] | None


@dataclass(frozen=True, eq=False)
class Take(ConversationSide):
    load: Callable[..., Analysis]  # takes a `Retranscription`, to set the corpus's own aside
    id: str = ""
    transcript: TranscriptSource = "given"


def load_takes(
    entries: Sequence[Entry],
    front_end: FrontEnd,
    seconds: float | None,
    jobs: int | None,
    on_error: OnError,
) -> list[Take]:
    """The usable recordings, cut to `seconds` of speech. An unlabelled one is a stranger's."""
    loaders = [partial(_analyse, front_end, entry.recording, seconds) for entry in entries]
    sizes = run_batch(summarise, [(load,) for load in loaders], "Analysing", jobs, on_error)
    return [
        Take(
            load,
            entry.speaker or entry.id,
            entry.session or entry.id,
            *size[:2],
            entry.sex,
            entry.condition,
            entry.channel_label,
            id=entry.id,
            transcript=size[2],
        )
        for entry, load, size in zip(entries, loaders, sizes, strict=True)
        if size and any(size[:2])
    ]


def summarise(
    load: Callable[..., Analysis], transcript: Retranscription = None
) -> tuple[float, int, TranscriptSource]:
    analysis = load(transcript)
    return analysis.speech_seconds, len(analysis.words), analysis.transcript


def _analyse(
    front_end: FrontEnd,
    recording: Recording,
    seconds: float | None,
    transcript: Retranscription = None,
) -> Analysis:
    analysis = front_end.analyse(replace(recording, transcript=transcript or recording.transcript))
    return analysis.excerpt(seconds) if seconds else analysis
