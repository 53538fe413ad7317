"""Kaldi data directories."""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from idiovox.errors import InputError, naming
from idiovox.formats.corpora.manifest import parse_sex
from idiovox.formats.corpora.pipes import read_pipe
from idiovox.formats.fields import channel_number, parse_span, parse_time, quoted
from idiovox.formats.paths import resolve_path
from idiovox.recording import Entry, Passage, Recording, Selection, Span, TranscriptChoice
from idiovox.runtime.files import numbered_lines, read_text

_MAX_MEGABYTES = 1000
_OPEN_END = re.compile(r"-1(\.0*)?")

Segment = tuple[str, Span | None, int | None]
"""A recording's id, the times within it, and the channel."""


def read_kaldi(folder: Path) -> list[Entry]:
    """One entry an utterance.

    Its session is the recording's id, or `RECORDING-SPEAKER` where speakers share a recording.
    """
    sources = _sources(folder)
    segments = _segments(folder / "segments") or {name: (name, None, None) for name in sources}
    speakers, texts = _read_map(folder / "utt2spk"), _read_map(folder / "text")
    genders = _read_map(folder / "spk2gender")
    with naming(folder / "spk2gender"):
        sexes = {speaker: parse_sex(gender) for speaker, gender in genders.items()}
    voices = defaultdict(set)
    for name, (recording, *_) in segments.items():
        if recording not in sources:
            raise InputError(f"{folder / 'wav.scp'}: the recording {quoted(recording)} is missing")
        if speakers and not speakers.get(name):
            raise InputError(f"{folder / 'utt2spk'}: the utterance {quoted(name)} has no speaker")
        voices[recording].add(speakers.get(name))
    entries = []
    for name, (recording, span, side) in segments.items():
        speaker = speakers.get(name)
        audio, channel = sources[recording]
        transcript: TranscriptChoice = "auto"
        if texts.get(name):
            transcript = (Passage(texts[name], span),)
        entries.append(
            Entry(
                name,
                Recording(
                    audio, transcript=transcript, selection=_selection(channel or side, span)
                ),
                speaker=speaker,
                session=recording if len(voices[recording]) == 1 else f"{recording}-{speaker}",
                sex=sexes.get(speaker or ""),
                extra={"recording": recording},
            )
        )
    return entries


def _selection(channel: int | None, span: Span | None) -> Selection:
    parts = [f"channel={channel}"] if channel else []
    if span:
        start, end = span
        parts.append(f"time={start}-" if end == math.inf else f"time={start}-{end}")
    return Selection(channel, (span,) if span else None, description="; ".join(parts))


def _sources(folder: Path) -> dict[str, tuple[Path, int | None]]:
    """Each recording's file and channel."""
    # Kaldi's relative paths start where its scripts run, usually two folders above the data.
    bases = (folder, Path(), *folder.resolve().parents[:2])
    sources = {}
    for name, value in _read_map(folder / "wav.scp").items():
        where = f"{folder / 'wav.scp'}, recording {quoted(name)}"
        file, channel = read_pipe(value, where) if value.endswith("|") else (value, None)
        if not file or re.search(r"\.ark:\d+$", file):
            raise InputError(f"{where}: expected an audio file (Kaldi archives are not read)")
        sources[name] = resolve_path(file, *bases), channel
    # A side that has a file to itself was split off already, whatever its letter.
    uses = Counter(audio for audio, _ in sources.values())
    for name, value in _read_map(folder / "reco2file_and_channel").items():
        if value and name in sources and uses[sources[name][0]] > 1:
            audio, channel = sources[name]
            sources[name] = audio, channel or channel_number(value.split()[-1])
    return sources


def _segments(path: Path) -> dict[str, Segment]:
    segments: dict[str, Segment] = {}
    for name, value in _read_map(path).items():
        where = f"{path}, utterance {quoted(name)}"
        match value.split():
            case [recording, start, end]:
                channel = None
            case [recording, start, end, side] if re.fullmatch("[0-9]{1,2}", side):
                channel = int(side) + 1
            case _:
                raise InputError(f"{where}: expected the fields: utterance recording start end")
        if _OPEN_END.fullmatch(end):
            segments[name] = recording, (parse_time(start, where), math.inf), channel
        else:
            segments[name] = recording, parse_span(start, end, where), channel
    return segments


def _read_map(path: Path) -> dict[str, str]:
    """The rest of each line by its first word. An absent or empty file maps nothing."""
    if not path.exists() or path.stat().st_size == 0:
        return {}
    values: dict[str, str] = {}
    for number, line in numbered_lines(read_text(path, _MAX_MEGABYTES)):
        key, *rest = line.split(maxsplit=1)
        if key in values:
            raise InputError(f"{path}, line {number}: {quoted(key)} is listed twice")
        values[key] = "".join(rest)
    return values
