"""Fits the table of English phone sequences: `python -m training.phonotactics ../shared/data`.

It learns from fold a's training transcripts, with as much of the meetings as of the readings.
"""

import sys
from pathlib import Path

import numpy as np

from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.transcripts.reading import is_transcript, read_transcript
from idiovox.frontend.text.lexicon import pronunciations
from idiovox.frontend.text.normalisation import spoken_words
from idiovox.frontend.text.phonotactics import ORDER, TABLES, sequence_codes
from idiovox.phones import PHONES
from idiovox.runtime.arrays import Arrays, encode_arrays

MIN_COUNT = 2
SMOOTHING = 0.3  # added to each count that chance would give


def phones_of(manifest: Path) -> np.ndarray:
    paths = [Path(entry.recording.name) for entry in read_corpus(manifest)]
    texts = (read_transcript(p if is_transcript(p) else p.with_suffix(".txt")) for p in paths)
    words = [word for text in texts for passage in text for word in spoken_words(passage.text)]
    ways = {word: pronunciations(word) for word in set(words)}
    return np.array([phone for word in words if ways[word] for phone in ways[word][0]])


def fit(phones: np.ndarray) -> Arrays:
    codes, counts = np.unique(sequence_codes(phones), return_counts=True)
    codes, counts = codes[counts >= MIN_COUNT], counts[counts >= MIN_COUNT]
    members = codes[:, None] // len(PHONES) ** np.arange(ORDER) % len(PHONES)
    by_chance = len(phones) * (np.bincount(phones) / len(phones))[members].prod(axis=1)
    weights = np.log1p(counts / (by_chance + SMOOTHING))
    return {"codes": codes, "weights": weights.astype(np.float16)}


if __name__ == "__main__":
    read, said = (
        phones_of(Path(sys.argv[1], name, "train-a.csv")) for name in ("librispeech", "ami-words")
    )
    TABLES.write_bytes(encode_arrays(fit(np.concatenate([read, said[: len(read)]]))))
