"""`analyze`: one speaker's words, phones and tracks."""

from idiovox.analysis import Analysis
from idiovox.inputs import (
    ModelLike,
    PathLike,
    RecordingLike,
    as_model,
    as_recording,
)
from idiovox.model.recognition import with_words


def analyze(
    recording: RecordingLike,
    *,
    model: ModelLike = None,
    transcript: PathLike | None = None,
    select: str | None = None,
    sample_rate: int | None = None,
) -> Analysis:
    """Find one speaker's words, phones, pitch, energy and spectrum.

    Args:
        recording: A path, `(samples, rate)`, an array or a `Recording`, as for `compare`.
        model: A `Model` or its file; None is the default model.
        transcript: A file, "recognise" or "none". By default, the file beside the audio, or else
            recognition.
        select: The part that holds the speaker, such as "channel=2" or "time=12-40".
        sample_rate: The rate of a bare array, in Hz.

    Returns:
        Arrays in order of time, in frames of 10 ms.

    Raises:
        InputError: The recording can't be read, or holds several voices and has no selection.

    Example:
        >>> analysis = idiovox.analyze("examples/anna-1.opus")
        >>> starts, ends = analysis.seconds(analysis.word_bounds).T
    """
    given = as_recording(recording, transcript, select, sample_rate)
    return as_model(model).analyse(with_words(given))
