"""CAM++ beside us, and added to us.

    python -m benchmarks.peer DATA WORK CAMPPLUS.onnx [ROW...] [--folds a b]

To test one fold, `adapt --embedding` runs on the other fold's model and evaluation readers, laid
out as LibriSpeech unpacks. What it learned is then added to the tested fold's model. So neither
that model nor the network's calibration has heard a tested speaker.
"""

import argparse
import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from benchmarks import circumstances, strangers
from benchmarks.conditions import FOLDS
from benchmarks.protocol import Protocol, fold_entries, named_in, speakers_of
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend.acoustic.fbank import fbank
from idiovox.frontend.acoustic.spectrum import HOP, WINDOW
from idiovox.frontend.embedders import NetworkEmbedder
from idiovox.frontend.published_network import open_network
from idiovox.inputs import as_entries
from idiovox.metrics import cllr, eer
from idiovox.model.core import Model
from idiovox.model.fitting.added_network import SYSTEM, choose_sessions, fit_network
from idiovox.recording import SAMPLE_RATE, Entry, Recording, Selection, Trial
from idiovox.runtime.checksums import checksum
from idiovox.runtime.files import atomic_write
from idiovox.scorers.normalise import cohort_moments
from idiovox.scorers.wccn import Wccn, unit
from idiovox.systems.base import pooled_vector
from idiovox.systems.cosine import CosineSettings
from training.excerpts import line_spans

OTHER_FOLD = dict(zip(FOLDS, reversed(FOLDS), strict=True))
CONVENTION = "3d-speaker"
STARTS = (10, 30, 50)  # of the short stretches, which are pooled for more trials
CUT = {"5 s": 5, "10 s": 10}
WHOLE = {"whole": "clean", "phone": "phone", "mcadams": "mcadams", "shifted": "shifted"}
KINDS = {"shifted by SoX": "shifted", "rooms": "rooms"}  # of `circumstances`
ROWS = (*CUT, *WHOLE, *KINDS, "volunteers")
SHARED = ("lowered", "raised", "drum beat", "learners")
GROUPS = 8  # of speakers; a trial's back end learns from those that hold neither of its speakers


class Scores(NamedTuple):
    """Of one row's trials."""

    is_target: np.ndarray
    shipped: np.ndarray  # CAM++'s cosines
    normalised: np.ndarray  # after WCCN and S-norm
    ours: np.ndarray  # log ratios
    together: np.ndarray


