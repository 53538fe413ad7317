"""What CTM, STM and RTTM share: lines of fields, each of which names a recording and a channel."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, listed
from idiovox.runtime.files import numbered_lines, read_text

Line = tuple[str, list[str]]
"""Where a line stands, for messages, and its fields."""


def read_lines(path: Path) -> list[Line]:
    """Every line but the comments. Scripts name a recording by its stem, even one with spaces."""
    stem = "_".join(path.stem.split())
    return [
        (f"{path}, line {number}", line.replace(path.stem, stem, 1).split())
        for number, line in numbered_lines(read_text(path))
        if not line.startswith((";;", "# "))
    ]


def require_fields(lines: Iterable[Line], layout: str) -> None:
    """Refuse a line with fewer fields than `layout` names."""
    least = len(layout.split())
    for where, fields in lines:
        if len(fields) < least:
            raise InputError(f"{where}: expected at least these fields: {layout}")


def lines_of(recording: Path | None, lines: list[Line], column: int, path: Path) -> list[Line]:
    """The lines about one recording. Its name matters only if the file covers several."""
    names = dict.fromkeys(fields[column] for _, fields in lines)
    if len(names) <= 1:
        return lines
    stem = "_".join((recording or path).stem.split())
    matches = [name for name in names if name == stem] or [
        name for name in names if PureWindowsPath(name).stem == stem
    ]
    if len(matches) != 1:
        raise InputError(
            f"{path}: it covers several recordings ({listed(names)}), "
            f"and exactly one must be named {stem!r}"
        )
    return [line for line in lines if line[1][column] == matches[0]]


def channel_numbers(labels: Iterable[str]) -> dict[str, int | None]:
    """The channel that each label means. A file that has a channel 0 counts from there."""
    labels = set(labels)
    numbers = {label: channel_number(label) for label in labels}
    if "0" in labels:
        return {label: (number or 0) + 1 for label, number in numbers.items()}
    return numbers
