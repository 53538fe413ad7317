"""One system's scores for chosen pairs of speakers."""

from collections.abc import Sequence

import numpy as np

from idiovox.systems.base import Profile, System

BLOCK = 32  # enrolments at a time
MOST_TESTS = 512  # in one call, which bounds a system's working memory


def score_pairs(
    system: System, profiles: Sequence[Profile | None], pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scores for (trials, 2) indices into `profiles`, and the novelty of both sides."""
    present = np.array([profile is not None for profile in profiles], bool)
    novelty = np.array([np.resize((each or {}).get("novelty", 0), 2) for each in profiles], float)
    scores = np.full(len(pairs), np.nan)

    def fill(rows: np.ndarray, may_split: bool) -> None:
        enrolments, down = np.unique(pairs[rows, 0], return_inverse=True)
        tests, across = np.unique(pairs[rows, 1], return_inverse=True)
        if may_split and len(rows) < len(enrolments) * len(tests) / 3:
            for each in range(len(enrolments)):  # a whole matrix would be mostly wasted
                fill(rows[down == each], False)
            return
        ours, theirs = ([p for i in side if (p := profiles[i])] for side in (enrolments, tests))
        blocks = [theirs[start : start + MOST_TESTS] for start in range(0, len(theirs), MOST_TESTS)]
        scores[rows] = np.hstack([system.score(ours, block) for block in blocks])[down, across]

    wanted = np.flatnonzero(present[pairs].all(axis=1))
    wanted = wanted[pairs[wanted, 0].argsort(kind="stable")]
    starts = np.unique(pairs[wanted, 0], return_index=True)[1][::BLOCK]
    for rows in np.split(wanted, starts)[1:]:
        fill(rows, True)
    return scores, novelty[pairs]
