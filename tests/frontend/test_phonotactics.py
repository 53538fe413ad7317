"""Other languages and music. Speech played backwards stands in for a language that we lack."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import synthetic_analysis

import idiovox
from idiovox.formats.audio import read_audio
from idiovox.frontend.music import without_music
from idiovox.frontend.phonotactics import foreign_share, spoken_sequences, total_weight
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


def test_style_and_words_abstain_on_another_language(backwards, examples):
    first, second = ((each, SAMPLE_RATE) for each in backwards)
    for other in (second, examples / "anna-2.opus"):
        evidence = idiovox.compare(first, other, transcript="none")
        assert evidence.log10_lr["style"] is evidence.log10_lr["words"] is None
        assert any("doesn't sound like English" in each for each in evidence.warnings)


@pytest.mark.parametrize("transcript", ["recognise", (Passage("zdravstvuyte " * 60),)])
def test_words_that_only_seem_to_fit_are_dropped(backwards, transcript):
    analysis = idiovox.analyze(Recording(None, backwards[0], SAMPLE_RATE, transcript))
    assert (analysis.transcript, len(analysis.words)) == ("none", 0)


def wordless(analysis):
    return replace(analysis, words=analysis.words[:0], phone_words=analysis.phone_words * 0 - 1)


def with_notes(analysis, first_phone):
    """From that phone on, notes of 200 ms."""
    frames = np.arange(analysis.bounds[first_phone, 0], len(analysis.pitch))
    pitch = analysis.pitch.copy()
    pitch[frames] = 220 * 2 ** (frames // 20 % 7 / 12)
    return replace(analysis, pitch=pitch)


def test_music_after_speech_is_left_out():
    speech = wordless(synthetic_analysis(1, 0, 60))
    phones, cut = speech.phones.copy(), len(speech.phones) // 2
    phones[cut:] = np.random.default_rng(0).integers(8, size=len(phones) - cut)
    rest = without_music(with_notes(replace(speech, phones=phones), cut))
    assert len(rest.phones) == pytest.approx(cut, abs=80)
    np.testing.assert_array_equal(rest.phones[: cut - 80], phones[: cut - 80])
    assert rest.warnings[0].endswith("s of music was left out")


def test_neither_flat_english_nor_another_language_is_music(examples, backwards):
    flat = with_notes(idiovox.analyze(examples / "anna-1.opus", transcript="none"), 0)
    assert without_music(flat) is flat
    assert not idiovox.analyze((backwards[0], SAMPLE_RATE), transcript="none").warnings
