import struct

import numpy as np
import pytest
from sounds import encode, save

from idiovox.errors import InputError
from idiovox.formats.audio.reading import audio_blocks, encode_wav

NOISE = np.random.default_rng(0).normal(0, 0.02, 8 * 16000)
SOUND = NOISE + np.pad(0.5 * np.sin(np.arange(1600) / 4), (110_400, 16000))  # a beep until 7 s


def heard(path):
    """When the last loud sound ends, and the warnings."""
    warnings = []
    samples = np.concatenate(list(audio_blocks(path, warnings.append)))[:, 0]
    return np.flatnonzero(np.abs(samples) > 0.3).max(initial=0) / 16000, warnings


def edited(path, edit):
    path.write_bytes(edit(path.read_bytes()))
    return path


WITH_A_LENGTH = {
    "a.wav": save,
    "a.aiff": lambda path, x: save(path, x, kind="AIFF"),
    "a.w64": lambda path, x: save(path, x, kind="W64"),
    "a.rf64": lambda path, x: save(path, x, kind="RF64"),
    "a.au": lambda path, x: save(path, x, kind="AU"),
    "a.caf": lambda path, x: save(path, x, kind="CAF"),
    "a.mkv": lambda path, x: encode(path, x, "aac", 16000, video=True),
    "a.sph": lambda path, x: save(path, x, kind="NIST"),
    "a.flac": lambda path, x: save(path, x, kind="FLAC"),
    "a.mp3": lambda path, x: encode(path, x, "mp3", 8000),
    "a.webm": lambda path, x: encode(path, x, "libopus"),
    "a.m4a": lambda path, x: encode(path, x, "aac", 16000, options={"movflags": "faststart"}),
}


@pytest.mark.parametrize("name", WITH_A_LENGTH)
def test_only_a_cut_file_is_warned_of(tmp_path, name):
    path = WITH_A_LENGTH[name](tmp_path / name, SOUND)
    assert heard(path) == (pytest.approx(7, abs=0.1), [])
    (warning,) = heard(edited(path, lambda content: content[: len(content) // 2]))[1]
    assert warning.startswith("it is cut short")
    assert float(warning.split()[-2]) == pytest.approx(8, abs=0.25)


def test_a_cut_wma_is_warned_of(tmp_path):
    path = encode(tmp_path / "a.wma", SOUND, "wmav2", 16000)
    assert heard(path)[1] == []
    warnings = heard(edited(path, lambda content: content[: len(content) // 2]))[1]
    assert warnings[-1].startswith("it is cut short")


OGG = {
    "a.opus": lambda path, x: encode(path, x, "libopus"),
    "a.ogg": lambda path, x: save(path, x, subtype="VORBIS", kind="OGG"),
}


@pytest.mark.parametrize("name", OGG)
def test_an_ogg_file_is_whole_if_its_last_page_is(tmp_path, write, name):
    whole = OGG[name](tmp_path / name, SOUND).read_bytes()
    assert heard(write(name, whole))[1] == []
    assert heard(write(name, whole + b"TAG" + bytes(125)))[1] == []
    last_page = whole.rindex(b"OggS")
    for length in (len(whole) // 2, last_page, last_page + 10, len(whole) - 1):
        (warning,) = heard(write(name, whole[:length]))[1]
        assert warning.startswith("it is cut short")


@pytest.mark.parametrize("size", [0, 0x7FFFF024, 2**31 - 1, 0x80000024, 2**32 - 1])
def test_a_streamed_wav_states_no_length(write, size):
    content, field = encode_wav(SOUND), struct.pack("<I", size)
    path = write("a.wav", content[:4] + field + content[8:40] + field + content[44:])
    assert heard(path) == (pytest.approx(7, abs=0.02), [])


def test_a_length_guessed_from_the_bit_rate_is_no_promise(tmp_path):
    path = encode(tmp_path / "a.aac", np.pad(SOUND, (5 * 16000, 0)), "aac", 16000)
    assert heard(path)[1] == []


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "libopus")])
def test_a_late_start_and_a_gap_keep_their_time(tmp_path, name, codec):
    time, warnings = heard(encode(tmp_path / name, SOUND, codec, video=True, start=2, gap=(4, 5)))
    assert time == pytest.approx(9, abs=0.03)
    assert "starts 2.0 s late" in warnings[0]
    assert warnings[1:] == ["1.0 s of its sound is missing, first at 4 s"]


def wiped(content):
    start, size = len(content) // 2, len(content) // 10
    return content[:start] + bytes(size) + content[start + size :]


@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.opus", "libopus")])
def test_damage_keeps_its_time_where_frames_are_stamped(tmp_path, name, codec):
    time, (warning,) = heard(edited(encode(tmp_path / name, SOUND, codec), wiped))
    assert time == pytest.approx(7, abs=0.02)
    assert "of its sound is missing" in warning


def test_damage_is_told_of_where_they_are_not(tmp_path):
    path = edited(encode(tmp_path / "a.mp3", SOUND, "mp3"), wiped)
    assert heard(path)[1][0] == "it is damaged or joined at 4 s, so later times may be off"


def test_a_trailing_tag_is_no_damage(tmp_path):
    path = edited(encode(tmp_path / "a.mp3", SOUND, "mp3"), lambda mp3: mp3 + b"LYRICSBEGIN" * 200)
    assert heard(path) == (pytest.approx(7, abs=0.02), [])


def test_much_damage_or_a_change_of_rate_is_refused(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        heard(edited(encode(tmp_path / "a.m4a", SOUND, "aac"), wiped))
    slower = encode(tmp_path / "b.aac", SOUND, "aac", 16000).read_bytes()
    with pytest.raises(InputError, match="change at 8 s"):
        heard(edited(encode(tmp_path / "a.aac", SOUND, "aac"), lambda first: first + slower))
