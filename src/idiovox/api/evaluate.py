"""`evaluate`: how good a set of scores is."""

from pathlib import Path
from typing import Any

from idiovox.errors import naming
from idiovox.formats.scores.table import ScoreTable, join_trials, read_scores
from idiovox.formats.scores.trials import read_trials
from idiovox.inputs import (
    PathLike,
)
from idiovox.studies import evaluation
from idiovox.studies.plots import save_plots


def evaluate(
    scores: ScoreTable | PathLike, *, trials: PathLike, plots: PathLike | None = None
) -> dict[str, dict[str, Any]]:
    """EER, DCF and Cllr with intervals, for each column. `plots` is a folder to draw in."""
    listed = list(dict.fromkeys(read_trials(Path(trials))))  # a repeat would narrow the intervals
    table = scores if isinstance(scores, ScoreTable) else read_scores(Path(scores))
    with naming(trials):
        joined = join_trials(table, listed).columns
        columns = {name.removeprefix("llr_"): values for name, values in joined.items()}
        results = evaluation.evaluate(columns, listed)
    if plots:
        save_plots(Path(plots), columns, evaluation.labels_of(listed))
    return results
