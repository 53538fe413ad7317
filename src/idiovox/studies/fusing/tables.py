"""Matching the trials and the columns of the score tables that are to be fused."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiovox.errors import InputError, naming
from idiovox.evidence import ANSWERS
from idiovox.formats.fields import listed
from idiovox.formats.scores.table import ScoreTable, join_trials, numbered_trials
from idiovox.recording import Trial
from idiovox.studies.fusing.method import MIN_TRIALS, Calibrated, calibrate, fused_ratios


class NamedTable(NamedTuple):
    name: str  # its file, for messages
    table: ScoreTable


def fuse_tables(
    applied: Sequence[NamedTable],
    learned: Sequence[NamedTable],
    key: ScoreTable,
    is_target: np.ndarray,
    on_note: Callable[[str], None],
) -> ScoreTable:
    """Ratios for the trials of `applied`. `key` lists the trials that `is_target` labels."""
    wanted = _every_trial([each.table for each in applied])
    key_codes, wanted_codes = numbered_trials(key, wanted)
    key, rows = _without_repeats(key, 2 * key_codes + is_target)
    wanted, _ = _without_repeats(wanted, wanted_codes)
    is_target = is_target[rows]
    if seen := np.isin(key_codes[rows], wanted_codes).sum():
        on_note(f"{seen:,} of the trials were trained on too, so figures on them are too good")

    systems: dict[str, Calibrated] = {}
    for training, given in zip(learned, applied, strict=True):
        known, new = _columns(training, key), _columns(given, wanted)
        if set(known) != set(new):
            raise InputError(
                f"{given.name}: its scores are {listed(new)}, "
                f"but {training.name} has {listed(known)}"
            )
        for column in known:
            name = Path(given.name).stem if len(known) == 1 else column.removeprefix("raw_")
            name = name.removeprefix("llr_")
            while name in (*ANSWERS, *systems):
                name += f"_{len(systems) + 1}"
            scores = np.concatenate([known[column], new[column]])
            with naming(f"{training.name}, column {column}"):
                systems[name] = calibrate(scores, is_target, are_ratios=column.startswith("llr_"))
            if _out_of_range(new[column], known[column]):
                raise InputError(
                    f"{given.name}: most of its scores lie outside the range of {training.name}; "
                    "list the same systems in the same order"
                )

    absent = {answer: np.full(len(wanted.test), np.nan) for answer in ANSWERS}
    ratios = absent | fused_ratios(systems, is_target)
    return replace(wanted, columns={f"llr_{name}": llrs for name, llrs in ratios.items()})


def _every_trial(tables: Sequence[ScoreTable]) -> ScoreTable:
    """The tables' trials end to end, or only once if they all list the same."""
    if all(_same_trials(table, tables[0]) for table in tables):
        tables = tables[:1]
    enrolments = [name for table in tables for name in table.enroll]
    return ScoreTable(enrolments, [name for table in tables for name in table.test], {})


def _same_trials(first: ScoreTable, second: ScoreTable) -> bool:
    return first.enroll == second.enroll and first.test == second.test


def _without_repeats(trials: ScoreTable, codes: np.ndarray) -> tuple[ScoreTable, np.ndarray]:
    """The first trial with each code, and their rows."""
    rows = np.sort(np.unique(codes, return_index=True)[1])
    if len(rows) < len(codes):
        trials = ScoreTable([trials.enroll[n] for n in rows], [trials.test[n] for n in rows], {})
    return trials, rows


def _columns(named: NamedTable, trials: ScoreTable) -> dict[str, np.ndarray]:
    name, table = named
    with naming(name):
        if not _same_trials(table, trials):
            table = join_trials(table, list(map(Trial, trials.enroll, trials.test)))
        columns = table.columns
    return {"llr_overall": columns["llr_overall"]} if "llr_overall" in columns else columns


def _out_of_range(scores: np.ndarray, training: np.ndarray) -> bool:
    scores, training = scores[~np.isnan(scores)], training[~np.isnan(training)]
    if min(len(scores), len(training)) < 2 * MIN_TRIALS:
        return False
    return bool(np.mean((scores < training.min()) | (scores > training.max())) > 0.5)
