"""The same speech gives the same answer, however it was saved."""

import os
from functools import partial

import numpy as np
import pytest
from sounds import encode, save

import idiovox
from idiovox.formats.audio.reading import read_audio


def changed(change, **options):
    return lambda path, samples: save(path, change(samples), **options)


def coded(suffix, codec, rate, **options):
    return lambda path, samples: encode(path.with_suffix(suffix), samples, codec, rate, **options)


def hiss(like):
    return np.random.default_rng(0).normal(0, 0.003, len(like))


def hum(like):
    return 0.1 * np.sin(2 * np.pi * 50 * np.arange(len(like)) / 16000)


SAME_SAMPLES = {
    "24 bit": partial(save, subtype="PCM_24"),
    "float": partial(save, subtype="FLOAT"),
    "FLAC": partial(save, kind="FLAC"),
    "SPHERE": partial(save, kind="NIST"),
    "both channels": changed(lambda x: np.c_[x, x]),
    "opposite phase": changed(lambda x: np.c_[x, -x]),
    "beside silence": changed(lambda x: np.c_[0 * x, x]),
    "beside hiss": changed(lambda x: np.c_[hiss(x), x]),
    "beside hum": changed(lambda x: np.c_[hum(x), x]),
    "beside a delayed copy": changed(lambda x: np.c_[0.9 * np.roll(x, 77), x]),
}
SAME_SOUND = {
    "22.05 kHz": partial(save, rate=22050),
    "96 kHz": partial(save, rate=96000),
    "60 dB down": changed(lambda x: x / 1000, subtype="FLOAT"),
    "offset": changed(lambda x: x + 0.25),
}
ALTERED = {
    "after silence": changed(lambda x: np.pad(x, (20 * 16000, 0))),
    "8 bit": partial(save, subtype="PCM_U8"),
    "µ-law": partial(save, rate=8000, subtype="ULAW"),
    "MP3": coded(".mp3", "mp3", 22050),
    "video": coded(".mp4", "aac", 16000, video=True),
}


@pytest.fixture(scope="module")
def speech(examples):
    """At half level and rounded to 16 bits, so that a lossless kind holds them exactly."""
    return {
        name: np.rint(read_audio(examples / f"{name}.opus")[:, 0] * 16384) / 32768
        for name in ("anna-2", "beth-1")
    }


@pytest.fixture(scope="module")
def compare(examples, speech, tmp_path_factory):
    def with_anna(saver, name="anna-2", file_name="sound"):
        path = saver(tmp_path_factory.mktemp("kind") / file_name, speech[name])
        transcript = examples / f"{name}.txt"
        return idiovox.compare(examples / "anna-1.opus", str(path), transcript_b=transcript)

    return with_anna


@pytest.fixture(scope="module")
def clean(compare):
    return compare(save)


@pytest.mark.parametrize("kind", SAME_SAMPLES)
def test_the_same_samples_give_the_same_numbers(compare, clean, kind):
    assert compare(SAME_SAMPLES[kind]).log10_lr == clean.log10_lr


@pytest.mark.parametrize("kind", SAME_SOUND)
def test_the_same_sound_gives_nearly_the_same(compare, clean, kind):
    assert compare(SAME_SOUND[kind]).log10_lr == pytest.approx(clean.log10_lr, abs=0.3)


@pytest.mark.parametrize("kind", ALTERED)
def test_altered_kinds_do_not_mislead(compare, kind):
    same, other = (compare(ALTERED[kind], name) for name in ("anna-2", "beth-1"))
    assert same.log10_lr["overall"] > 0 > other.log10_lr["overall"]


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids some of these names")
@pytest.mark.parametrize("name", ["-take 1: é 100%d.mp3", "a@b", "call@channel=2"])
def test_any_file_name(compare, clean, name):
    assert compare(partial(save, kind="FLAC"), file_name=name).log10_lr == clean.log10_lr


def test_a_file_cut_short_is_told_of_again_from_the_cache(compare):
    def cut(path, samples):
        path.write_bytes(save(path, samples).read_bytes()[: 20 * 32000])
        return path

    for _ in range(2):
        assert any("cut short or damaged, as it holds 20.0 s" in w for w in compare(cut).warnings)
