"""How well scores separate speakers, how well they are calibrated, and how sure we are of that.

Scores are natural-log likelihood ratios where calibration matters. NaN abstains, and counts as a
ratio of 1.
"""

from idiovox.metrics.costs import KALDI, SRE08, SRE10, CostModel
from idiovox.metrics.figures import Scorecard, actual_dcf, cllr, eer, min_cllr, min_dcf
from idiovox.metrics.significance import bootstrap, mcnemar

__all__ = [
    "KALDI",
    "SRE08",
    "SRE10",
    "CostModel",
    "Scorecard",
    "actual_dcf",
    "bootstrap",
    "cllr",
    "eer",
    "mcnemar",
    "min_cllr",
    "min_dcf",
]
