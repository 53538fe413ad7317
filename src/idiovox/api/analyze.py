"""`analyze`: one speaker's words, phones and tracks."""

from idiovox.analysis import Analysis
from idiovox.inputs import (
    ModelLike,
    PathLike,
    RecordingLike,
    as_model,
    as_recording,
)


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
