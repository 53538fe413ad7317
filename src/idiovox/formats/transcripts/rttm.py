"""NIST RTTM: who speaks when."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import parse_timed
from idiovox.formats.transcripts.nist import lines_of, read_lines, require_fields
from idiovox.recording import Span
from idiovox.runtime.files import write_text
from idiovox.spans import union


def read_rttm(path: Path, recording: Path | None = None) -> dict[str, tuple[Span, ...]]:
    """Each speaker's spans. `recording` picks by its stem, if the file covers several."""
    lines = [line for line in read_lines(path) if line[1][0].upper() == "SPEAKER"]
    if not lines:
        raise InputError(f"{path}: it has no SPEAKER lines, so it is not an RTTM file of turns")
    require_fields(lines, "SPEAKER recording channel start duration <NA> <NA> name")
    if where := next((where for where, fields in lines if len(fields) > 10), None):
        raise InputError(f"{where}: there are more than ten fields; names can't hold spaces")
    turns: dict[str, list[Span]] = {}
    for where, fields in lines_of(recording, lines, 1, path):
        turns.setdefault(fields[7], []).append(parse_timed(fields[3], fields[4], where))
    return {speaker: union(spans) for speaker, spans in turns.items()}


def write_rttm(path: Path, name: str, speakers: Mapping[str, Iterable[Span]]) -> None:
    """Write the turns of the recording `name`. Spaces in names become underscores."""
    turns = sorted(
        (round(start, 3), round(end, 3), "_".join(speaker.split()))
        for speaker, spans in speakers.items()
        for start, end in spans
    )
    name = "_".join(name.split())
    lines = (
        f"SPEAKER {name} 1 {start:.3f} {end - start:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        for start, end, speaker in turns
    )
    write_text(path, lines)
