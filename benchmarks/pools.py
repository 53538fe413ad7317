"""Pooled recordings: `python -m benchmarks.pools DATA WORK`. Fold a's model hears no transcript."""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.protocol import Protocol
from idiovox.analysis import Analysis
from idiovox.formats.audio.reading import read_audio
from idiovox.formats.corpora.reading import read_corpus
from idiovox.model.core import Model
from idiovox.model.speaker import Speaker
from idiovox.recording import SAMPLE_RATE, Entry, Recording

SECONDS = 18


def pieces(model: Model, entry: Entry, count: int) -> list[Analysis]:
    samples = read_audio(Path(entry.recording.name))[: SECONDS * SAMPLE_RATE, 0]
    files = (Recording(None, each, SAMPLE_RATE, "none") for each in np.array_split(samples, count))
    return [model.front_end.analyse(each) for each in files]


def log10_ratio(model: Model, known: Speaker, questioned: Speaker) -> float:
    (llr,) = model.weigh_trials([known, questioned], np.array([[0, 1]])).llrs["overall"]
    return float(np.nan_to_num(llr) / np.log(10))


def main(protocol: Protocol) -> None:
    model, readers = protocol.model("a"), defaultdict(list)
    for entry in read_corpus(protocol.data / "librispeech/eval-a.csv"):
        readers[entry.sex, entry.speaker].append(entry)
    readers = {key: own[:3] for key, own in sorted(readers.items()) if len(own) > 1}
    clips = {key: [pieces(model, each, 1)[0] for each in own] for key, own in readers.items()}

    changes, refused, named, supported = [], [], [], []
    for key, (first, second, *_) in clips.items():
        split = model.speaker(pieces(model, readers[key][0], 3), vouch=True)
        whole, test = model.speaker([first]), model.speaker([second])
        changes.append(log10_ratio(model, split, test) - log10_ratio(model, whole, test))
        refused += [bool(split.odd), bool(model.speaker(clips[key], vouch=True).odd)]
    for one, other in combinations(clips, 2):
        if one[0] == other[0] and list(clips).index(other) - list(clips).index(one) <= 2:
            mixed = model.speaker([*clips[one][:2], clips[other][0]], vouch=True)
            named.append(mixed.odd == (2,))
            supported.append(log10_ratio(model, mixed, model.speaker([clips[other][1]])) > 0.3)
    print(f"Three files for one move log10 by {np.mean(changes):+.2f} ± {np.std(changes):.2f}.")
    print(f"True pools refused: {sum(refused)} of {len(refused)}.")
    print(f"Mixed pools: {sum(named)} of {len(named)} name the stranger, who gets a ratio above 2")
    print(f"in {sum(supported)} when the pool is vouched for.")


if __name__ == "__main__":
    main(Protocol(Path(sys.argv[1]), Path(sys.argv[2])))
