"""Folders of recordings: `SPEAKER/SESSION/FILE`, `SPEAKER/FILE`, or files alone."""

import os
from collections.abc import Iterator
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.audio.reading import AUDIO_SUFFIXES
from idiovox.formats.transcripts.reading import is_transcript, transcript_beside
from idiovox.recording import Entry, Recording


def read_folder(folder: Path) -> list[Entry]:
    """One entry a file. Its id is its stem or, if any stems repeat, its path within the folder."""
    files = sorted(_visible_files(folder, frozenset()), key=lambda file: file.parts)
    recordings = [file for file in files if file.suffix.lower() in AUDIO_SUFFIXES]
    if not recordings:  # a corpus of transcripts alone
        recordings = [
            file
            for file in filter(is_transcript, files)
            if (best := transcript_beside(file)) and best.samefile(file)
        ]
        # Beside the speakers' folders, text is a licence or a list of trials.
        recordings = [file for file in recordings if file.parent != folder] or recordings
    loose = [file for file in recordings if file.parent == folder]
    if 0 < len(loose) < len(recordings):
        raise InputError(
            f"{folder}: {loose[0].name} lies beside the speakers' folders; "
            "move it into one, or list the recordings in a manifest"
        )
    stems_differ = len({file.stem for file in recordings}) == len(recordings)
    entries = []
    for file in recordings:
        within = file.relative_to(folder)
        name = file.stem if stems_differ else within.as_posix()
        levels = within.parts[:-1]
        speaker = levels[0] if levels else None
        session = levels[1] if len(levels) > 1 else name
        entries.append(Entry(name, Recording(file), speaker, session if speaker else None))
    return entries


def _visible_files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Follow links, but not round in a circle."""
    real = folder.resolve()
    if real in above:
        return
    with os.scandir(folder) as listing:
        items = [item for item in listing if not item.name.startswith((".", "__MACOSX"))]
    for item in items:
        if item.is_dir():
            yield from _visible_files(folder / item.name, above | {real})
        else:
            yield folder / item.name
