"""Analysing many recordings into a folder of TextGrids and syllable tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from idiovox.errors import InputError
from idiovox.export import write_analysis
from idiovox.formats.fields import listed
from idiovox.formats.files import atomic_write, reading
from idiovox.formats.rttm import write_rttm
from idiovox.formats.transcript import is_transcript
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.voices import listing
from idiovox.inputs import (
    ModelLike,
    PathLike,
    as_entries,
    as_model,
    as_recording,
    as_transcript,
    split_selection,
)
from idiovox.model.sides import OnError, run_batch
from idiovox.recording import Recording, Span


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
    """Write NAME.TextGrid, NAME.csv and NAME.rttm for each recording, and sum each up.

    Several selections of one file, as in `"call.wav@channel=2"`, get names like `call-channel-2`.
    """
    named = _named(recordings, transcript, select)
    files = len({each.path for _, each in named})
    if transcript and isinstance(as_transcript(transcript), Path) and files > 1:
        raise InputError(f"{transcript}: one transcript can't serve {files} recordings")
    if repeated := [
        name for name, uses in Counter(n.lower() for n, _ in named).items() if uses > 1
    ]:
        raise InputError(
            f"several recordings are named {listed(repeated)}, so one would overwrite another"
        )

    front_end = as_model(model).front_end
    work = [(front_end, each, Path(folder), name) for name, each in named]
    lines = run_batch(_annotate, work, "Analysing", jobs, on_error if len(named) > 1 else None)
    return [line for line in lines if line]


def _named(
    given: Sequence[PathLike], transcript: PathLike | None, select: str | None
) -> list[tuple[str, Recording]]:
    named, chosen = [], [split_selection(each, select) for each in given]
    uses = Counter(path for path, _ in chosen)
    for path, selection in chosen:
        if path.is_dir() or path.suffix.lower() in (".csv", ".tsv"):
            found = [(re.sub(r"[/\\]", "_", e.id), e.recording) for e in as_entries(path)]
        else:
            found = [(path.stem, Recording(path))]
        tag = re.sub(r"\W+", "-", f"-{selection}") if selection and uses[path] > 1 else ""
        named += [(name + tag, as_recording(each, transcript, selection)) for name, each in found]
    return named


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
    heard = front_end.hear(recording)
    analysis = heard.selected()
    notes = [f"{grid}: {analysis.speech_seconds:.0f} s of speech, {len(analysis.words)} words"]
    with _earlier_kept([folder / f"{name}.{kind}" for kind in ("TextGrid", "csv", "rttm")], notes):
        write_analysis(analysis, folder, name)
        # Selected times may come from an RTTM file in this place, and leave no voice to choose.
        if not recording.selection.spans:
            turns = {voice.name or f"voice{voice.number}": voice.spans for voice in heard.voices}
            notes += _write_turns(folder / f"{name}.rttm", name, turns, recording)
            if len(heard.voices) > 1 and not recording.selection.voice:
                notes.append(f"{len(heard.voices)} voices together: {listing(heard.voices)}")
    return "; ".join((*notes, *analysis.warnings))


@contextmanager
def _earlier_kept(paths: Sequence[Path], notes: list[str]) -> Iterator[None]:
    """Earlier output may hold corrections, so a file that changes stays under a numbered name."""
    copies = {}
    for path in (each for each in paths if each.is_file() and each.stat().st_size):
        names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copies[path] = next(name for name in names if not name.exists())
        with reading(path), atomic_write(copies[path], private=True) as file:
            file.write(path.read_bytes())
    yield
    for path, copy in copies.items():
        if path.read_bytes() == copy.read_bytes():
            copy.unlink()
        else:
            notes.append(f"the earlier {path.name} differed, and is now {copy.name}")


def _write_turns(
    path: Path, name: str, turns: Mapping[str, Sequence[Span]], recording: Recording
) -> list[str]:
    """An RTTM file beside the audio may be a reference that exists nowhere else, so it stays."""
    own = recording.path and recording.path.with_suffix(path.suffix)
    if own and own.exists() and path.exists() and own.samefile(path):
        return [f"{path} was left as it is"]
    write_rttm(path, name, turns)
    return []
