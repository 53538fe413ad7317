import numpy as np
import pytest

from idiovox.backend.calibration import Calibration
from idiovox.backend.out_of_domain import OutOfDomainScale
from idiovox.backend.quality import QualityMeasures
from idiovox.backend.trials import ScoredTrials, Validation

COUNT = 6000
IS_TARGET = np.arange(COUNT) % 3 == 0
NOISE = np.random.default_rng(0).normal(size=COUNT)


def trials_of(scores, channel, self_score=np.nan):
    rng = np.random.default_rng(1)
    known = rng.uniform(3, 4, (len(scores), 2, len(QualityMeasures._fields)))
    out_of_domain = np.full((len(scores), 2, 3), np.nan)
    out_of_domain[..., 2] = np.reshape(self_score, (-1, 1))
    scored = {"x": np.array(scores), "channel": np.array(channel)}
    return ScoredTrials(known, scored, {"x": out_of_domain}, np.zeros(len(scores)))


def ratios(held_out, same_channel, trials):
    labels = np.zeros((COUNT, 2))
    validation = Validation(held_out, IS_TARGET, labels, labels, labels, same_channel)
    slope, offset = Calibration.fit("x", validation, "log_seconds", (), "channel").terms(trials)
    return slope * trials.scores["x"] + offset


def test_a_shared_channel_is_discounted_by_what_it_adds_to_the_ceiling():
    """Targets score 8 more. A channel lifts everyone by its own amount, which the ceiling shows."""
    shared = np.arange(COUNT) % 4 == 0
    lift = shared * np.random.default_rng(2).uniform(0, 10, COUNT)
    held_out = trials_of(NOISE + 8 * IS_TARGET + lift, 1.0 * shared, 12 + lift)
    asked = trials_of([8.0] * 3, [0.0, 1.0, 1.0], [12.0, 12.0, 20.0])
    apart, in_a_harmless_one, in_a_harmful_one = ratios(held_out, shared, asked)
    assert min(apart, in_a_harmless_one) > 3
    assert in_a_harmful_one < -3


def test_without_a_ceiling_most_of_what_a_channel_adds_to_impostors_is_taken_off():
    shared = np.arange(COUNT) % 4 == 0
    held_out = trials_of(NOISE + 4 * IS_TARGET + 2 * shared, 1.0 * shared)
    plain, odd = ratios(held_out, shared, trials_of([3.0, 3.0 + 0.7 * 2], [0.0, 1.0]))
    assert odd == pytest.approx(plain, abs=0.4)
    # Scores of unit variance, 4 apart, give 4 × 3 - 8; what the channel still adds costs a little.
    assert 2.5 < plain < 4


def test_without_shared_channels_to_learn_from_a_speakers_own_costs_nothing():
    own = np.where(IS_TARGET, 0.7, 0.01) * np.random.default_rng(2).random(COUNT)
    held_out = trials_of(NOISE + 4 * IS_TARGET, own)
    none, usual, odd = ratios(held_out, own < 0, trials_of([4.0] * 3, [0.0, 0.6, 1.0]))
    assert none == pytest.approx(usual, abs=0.5) and usual > 5
    assert odd < 0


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
def test_trust_falls_beyond_the_usual_range(out_of_domain, beyond):
    seen = np.column_stack([NOISE, NOISE * np.nan, NOISE[::-1]])
    scale = OutOfDomainScale.fit(np.linspace(1, 4, COUNT), seen, 5, 2.0)
    sides = scale.standardise(np.full((1, 2), 2.5), np.array([[[0, 0, 0], out_of_domain]]))
    assert -np.log(scale.shrinkage(sides)[0]) == pytest.approx(2 * beyond, abs=0.2)
