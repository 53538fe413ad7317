import io
import os
import struct
import tracemalloc

import numpy as np
import pytest
import soundfile
from sounds import encode

from idiovox.errors import InputError
from idiovox.formats.audio import reading as audio
from idiovox.formats.audio.reading import encode_wav, read_audio, to_sample_rate


def tone(rate, hertz=440, seconds=1.0):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def assert_tone(samples, hertz=440, tolerance=0.002):
    np.testing.assert_allclose(samples[400:-400], tone(16000, hertz)[400:-400], atol=tolerance)


@pytest.mark.parametrize(
    ("kind", "subtype", "rate", "tolerance"),
    [
        ("WAV", "PCM_U8", 8000, 0.02),
        ("WAV", "PCM_16", 16000, 0.0001),
        ("WAV", "PCM_24", 96000, 0.002),
        ("WAV", "FLOAT", 44100, 0.002),
        ("WAV", "DOUBLE", 11025, 0.002),
        ("WAV", "ULAW", 8000, 0.02),
        ("WAV", "ALAW", 8000, 0.02),
        ("FLAC", "PCM_16", 48000, 0.002),
        ("NIST", "PCM_16", 16000, 0.0001),
        ("NIST", "ULAW", 8000, 0.02),
    ],
)
def test_keeps_each_channel(tmp_path, kind, subtype, rate, tolerance):
    path = tmp_path / "sound"
    soundfile.write(path, np.c_[tone(rate), tone(rate, 700)], rate, subtype, format=kind)
    samples = read_audio(path)
    assert (samples.shape, samples.dtype) == ((16000, 2), np.float32)
    assert_tone(samples[:, 0], 440, tolerance)
    assert_tone(samples[:, 1], 700, tolerance)


@pytest.mark.parametrize("count", [3, 8, 11])
def test_many_channels_keep_their_order(tmp_path, count):
    levels = np.arange(1, count + 1) / 16
    soundfile.write(tmp_path / "a.wav", np.tile(levels, (1600, 1)), 16000)
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav")[800], levels, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.opus", "libopus"), ("a.mp4", "aac")]
)
def test_lossy_codecs_and_video(tmp_path, name, codec):
    samples = read_audio(encode(tmp_path / name, tone(16000), codec, video=name == "a.mp4"))[:, 0]
    assert len(samples) == pytest.approx(16000, abs=800)
    assert np.abs(np.fft.rfft(samples, 16000)).argmax() == 440


@pytest.mark.parametrize(("magic", "speech"), [(b"#!AMR\n", 12), (b"#!AMR-WB\n", 17)])
def test_amr_silence_keeps_its_time(write, magic, speech):
    comfort_noise = (b"\x44" if speech == 12 else b"\x4c") + bytes(5)
    packets = [b"\x04" + bytes(speech)] * 20 + [comfort_noise] + [b"\x7c"] * 9
    assert len(read_audio(write("a.amr", magic + b"".join(packets * 2)))) == 60 * 320


def shorten(values, kind, coding, width, count=None):
    """A SPHERE file of one uncompressed shorten block, after Robinson's report of 1994."""

    def unsigned(value, bits):
        return "0" * (value >> bits) + "1" + format(value % (1 << bits), f"0{bits}b")

    stream = "".join(unsigned(16, 2) + unsigned(v, 16) for v in (kind, 1, len(values), 0, 0, 0))
    stream += unsigned(0, 2) + unsigned(11, 3)
    stream += "".join(unsigned(2 * v if v >= 0 else -2 * v - 1, 12) for v in values)
    stream += unsigned(4, 2)
    stream += "0" * (-len(stream) % 32)
    coding += ",embedded-shorten-v2.00"
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {count or len(values)}\n"
        f"sample_rate -i 16000\nsample_n_bytes -i {width}\nsample_byte_format -s2 01\n"
        f"sample_coding -s{len(coding)} {coding}\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(stream, 2).to_bytes(len(stream) // 8)


def test_shortened_sphere(write):
    pcm = read_audio(write("a.sph", shorten([0, 1000, -2000, 3], 5, "pcm", 2)))
    assert (pcm[:, 0] * 32768).tolist() == [0, 1000, -2000, 3]
    mu_law = read_audio(write("b.sph", shorten([0, 1, 127, -128], 8, "ulaw", 1)))
    assert (mu_law[:, 0] * 32768).tolist() == [0, 8, 32124, -32124]  # from G.711's table
    with pytest.raises(InputError, match="sph2pipe"):
        read_audio(write("cut.sph", shorten([5] * 99, 5, "pcm", 2)[:-50]))
    with pytest.raises(InputError, match="6 hours"):
        read_audio(write("long.sph", shorten([5], 5, "pcm", 2, count=16000 * 3600 * 7)))


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids some of these names")
@pytest.mark.parametrize("name", ["take:1.wav", "-é 100%d.WAV", "wrong.mp3", "a\nb.wav"])
def test_any_file_name(write, name):
    assert_tone(read_audio(write(name, encode_wav(tone(16000))))[:, 0])


