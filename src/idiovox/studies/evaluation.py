"""Every figure for a table of scores, with intervals over speakers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from idiovox.errors import InputError
from idiovox.metrics import Scorecard, bootstrap
from idiovox.recording import Trial

STRONG_RATIO = 100


def evaluate(
    columns: Mapping[str, np.ndarray], trials: Sequence[Trial]
) -> dict[str, dict[str, Any]]:
    """JSON-ready figures for each column of natural-log likelihood ratios, one a trial.

    Beside the figures of a `Scorecard` stand their 95% `intervals`, the share of `abstentions`,
    `counts`, `is_reversed`, and `impostors_at_100`: the share of impostor trials given a ratio of
    100 or more.
    """
    is_target = labels_of(trials)
    pairs = speakers_of(trials)
    counts = {
        "targets": int(is_target.sum()),
        "impostors": int((~is_target).sum()),
        "speakers": len(np.unique(pairs)),
    }
    results = {}
    for name, column in columns.items():
        llrs = np.asarray(column, float)
        intervals = bootstrap(llrs, is_target, pairs)
        results[name] = {
            **Scorecard(llrs, is_target).figures(),
            "intervals": {figure: list(interval) for figure, interval in intervals.items()},
            "abstentions": float(np.isnan(llrs).mean()),
            "impostors_at_100": float(np.mean(llrs[~is_target] >= np.log(STRONG_RATIO))),
            "is_reversed": _is_reversed(llrs, is_target),
            "counts": dict(counts),
        }
    return results


def _is_reversed(llrs: np.ndarray, is_target: np.ndarray) -> bool:
    """Whether most targets lie below most impostors."""
    same, different = (llrs[kind & ~np.isnan(llrs)] for kind in (is_target, ~is_target))
    return bool(len(same) and len(different) and np.median(same) < np.percentile(different, 25))


def labels_of(trials: Sequence[Trial]) -> np.ndarray:
    """Whether each trial is a target. All must be labelled, and both kinds present."""
    for trial in trials:
        if trial.is_target is None:
            raise InputError(
                f"The trial '{trial.enroll} {trial.test}' has no label; "
                "to be evaluated, each needs 'target' or 'nontarget'."
            )
    is_target = np.array([trial.is_target for trial in trials], bool)
    if is_target.all() or not is_target.any():
        raise InputError(
            "Evaluation needs both target and impostor trials, but the list has "
            f"{is_target.sum()} and {(~is_target).sum()}."
        )
    return is_target


def speakers_of(trials: Sequence[Trial]) -> np.ndarray:
    """(trials, 2) a number for each side's speaker. Names that target trials join share one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers: dict[str, int] = {}
    pairs = np.array(
        [
            numbers.setdefault(name, len(numbers))
            for trial in trials
            for name in (trial.enroll, trial.test)
        ]
    ).reshape(-1, 2)
    joined = pairs[labels_of(trials)]
    graph = coo_array((np.ones(len(joined)), tuple(joined.T)), shape=(len(numbers),) * 2)
    return connected_components(graph, directed=False)[1][pairs]
