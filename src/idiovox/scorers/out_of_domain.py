"""What a scorer knows of one speaker before any comparison."""

from typing import NamedTuple

import numpy as np


class OutOfDomain(NamedTuple):
    """How unlike the background a speaker's recordings are. NaN is not measured."""

    distance: float = np.nan
    typicality: float = np.nan  # moves either way when speech is unlike it
    self_score: float = np.nan  # the score that more of the very same session would get


DISTANCE, SELF_SCORE = map(OutOfDomain._fields.index, ("distance", "self_score"))
