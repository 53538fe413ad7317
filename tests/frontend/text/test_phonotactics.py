"""Other languages and music. Speech played backwards stands in for a language that we lack."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve

import idiovox
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend import source
from idiovox.frontend.acoustic.music import music_spans
from idiovox.frontend.text.phonotactics import foreign_share, spoken_sequences, total_weight
from idiovox.phones import PHONE_INDEX
from idiovox.recording import SAMPLE_RATE, Passage, Recording


def spelled(text):
    phones = np.array([PHONE_INDEX[phone] for phone in text.replace("|", "").split()])
    pauses = 20 * np.array([phone.startswith("|") for phone in text.split()]).cumsum()
    return phones, (3 * np.arange(len(phones)) + pauses)[:, None] + np.arange(4)


@pytest.fixture(scope="module")
def backwards(examples):
    names = ("anna-1", "anna-2")
    return [read_audio(examples / f"{name}.opus")[::-1, 0].copy() for name in names]


def test_no_sequence_spans_a_pause():
    codes = spoken_sequences(*spelled("B IH K AH Z |DH AH |P IY P AH"))
    apart = [spoken_sequences(*spelled(each)) for each in ("B IH K AH", "IH K AH Z", "P IY P AH")]
    np.testing.assert_array_equal(codes, np.concatenate(apart))
    assert not len(spoken_sequences(*spelled("B IH")))


def test_english_sequences_outweigh_others():
    assert total_weight(spoken_sequences(*spelled("P IY P AH L"))) > 4
    assert total_weight(spoken_sequences(*spelled("ZH NG ZH NG ZH"))) == 0


def test_english_without_words_is_not_foreign(examples):
    assert foreign_share(idiovox.analyze(examples / "anna-1.opus", transcript="none")) == 0


def test_the_default_model_calls_no_speech_foreign(backwards):
    evidence = idiovox.compare(*((each, SAMPLE_RATE) for each in backwards), transcript="none")
    assert evidence.log10_lr["style"] is not None
    assert not any("English" in each for each in evidence.warnings)


def test_an_english_models_style_abstains_on_another_language(backwards, examples, english_model):
    first, second = ((each, SAMPLE_RATE) for each in backwards)
    for other in (second, examples / "anna-2.opus"):
        evidence = idiovox.compare(first, other, transcript="none", model=english_model)
        assert evidence.log10_lr["style"] is evidence.log10_lr["words"] is None
        assert any("doesn't sound like English" in each for each in evidence.warnings)


@pytest.mark.parametrize("transcript", ["recognise", (Passage("zdravstvuyte " * 60),)])
def test_words_that_only_seem_to_fit_are_dropped(backwards, transcript):
    analysis = idiovox.analyze(Recording(None, backwards[0], SAMPLE_RATE, transcript))
    assert (analysis.transcript, len(analysis.words)) == ("none", 0)


def notes(seconds):
    """Three a second, with overtones."""
    time = np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    hertz = 196 * 2 ** (np.random.default_rng(0).integers(12, size=3 * seconds) / 12)
    phase = 2 * np.pi * hertz[(3 * time).astype(int)].cumsum() / SAMPLE_RATE
    return sum(0.05 / n * np.sin(n * phase) for n in range(1, 9)).astype(np.float32)


@pytest.mark.parametrize("has_transcript", [False, True])
def test_an_introduction_that_passes_for_speech_is_left_out(examples, monkeypatch, has_transcript):
    monkeypatch.setattr(source, "segmentation_labels", lambda x: np.ones(len(x) // 160, np.int8))
    samples = np.concatenate([notes(15), read_audio(examples / "anna-1.opus")[:, 0]])
    transcript = examples / "anna-1.txt" if has_transcript else "none"
    analysis = idiovox.analyze((samples, SAMPLE_RATE), transcript=transcript)
    assert 15 <= analysis.seconds(analysis.bounds[0, 0]) < 19
    assert analysis.speech_seconds > 28
    assert analysis.warnings[0].endswith("s of music was left out")


def test_neither_flat_english_nor_another_language_is_music(examples, backwards):
    english = idiovox.analyze(examples / "anna-1.opus", transcript="none")
    assert (
        music_spans(replace(english, pitch=120.0 * (english.pitch > 0)), english.pitch >= 0) == ()
    )
    assert not idiovox.analyze((backwards[0], SAMPLE_RATE), transcript="none").warnings


def test_one_tune_behind_two_people_does_not_make_them_one(examples):
    def over_music(name):
        speech = read_audio(examples / f"{name}.opus")[: 25 * SAMPLE_RATE, 0]
        return speech + notes(25) * speech.std() / notes(25).std() / 4, SAMPLE_RATE

    same, strangers = (
        idiovox.compare(over_music("anna-1"), over_music(name), transcript="none").log10_lr
        for name in ("anna-2", "beth-1")
    )
    assert strangers["overall"] < 1
    assert same["overall"] > strangers["overall"]


def test_speech_in_a_hall_is_not_music(examples):
    speech = read_audio(examples / "anna-1.opus")[: 20 * SAMPLE_RATE, 0]
    time = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE
    hall = np.random.default_rng(0).normal(size=len(time)) * 10 ** (-3 * time / 1.5)
    dry, wet = (
        idiovox.analyze((each, SAMPLE_RATE), transcript="none", select="time=0-")
        for each in (speech, fftconvolve(speech, hall)[: len(speech)])
    )
    assert wet.speech_seconds > 0.7 * dry.speech_seconds
