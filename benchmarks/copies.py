"""Which edited copies are caught, and what is mistaken for one.

`python -m benchmarks.copies DATA PACKAGES`. It needs SoX and FFmpeg. PACKAGES is a
folder into which the Debian packages listed in docs/accuracy.md were unpacked.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import chain, combinations, groupby, product
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.formats.audio.reading import encode_wav, read_audio
from idiovox.formats.corpora.reading import read_corpus
from idiovox.frontend.copies import copied_pairs, fingerprint_speech, is_copy
from idiovox.model.core import Model, shipped_model
from idiovox.recording import SAMPLE_RATE, Entry, Recording
from idiovox.runtime.stored import pack

READERS, SECONDS = 12, 20  # of the edited copies
RECORDINGS, LEARNERS, HANDS = 120, 40, 20
OFFSET = 77  # samples, so that the frames of a copy fall between those of the original
RAW = f"-f f32le -ar {SAMPLE_RATE} -ac 1"

Edit = Callable[[np.ndarray], np.ndarray]


def piped(command: str, data: bytes) -> bytes:
    return subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout


def sox(effects: str, samples: np.ndarray) -> np.ndarray:
    command = f"sox -R -G -t wav - -t f32 -r {SAMPLE_RATE} - {effects}"
    return np.frombuffer(piped(command, encode_wav(samples)), np.float32)


def ffmpeg(options: str, samples: np.ndarray) -> np.ndarray:
    coded = piped(f"ffmpeg {RAW} -i - {options} -", samples.astype(np.float32).tobytes())
    return np.frombuffer(piped(f"ffmpeg -i - {RAW} -", coded), np.float32)


def mixed(bed: np.ndarray, decibels: float, samples: np.ndarray) -> np.ndarray:
    """With `bed` this far below the speech."""
    bed = np.resize(bed, len(samples))
    return samples + bed * samples.std() / bed.std() * 10 ** (-decibels / 20)


def shuffled(seconds: float, samples: np.ndarray) -> np.ndarray:
    pieces = np.array_split(samples, round(len(samples) / SAMPLE_RATE / seconds))
    return np.concatenate([pieces[n] for n in np.random.default_rng(0).permutation(len(pieces))])


def mono(path: Path) -> np.ndarray:
    return read_audio(path).mean(axis=1)


def in_room(path: Path, samples: np.ndarray) -> np.ndarray:
    return fftconvolve(samples, mono(path))[: len(samples)]


@cache
def model() -> Model:
    return shipped_model()


def analysed(samples: np.ndarray) -> Analysis:
    samples = (samples / np.abs(samples).max()).astype(np.float32)
    recording = Recording(samples=samples, sample_rate=SAMPLE_RATE, transcript="none")
    return model().front_end.analyse(recording)


def edits(data: Path, other: np.ndarray) -> dict[str, Sequence[Edit]]:
    """Each kind of copy, as steps. `other` is other speech of the same reader."""
    opus = partial(ffmpeg, "-c:a libopus -b:a 8k -f ogg")
    mp3 = partial(ffmpeg, "-c:a libmp3lame -b:a 32k -f mp3")
    trim = partial(sox, "norm silence 1 0.02 1% -1 0.1 1%")
    rain = mono(min(data.glob("noises/rain-*.opus")))

    def inside(samples: np.ndarray) -> np.ndarray:
        before, after = np.array_split(other, 2)
        return np.concatenate([before, samples[5 * SAMPLE_RATE : 8 * SAMPLE_RATE], after])

    return {
        "pauses trimmed": [trim],
        "speed 1.01": [partial(sox, "speed 1.01")],
        "tempo 1.05": [partial(sox, "tempo 1.05")],
        "Opus at 8 kbit/s": [opus],
        # The edits from here on had no part in choosing the settings.
        "speed 0.9": [partial(sox, "speed 0.9")],
        "speed 1.1": [partial(sox, "speed 1.1")],
        "FFmpeg's tempo 1.15": [partial(ffmpeg, "-af atempo=1.15 -f wav")],
        "two semitones up": [partial(sox, "pitch 200")],
        "vibrato": [partial(ffmpeg, "-af vibrato=f=1:d=0.5 -f wav")],
        "telephone band and GSM": [
            partial(sox, "sinc 300-3400"),
            partial(ffmpeg, "-ar 8000 -c:a libgsm_ms -f wav"),
        ],
        "compressed and clipped": [partial(sox, "compand 0.01,0.2 -60,-30,0,-5 overdrive 15")],
        "denoised": [partial(ffmpeg, "-af afftdn=nr=20 -f wav")],
        "rain at 5 dB": [partial(mixed, rain, 5)],
        "another voice at 10 dB": [partial(mixed, other[::-1], 10)],
        "a measured hotel room": [
            partial(in_room, data / "rooms/commercial-hotel-room-1-xy-balloon.flac")
        ],
        "pieces of 1 s, shuffled": [partial(shuffled, 1)],
        "3 s inside other speech": [inside],
        "trimmed, tempo 0.95, MP3": [trim, partial(sox, "tempo 0.95"), mp3],
        "speed 0.97, Opus at 8 kbit/s": [partial(sox, "speed 0.97"), opus],
    }


def opening(entry: Entry) -> np.ndarray:
    return mono(Path(entry.recording.name))[: SECONDS * SAMPLE_RATE]


def catch_rates(data: Path, readers: Sequence[Sequence[Entry]]) -> None:
    """The original is aligned with its transcript, and the copy with none."""
    caught: dict[str, list[tuple[bool, bool]]] = {}
    for first, *_, last in readers:
        original, samples = model().front_end.analyse(first.recording), opening(first)
        host = mono(Path(last.recording.name))[-SECONDS * SAMPLE_RATE :]
        for kind, steps in edits(data, host).items():
            copy = analysed(reduce(lambda audio, step: step(audio), steps, samples[OFFSET:]))
            found = is_copy(original, copy), is_copy(original, copy.excerpt(3, 0.5))
            caught.setdefault(kind, []).append(found)
    print(f"| caught, of {len(readers)} | {SECONDS} s | 3 s of it |\n| --- | --- | --- |")
    for kind, answers in caught.items():
        whole, part = np.sum(answers, axis=0)
        print(f"| {kind} | {whole} | {part} |", flush=True)


def false_alarms(title: str, sides: Sequence[Analysis], speakers: Sequence[object]) -> None:
    pairs = np.array([*combinations(range(len(sides)), 2)])
    copied = copied_pairs([fingerprint_speech([each]) for each in sides], pairs)
    same = np.array([speakers[a] == speakers[b] for a, b in pairs])
    print(
        f"{title}: {copied[same].sum()} of {same.sum()} pairs of one speaker, "
        f"{copied[~same].sum()} of {np.sum(~same)} of strangers {pairs[copied][:5].tolist()}",
        flush=True,
    )


def stretches(analysis: Analysis) -> list[Analysis]:
    starts = np.arange(0, len(analysis.energy) / FRAME_RATE - SECONDS, SECONDS)
    return [analysis.crop([(start, start + SECONDS)]) for start in starts]


def telephone_audio(files: Sequence[Path]) -> np.ndarray:
    coded = b"".join(file.read_bytes() for file in files)
    return np.frombuffer(piped(f"ffmpeg -f g722 -i - {RAW} -", coded), np.float32)


def shared_backgrounds(share: Path, readers: Sequence[Sequence[Entry]]) -> None:
    seconds = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
    beat = seconds % 0.4
    beds = {
        "music": telephone_audio([max(share.glob("asterisk/moh/*.g722"))])[30 * SAMPLE_RATE :],
        "drum": np.sin(2 * np.pi * 180 * beat) * np.exp(-beat * 20) + (beat < 0.002),
        "hum": np.sign(np.sin(2 * np.pi * 50 * seconds)),
    }
    entries = [entry for reader in readers for entry in (reader[0], reader[-1])]
    speech, speakers = [opening(each) for each in entries], [each.speaker for each in entries]
    for (name, bed), decibels in product(beds.items(), (10, 0)):
        sides = [analysed(mixed(bed, decibels, samples)) for samples in speech]
        false_alarms(f"one {name} at {decibels} dB", sides, speakers)


def repeated_phrases(share: Path) -> None:
    """A professional's prompts for a telephone menu, dealt out so that like ones are apart."""
    files = sorted(share.glob("asterisk/sounds/it_IT_m_Carlo/*.g722"))
    files = [file for file in files if "beep" not in file.name and "tone" not in file.name]
    sides = [analysed(telephone_audio(files[first::HANDS])) for first in range(HANDS)]
    false_alarms("prompts that repeat phrases", sides, ["Carlo"] * HANDS)


