"""What errors cost, as speaker-recognition evaluations have set it."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class CostModel:
    miss: float
    false_alarm: float
    prior: float  # of a target

    @property
    def threshold(self) -> float:
        """The log likelihood ratio from which accepting is the cheaper bet."""
        return math.log(self.false_alarm * (1 - self.prior) / (self.miss * self.prior))

    def dcf(self, miss_rate: np.ndarray, false_alarm_rate: np.ndarray) -> np.ndarray:
        """The expected cost, where 1 is that of the best decision made without listening."""
        reject_all, accept_all = self.miss * self.prior, self.false_alarm * (1 - self.prior)
        cost = reject_all * miss_rate + accept_all * false_alarm_rate
        return cost / min(reject_all, accept_all)


SRE08 = CostModel(miss=10, false_alarm=1, prior=0.01)  # also that of both papers
SRE10 = CostModel(miss=1, false_alarm=1, prior=0.001)
KALDI = CostModel(miss=1, false_alarm=1, prior=0.01)
