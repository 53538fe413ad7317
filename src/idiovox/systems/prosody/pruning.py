"""Keeping the frequent n-grams, at few binnings (Shriberg et al. 2005, section 3.1)."""

from collections.abc import Sequence

import numpy as np

from idiovox.systems.prosody.features import Feature
from idiovox.systems.prosody.options import ProsodyOptions


def prune(
    options: ProsodyOptions,
    features: Sequence[Feature],
    tables: np.ndarray,
    owners: np.ndarray,
    frequencies: np.ndarray,
) -> np.ndarray:
    """The indices to keep, of n-grams seen `frequencies` times in the tables `owners`.

    Only the `max_features` most frequent stay. Then each feature and order goes from its finest
    binning to coarser ones, and stops at the first with `coverage` of its n-grams among those.
    """
    rows = tables.tolist()
    wanted = np.array([options.counts(features[row[0]], *row[1:]) for row in rows], bool)
    candidates = np.flatnonzero(wanted[owners])
    ranking = np.argsort(-frequencies[candidates], kind="stable")
    frequent = np.sort(candidates[ranking[: options.max_features or None]])

    seen = np.bincount(owners[candidates], minlength=len(tables))
    listed = np.bincount(owners[frequent], minlength=len(tables))
    kept, covered = np.zeros(len(tables), bool), set()
    for table in sorted(np.flatnonzero(seen), key=lambda table: -rows[table][2]):
        feature, order, _, conditioned = rows[table]
        kept[table] = (feature, order, conditioned) not in covered
        if listed[table] >= options.coverage * seen[table]:
            covered.add((feature, order, conditioned))
    return frequent[kept[owners[frequent]]]
