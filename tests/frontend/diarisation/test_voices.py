"""Finding the voices in a recording, and choosing one."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.voices import purities, take_turns
from idiovox.errors import InputError
from idiovox.formats.audio.reading import encode_wav, read_audio
from idiovox.formats.transcripts.rttm import read_rttm, write_rttm
from idiovox.formats.transcripts.textgrid import write_textgrid
from idiovox.frontend.acoustic.spectrum import levelled
from idiovox.frontend.acoustic.speech import runs
from idiovox.frontend.diarisation.clustering import best_turns, hears_others
from idiovox.inputs import as_recording
from idiovox.recording import SAMPLE_RATE, Recording
from idiovox.report.export import tiers

NAMES = ("Anna", "Beth")


@pytest.fixture(scope="module")
def talk(model, examples, tmp_path_factory):
    """Anna and Beth in turns: the file, its passages with times and names, each frame's owner."""
    readers = [Recording(examples / f"{name}-1.opus") for name in ("anna", "beth")]
    mixture, owners = take_turns(model.front_end, readers, [8, 4, 9, 5, 7])
    path = tmp_path_factory.mktemp("talk") / "talk.wav"
    path.write_bytes(encode_wav(mixture.samples))
    path.with_suffix(".txt").write_text(" ".join(each.text for each in mixture.transcript))
    spans = sorted(tuple(span / 100) for who in (0, 1) for span in runs(owners == who))
    passages = [
        replace(passage, span=span, speaker=NAMES[turn % 2])
        for turn, (passage, span) in enumerate(zip(mixture.transcript, spans, strict=True))
    ]
    return path, passages, owners


def words_of(passages, name):
    return [word for each in passages if each.speaker == name for word in each.text.split()]


def share_of(analysis, owners, who):
    return np.mean(owners[analysis.first_frame + analysis.speech_frames] == who)


@pytest.mark.parametrize("name", ["anna-1", "anna-2", "beth-1"])
def test_one_reader_is_one_voice(model, examples, name):
    whole = model.analyse(Recording(examples / f"{name}.opus"))
    chosen = model.analyse(as_recording(examples / f"{name}.opus", select="voice=1"))
    assert chosen.words.tolist() == whole.words.tolist()
    assert not whole.warnings


def test_two_voices_are_refused(run, talk, examples):
    result = run("compare", talk[0], examples / "anna-2.opus")
    assert (result.code, result.out) == (2, "")
    assert all(part in " ".join(result.err.split()) for part in ("2 voices", "voice=2 (", " s at "))
    assert run("compare", talk[0], examples / "anna-2.opus", "--select-a", "voice=1").code == 0


@pytest.mark.parametrize(("who", "transcript"), list(product((0, 1), ("auto", "none"))))
def test_a_chosen_voice_is_one_person(model, talk, who, transcript):
    path, _, owners = talk
    analysis = model.analyse(as_recording(path, transcript, f"voice={who + 1}"))
    assert share_of(analysis, owners, who) > 0.9
    assert analysis.speech_seconds > 0.6 * np.sum(owners == who) / 100
    assert len(set(analysis.phone_turns)) >= 3 - who


def test_a_voice_within_times_and_a_voice_too_many(model, talk):
    analysis = model.analyse(as_recording(talk[0], select="voice=2;time=15-"))
    assert share_of(analysis, talk[2], 1) > 0.9
    assert analysis.first_frame > 1500
    with pytest.raises(InputError, match="no voice 3; it has voice=1"):
        model.analyse(as_recording(talk[0], select="voice=3"))
    assert share_of(model.analyse(as_recording(talk[0], select="time=0-")), talk[2], 1) > 0.2


def test_overlap_is_left_out(model, talk):
    diarisation = model.front_end.hear(as_recording(talk[0], "none", "channel=1"))
    diarisation.source.segmentation[200:400] = 4
    assert all(end <= 2 or start >= 4 for voice in diarisation.voices for start, end in voice.spans)


def test_analyze_writes_turns_that_select(run, model, talk, tmp_path):
    result = run("analyze", talk[0], "-o", tmp_path)
    assert (result.code, "2 voices" in result.out) == (0, True)
    assert list(read_rttm(tmp_path / "talk.rttm")) == ["voice1", "voice2"]
    by_file, by_number = (
        model.analyse(as_recording(talk[0], select=select))
        for select in (f"rttm={tmp_path}/talk.rttm:voice2", "voice=2")
    )
    assert by_file.words.tolist() == by_number.words.tolist()


