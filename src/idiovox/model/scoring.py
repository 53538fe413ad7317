"""One system's scores for chosen pairs of speakers."""

from collections.abc import Sequence

import numpy as np

from idiovox.scorers.out_of_domain import OutOfDomain
from idiovox.systems.base import Profile, System

BLOCK = 128  # enrolments at a time
MAX_TESTS = 512  # in one call, which bounds a system's working memory
# The share of a matrix's cells that must be wanted, or scoring row by row is quicker.
MIN_MATRIX_USE = 0.1
MIN_SEARCH_USE = 0.85


def score_pairs(
    system: System, profiles: Sequence[Profile | None], pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scores for (trials, 2) indices into `profiles`, and both sides' out-of-domain scores."""
    present = np.array([profile is not None for profile in profiles], bool)
    out_of_domain = np.array(
        [(each or {}).get("out_of_domain", OutOfDomain()) for each in profiles], float
    )
    scores = np.full(len(pairs), np.nan)
    min_use = MIN_SEARCH_USE if system.scores_pair_by_pair else MIN_MATRIX_USE

    def fill(rows: np.ndarray, may_split: bool) -> None:
        enrolments, down = np.unique(pairs[rows, 0], return_inverse=True)
        tests, across = np.unique(pairs[rows, 1], return_inverse=True)
        if may_split and len(rows) < min_use * len(enrolments) * len(tests):
            for each in range(len(enrolments)):  # a whole matrix would cost more
                fill(rows[down == each], False)
            return
        ours, theirs = ([p for i in side if (p := profiles[i])] for side in (enrolments, tests))
        blocks = [theirs[start : start + MAX_TESTS] for start in range(0, len(theirs), MAX_TESTS)]
        scores[rows] = np.hstack([system.score(ours, block) for block in blocks])[down, across]

    for rows in in_blocks(np.flatnonzero(present[pairs].all(axis=1)), pairs[:, 0], BLOCK):
        fill(rows, True)
    return scores, out_of_domain[pairs]


def in_blocks(rows: np.ndarray, keys: np.ndarray, size: int) -> list[np.ndarray]:
    """Split `rows` so that each block holds at most `size` different `keys[row]`."""
    rows = rows[keys[rows].argsort(kind="stable")]
    return np.split(rows, np.unique(keys[rows], return_index=True)[1][::size])[1:]
