import numpy as np
import pytest

from idiovox.augmentation import conditions
from idiovox.augmentation.seeds import seeded
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend.acoustic.pitch import track_pitch

EVERY = [*conditions.OWN.values(), *(d for devices in conditions.SHARED.values() for d in devices)]


@pytest.fixture(scope="module")
def speech(examples):
    return read_audio(examples / "anna-1.opus")[:64000, 0]


@pytest.mark.parametrize("distortion", EVERY)
def test_one_seed_is_one_channel_that_keeps_the_length(speech, distortion):
    first, again = (distortion(speech.copy(), seeded("device")) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert first.shape == speech.shape and np.isfinite(first).all()
    assert abs(np.corrcoef(first, speech)[0, 1]) < 0.99


def test_a_telephone_passes_nothing_above_4_khz(speech):
    power = np.abs(np.fft.rfft(conditions.telephone(speech, seeded("line")))) ** 2
    assert power[np.fft.rfftfreq(len(speech), 1 / 16000) > 4100].sum() < 1e-5 * power.sum()


def test_the_shared_shifts_move_the_pitch_down_and_up(speech):
    shifted = (device(speech, seeded("")) for device in conditions.SHARED["shared shift"])
    before, *after = (track_pitch(each, 390) for each in (speech, *shifted))
    ratios = [
        np.median(each[voiced] / before[voiced]) for each in after for voiced in [each * before > 0]
    ]
    assert 12 * np.log2(ratios) == pytest.approx([-5.5, 5.5], abs=0.3)
