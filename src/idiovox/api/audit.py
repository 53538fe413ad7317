"""`audit`: how linkable an anonymiser leaves its speakers."""

import os
from collections.abc import Sequence
from pathlib import Path

from idiovox.inputs import (
    ModelLike,
    PathLike,
    as_model,
    as_transcript,
    require_html,
    require_no_file,
)
from idiovox.runtime.batches import OnError
from idiovox.runtime.files import write_text
from idiovox.studies.audit import Audit, run_audit


def audit(
    original: PathLike,
    anonymised: PathLike,
    *,
    enrolment: tuple[PathLike, PathLike] | None = None,
    attacker: tuple[PathLike, PathLike] | None = None,
    trials: PathLike | Sequence[PathLike] = (),
    adapt: bool = True,
    report: PathLike | None = None,
    model: ModelLike = None,
    transcript: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
) -> Audit:
    """Attack an anonymised corpus that has the same ids as the original.

    `enrolment` and `attacker` are each an original corpus and its anonymised copy. Without
    `attacker`, adapting is cross-validated over speakers. `report` is an HTML file to write.
    """
    choice = as_transcript(transcript) if transcript else None
    require_no_file(transcript or None)
    require_html(report)
    lists = [trials] if isinstance(trials, str | os.PathLike) else trials
    result = run_audit(
        as_model(model),
        (Path(original), Path(anonymised)),
        enrolment=(Path(enrolment[0]), Path(enrolment[1])) if enrolment else None,
        attacker=(Path(attacker[0]), Path(attacker[1])) if attacker else None,
        trials=[Path(each) for each in lists],
        adapt=adapt,
        transcript=choice,
        jobs=jobs,
        on_error=on_error,
    )
    if report:
        from idiovox.report.audit import render_audit

        write_text(Path(report), [render_audit(result)], private=True)
    return result
