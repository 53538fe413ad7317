"""Build the shipped model from the corpora: `python -m training.build DATA WORK -o MODEL`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from idiovox.formats.corpora.reading import read_corpus, write_manifest
from idiovox.frontend.pipeline import FrontEnd
from idiovox.model.core import DEFAULT_MODEL, Model
from idiovox.model.fitting.training import train_model
from idiovox.model.sides import load_sides
from idiovox.recipes import load_recipe
from idiovox.recording import Entry
from training.aligner import train_aligner
from training.copies import make_copies

POPULATION = (
    "adults reading English audiobooks (LibriSpeech), and for word habits, people in English "
    "meetings (AMI); it may not be the population of your case"
)


def training_entries(data: Path, work: Path, name: str = "all") -> list[Entry]:
    """One list of readers with their distorted copies, the clips, and the same list of AMI."""
    readers = read_corpus(data / f"librispeech/{name}.csv")
    left_out = {entry.speaker for entry in read_corpus(data / "librispeech/all.csv")}
    left_out -= {entry.speaker for entry in readers}
    rows = [row for row in make_copies(data, work / "copies") if row["speaker"] not in left_out]
    write_manifest(manifest := work / f"copies-{name}.csv", rows)
    return readers + read_corpus(manifest) + read_corpus(data / f"ami-words/{name}.csv")


def trained_front_end(data: Path, work: Path, name: str = "all") -> FrontEnd:
    if not (path := work / f"aligner-{name}.onnx").exists():
        copies = make_copies(data, work / "copies")
        path.write_bytes(train_aligner(data, copies, work / "labels", name))
    return FrontEnd(np.fromfile(path, np.uint8))


def build(entries: Sequence[Entry], front_end: FrontEnd, recipe: str = "default") -> Model:
    return train_model(*load_sides(entries, front_end), load_recipe(recipe), front_end, POPULATION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="holds librispeech, librispeech-clips and ami-words"
    )
    parser.add_argument("work", type=Path, help="for copies, labels and the aligner; about 6 GB")
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT_MODEL)
    options = parser.parse_args()
    data, work = options.data, options.work
    model = build(training_entries(data, work), trained_front_end(data, work))
    model.save(options.output)
    options.output.chmod(0o644)  # its speakers are public
    print(model.validation.figures())


if __name__ == "__main__":
    main()
