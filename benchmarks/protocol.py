"""The protocol: two folds with no speaker in common, each scored by its own model, then pooled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from benchmarks.conditions import FOLDS, evaluation_entries
from idiovox.analysis import Analysis
from idiovox.errors import InputError
from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.scores.trials import read_trials
from idiovox.model.core import Model, shipped_model
from idiovox.model.fitting.training import train_model
from idiovox.model.sides import load_sides
from idiovox.model.speaker import Speaker
from idiovox.recipes import load_recipe
from idiovox.recording import Entry, Passage, Recording, TranscriptChoice, Trial
from idiovox.runtime.jobs import run_all
from idiovox.studies.evaluation import evaluate
from training.build import POPULATION, shipped_recipe, trained_front_end
from training.corpora import training_entries

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Case:
    """What one side of every trial is like."""

    condition: str = "clean"
    transcript: TranscriptChoice | None = None  # None keeps the true one
    span: tuple[float, float] | None = None
    text: Literal["own", "half", "another's"] = "own"  # of the true transcripts


@dataclass(frozen=True)
class Protocol:
    data: Path
    work: Path
    # `plain` and `paper` learn from the bare lists. `unheard` has an aligner for each fold.
    variant: str = "model"
    folds: tuple[str, ...] = FOLDS

    def trials(self, corpus: str = "librispeech", folds: Iterable[str] = ()) -> list[Trial]:
        files = (self.data / f"{corpus}/trials-{fold}.txt" for fold in folds or self.folds)
        return [trial for file in files for trial in read_trials(file)]

    def model(self, fold: str) -> Model:
        path, name = self.work / f"{self.variant}-{fold}.safetensors", f"train-{fold}"
        if not path.exists():
            if self.variant in ("model", "unheard"):
                entries, recipe = training_entries(self.data, self.work, name), shipped_recipe()
            else:
                entries = read_corpus(self.data / f"librispeech/{name}.csv")
                recipe = load_recipe("paper" if self.variant == "paper" else "default")
            front_end = shipped_model().front_end
            if self.variant == "unheard":
                front_end = trained_front_end(self.data, self.work, name)
            train_model(*load_sides(entries, front_end), recipe, front_end, POPULATION).save(path)
        return _load(path)

    def ratios(self, enrolment: Case, test: Case | None = None, cautious: bool = True) -> Columns:
        """Natural-log likelihood ratios for `trials()`."""
        found = []
        for fold in self.folds:
            sides = (_speakers(self, fold, case) for case in (enrolment, test or enrolment))
            found.append(score(self.model(fold), self.trials(folds=fold), *sides, cautious))
        return pooled(found)


def fold_entries(data: Path, work: Path, condition: str, fold: str) -> list[Entry]:
    ids = {entry.id for entry in read_corpus(data / f"librispeech/eval-{fold}.csv")}
    return [entry for entry in evaluation_entries(data, work, condition) if entry.id in ids]


def named_in(trials: Sequence[Trial], entries: Sequence[Entry]) -> list[Entry]:
    names = {name for trial in trials for name in (trial.enroll, trial.test)}
    return [entry for entry in entries if entry.id in names]


def score(
    model: Model,
    trials: Sequence[Trial],
    enrolments: Mapping[str, Speaker],
    tests: Mapping[str, Speaker],
    cautious: bool = True,
) -> Columns:
    first = {name: index for index, name in enumerate(enrolments)}
    second = {name: index for index, name in enumerate(tests, len(first))}
    pairs = np.array([(first[trial.enroll], second[trial.test]) for trial in trials])
    scored = model.trials([*enrolments.values(), *tests.values()], pairs)
    return model.log_ratios(scored, cautious=cautious)


def pooled(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def speakers_of(
    model: Model, entries: Sequence[Entry], span: tuple[float, float] | None = None
) -> dict[str, Speaker]:
    speakers = run_all(_speaker, [(model, each.recording, span) for each in entries], "Profiling")
    return {entry.id: speaker for entry, speaker in zip(entries, speakers, strict=True)}


def _speaker(model: Model, recording: Recording, span: tuple[float, float] | None) -> Speaker:
    try:
        analysis = (
            model.front_end.analyse(recording).crop([span]) if span else model.analyse(recording)
        )
    except InputError:  # a reader mistaken for two abstains, as in `idiovox score`
        analysis = Analysis.of_words([])
    return model.speaker([analysis])


@cache
def _load(path: Path) -> Model:
    return Model.load(path)


@cache
def _speakers(protocol: Protocol, fold: str, case: Case) -> dict[str, Speaker]:
    entries = fold_entries(protocol.data, protocol.work, case.condition, fold)
    texts = [_transcript(case, entries, index) for index in range(len(entries))]
    entries = [
        replace(entry, recording=replace(entry.recording, transcript=text))
        for entry, text in zip(entries, texts, strict=True)
    ]
    return speakers_of(protocol.model(fold), entries, case.span)


def _transcript(case: Case, entries: Sequence[Entry], index: int) -> TranscriptChoice:
    if case.text == "own":
        return case.transcript or entries[index].recording.transcript
    source = entries[index if case.text == "half" else index - len(entries) // 2].recording
    words = Path(source.name).with_suffix(".txt").read_text().split()
    return (Passage(" ".join(words[: len(words) // 2] if case.text == "half" else words)),)


def print_figures(title: str, rows: Mapping[str, np.ndarray], trials: Sequence[Trial]) -> None:
    print(f"\n| {title} | EER % | Cllr | min Cllr | impostors ≥ 100 | abstains |")
    print("| --- " * 6 + "|")
    for name, each in evaluate(rows, trials).items():
        (low, high), (least, most) = (each["intervals"][figure] for figure in ("eer", "cllr"))
        print(
            f"| {name} | {100 * each['eer']:.1f} ({100 * low:.1f}–{100 * high:.1f}) "
            f"| {each['cllr']:.2f} ({least:.2f}–{most:.2f}) | {each['min_cllr']:.2f} "
            f"| {each['impostors_at_100']:.2%} | {each['abstentions']:.0%} |",
            flush=True,
        )
