"""Damage a good file of each kind: only InputError may escape, with a message of one line."""

import io
import json
import re

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.formats.audio.reading import read_audio
from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.scores.table import read_scores
from idiovox.formats.scores.trials import read_models, read_trials
from idiovox.formats.selection import parse_selection
from idiovox.formats.transcripts.reading import read_transcript
from idiovox.formats.transcripts.rttm import read_rttm

EXAMPLES = 60
WORDS = [{"word": "a", "start": 0, "end": 1, "speaker": "x"}, {"word": "b", "speaker": "y"}]
GRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n1\n'
    '"IntervalTier"\n"words"\n0\n2\n2\n0\n1\n"a"\n1\n2\n"b"\n'
)


def read_kaldi(path):
    if path.name != "wav.scp":
        path.with_name("wav.scp").write_text("r a.wav\n")
    return read_corpus(path.parent)


SAMPLES = {
    "fisher.txt": (read_transcript, "# a\n1.0 2.0 A: so\n2.0 3.0 B: yes\n"),
    "typed.txt": (read_transcript, "[0:01] Ann: so\nBo  0:09\nyes\n"),
    "zoom.txt": (read_transcript, "[Ann - A] 09:10:07\nso\n\n[Bo] 9:10:09 AM\nyes\n"),
    "headed.txt": (read_transcript, "Transcript\nAnn 0:03\nso\nBo 0:09\nyes\n0:11\nno\n"),
    "a.ctm": (read_transcript, "a 1 0.1 0.2 so 1 lex s\nb A 1 1 yes\n"),
    "a.stm": (read_transcript, "a 1 s 0 1 <o> { a / b }\n"),
    "a.vtt": (read_transcript, "WEBVTT\n\n1\n00:01.0 --> 00:02,0\n<v A>so &amp; <i>on</i>\n"),
    "a.json": (read_transcript, json.dumps({"segments": [{"text": "a b", "words": WORDS}]})),
    "a.TextGrid": (read_transcript, GRID),
    "a.rttm": (read_rttm, "SPEAKER a 1 0 1 <NA> <NA> s <NA>\n"),
    "a.csv": (read_corpus, "id,path,sex,channel,select,transcript\na,a.wav,f,1,time=1-2,a.txt\n"),
    "wav.scp": (read_kaldi, "r sox a.wav -t wav - remix 1 |\ns ffmpeg -i b -map_channel 0.0.1 - |"),
    "segments": (read_kaldi, "u r 0 1\nv r 1 -1\n"),
    "kaldi.trials": (read_trials, "m x target\nm y nontarget\n"),
    "nist.trials": (read_trials, "modelid,segmentid,side\nm,x,a\n"),
    "sre.trials": (read_trials, "m f x:A\nm f y:B\n"),
    "models": (read_models, "modelid segmentid side\nm x a\n"),
    "a.tsv": (read_scores, "enroll\ttest\ta\tb\nm\tx\t1.5\t\n"),
    "a.scores": (read_scores, "m x a 1.5\n"),
    "select": (lambda path: parse_selection(path.read_text("utf-8")), "voice=1;time=1-2,3:00-"),
}
PIECES = st.sampled_from(
    [
        *"\n\t ,;:\"'|=-.<>[]{}\\~01",
        "",
        "",
        "nan",
        "1e999",
        "9" * 5000,
        "٣",
        "²",
        "null",
        "[]",
        "\r",
    ]
) | st.text(st.characters(codec="utf-8"), max_size=3)


def outcome(read, path):
    try:
        return read(path)
    except InputError as error:
        assert "\n" not in str(error)
        return None


@pytest.mark.parametrize("name", SAMPLES)
def test_text_files(write, name):
    read, text = SAMPLES[name]
    assert read(write(name, text))
    tokens = re.findall(r"\w+|\W", text)

    @settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
    @given(st.dictionaries(st.integers(0, len(tokens) - 1), PIECES, max_size=4), st.integers(0, 99))
    def check(edits, cut):
        damaged = [edits.get(index, token) for index, token in enumerate(tokens)]
        outcome(read, write(name, "".join(damaged[: cut or None])))

    check()


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "NIST", "OGG"])
def test_audio_files(write, kind):
    sound = io.BytesIO()
    soundfile.write(sound, np.sin(np.arange(2000)), 8000, format=kind)

    @settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
    @given(
        st.dictionaries(st.integers(0, 150), st.integers(0, 255), max_size=3), st.integers(0, 5000)
    )
    def check(edits, cut):
        damaged = bytes(edits.get(index, byte) for index, byte in enumerate(sound.getvalue()))
        samples = outcome(read_audio, write("sound", damaged[: cut or None]))
        assert samples is None or (samples.size and np.isfinite(samples).all())

    check()
