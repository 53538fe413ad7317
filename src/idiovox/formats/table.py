"""CSV tables that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from idiovox.errors import InputError
from idiovox.runtime.files import write_text

_FORMULA = re.compile(r"'*(?:\s*[=+@-]|[\t\r])")
_CHARACTERS_AT_ONCE = 1_000_000


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file. None and NaN leave a cell empty.

    Text that a spreadsheet would run as a formula gets an apostrophe in front. Pass numbers as
    numbers, then: the text "-1.5" gets one too.
    """
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in chain([header], rows))
    content = text.getvalue()
    # Excel takes a file for UTF-8 only if it has the mark; plain ASCII reads the same without.
    write_text(path, ["" if content.isascii() else "\ufeff", content])


def unescape(cell: str) -> str:
    """Undo the apostrophe that `write_table` may have added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def each_line(text: str) -> Iterator[str]:
    """The lines with their ends. All at once they would take several times the text's memory."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _CHARACTERS_AT_ONCE) + 1 or len(text)
        yield from io.StringIO(text[start:stop])
        start = stop


def split_cells(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of its first line."""
    reader = csv.reader(each_line(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {number}: a quotation mark is unmatched ({error})"
        ) from error


def _cell(value: object) -> object:
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    if isinstance(value, int | float | np.number):
        return value
    text = value.as_posix() if isinstance(value, Path) else str(value)
    return "'" + text if _FORMULA.match(text) else text
