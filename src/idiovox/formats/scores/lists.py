"""What lists of trials, models and scores share: their rows, their headers and NIST's sides."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import quoted
from idiovox.formats.table import each_line, split_cells
from idiovox.runtime.files import read_text

MAX_TRIALS = 10_000_000
MAX_LIST_MEGABYTES = 2000

Row = tuple[int, list[str]]
"""A line's number and its fields."""

SIDES = frozenset("abAB")
_BLOCK_ROWS = 256  # more would outlive the youngest generation of the garbage collector
_ROLES = {
    "enroll": r"(enroll?(ment)?|model)(_?id)?",
    "test": r"(test|seg(ment)?)(_?id)?(:channel)?",
    "side": r"side|channel",
    "label": r"target_?type|label|key|(is_)?target",
}
_COMMENTS = re.compile(r"(?:[ \t]*(?:#[ #][^\n]*|#)?\n)*")
_TITLES = re.compile(r"(?:[^\n\t,;]*+[\t,;]*+\n){1,10}(?P<next>[^\n]*)")
_LAST_VALUE = re.compile(r"\s((non)?target|-?\d+\.\d\S*)$", re.IGNORECASE)


def read_rows(path: Path, max_megabytes: int = MAX_LIST_MEGABYTES) -> Iterator[Row]:
    """The rows of a list, at least one, split at tabs, commas, semicolons or else spaces."""
    text = read_text(path, max_megabytes)
    if text.count("\n") > MAX_TRIALS + 1:
        raise InputError(f"{path}: it has more lines than the limit of {MAX_TRIALS:,}; split it")
    start = _table_start(text)
    text = "\n" * text.count("\n", 0, start) + text[start:]
    first = re.search(r"[^\s,;\"][^\n]*", text)
    if not first:
        raise InputError(f"{path}: the file is empty")
    delimiter = _delimiter(first[0].strip())
    if delimiter is None:
        rows = enumerate(map(str.split, each_line(text)), 1)
        return (row for row in rows if row[1])
    # Our own files keep ids to the letter. In others, spaces round a cell are only layout.
    if first[0].startswith("enroll\ttest\t"):
        return split_cells(text, delimiter, path)
    cells = split_cells(text, delimiter, path)
    return ((number, [cell.strip() for cell in row]) for number, row in cells)


def in_blocks(rows: Iterator[Row]) -> Iterator[tuple[list[Row], list[tuple[str, ...]]]]:
    """A few rows at a time, and their columns: none, unless the rows are equally long."""
    while block := list(islice(rows, _BLOCK_ROWS)):
        cells = list(map(itemgetter(1), block))
        yield block, list(zip(*cells, strict=True)) if len(set(map(len, cells))) == 1 else []


def header_roles(fields: Sequence[str]) -> dict[str, int] | None:
    """Which column holds `enroll`, `test`, `side` and `label`; None if this row is no header."""
    roles: dict[str, int] = {}
    for index, field in enumerate(fields):
        for role, pattern in _ROLES.items():
            if re.fullmatch(pattern, "_".join(field.lower().split())):
                roles.setdefault(role, index)
    return roles if {"enroll", "test"} <= roles.keys() else None


def parse_side(text: str, path: Path, number: int) -> str:
    if text not in SIDES:
        raise InputError(f"{path}, line {number}: the side must be a or b, not {quoted(text)}")
    return text.upper()


def bare_segment(name: str) -> str:
    """Up to 2012 NIST's indexes give a segment's path, and its keys and scores only the stem."""
    return name.rpartition("/")[2].removesuffix(".sph") if name.endswith(".sph") else name


def with_sides(segments: list[str], sides: list[str]) -> list[str]:
    """NIST's segments as ids: `NAME_A` and `NAME_B` as in Kaldi, or bare if no side is B."""
    if "B" not in sides:
        return segments
    return [sys.intern(f"{segment}_{side}") for segment, side in zip(segments, sides, strict=True)]


def split_sides(ids: list[str]) -> tuple[list[str], list[str]]:
    """Undo `with_sides`."""
    segments = [name.rpartition("_")[0] for name in ids]
    sides = [name.rpartition("_")[2] for name in ids]
    if all(segments) and set(sides) in ({"A", "B"}, {"B"}):
        return segments, sides
    return ids, ["A"] * len(ids)


def _table_start(text: str) -> int:
    """Where the rows begin: past comments, and past any titles above a spreadsheet's header."""
    titles = _TITLES.match(text)
    if titles and header_roles(re.split(r"[\t,;]", titles["next"].replace('"', ""))):
        return titles.start("next")
    comments = _COMMENTS.match(text)
    return comments.end() if comments else 0


def _delimiter(line: str) -> str | None:
    if "\t" in line:
        # Tabs part the fields if ids hold spaces, but some lists mix the two, or align with tabs.
        is_mixed = line.count("\t") == 1 and _LAST_VALUE.search(line)
        is_aligned = "\t\t" in line and not header_roles(line.split("\t"))
        return None if is_mixed or is_aligned else "\t"
    for delimiter in ";,":
        if line.count(delimiter) >= (2 if _LAST_VALUE.search(line) else 1):
            return delimiter
    return None
