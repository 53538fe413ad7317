"""Score files: our own table, and the Kaldi and NIST layouts that other systems use."""

import math
import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Literal

import numpy as np

from idiovox.errors import InputError
from idiovox.formats.fields import listed, quoted
from idiovox.formats.scores.lists import (
    SIDES,
    header_roles,
    in_blocks,
    parse_side,
    read_rows,
    split_sides,
    with_sides,
)
from idiovox.recording import Trial
from idiovox.runtime.files import write_text

Layout = Literal["idiovox", "kaldi", "nist"]

_ABSTENTIONS = frozenset({"", "na", "n/a", "nan", "null", "none"})
_LABELS = frozenset({"target", "nontarget", "1", "0"})
_NUMBER = "%.9g"
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One row a trial. Columns are named as in the file, and NaN abstains."""

    enroll: list[str]
    test: list[str]
    columns: dict[str, np.ndarray]


def write_scores(path: Path, table: ScoreTable, layout: Layout = "idiovox") -> None:
    """Write every column or, in Kaldi's and NIST's layouts, `llr_overall` (else the first).

    Those two layouts can't abstain, so they get 0 there: a likelihood ratio of 1.
    """
    if layout not in ("idiovox", "kaldi", "nist"):
        raise InputError(f"{path}: the layout must be idiovox, kaldi or nist, not {layout!r}")
    forbidden = re.compile(r"^$|[\s,;\0]" if layout == "kaldi" else r"^\s*$|[\n\r\0]")
    names = dict.fromkeys(chain(table.enroll, table.test))
    if unfit := [name for name in names if forbidden.search(name)]:
        raise InputError(f"{path}: the {layout} layout can't hold these ids: {listed(unfit)}")
    if layout == "idiovox":
        write_text(path, _own_lines(table))
        return
    column = table.columns.get("llr_overall", next(iter(table.columns.values())))
    scores = (_NUMBER % score for score in np.where(np.isnan(column), 0.0, column).tolist())
    if layout == "kaldi":
        rows = zip(table.enroll, table.test, scores, strict=True)
        write_text(path, (" ".join(row) + "\n" for row in rows))
    else:
        segments, sides = split_sides(table.test)
        ids = map(_cell, table.enroll), map(_cell, segments), map(str.lower, sides)
        lines = ("\t".join(row) + "\n" for row in zip(*ids, scores, strict=True))
        write_text(path, chain(["modelid\tsegmentid\tside\tLLR\n"], lines))


def read_scores(path: Path) -> ScoreTable:
    """Read our table, or another system's scores as the one column `score`."""
    rows = read_rows(path)
    number, first = next(rows)
    if roles := header_roles(first):
        top = list(islice(rows, 1))
        rows = chain(top, rows)
        # A column that opens with text, and is not named as ours are, is somebody's notes.
        notes = {i for _, cells in top for i, cell in enumerate(cells) if math.isinf(_value(cell))}
        indices = [
            index
            for index, name in enumerate(first)
            if name
            and index not in roles.values()
            and (index not in notes or "llr" in name.lower())
        ]
        is_ours = first[roles["enroll"]].strip().lower() == "enroll"
        names = [first[index].strip() for index in indices]
        if not names or len(set(names)) < len(names):
            raise InputError(f"{path}: there must be columns of numbers, each named once")
        names = ["score"] if len(names) == 1 and not is_ours else names
    else:
        roles, score = _layout(first, f"{path}, line {number}")
        indices, names, rows = [score], ["score"], chain([(number, first)], rows)
    enroll, test, side = roles["enroll"], roles["test"], roles.get("side")
    models: list[str] = []
    segments: list[str] = []
    sides, values = [], array("d")
    for block, cells in in_blocks(rows):
        is_plain = side is None and len(cells) == len(first) and all(cells[enroll] + cells[test])
        if is_plain and (plain := _plain_numbers([cells[index] for index in indices])):
            models += map(sys.intern, cells[enroll])
            segments += map(sys.intern, cells[test])
            values.frombytes(plain)
            continue
        for number, fields in block:
            if len(fields) < len(first) or any(fields[len(first) :]):
                raise InputError(
                    f"{path}, line {number}: expected {len(first)} fields like the first line's, "
                    f"not {len(fields)}"
                )
            if not (fields[enroll] and fields[test]):
                raise InputError(f"{path}, line {number}: an id is empty")
            models.append(sys.intern(fields[enroll]))
            segments.append(sys.intern(fields[test]))
            if side is not None:
                sides.append(parse_side(fields[side], path, number))
            values.extend(_scores([fields[index] for index in indices], path, number))
    if not models:
        raise InputError(f"{path}: there are no scores below the header")
    columns = np.frombuffer(values).reshape(-1, len(names)).T.copy()
    return ScoreTable(models, with_sides(segments, sides), dict(zip(names, columns, strict=True)))


