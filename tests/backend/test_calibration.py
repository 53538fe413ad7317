import numpy as np
import pytest

from idiovox.backend.calibration import Calibration
from idiovox.backend.circumstances import Circumstances
from idiovox.backend.trials import ScoredTrials, Validation

COUNT = 6000
IS_TARGET = np.arange(COUNT) % 3 == 0


def trials_of(scores, channel):
    rng = np.random.default_rng(1)
    known = rng.uniform(3, 4, (len(scores), 2, len(Circumstances._fields)))
    return ScoredTrials(
        known, {"x": scores, "channel": channel}, {"x": np.zeros((len(scores), 2, 2))}, 0 * scores
    )


def ratios(channel, same_channel, lift, scores, channels):
    """Fit where targets score 4 more and a shared channel `lift` more, then apply."""
    raw = np.random.default_rng(0).normal(size=COUNT) + 4 * IS_TARGET + lift * channel
    labels = np.zeros((COUNT, 2))
    held_out = Validation(trials_of(raw, channel), IS_TARGET, labels, labels, labels, same_channel)
    fitted = Calibration.fit("x", held_out, "log_seconds", (), "channel")
    slope, offset = fitted.terms(trials_of(np.array(scores), np.array(channels)))
    return slope * scores + offset


def test_what_a_shared_channel_adds_to_impostors_is_taken_off():
    shared = np.arange(COUNT) % 4 == 0
    plain, odd = ratios(1.0 * shared, shared, 6, [3.0, 9.0], [0.0, 1.0])
    assert odd == pytest.approx(plain, abs=0.6)
    assert plain == pytest.approx(4 * 3 - 8, abs=0.6)


def test_without_shared_channels_to_learn_from_a_speakers_own_costs_nothing():
    own = np.where(IS_TARGET, 0.7, 0.01) * np.random.default_rng(2).random(COUNT)
    none, usual, odd = ratios(own, own < 0, 0, [4.0] * 3, [0.0, 0.6, 1.0])
    assert none == pytest.approx(usual, abs=0.5) and usual > 5
    assert odd < 0
