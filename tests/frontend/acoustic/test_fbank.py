import kaldi_native_fbank as kaldi
import numpy as np
import pytest

from idiovox.formats.audio.reading import read_audio
from idiovox.frontend.acoustic.fbank import fbank


@pytest.mark.parametrize(("bands", "rate"), [(80, 16000), (40, 16000), (80, 8000)])
@pytest.mark.parametrize(
    ("convention", "window", "scale"), [("wespeaker", "hamming", 2**15), ("3d-speaker", "povey", 1)]
)
def test_it_matches_kaldi(examples, convention, window, scale, bands, rate):
    speech = read_audio(examples / "anna-1.opus")[: 48000 : 16000 // rate, 0]
    samples = np.r_[speech, np.zeros(1600, np.float32)]  # silence meets the floor, so scale counts
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    options.frame_opts.samp_freq = rate
    options.mel_opts.num_bins = bands
    oracle = kaldi.OnlineFbank(options)
    oracle.accept_waveform(rate, (samples * scale).tolist())
    frames = np.arange(oracle.num_frames_ready)
    expected = np.array([oracle.get_frame(frame) for frame in frames])
    found = fbank(samples, frames, convention, bands, rate)
    np.testing.assert_allclose(found, expected - expected.mean(axis=0), atol=5e-3)
