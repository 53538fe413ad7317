import numpy as np
import pytest

from idiovox.backend.calibration import Calibration
from idiovox.backend.out_of_domain import OutOfDomainScale
from idiovox.backend.quality import QualityMeasures
from idiovox.backend.trials import ScoredTrials, Validation

COUNT = 6000
IS_TARGET = np.arange(COUNT) % 3 == 0
NOISE = np.random.default_rng(0).normal(size=COUNT)


def test_scores_of_unit_variance_four_apart_give_four_times_the_score_less_eight():
    def trials_of(scores):
        quality = np.random.default_rng(1).uniform(
            3, 4, (len(scores), 2, len(QualityMeasures._fields))
        )
        unmeasured = {"x": np.full((len(scores), 2, 3), np.nan)}
        return ScoredTrials(quality, {"x": np.array(scores)}, unmeasured, np.zeros(len(scores)))

    labels = np.zeros((COUNT, 2))
    held_out = Validation(
        trials_of(NOISE + 4 * IS_TARGET), IS_TARGET, labels, labels, labels, NOISE > 9
    )
    slope, offset = Calibration.fit("x", held_out, "log_seconds", (), "").terms(trials_of([3.0]))
    assert slope[0] == pytest.approx(4, rel=0.1)
    assert 3 * slope[0] + offset[0] == pytest.approx(4, abs=0.4)


@pytest.mark.parametrize(
    ("out_of_domain", "beyond"),
    [
        ([0, 0, 0], 0),
        ([np.nan, np.nan, np.nan], 0),
        ([-9, 99, -9], 0),  # the second measure was never seen, and the others are one-sided
        ([3, 0, 0], 3 - 1.645),
        ([0, 0, 4], 4 - 1.645),
    ],
)
def test_weight_falls_beyond_the_usual_range(out_of_domain, beyond):
    seen = np.column_stack([NOISE, NOISE * np.nan, NOISE[::-1]])
    scale = OutOfDomainScale.fit(np.linspace(1, 4, COUNT), seen, np.ones(COUNT, bool), 5, 2.0)
    sides = scale.standardise(np.full((1, 2), 2.5), np.array([[[0, 0, 0], out_of_domain]]))
    assert -np.log(scale.shrinkage(sides)[0]) == pytest.approx(2 * beyond, abs=0.2)