def speed(analyses: Sequence[Analysis]) -> None:
    start = time.process_time()
    fingerprints = [fingerprint_speech([each]) for each in analyses]
    making = (time.process_time() - start) / sum(len(each.energy) for each in analyses)
    arrays: dict[str, np.ndarray] = {}
    pack(fingerprints, arrays)
    size = sum(a.nbytes for a in arrays.values()) / sum(a.speech_seconds for a in analyses)
    print(f"fingerprints: {1000 * making * 140 * FRAME_RATE:.0f} ms for 140 s, {size:.0f} bytes/s")

    tile = np.array([*product(range(len(analyses) // 2), range(len(analyses) // 2, len(analyses)))])
    start = time.process_time()
    copied_pairs(fingerprints, tile)
    print(f"{1e6 * (time.process_time() - start) / len(tile):.0f} µs a trial, over {len(tile)}")

    sides = [analyses[0::2], analyses[1::2]]
    hours = [sum(len(each.energy) for each in side) / FRAME_RATE / 3600 for side in sides]
    pooled = [fingerprint_speech(side) for side in sides]
    start = time.process_time()
    copied = copied_pairs(pooled, np.array([[0, 1]]))[0]
    print(f"{np.round(hours, 1)} hours: {time.process_time() - start:.2f} s, copied: {copied}")


def main(data: Path, share: Path) -> None:
    first, second = (
        {entry.speaker for entry in read_corpus(data / f"librispeech/train-{fold}.csv")}
        for fold in "ab"
    )
    corpus = read_corpus(data / "librispeech/all.csv")  # readers in both lists served the design
    entries = [entry for entry in corpus if entry.speaker not in first & second][:RECORDINGS]
    groups = [list(group) for _, group in groupby(entries, lambda entry: entry.speaker)]
    readers = [group for group in groups if len(group) > 1][:READERS]
    catch_rates(data, readers)
    shared_backgrounds(share, readers[: READERS // 3])
    repeated_phrases(share)
    learners = read_corpus(data / "learners/all.csv")[:LEARNERS]
    sides = [model().front_end.analyse(each.recording) for each in learners]
    false_alarms("learners", sides, [each.speaker for each in learners])

    analyses = [model().front_end.analyse(entry.recording) for entry in entries]
    speakers = [entry.speaker for entry in entries]
    false_alarms("whole recordings", analyses, speakers)
    cut = [stretches(each) for each in analyses]
    owners = [speaker for speaker, parts in zip(speakers, cut, strict=True) for _ in parts]
    false_alarms(f"stretches of {SECONDS} s", [*chain(*cut)], owners)
    speed(analyses)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2], "usr/share"))