@dataclass(frozen=True)
class Peer:
    protocol: Protocol
    network: Path

    @property
    def folder(self) -> Path:
        return self.protocol.work / "peer"

    def recordings(self, row: str, fold: str) -> Iterator[list[Entry]]:
        """One list for each pass through the row's trials."""
        data, work = self.protocol.data, self.protocol.work
        if row in CUT:
            for start in STARTS:
                selection = Selection(spans=((start, start + CUT[row]),))
                yield [
                    replace(entry, recording=replace(entry.recording, selection=selection))
                    for entry in fold_entries(data, work, "clean", fold)
                ]
        elif row in WHOLE:
            yield fold_entries(data, work, WHOLE[row], fold)
        elif row == "volunteers":
            yield as_entries(data / f"volunteers/eval-{fold}.csv", "none")
        else:
            entries = circumstances.entries(data, work, KINDS[row])
            own = named_in(self.protocol.trials(folds=fold), entries)
            yield as_entries(own, "none" if row == "rooms" else None)

    def one_pass(self, recording: Recording) -> np.ndarray:
        """CAM++ as 3D-Speaker runs it: on all of the audio at once, pauses included."""
        digest, spans = checksum(self.network), recording.selection.spans
        name = f"{checksum(recording.path)} {recording.selection.spelled}.npy"
        if not (path := self.folder / digest[:16] / name).exists():
            samples = read_audio(recording.path)[:, 0]
            if spans:
                ((start, end),) = spans
                samples = samples[start * SAMPLE_RATE : end * SAMPLE_RATE]
            network = open_network(self.network, digest)
            frames = np.arange(1 + (len(samples) - WINDOW) // HOP)
            with atomic_write(path) as file:
                np.save(file, network.embed(fbank(samples, frames, CONVENTION, network.bands)))
        return np.load(path)

    def scores(self, row: str, fold: str) -> Iterator[Scores]:
        base, model = self.protocol.model(fold), with_network(self, fold)
        trials = self.protocol.trials("volunteers" if row == "volunteers" else "librispeech", fold)
        for entries in self.recordings(row, fold):
            pairs = _pairs(trials, entries)
            scored = model.trials(list(speakers_of(model, entries).values()), pairs)
            recordings = [entry.recording for entry in entries]
            # One pass through minutes of audio takes long, as its cost grows with their square.
            if row in WHOLE:
                vectors = unit(np.array([_mean_of_windows(model, each) for each in recordings]))
            else:
                vectors = unit(np.array([self.one_pass(each) for each in recordings]))
            yield Scores(
                np.array([trial.is_target for trial in trials]),
                vectors[pairs].prod(axis=1).sum(axis=1),
                normalised_cosines(vectors, [entry.speaker for entry in entries], pairs),
                base.log_ratios(scored)["overall"],
                model.log_ratios(scored)["overall"],
            )


def _pairs(trials: Sequence[Trial], entries: Sequence[Entry]) -> np.ndarray:
    numbers = {entry.id: number for number, entry in enumerate(entries)}
    return np.array([(numbers[trial.enroll], numbers[trial.test]) for trial in trials])


def _mean_of_windows(model: Model, recording: Recording) -> np.ndarray:
    features = model.systems[SYSTEM].features
    return pooled_vector(features, [model.front_end.analyse(recording)])


def normalised_cosines(
    vectors: np.ndarray, speakers: Sequence[str], pairs: np.ndarray
) -> np.ndarray:
    """Our cosine system's defaults, learned from other speakers in the very same condition."""
    numbers = np.unique(speakers, return_inverse=True)[1]
    groups, scores = numbers % GROUPS, np.zeros(len(pairs))
    for tested in np.unique(groups[pairs], axis=0):
        rows, others = (groups[pairs] == tested).all(axis=1), ~np.isin(groups, tested)
        wccn = Wccn.fit(
            vectors[others],
            numbers[others],
            rank=CosineSettings.rank,
            shrinkage=CosineSettings.shrinkage,
            scaling=CosineSettings.scaling,
        )
        directions = unit(wccn.apply(vectors))
        sides = directions[pairs[rows]]
        closest = np.sort(sides @ directions[others].T)[..., -CosineSettings.closest :]
        means, spreads = np.moveaxis(cohort_moments(closest), -1, 0)
        cosines = sides.prod(axis=1).sum(axis=1, keepdims=True)
        scores[rows] = ((cosines - means) / spreads).mean(axis=1)
    return scores


@cache
def with_network(peer: Peer, fold: str) -> Model:
    """The fold's model, with CAM++ as `adapt` calibrated it on the other fold."""
    other = OTHER_FOLD[fold]
    base = peer.protocol.model(other)
    digest = checksum(peer.protocol.work / f"model-{other}.safetensors")
    if not (path := peer.folder / f"added-{other}-{digest[:16]}.pickle").exists():
        corpus = librispeech_tree(peer.protocol, other, peer.folder / f"readers-{other}")
        start = time.perf_counter()
        embedder = NetworkEmbedder.of(SYSTEM, str(peer.network.absolute()), "", CONVENTION)
        added = fit_network(base, embedder, choose_sessions(base, as_entries(corpus), print))
        path.write_bytes(pickle.dumps(added))
        print(f"Adapting on fold {other} took {time.perf_counter() - start:.0f} s.\n", flush=True)
    return pickle.loads(path.read_bytes()).added_to(peer.protocol.model(fold))


def librispeech_tree(protocol: Protocol, fold: str, folder: Path) -> Path:
    """The fold's evaluation readers, with a file for each utterance as in LibriSpeech itself."""
    spans = line_spans(protocol.data)
    for entry in fold_entries(protocol.data, protocol.work, "clean", fold):
        chapter, source = folder / entry.speaker / entry.session, Path(entry.recording.name)
        if (transcript := chapter / f"{entry.id}.trans.txt").exists():
            continue
        chapter.mkdir(parents=True, exist_ok=True)
        samples, texts = read_audio(source)[:, 0], source.with_suffix(".txt").read_text()
        lines = []
        for number, (span, text) in enumerate(
            zip(spans[entry.id], texts.splitlines(), strict=True)
        ):
            name, (start, end) = f"{entry.id}-{number:04}", (int(t * SAMPLE_RATE) for t in span)
            soundfile.write(chapter / f"{name}.flac", samples[start:end], SAMPLE_RATE)
            lines.append(f"{name} {text.upper()}\n")
        transcript.write_text("".join(lines))
    return folder


def print_row(peer: Peer, row: str) -> None:
    parts = [each for fold in peer.protocol.folds for each in peer.scores(row, fold)]
    found = Scores(*map(np.concatenate, zip(*parts, strict=True)))
    is_target, *columns = found
    scored = ~np.isnan(found.together)
    cells = [
        row,
        *(f"{100 * eer(each, is_target):.2f}" for each in columns),
        *(f"{cllr(each, is_target):.2f}" for each in (found.ours, found.together)),
        f"{np.mean(found.together[~is_target] >= np.log(100)):.2%}",
        f"{1 - scored.mean():.1%}",
        " / ".join(
            f"{100 * eer(each[scored], is_target[scored]):.2f}"
            for each in (found.shipped, found.together)
        ),
        f"{is_target.sum():,} / {(~is_target).sum():,}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps embeddings, distorted audio and models")
    parser.add_argument("network", type=Path, help="CAM++, with 3D-Speaker's interface")
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS + SHARED)}; by default, all")
    parser.add_argument("--folds", nargs="+", choices=FOLDS, default=FOLDS, help="to test")
    options = parser.parse_args()
    peer = Peer(Protocol(options.data, options.work, folds=tuple(options.folds)), options.network)
    if unknown := set(options.rows) - {*ROWS, *SHARED}:
        parser.error(f"there is no row {unknown.pop()}")
    chosen = options.rows or ROWS + SHARED
    for fold in options.folds:
        with_network(peer, fold)
    print(
        "| recordings | EER %: CAM++ as shipped | with WCCN and S-norm | idiovox | idiovox + CAM++ "
        "| Cllr: idiovox | + CAM++ | its impostors ≥ 100 | abstains "
        "| EER % of the rest: CAM++ / idiovox + CAM++ | targets / impostors |"
    )
    print("| --- " * 11 + "|")
    for row in (row for row in chosen if row in ROWS):
        print_row(peer, row)
    print("\nStrangers in like circumstances, with CAM++ added:\n")
    strangers.print_heading()
    for kind in (kind for kind in chosen if kind in SHARED):
        strangers.print_kind(peer.protocol, lambda fold, _: with_network(peer, fold), kind)


if __name__ == "__main__":
    main()