def test_analyze_keeps_turns_beside_the_audio(run, talk, tmp_path):
    (tmp_path / "a.wav").write_bytes(talk[0].read_bytes())
    (tmp_path / "a.rttm").write_text("mine")
    assert run("analyze", tmp_path / "a.wav", "-o", tmp_path, "--transcript", "none").code == 0
    assert (tmp_path / "a.rttm").read_text() == "mine"


@pytest.mark.parametrize("timed", [True, False])
def test_named_speakers_are_the_voices(model, talk, timed):
    path, passages, _ = talk
    recording = Recording(
        path, transcript=tuple(p if timed else replace(p, span=None) for p in passages)
    )
    with pytest.raises(InputError, match=r"voice=1 \('Anna'.*voice=2 \('Beth'"):
        model.analyse(recording)
    beth = model.analyse(as_recording(recording, select="voice=2"))
    assert beth.words.tolist() == words_of(passages, "Beth")


def test_sloppy_turns_let_in_no_other_speakers_words(model, talk, tmp_path):
    path, passages, _ = talk
    turns = [(p.span[0] - 1.5, p.span[1] + 1.5) for p in passages if p.speaker == "Beth"]
    write_rttm(tmp_path / "a.rttm", "talk", {"b": turns})
    recording = Recording(path, transcript=tuple(passages))
    beth = model.analyse(as_recording(recording, select=f"rttm={tmp_path}/a.rttm:b"))
    assert beth.words.tolist() == words_of(passages, "Beth")
    assert "only those of 'Beth'" in beth.warnings[0]


@pytest.mark.parametrize("level", ["utterances", "words"])
def test_a_tier_selects_its_speaker(model, talk, tmp_path, level):
    path, passages, owners = talk
    said = [(*each.span, each.text) for each in passages]
    if level == "words":
        said = tiers(model.front_end.analyse(Recording(path)))["words"]
    grid = {
        f"{name} - {level}": [each for each in said if owners[int(50 * sum(each[:2]))] == who]
        for who, name in enumerate(NAMES)
    }
    write_textgrid(file := tmp_path / "a.TextGrid", grid, len(owners) / 100)
    beth = model.analyse(as_recording(path, file, f"tier={file}:Beth"))
    assert beth.words.tolist() == words_of(passages, "Beth")
    assert len(set(beth.phone_turns)) == 2


def test_a_transcript_alone(model, tmp_path):
    path = tmp_path / "a.stm"
    path.write_text(
        "a 1 Bo 0 2 yes\na 1 Al 2 4 good morning\na 1 Bo 4 5 no\na 1 Al 5 9 well then\n"
    )

    def words(select):
        return " ".join(model.analyse(as_recording(path, select=select)).words)

    with pytest.raises(InputError, match=r"voice=1 \('Al', 4 words\), voice=2 \('Bo', 2 words\)"):
        words(None)
    assert [words(each) for each in ("voice=2", "voice=1;time=4-", "time=0-4")] == [
        "yes no",
        "well then",
        "good morning",
    ]
    with pytest.raises(InputError, match="no voice 3"):
        words("voice=3")


def test_three_readers(model, shared_data):
    names = ("1272/128104/1272-128104", "1673/143396/1673-143396", "2902/9006/2902-9006")
    readers = [read_audio(shared_data / f"librispeech/{name}.opus")[:, 0] for name in names]
    turn = 5 * SAMPLE_RATE
    turns = [
        levelled(each[start : start + turn])
        for start in range(0, 3 * turn, turn)
        for each in readers
    ]
    mixture = Recording(None, np.concatenate(turns), SAMPLE_RATE, "none")
    owners = np.tile(np.arange(3).repeat(500), 3)
    found = purities(model.front_end.hear(mixture), owners)
    assert len(found) == 3
    assert min(found) > 0.9


@pytest.mark.parametrize(("name", "several"), [("trn07", True), ("tst00", True), ("trn03", False)])
def test_people_in_one_distant_microphone(model, shared_data, name, several):
    meeting = Recording(shared_data / f"spontaneous/meetings/{name}.flac", transcript="none")
    assert model.holds_several(model.front_end.hear(meeting)) == several


def test_the_networks_second_speaker_counts_within_a_window_only():
    assert not hears_others(np.repeat([1, 2], 1000))
    assert hears_others(np.repeat([1, 2], 500))
    assert hears_others(np.repeat([1, 4], [700, 300]))
    assert not hears_others(np.zeros(0, int))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-6, 6), st.integers(0, 8)), min_size=1, max_size=7))
def test_best_turns_against_every_marking(pieces):
    votes, costs = np.array(pieces).T

    def gain(manual):
        return votes @ manual - costs[1:] @ np.diff(manual)

    best = max(gain(np.array(each)) for each in product((False, True), repeat=len(votes)))
    assert gain(best_turns(votes[:, None], costs)[:, 0]) == best
