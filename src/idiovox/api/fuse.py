"""`fuse`: calibrated likelihood ratios from any systems' score files."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.backend.bound import elub
from idiovox.backend.fusion import Fusion
from idiovox.errors import InputError, naming
from idiovox.evidence import ANSWERS
from idiovox.formats.fields import listed
from idiovox.formats.scores.table import ScoreTable, join_trials, numbered_trials, read_scores
from idiovox.formats.scores.trials import read_trials
from idiovox.inputs import PathLike
from idiovox.metrics import cllr
from idiovox.recording import Trial
from idiovox.studies.evaluation import labels_of

MIN_TRIALS = 10  # of each kind, for each system
# A calibration rests on the few trials near its threshold. These are the numbers of such trials
# at which it counts as much as a system's own ratios, or as normal curves through all its scores.
OWN_RATIOS_WORTH = 20
NORMAL_CURVES_WORTH = 2

Scores = ScoreTable | PathLike
Named = tuple[str, ScoreTable]


def fuse(
    scores: Scores | Sequence[Scores],
    *,
    train: Scores | Sequence[Scores],
    trials: PathLike,
    on_note: Callable[[str], None] = lambda note: None,
) -> ScoreTable:
    """Learn a fusion from `train` and its labelled `trials`, and apply it to `scores`.

    Both list the same systems in the same order. Of a table with `llr_overall`, only that column
    is fused; of any other, each column is. A column named `llr_…` is taken to be calibrated, and
    is changed only as far as the training trials warrant.
    """
    applied, learned = _read(scores), _read(train)
    if len(applied) != len(learned) or not applied:
        raise InputError(
            f"there are {len(applied)} score files and {len(learned)} to train on; "
            "give one of each for every system, in the same order"
        )
    listed_trials = read_trials(Path(trials))
    with naming(trials):
        is_target = labels_of(listed_trials)
    key = ScoreTable([t.enroll for t in listed_trials], [t.test for t in listed_trials], {})
    del listed_trials
    tables = [table for _, table in applied]
    if all(_same_trials(table, tables[0]) for table in tables):
        del tables[1:]
    wanted = ScoreTable(
        [name for t in tables for name in t.enroll], [name for t in tables for name in t.test], {}
    )
    key_codes, wanted_codes = numbered_trials(key, wanted)
    key, rows = _without_repeats(key, 2 * key_codes + is_target)
    wanted, is_target = _without_repeats(wanted, wanted_codes)[0], is_target[rows]
    if seen := np.isin(key_codes[rows], wanted_codes).sum():
        on_note(f"{seen:,} of the trials were trained on too, so figures on them are too good")

    systems: dict[str, np.ndarray] = {}  # the training trials' ratios, then the wanted ones'
    fits = []
    for ours, theirs in zip(learned, applied, strict=True):
        known, new = _columns(ours, key), _columns(theirs, wanted)
        if set(known) != set(new):
            raise InputError(
                f"{theirs[0]}: its scores are {listed(new)}, but {ours[0]} has {listed(known)}"
            )
        for column in known:
            name = Path(theirs[0]).stem if len(known) == 1 else column.removeprefix("raw_")
            name = name.removeprefix("llr_")
            while name in (*ANSWERS, *systems):
                name += f"_{len(systems) + 1}"
            values = np.concatenate([known[column], new[column]])
            fitted = _calibrated(values, is_target, f"{ours[0]}, column {column}")
            if _out_of_range(new[column], known[column]):
                raise InputError(
                    f"{theirs[0]}: most of its scores lie outside the range of {ours[0]}; "
                    "list the same systems in the same order"
                )
            fits.append(fitted[: len(is_target)])
            systems[name] = _steadied(fitted, values, is_target, column.startswith("llr_"))

    # The weights are learned on the plain fits, or they would undo the steadying.
    table, count = np.column_stack(list(systems.values())), len(is_target)
    overall = Fusion.fit(np.column_stack(fits), is_target).apply(table)
    columns = {f"llr_{answer}": np.full(len(wanted.test), np.nan) for answer in ANSWERS}
    for name, llrs in ({"overall": overall} | systems).items():
        columns[f"llr_{name}"] = llrs[count:].clip(*elub(llrs[:count], is_target))
    return replace(wanted, columns=columns)


def _read(given: Scores | Sequence[Scores]) -> list[Named]:
    several = [given] if isinstance(given, str | os.PathLike | ScoreTable) else given
    return [
        (f"table_{number}", each)
        if isinstance(each, ScoreTable)
        else (os.fspath(each), read_scores(Path(each)))
        for number, each in enumerate(several, 1)
    ]


def _same_trials(first: ScoreTable, second: ScoreTable) -> bool:
    return first.enroll == second.enroll and first.test == second.test


def _without_repeats(trials: ScoreTable, codes: np.ndarray) -> tuple[ScoreTable, np.ndarray]:
    """The first trial with each code, and their rows."""
    rows = np.sort(np.unique(codes, return_index=True)[1])
    if len(rows) < len(codes):
        trials = ScoreTable([trials.enroll[n] for n in rows], [trials.test[n] for n in rows], {})
    return trials, rows


def _columns(named: Named, trials: ScoreTable) -> dict[str, np.ndarray]:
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


def _calibrated(scores: np.ndarray, is_target: np.ndarray, where: str) -> np.ndarray:
    """The labels are those of the first scores. A distance serves as well as a likeness."""
    known = scores[: len(is_target)]
    same, different = (known[kind & ~np.isnan(known)] for kind in (is_target, ~is_target))
    if min(len(same), len(different)) < MIN_TRIALS:
        raise InputError(
            f"{where}: training needs scores for {MIN_TRIALS} target and {MIN_TRIALS} "
            f"impostor trials, and there are {len(same)} and {len(different)}"
        )
    spread = np.copysign(np.nanstd(known) or 1, same.mean() - different.mean())
    standard = ((scores - np.nanmean(known)) / spread)[:, None]
    scored = np.flatnonzero(~np.isnan(known))
    return Fusion.fit(standard[scored], is_target[scored]).apply(standard)


def _steadied(
    fitted: np.ndarray, scores: np.ndarray, is_target: np.ndarray, are_ratios: bool
) -> np.ndarray:
    """Lean on a fallback until the training trials show enough of its errors to overrule it."""
    scored = np.flatnonzero(~np.isnan(scores[: len(is_target)]))
    known, labels = scores[scored], is_target[scored]
    same, different = known[labels], known[~labels]
    fallback, worth = scores, OWN_RATIOS_WORTH
    if not are_ratios:
        if not (variance := (same.var() + different.var()) / 2):
            return fitted
        slope, middle = (
            (same.mean() - different.mean()) / variance,
            (same.mean() + different.mean()) / 2,
        )
        fallback, worth = slope * (scores - middle), NORMAL_CURVES_WORTH
    errors = min(len(same), len(different)) * cllr(fallback[scored], labels)
    return (errors * fitted + worth * fallback) / (errors + worth)
