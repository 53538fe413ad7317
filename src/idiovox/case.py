"""A whole case: known recordings of one speaker, against each questioned recording."""

import os
from collections.abc import Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.evidence import Evidence
from idiovox.formats.files import write_text
from idiovox.inputs import ModelLike, PathLike, RecordingLike, as_model, as_recording
from idiovox.model.core import DEFAULT_MODEL, Model
from idiovox.recording import Recording
from idiovox.report.finding import Exhibit, Finding, Party
from idiovox.report.tippett import condition_rows


def compare_case(
    known: Sequence[RecordingLike],
    questioned: Sequence[RecordingLike],
    *,
    pool: bool = False,
    model: ModelLike = None,
    transcript: str | None = None,
    report: PathLike | None = None,
    report_audio: bool = True,
    report_quotes: bool = True,
    conditions: Sequence[str] | None = None,
) -> list[Evidence]:
    """One answer for each questioned recording. Their ratios must not be multiplied.

    The known recordings are pooled. `pool` takes the questioned ones to hold one speaker too, and
    gives one answer. A path may carry its selection: `"call.wav@channel=2"`. `report` is an HTML
    file to write, whose Tippett plot shows the trials between the two `conditions`.
    """
    if any(isinstance(side, str | os.PathLike) or not len(side) for side in (known, questioned)):
        raise InputError("a case needs a list of known recordings and a list of questioned ones")
    sides = [[as_recording(each, transcript) for each in side] for side in (known, questioned)]
    if report and Path(report).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: a report's name must end in .html")
    loaded = as_model(model)
    condition_rows(loaded.validation, conditions)  # refuse a wrong name before the slow part

    first, second = _exhibits(loaded, "A", sides[0]), _exhibits(loaded, "B", sides[1])
    reference = Party.of(loaded, first)
    groups = [second] if pool else [[exhibit] for exhibit in second]
    findings = [Finding(loaded, reference, Party.of(loaded, group)) for group in groups]
    if report:
        from idiovox.report.page import render_report

        page = render_report(
            findings,
            model_file=None if isinstance(model, Model) else Path(model or DEFAULT_MODEL),
            conditions=conditions,
            audio=report_audio,
            quotes=report_quotes,
        )
        write_text(Path(report), [page], private=True)
    return [finding.evidence for finding in findings]


def _exhibits(model: Model, letter: str, recordings: Sequence[Recording]) -> list[Exhibit]:
    return [
        Exhibit(f"{letter}{number}" if len(recordings) > 1 else letter, each, model.analyse(each))
        for number, each in enumerate(recordings, 1)
    ]
