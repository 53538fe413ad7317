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
from idiovox.model.core import DEFAULT_MODEL, Model
from idiovox.recording import Recording
from idiovox.report.finding import Exhibit, Finding, Party
from idiovox.report.tippett import condition_rows
from idiovox.runtime.batches import run_batch
from idiovox.runtime.files import write_text

MIN_FOR_WORKERS = 4  # recordings; fewer are done before the workers have started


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
    jobs: int | None = None,
) -> list[Evidence]:
    """One answer for each questioned recording. Their ratios must not be multiplied.

    The known recordings are pooled. `pool` takes the questioned ones to hold one speaker too, and
    gives one answer. A path may carry its selection: `"call.wav@channel=2"`. `report` is an HTML
    file to write, whose Tippett plot shows the trials between the two `conditions`.
    """
    if any(isinstance(side, str | os.PathLike) or not len(side) for side in (known, questioned)):
        raise InputError("a case needs a list of known recordings and a list of questioned ones")
    sides = [[as_recording(each, transcript) for each in side] for side in (known, questioned)]
    require_html(report)
    loaded = as_model(model)
    condition_rows(loaded.validation, conditions)  # refuse a wrong name before the slow part

    reference, *others = _parties(loaded, *sides, pool=pool, jobs=jobs)
    findings = [Finding(loaded, reference, other) for other in others]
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


def _parties(
    model: Model,
    known: Sequence[Recording],
    questioned: Sequence[Recording],
    *,
    pool: bool,
    jobs: int | None,
) -> list[Party]:
    """The known side, then each questioned one."""
    sides = {"A": (known, True), "B": (questioned, pool)}
    work = [
        (model, f"{letter}{number}" if len(side) > 1 else letter, each, pooled and len(side) > 1)
        for letter, (side, pooled) in sides.items()
        for number, each in enumerate(side, 1)
    ]
    for recording in (*known, *questioned):
        fingerprint(recording)  # refuse a missing file before the slow part
    if len(work) < MIN_FOR_WORKERS:
        found = [_heard(*each) for each in work]
    else:
        found = [each for each in run_batch(_heard, work, "Analysing", jobs, None) if each]
    parties = []
    for side in found[: len(known)], found[len(known) :]:
        alone = [each for each in side if isinstance(each, Party)]
        parties += alone or [Party.of(model, [e for e in side if isinstance(e, Exhibit)])]
    return parties


def _heard(model: Model, label: str, recording: Recording, pooled: bool) -> Exhibit | Party:
    """A recording that stands alone is profiled at once, in the same worker."""
    exhibit = Exhibit(label, recording, model.analyse(recording))
    return exhibit if pooled else Party.of(model, [exhibit])
