"""A whole case: known recordings of one speaker, against each questioned recording."""

import os
from collections.abc import Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.evidence import Evidence
from idiovox.frontend.source import fingerprint
from idiovox.inputs import (
    ModelLike,
    PathLike,
    RecordingLike,
    as_model,
    as_recording,
    require_html,
)
from idiovox.model.core import Model, default_model_file
from idiovox.model.finding import Finding
from idiovox.model.trial_side import make_trials
from idiovox.report.tippett import condition_rows
from idiovox.runtime.files import write_text


def compare_case(
    known: Sequence[RecordingLike],
    questioned: Sequence[RecordingLike],
    *,
    pool: bool = False,
    vouch: bool = False,
    model: ModelLike = None,
    transcript: str | None = None,
    report: PathLike | None = None,
    report_audio: bool = True,
    report_quotes: bool = True,
    conditions: Sequence[str] | None = None,
    jobs: int | None = None,
) -> list[Evidence]:
    """Weigh known recordings of one speaker against each questioned recording.

    Args:
        known: Recordings as for `compare`, which are pooled. A path may carry its selection, as
            in "call.wav@channel=2".
        questioned: The same, but each gets an answer of its own.
        pool: Take the questioned ones to hold one speaker too, and give one answer.
        vouch: Take a pool for one speaker's even if its recordings disagree.
        model: A `Model` or its file; None is the default model.
        transcript: "recognise" or "none", in place of every recording's own transcript.
        report: An HTML file to write.
        report_audio: Whether the report holds clips.
        report_quotes: Whether it holds quoted words, without which it holds no clips either.
        conditions: Two of the model's conditions, whose trials the report's Tippett plot shows.
        jobs: Processes to use; by default, one a core.

    Returns:
        The answers, in order. They share the known side, so their ratios must not be multiplied.

    Raises:
        InputError: A recording can't be used, or a pool disagrees and `vouch` is false.

    Example:
        >>> known = ["examples/anna-1.opus", "examples/anna-2.opus"]
        >>> (evidence,) = idiovox.compare_case(known, ["examples/beth-1.opus"])
    """
    if any(isinstance(side, str | os.PathLike) or not len(side) for side in (known, questioned)):
        raise InputError("a case needs a list of known recordings and a list of questioned ones")
    references = [as_recording(each, transcript) for each in known]
    tests = [as_recording(each, transcript) for each in questioned]
    require_html(report)
    loaded = as_model(model)
    # Refuse a wrong name or a missing file before the slow part.
    condition_rows(loaded.validation, conditions)
    for recording in (*references, *tests):
        fingerprint(recording)

    sides = [tests] if pool else [[each] for each in tests]
    trials = make_trials(loaded, references, sides, vouch=vouch, jobs=jobs)
    findings = [Finding(loaded, *each) for each in trials]
    if report:
        from idiovox.report.page import render_report

        page = render_report(
            findings,
            model_file=None if isinstance(model, Model) else Path(model or default_model_file()),
            conditions=conditions,
            audio=report_audio,
            quotes=report_quotes,
        )
        write_text(Path(report), [page], private=True)
    return [finding.evidence for finding in findings]
