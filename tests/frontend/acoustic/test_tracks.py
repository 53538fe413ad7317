import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.frontend.acoustic.pitch import track_pitch
from idiovox.frontend.acoustic.spectrum import (
    BAND_MELS,
    levelled,
    spectrum_and_energy,
    to_mel,
    without_channel,
)
from idiovox.frontend.acoustic.speech import runs, widened
from idiovox.frontend.text.recognise import windows

quick = settings(derandomize=True, deadline=None, max_examples=50)
TIME = np.arange(32000) / 16000


def buzz(hertz, lowest=0):
    phase = 2 * np.pi * np.cumsum(hertz) / 16000
    harmonics = [
        np.sin(k * phase) / k * (k * hertz > lowest) * (k * hertz < 3400) for k in range(1, 40)
    ]
    return levelled(np.sum(harmonics, axis=0).astype(np.float32))


@pytest.mark.parametrize("start", [70, 110, 200, 330])
@pytest.mark.parametrize("lowest", [0, 350])
def test_a_glide_is_tracked_even_without_its_fundamental(start, lowest):
    hertz = start * 2 ** (TIME / 4)
    found = track_pitch(buzz(hertz, lowest), 200)
    assert found[5:-5] == pytest.approx(hertz[80::160][5:-5], rel=0.02)


def test_noise_and_silence_are_unvoiced():
    noise = np.random.default_rng(0).normal(0, 0.1, 32000).astype(np.float32)
    assert (track_pitch(noise, 200) > 0).mean() < 0.03
    assert not track_pitch(np.zeros(32000, np.float32), 200).any()


def test_a_tone_lands_in_its_band_and_a_step_in_its_frame():
    tone = np.sin(2 * np.pi * 1000 * TIME) * np.where(TIME < 1, 0.01, 0.1)
    spectrum, energy = spectrum_and_energy(tone.astype(np.float32))
    assert spectrum[150].argmax() == np.abs(BAND_MELS - to_mel(1000)).argmin()
    assert energy[102:190] - energy[10:98] == pytest.approx(20, abs=0.01)


def test_a_fixed_channel_leaves_no_trace_in_the_aligners_input():
    rng = np.random.default_rng(0)
    spectrum = rng.normal(size=(2550, 64))
    coloured = spectrum + rng.normal(0, 3, 64)
    assert without_channel(coloured) == pytest.approx(without_channel(spectrum), abs=1e-4)


@quick
@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 5))
def test_masks_match_their_naive_forms(values, reach):
    mask = np.array(values)
    naive = [any(values[max(0, n - reach) : n + reach + 1]) for n in range(len(values))]
    assert widened(mask, reach).tolist() == naive
    assert [n for start, end in runs(mask) for n in range(start, end)] == np.flatnonzero(
        mask
    ).tolist()


@quick
@given(st.lists(st.integers(1, 3000), min_size=2, max_size=12), st.sampled_from([100, 1200]))
def test_recognition_windows_cover_all_speech_once_and_fit(lengths, bridged):
    speech = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    energy = np.random.default_rng(0).normal(size=len(speech))
    covered = np.zeros(len(speech))
    for start, end in windows(speech, energy, 1200, bridged):
        assert 0 < end - start <= 1200
        covered[start:end] += 1
    assert (covered[speech] == 1).all()
