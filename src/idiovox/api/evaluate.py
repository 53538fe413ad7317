"""`evaluate`: how good a set of scores is."""

from pathlib import Path
from typing import Any

from idiovox.errors import naming
from idiovox.formats.scores.table import ScoreTable, join_trials, read_scores
from idiovox.formats.scores.trials import read_trials
from idiovox.inputs import (
    PathLike,
)
from idiovox.runtime.files import require_replaceable
from idiovox.runtime.kinds import Kind
from idiovox.studies import evaluation
from idiovox.studies.plots import PLOTS, save_plots


def evaluate(
    scores: ScoreTable | PathLike, *, trials: PathLike, plots: PathLike | None = None
) -> dict[str, dict[str, Any]]:
    """Measure how well each column of scores separates targets from impostors.

    Parameters
    ----------
    scores
        A `ScoreTable` or a score file. Cllr and actual DCF take the scores to be natural-log
        likelihood ratios. NaN abstains, and counts as a ratio of 1.
    trials
        A trial list in which each trial is labelled target or nontarget.
    plots
        A folder in which to write det.png and tippett.png.

    Returns
    -------
    dict
        By column, such as `"overall"`, or `"score"` for a file in Kaldi's or NIST's layout:

        - `eer`, as a fraction; `cllr` and `min_cllr`, in bits;
        - `min_dcf` and `actual_dcf` at SRE08's costs, and with `_sre10` and `_kaldi` at those;
        - `intervals`, 95% from a bootstrap over speakers;
        - `abstentions`, a share of the trials, and `impostors_at_100`, the share of impostor
          trials with a ratio of 100 or more;
        - `is_reversed`, true if targets mostly score below impostors;
        - `counts` of `targets`, `impostors` and `speakers`.

    Raises
    ------
    InputError
        If a file can't be read, a trial lacks a label or a score, or all are of one kind.

    Examples
    --------
    >>> figures = idiovox.evaluate("scores.tsv", trials="trials.txt")["overall"]
    >>> figures["eer"], figures["intervals"]["eer"]
    """
    if plots:
        for name in PLOTS:
            require_replaceable(Path(plots, name), Kind.PICTURE)
    listed = list(dict.fromkeys(read_trials(Path(trials))))  # a repeat would narrow the intervals
    table = scores if isinstance(scores, ScoreTable) else read_scores(Path(scores))
    with naming(trials):
        joined = join_trials(table, listed).columns
        columns = {name.removeprefix("llr_"): values for name, values in joined.items()}
        results = evaluation.evaluate(columns, listed)
    if plots:
        save_plots(Path(plots), columns, evaluation.labels_of(listed))
    return results
