"""One side of `benchmarks.speed`: analyse files, and print the words and the time once loaded."""

import csv
import json
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from idiovox.formats.audio.reading import read_audio
from idiovox.model.core import shipped_model
from idiovox.recording import SAMPLE_RATE, Passage, Recording

Analyser = Callable[[Path], list[str]]


def idiovox(mode: str, corpus: Path, first: Path) -> Analyser:

    model = shipped_model()
    # Networks, kernels and the dictionary load on first use.
    opening = (Passage(" ".join(first.with_suffix(".txt").read_text().split()[:5])),)
    clip = read_audio(first)[: 3 * SAMPLE_RATE]
    model.analyse(Recording(None, clip, SAMPLE_RATE, opening if mode == "auto" else mode))
    return lambda path: model.analyse(Recording(path, transcript=mode)).words.tolist()


def pocketsphinx(mode: str, corpus: Path, first: Path) -> Analyser:
    """Words, then states, for each utterance, whose span it is given; and Praat's pitch."""
    import av  # noqa: F401
    import parselmouth
    from pocketsphinx import Decoder

    # The second pass fails on a lattice's best path.
    decoder = Decoder(bestpath=False, loglevel="FATAL", **({"lm": None} if mode == "auto" else {}))
    with (corpus / "utterances.csv").open() as file:
        utterances = list(csv.DictReader(file))

    def decode(audio: bytes) -> None:
        decoder.start_utt()
        decoder.process_raw(audio, full_utt=True)
        decoder.end_utt()

    def analyse(path: Path) -> list[str]:
        samples, words = read_audio(path)[:, 0], []
        parselmouth.Sound(samples.astype(float), SAMPLE_RATE).to_pitch(0.01)
        pcm = (samples.clip(-1, 1) * 32767).astype(np.int16)
        lines = path.with_suffix(".txt").read_text().lower().splitlines()
        for line, row in zip(lines, (u for u in utterances if u["id"] == path.stem), strict=True):
            start, end = (round(float(row[edge]) * SAMPLE_RATE) for edge in ("start", "end"))
            if mode == "auto":  # one unknown word would fail the line
                decoder.set_align_text(" ".join(filter(decoder.lookup_word, line.split())))
            else:
                decoder.activate_search()
            decode(pcm[start:end].tobytes())
            words += re.sub(r"\(\d\)", "", decoder.hyp().hypstr if decoder.hyp() else "").split()
            with suppress(RuntimeError):  # the search reached no final state
                decoder.set_alignment()
                decode(pcm[start:end].tobytes())
                decoder.get_alignment()
        return words

    return analyse


if __name__ == "__main__":
    tool, mode, corpus, *files = sys.argv[1:]
    load = {"idiovox": idiovox, "pocketsphinx": pocketsphinx}[tool]
    analyse = load(mode, Path(corpus), Path(files[0]))
    loaded = time.process_time()
    words = [analyse(Path(file)) for file in files]
    print(json.dumps({"cpu": time.process_time() - loaded, "words": words}))
