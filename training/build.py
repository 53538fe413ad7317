"""Build the shipped model from the corpora: `python -m training.build DATA WORK -o MODEL`."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.speaker_network import SpeakerNetwork
from idiovox.model.core import SHIPPED_MODEL
from idiovox.model.fitting.training import train_model
from idiovox.model.sides import load_sides
from idiovox.recipes import Recipe, load_recipe
from training.aligner import train_aligner
from training.augmentation import make_copies
from training.corpora import training_entries
from training.speaker_network.spectra import training_speakers

POPULATION = (
    "adults reading aloud: English audiobooks (LibriSpeech), and sentences in many languages on "
    "their own microphones (Common Voice); for word habits, people in English meetings (AMI); "
    "it may not be the population of your case"
)


def shipped_recipe() -> Recipe:
    """Two folds leave several readers of each shared condition in each, as impostors."""
    return replace(load_recipe("default"), folds=2, held_out=1200)


def trained_front_end(data: Path, work: Path, name: str = "all") -> FrontEnd:
    """`name` is the aligner's list of readers. Each network is kept in `work` once trained."""
    aligner, network = work / f"aligner-{name}.onnx", work / "speaker-network.onnx"
    if not aligner.exists():
        copies = make_copies(data, work / "copies")
        aligner.write_bytes(train_aligner(data, copies, work / "labels", name))
    if not network.exists():
        from training.speaker_network.fitting import train_speaker_network  # it needs torch

        network.write_bytes(train_speaker_network(data, work / "speaker-network"))
    embedder = SpeakerNetwork(np.fromfile(network, np.uint8), tuple(training_speakers(data)))
    return FrontEnd(np.fromfile(aligner, np.uint8), embedders=(embedder,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the corpora, rooms and noises")
    parser.add_argument("work", type=Path, help="for copies, labels and the networks; about 12 GB")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_MODEL)
    options = parser.parse_args()
    front_end = trained_front_end(options.data, options.work)
    pools = load_sides(training_entries(options.data, options.work), front_end)
    model = train_model(*pools, shipped_recipe(), front_end, POPULATION)
    model.save(options.output)
    options.output.chmod(0o644)  # its speakers are public
    print(model.validation.figures())


if __name__ == "__main__":
    main()