def test_bad_files_get_one_message(tmp_path, write):
    soundfile.write(tmp_path / "nan.wav", np.r_[tone(44100), np.nan], 44100, "FLOAT")
    soundfile.write(tmp_path / "slow.wav", tone(100), 100)
    soundfile.write(tmp_path / "whole.flac", tone(16000, seconds=3), 16000)
    playlist = "ffconcat version 1.0\nfile whole.flac\n"
    causes = {
        tmp_path / "gone.wav": "no such file",
        tmp_path: "folder",
        write("empty.wav", ""): "empty",
        write("text.wav", "not a sound\n" * 50): "not an audio file",
        write("playlist.wav", playlist): "not an audio file",
        write("header.wav", encode_wav(np.zeros(0))): "no sound",
        encode(tmp_path / "mute.mp4", None, None, video=True): "no audio",
        tmp_path / "nan.wav": "NaN",
        tmp_path / "slow.wav": "sample rate",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError) as caught:
            read_audio(path)
        name, message = str(caught.value).split(": ", 1)
        assert name == str(path)
        assert cause in message


def test_a_cut_wav_ends_early(write):
    assert len(read_audio(write("a.wav", encode_wav(tone(16000))[:-16000]))) == 8000


def test_gsm_wav_with_a_padding_byte(tmp_path, write):
    soundfile.write(tmp_path / "a.wav", tone(8000), 8000, "GSM610")
    content = (tmp_path / "a.wav").read_bytes()
    start = content.index(b"data") + 4
    padded = content[:start] + struct.pack("<I", 25 * 65 + 1) + content[start + 4 :] + b"\0"
    assert len(read_audio(write("b.wav", padded))) == 16000


def test_length_in_the_header_is_refused(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, tone(16000), 16000)
    content = bytearray(path.read_bytes())
    content[22:26] = struct.pack(">I", 16000 * 3600 * 7)
    path.write_bytes(content)
    with pytest.raises(InputError, match="limit of 6 hours"):
        read_audio(path)


def test_length_that_no_header_tells_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.flac"
    soundfile.write(path, tone(16000, seconds=5), 16000)
    content = bytearray(path.read_bytes())
    content[22:26] = struct.pack(">I", 100)
    path.write_bytes(content)
    monkeypatch.setattr(audio, "MAX_HOURS", 1 / 3600)
    with pytest.raises(InputError, match="longer than the limit"):
        read_audio(path)


def test_audio_is_not_held_at_its_own_rate(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(48000 * 120, np.int16), 48000)
    tracemalloc.start()
    samples = read_audio(tmp_path / "a.wav")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * samples.nbytes


@pytest.mark.parametrize(
    ("dtype", "scale", "zero"),
    [("f8", 1, 0), ("i2", 2**15, 0), ("i4", 2**31, 0), ("i8", 2**15, 0), ("u2", 2**15, 2**15)],
)
def test_arrays(dtype, scale, zero):
    samples = (tone(88200) * scale + zero).astype(dtype)
    mono = to_sample_rate(samples, 88200)
    assert (mono.shape, mono.dtype) == ((16000,), np.float32)
    assert_tone(mono)
    assert_tone(to_sample_rate(np.array([samples, samples]).T, 88200)[:, 1])


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros(0), 16000, "no sound"),
        (np.zeros((2, 16000)), 16000, "shape"),
        (np.zeros((9, 2, 2)), 16000, "shape"),
        (np.array([0, np.inf]), 16000, "infinite"),
        (np.array(["a"]), 16000, "integers or floats"),
        (np.zeros(9), 16, "sample rate"),
        (np.zeros(9), None, "sample rate"),
        (np.broadcast_to(0.0, 8000 * 3600 * 7), 8000, "6 hours"),
    ],
)
def test_bad_arrays(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        to_sample_rate(samples, rate)


def test_encoded_wav_clips_and_keeps_16_bits():
    wav = encode_wav(np.array([0, 0.5, -1, 2, 1 / 32768], np.float32))
    samples, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    assert (samples.tolist(), rate) == ([0, 16384, -32768, 32767, 1], 16000)
