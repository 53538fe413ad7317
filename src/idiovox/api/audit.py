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
    """Attack an anonymised corpus, to measure how linkable its speakers still are.

    The attacks use unshrunk and unbounded ratios, since caution would flatter the anonymiser.

    Parameters
    ----------
    original
        A manifest, a Kaldi data directory or a folder, in which each recording has a speaker.
    anonymised
        Its anonymised copy, with the same ids.
    enrolment
        An original corpus and its copy, to enrol from. By default, the audited recordings are
        compared with each other.
    attacker
        An original corpus and its copy, of other speakers, on which the attacker adapts. By
        default, adapting is cross-validated over the audited speakers, which needs 23 of them.
    trials
        A trial list, or several, in place of the trials that the audit would draw.
    adapt
        Whether the attacker also adapts the model to the anonymiser.
    report
        An HTML file to write.
    model
        A `Model`, a model's path, or None for the default model.
    transcript
        `"recognise"` or `"none"`. By default, each recording's own, or else recognition.
    jobs
        How many processes to use; by default, one for each core.
    on_error
        Called with the `InputError` of each recording that can't be used, whose trials abstain.
        Without it, that error is raised.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If a corpus or list can't be read, the corpora share no id, or there are fewer than 5
        target or 5 impostor trials.

    Examples
    --------
    >>> result = idiovox.audit("original", "anonymised", report="audit.html")
    >>> print(result.verdict, result.summary)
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
