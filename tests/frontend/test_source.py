import tracemalloc

import numpy as np
import pytest
import soundfile

from idiovox.formats.audio.reading import audio_blocks, read_audio
from idiovox.frontend import source
from idiovox.frontend.acoustic.spectrum import levelled
from idiovox.frontend.source import Source
from idiovox.recording import Recording, Selection


@pytest.mark.parametrize("chosen", [None, 6], ids=["found", "selected"])
def test_only_one_channel_is_held(tmp_path, chosen):
    channels = np.zeros((60 * 8000, 8), np.float32)
    channels[:, 5] = np.random.default_rng(0).normal(0, 0.1, len(channels))
    soundfile.write(path := tmp_path / "eight.wav", channels, 8000, "FLOAT")
    whole = read_audio(path)
    tracemalloc.start()
    samples = Source(Recording(path, selection=Selection(channel=chosen))).samples
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(samples, levelled(whole[:, 5]))
    assert peak < 0.8 * whole.nbytes


def test_an_analysis_decodes_its_audio_once(model, examples, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setenv("IDIOVOX_CACHE", str(tmp_path))
    monkeypatch.setattr(source, "audio_blocks", lambda *a: opened.append(a) or audio_blocks(*a))
    model.analyse(Recording(examples / "anna-1.opus"))
    assert len(opened) == 1
