"""Selections: the text that says which part of a recording holds the speaker."""

import math
import re
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, listed, parse_span, parse_time, quoted
from idiovox.formats.paths import resolve_path
from idiovox.formats.transcripts.rttm import read_rttm
from idiovox.formats.transcripts.textgrid import tier_spans
from idiovox.recording import Selection, Span
from idiovox.spans import intersect, subtract, union

_FORMS = "channel=2, time=12-40,55-80, voice=1, rttm=FILE:NAME or tier=FILE:NAME"
_NEXT_PART = re.compile(r";(?=\s*(?:\w+\s*=|$))")  # a file's name may hold a semicolon
_FILE_AND_NAME = re.compile(r"(.+?\.(?:rttm|textgrid)):(.+)|(.+):(.+)", re.IGNORECASE)


def parse_selection(
    text: str, base: Path | None = None, recording: Path | None = None
) -> Selection:
    """Read parts joined by `;`, all of which must hold.

    A relative FILE is taken from `base`. `recording` picks among the recordings of an RTTM file.
    """
    where = f"selection {quoted(text)}"
    numbers: dict[str, int] = {}
    spans = None
    for part in filter(str.strip, _NEXT_PART.split(text)):
        key, _, value = (piece.strip() for piece in part.partition("="))
        key = key.lower()
        if key in numbers:
            raise InputError(f"{where}: {key} is given twice")
        if key in ("channel", "voice"):
            numbers[key] = _number(key, value, where)
        elif key in ("time", "rttm", "tier"):
            found = _times(value, where) if key == "time" else _turns(key, value, base, recording)
            spans = found if spans is None else intersect(spans, found)
        else:
            raise InputError(f"{where}: expected {_FORMS}; join several with ';'")
    if spans == ():
        raise InputError(f"{where}: it leaves no time in which the speaker talks alone")
    return Selection(numbers.get("channel"), spans, numbers.get("voice"), text.strip())


def _number(key: str, value: str, where: str) -> int:
    if re.fullmatch(r"[1-9][0-9]{0,2}", value):
        return int(value)
    if key == "channel" and (number := channel_number(value)):
        return number
    raise InputError(f"{where}: {key} must be a whole number from 1, such as {key}=1")


def _times(value: str, where: str) -> tuple[Span, ...]:
    spans = []
    for stretch in value.replace("–", "-").split(","):
        start, dash, end = (piece.strip() for piece in stretch.partition("-"))
        if not (dash and start):
            raise InputError(f"{where}: {quoted(stretch)} is not a stretch, such as 12-40 or 1:05-")
        spans.append(parse_span(start, end, where) if end else (parse_time(start, where), math.inf))
    return union(spans)


def _turns(key: str, value: str, base: Path | None, recording: Path | None) -> tuple[Span, ...]:
    match = _FILE_AND_NAME.fullmatch(value)
    if not match:
        raise InputError(f"selection {quoted(f'{key}={value}')}: expected {key}=FILE:NAME")
    file, name = (group.strip() for group in match.groups() if group)
    path = resolve_path(file, base or Path())
    if key == "tier":
        return tier_spans(path, name)
    speakers = read_rttm(path, recording)
    if name not in speakers:
        raise InputError(
            f"{path}: no speaker is named {quoted(name)}; it has {listed(speakers, 20)}"
        )
    own = speakers.pop(name)
    return subtract(own, union(*speakers.values()))