def join_trials(table: ScoreTable, trials: Sequence[Trial]) -> ScoreTable:
    """The table's rows for the trials, in the trials' order."""
    enroll, test = [trial.enroll for trial in trials], [trial.test for trial in trials]
    codes = np.concatenate(numbered_trials(table, ScoreTable(enroll, test, {})))
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    earlier, rows = np.split(firsts[kinds], [len(table.enroll)])
    for column in table.columns.values():
        for row in np.flatnonzero(~np.isclose(column, column[earlier], equal_nan=True)):
            trial = quoted(f"{table.enroll[row]} {table.test[row]}")
            raise InputError(f"the trial {trial} has two different scores")
    rows[rows >= len(table.enroll)] = -1
    if missing := [f"{enroll[index]} {test[index]}" for index in np.flatnonzero(rows < 0)]:
        raise InputError(
            f"the scores lack {len(missing):,} of the {len(trials):,} trials: {listed(missing)}"
        )
    return ScoreTable(enroll, test, {name: column[rows] for name, column in table.columns.items()})


def numbered_trials(*tables: ScoreTable) -> list[np.ndarray]:
    """A number for each trial, which is the same in every table."""
    numbers: dict[str, int] = defaultdict(count().__next__)

    def of(names: list[str]) -> np.ndarray:
        return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))

    return [of(table.enroll) << 31 | of(table.test) for table in tables]


def _own_lines(table: ScoreTable) -> Iterator[str]:
    yield "\t".join(["enroll", "test", *map(_cell, table.columns)]) + "\n"
    cells = {name: _cell(name) for name in {*table.enroll, *table.test}}
    numbers = "\t".join([_NUMBER] * len(table.columns))
    for start in range(0, len(table.enroll), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        scores = zip(*(column[part].tolist() for column in table.columns.values()), strict=True)
        yield "".join(
            f"{cells[enroll]}\t{cells[test]}\t{(numbers % row).replace('nan', '')}\n"
            for enroll, test, row in zip(table.enroll[part], table.test[part], scores, strict=True)
        )


def _cell(text: str) -> str:
    needs_quotes = '"' in text or "\t" in text or text.startswith(" ")
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _layout(fields: list[str], where: str) -> tuple[dict[str, int], int]:
    """The columns of a file with no header: those of the ids, and that of the score."""
    match fields:
        case [_, _, side, _] if side in SIDES:
            return {"enroll": 0, "test": 1, "side": 2}, 3
        case [*before, "m" | "f", _, _, side, "t" | "f", _] if side in SIDES:  # SRE08 and SRE10
            enroll = len(before) + 1
            return {"enroll": enroll, "test": enroll + 1, "side": enroll + 2}, enroll + 4
        case [score, _, test] if re.fullmatch(r"-?\d+\.\d\S*", score) and math.isinf(_value(test)):
            return {"enroll": 1, "test": 2}, 0
        case [_, _, _]:
            return {"enroll": 0, "test": 1}, 2
        case [_, _, third, fourth] if (third in _LABELS) != (fourth in _LABELS):
            return {"enroll": 0, "test": 1}, 3 if third in _LABELS else 2
        case [_, _, _, "target" | "nontarget", *_]:  # WeSpeaker goes on with quality measures
            return {"enroll": 0, "test": 1}, 2
    raise InputError(
        f"{where}: {quoted(' '.join(fields))} is neither a header that starts 'enroll test' "
        "nor a score in Kaldi's layout, 'ENROLL TEST SCORE', or NIST's"
    )


def _value(text: str) -> float:
    """A cell's number: NaN if it abstains, and infinite if it is no score."""
    try:
        return float(text)
    except ValueError:
        return math.nan if text.strip().lower() in _ABSTENTIONS else math.inf


def _plain_numbers(columns: list[tuple[str, ...]]) -> bytes | None:
    """The scores as doubles, row by row. None if a cell needs a closer look."""
    try:
        scores = np.array([[float(cell or "nan") for cell in column] for column in columns])
    except ValueError:
        return None
    return None if np.isinf(scores).any() else scores.T.tobytes()


def _scores(cells: list[str], path: Path, number: int) -> list[float]:
    try:
        scores = [float(cell or "nan") for cell in cells]  # spares a call a cell
    except ValueError:
        scores = list(map(_value, cells))
    if math.inf in scores or -math.inf in scores:
        text = next(cell for cell in cells if math.isinf(_value(cell)))
        raise InputError(
            f"{path}, line {number}: the score {quoted(text)} is not a finite number such as -1.5"
        )
    return scores
