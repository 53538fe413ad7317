"""Resemblyzer beside us: `python -m benchmarks.peer DATA WORK`. Needs `pip install resemblyzer`."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.conditions import BY_SCRIPT, FOLDS, evaluation_entries
from benchmarks.protocol import Case, Protocol, print_figures
from idiovox.api.fuse import fuse
from idiovox.formats.audio.reading import read_audio
from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.scores.table import ScoreTable
from idiovox.metrics import bootstrap, cllr, eer
from idiovox.recording import Entry
from idiovox.runtime.files import atomic_write
from idiovox.runtime.progress import with_progress
from idiovox.scorers.normalise import cohort_moments, t_norm, z_norm
from idiovox.scorers.wccn import Wccn, unit
from idiovox.studies.evaluation import labels_of, speakers_of
from idiovox.systems.cosine import CosineSettings

OTHER_FOLD = dict(zip(FOLDS, reversed(FOLDS), strict=True))
ALIKE = {name: (name, name) for name in ("clean", *BY_SCRIPT)}
PAIRINGS = ALIKE | {f"clean against {name}": ("clean", name) for name in BY_SCRIPT}

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
ByFold = Mapping[str, np.ndarray]


@cache
def _encoder() -> Any:
    from resemblyzer import VoiceEncoder

    return VoiceEncoder("cpu", verbose=False)


def embedding(entry: Entry, folder: Path) -> np.ndarray:
    """Resemblyzer's own preprocessing and defaults, kept in `folder`."""
    if not (path := folder / f"{entry.id}.npy").exists():
        from resemblyzer import preprocess_wav

        samples = read_audio(Path(entry.recording.name))[:, 0]
        with atomic_write(path) as file:
            np.save(file, _encoder().embed_utterance(preprocess_wav(samples)))
    return np.load(path)


@cache
def _embeddings(protocol: Protocol, condition: str) -> dict[str, np.ndarray]:
    entries = evaluation_entries(protocol.data, protocol.work, condition)
    folder = protocol.work / "resemblyzer" / condition
    return {e.id: embedding(e, folder) for e in with_progress(entries, "Embedding", len(entries))}


def cosines(enrolments: np.ndarray, tests: np.ndarray) -> np.ndarray:
    return unit(enrolments) @ unit(tests).T


def whitened_cosine(protocol: Protocol, fold: str, conditions: Sequence[str]) -> Scorer:
    """Our cosine system's defaults, learned from the other fold's readers in these conditions.

    They are all in this fold's training list.
    """
    entries = read_corpus(protocol.data / f"librispeech/eval-{OTHER_FOLD[fold]}.csv")
    rows = [(entry, condition) for entry in entries for condition in dict.fromkeys(conditions)]
    vectors = np.array([_embeddings(protocol, condition)[entry.id] for entry, condition in rows])
    wccn = Wccn.fit(
        vectors,
        np.array([entry.speaker for entry, _ in rows]),
        rank=CosineSettings.rank,
        shrinkage=CosineSettings.shrinkage,
        scaling=CosineSettings.scaling,
    )

    def whitened(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return cosines(wccn.apply(first), wccn.apply(second))

    def moments(side: np.ndarray) -> np.ndarray:
        return cohort_moments(np.sort(whitened(side, vectors))[:, -CosineSettings.closest :])

    def normalised(enrolments: np.ndarray, tests: np.ndarray) -> np.ndarray:
        raw = whitened(enrolments, tests)
        return (z_norm(raw, moments(enrolments)) + t_norm(raw, moments(tests))) / 2

    return normalised


def peer_scores(protocol: Protocol, fold: str, pairing: Sequence[str], score: Scorer) -> np.ndarray:
    first, second = (_embeddings(protocol, condition) for condition in pairing)
    row = {name: index for index, name in enumerate(first)}
    table = score(*(np.array([side[name] for name in row]) for side in (first, second)))
    return np.array([table[row[t.enroll], row[t.test]] for t in protocol.trials(folds=fold)], float)


def fused(protocol: Protocol, **systems: ByFold) -> np.ndarray:
    """Each fold's ratios from `fuse`, learned on the other fold. A keyword names a column."""

    def tables(fold: str) -> list[ScoreTable]:
        trials = protocol.trials(folds=fold)
        names = [trial.enroll for trial in trials], [trial.test for trial in trials]
        return [ScoreTable(*names, {column: own[fold]}) for column, own in systems.items()]

    found = [
        fuse(
            tables(fold),
            train=tables(other),
            trials=protocol.data / f"librispeech/trials-{other}.txt",
        )
        for fold, other in OTHER_FOLD.items()
    ]
    return np.concatenate([table.columns["llr_overall"] for table in found])


def compare(protocol: Protocol, title: str, pairing: Sequence[str]) -> None:
    trials = protocol.trials()
    shipped = {fold: peer_scores(protocol, fold, pairing, cosines) for fold in FOLDS}
    whitened = {
        fold: peer_scores(protocol, fold, pairing, whitened_cosine(protocol, fold, pairing))
        for fold in FOLDS
    }
    overall = protocol.ratios(*map(Case, pairing))["overall"]
    ours = dict(zip(FOLDS, np.split(overall, [len(shipped[FOLDS[0]])]), strict=True))
    peers = {"as shipped": shipped, "whitened": whitened}
    alone = {name: fused(protocol, score=each) for name, each in peers.items()}
    together = {name: fused(protocol, score=each, llr_overall=ours) for name, each in peers.items()}
    rows = {f"Resemblyzer, {name}": llrs for name, llrs in alone.items()}
    # Fusing us alone shows what it costs to calibrate again on so few trials.
    rows |= {"idiovox": overall, "idiovox, through fuse": fused(protocol, llr_overall=ours)}
    print_figures(title, rows | {f"idiovox + {n}": llrs for n, llrs in together.items()}, trials)

    labels, speakers = labels_of(trials), speakers_of(trials)
    print()
    for name, llrs in together.items():
        gains = bootstrap(llrs, labels, speakers, baseline=alone[name])
        eers, cllrs = (
            [figure(llrs, labels) - figure(alone[name], labels), *gains[figure.__name__]]
            for figure in (eer, cllr)
        )
        print(
            f"- Adding idiovox to Resemblyzer, {name}:",
            "EER {:+.1f} points ({:+.1f} to {:+.1f}),".format(*(100 * each for each in eers)),
            "Cllr {:+.2f} ({:+.2f} to {:+.2f})".format(*cllrs),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps embeddings, distorted audio and models")
    options = parser.parse_args()
    protocol = Protocol(options.data, options.work)
    for title, pairing in PAIRINGS.items():
        compare(protocol, title, pairing)


if __name__ == "__main__":
    main()
