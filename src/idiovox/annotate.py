"""Analysing many recordings into a folder of TextGrids and syllable tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.export import write_analysis
from idiovox.formats.fields import listed
from idiovox.formats.transcript import is_transcript
from idiovox.frontend.pipeline import FrontEnd
from idiovox.inputs import ModelLike, PathLike, as_entries, as_model, as_recording, as_transcript
from idiovox.model.sides import OnError, run_batch
from idiovox.recording import Recording


def annotate(
    recordings: Sequence[PathLike],
    folder: PathLike,
    *,
    model: ModelLike = None,
    transcript: PathLike | None = None,
    select: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
) -> list[str]:
    """Write NAME.TextGrid and NAME.csv for each audio file or corpus entry, and sum each up."""
    named: list[tuple[str, Recording]] = []
    for path in map(Path, recordings):
        if path.is_dir() or path.suffix.lower() in (".csv", ".tsv"):
            named += [
                (entry.id.replace("/", "_").replace("\\", "_"), entry.recording)
                for entry in as_entries(path)
            ]
        else:
            named.append((path.stem, Recording(path)))
    if transcript and isinstance(as_transcript(transcript), Path) and len(named) > 1:
        raise InputError(f"{transcript}: one transcript can't serve {len(named)} recordings")
    if repeated := [
        name for name, count in Counter(n.lower() for n, _ in named).items() if count > 1
    ]:
        raise InputError(
            f"several recordings are named {listed(repeated)}, so one would overwrite another"
        )

    front_end = as_model(model).front_end
    work = [
        (front_end, as_recording(each, transcript, select), Path(folder), name)
        for name, each in named
    ]
    lines = run_batch(_annotate, work, "Analysing", jobs, on_error if len(named) > 1 else None)
    return [line for line in lines if line]


def _annotate(front_end: FrontEnd, recording: Recording, folder: Path, name: str) -> str:
    if recording.path and is_transcript(recording.path):
        raise InputError(f"{recording.path}: this is a transcript, and analysis needs its audio")
    grid = folder / f"{name}.TextGrid"
    # A TextGrid that is the recording's transcript may hold corrections that exist nowhere else.
    sources = (recording.transcript, recording.path and recording.path.with_suffix(grid.suffix))
    if grid.exists() and any(
        isinstance(p, Path) and p.exists() and p.samefile(grid) for p in sources
    ):
        raise InputError(f"{grid}: this is the recording's own TextGrid; write to another folder")
    analysis = front_end.analyse(recording)
    write_analysis(analysis, folder, name)
    summary = f"{grid}: {analysis.speech_seconds:.0f} s of speech, {len(analysis.words)} words"
    return "; ".join((summary, *analysis.warnings))
