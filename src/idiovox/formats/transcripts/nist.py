"""What CTM, STM and RTTM share: lines of fields, each of which names a recording and a channel."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, listed, parse_time
from idiovox.recording import Span
from idiovox.runtime.files import numbered_lines, read_text

_MAX_UNDERSHOOT = 0.1  # seconds by which a recogniser's frame arithmetic may end up below 0


class Line(NamedTuple):
    where: str  # the file and the line's number, for messages
    fields: list[str]


def read_lines(path: Path) -> list[Line]:
    """Every line but the comments. Scripts name a recording by its stem, even one with spaces."""
    stem = "_".join(path.stem.split())
    return [
        Line(f"{path}, line {number}", line.replace(path.stem, stem, 1).split())
        for number, line in numbered_lines(read_text(path))
        if not line.startswith((";;", "# "))
    ]


def require_fields(lines: Iterable[Line], layout: str) -> None:
    """Refuse a line with fewer fields than `layout` names."""
    required = len(layout.split())
    for where, fields in lines:
        if len(fields) < required:
            raise InputError(f"{where}: expected at least these fields: {layout}")


def lines_of(recording: Path | None, lines: list[Line], column: int, path: Path) -> list[Line]:
    """The lines about one recording. Its name matters only if the file covers several."""
    names = dict.fromkeys(fields[column] for _, fields in lines)
    if len(names) <= 1:
        return lines
    stem = "_".join((recording or path).stem.split())
    matches = [stem] if stem in names else [n for n in names if PureWindowsPath(n).stem == stem]
    if len(matches) != 1:
        raise InputError(
            f"{path}: it covers several recordings ({listed(names)}), "
            f"and exactly one must be named {stem!r}"
        )
    return [line for line in lines if line.fields[column] == matches[0]]


def channel_numbers(labels: Iterable[str]) -> dict[str, int | None]:
    """The channel that each label means. A file that has a channel 0 counts from there."""
    labels = set(labels)
    numbers = {label: channel_number(label) for label in labels}
    if "0" in labels:
        return {label: (number or 0) + 1 for label, number in numbers.items()}
    return numbers


def parse_seconds(text: str, where: str) -> float:
    """A time or a duration. One just below 0, such as the -0.01 in NIST's own samples, is 0."""
    if not text.startswith("-"):
        return parse_time(text, where)
    if parse_time(text.removeprefix("-"), where) > _MAX_UNDERSHOOT:
        raise InputError(f"{where}: a time or a duration can't be negative, as {text} is")
    return 0.0


def parse_timed(start: str, duration: str, where: str) -> Span:
    seconds = parse_seconds(start, where)
    # Without rounding, spans that touch in the file would part by a hair.
    return seconds, round(seconds + parse_seconds(duration, where), 9)
