"""`compare`: whether two recordings hold the same speaker."""

from collections.abc import Sequence

from idiovox.case import compare_case
from idiovox.evidence import Evidence
from idiovox.inputs import (
    ModelLike,
    PathLike,
    RecordingLike,
    as_recording,
)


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
