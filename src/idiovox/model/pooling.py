"""A check on recordings that a user says hold one speaker."""

from collections.abc import Sequence

import numpy as np

from idiovox.analysis import Analysis
from idiovox.formats.fields import listed
from idiovox.model.core import Model
from idiovox.model.speaker import has_enough

APART = -np.log(10)  # the ratio at which two recordings seem to hold different people


def pooling_doubts(model: Model, names: Sequence[str], analyses: Sequence[Analysis]) -> list[str]:
    """A warning if the recordings fall into groups, each unlike all of the others."""
    kept = [index for index, each in enumerate(analyses) if has_enough([each])]
    if len(kept) < 2:
        return []
    pairs = np.column_stack(np.triu_indices(len(kept), 1))
    trials = model.trials([model.speaker([analyses[index]]) for index in kept], pairs)
    groups = np.arange(len(kept))
    for first, second in pairs[~(model.log_ratios(trials)["overall"] <= APART)]:
        groups[groups == groups[second]] = groups[first]
    others = [names[kept[n]] for n in np.flatnonzero(groups != np.bincount(groups).argmax())]
    if not others:
        return []
    return [f"the pooled recordings seem to hold more than one speaker; check {listed(others)}"]
