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

    Args:
        a: The path of audio or of a transcript alone, which as text may end in `@SELECTION`;
            `(samples, rate)`; an array, with `sample_rate`; or a `Recording`.
        b: The same, to compare with it.
        model: A `Model` or its file; None is the default model.
        transcript: "recognise" or "none", for both. By default each takes the transcript beside
            its audio, or else is recognised, unless it is so long and clear that its phones do
            as well.
        transcript_a: A file, "recognise" or "none", for `a` alone.
        transcript_b: The same for `b`.
        select_a: The part of `a` that holds the speaker, such as "channel=2" or "time=12-40".
        select_b: The same for `b`.
        sample_rate: The rate of a bare array, in Hz.
        report: An HTML file to write.
        report_audio: Whether the report holds clips.
        report_quotes: Whether it holds quoted words, without which it holds no clips either.
        conditions: Two of the model's conditions, whose trials the report's Tippett plot shows.

    Returns:
        Base-10 log likelihood ratios, with their verdict, limits and reasons. A copy, or under
        3 s of speech, is no error: its ratios are None.

    Raises:
        InputError: A recording can't be read, or holds several voices and has no selection.

    Example:
        >>> evidence = idiovox.compare("examples/anna-1.opus", "examples/anna-2.opus")
        >>> evidence.log10_lr["overall"] > 0
        True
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
