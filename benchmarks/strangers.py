"""Strangers in like circumstances, and true pairs in unlike ones.

    python -m benchmarks.strangers DATA WORK [KIND...] [--model FILE]

Each fold's systems learn without shifted copies, rooms and learners, and for each kind they are
calibrated without the conditions that resemble it. `--model` scores one finished model instead.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks import circumstances
from benchmarks.conditions import FOLDS
from benchmarks.protocol import Protocol, named_in, score, speakers_of
from idiovox.formats.audio.reading import read_audio
from idiovox.formats.corpora.reading import read_corpus
from idiovox.metrics import cllr
from idiovox.model.core import Model, shipped_model
from idiovox.model.fitting.training import Fitted, calibrate_recipe, fit_and_validate
from idiovox.model.sides import load_sides
from idiovox.recording import SAMPLE_RATE, Entry, Recording, Trial
from training.build import shipped_recipe
from training.corpora import LEARNERS, training_entries

UNTRAINED = ("shift", "room", LEARNERS)
CLIP_SECONDS, DELAY_SECONDS = 15, 0.005
Models = Callable[[str, tuple[str, ...]], Model]  # by fold, and the conditions to leave out


@cache
def _fitted(protocol: Protocol, fold: str) -> Fitted:
    entries = training_entries(protocol.data, protocol.work, f"train-{fold}")
    recipe, front_end = shipped_recipe(), shipped_model().front_end
    spoken, _ = load_sides([e for e in entries if e.condition not in UNTRAINED], front_end)
    settings = {n: part.settings for n, part in recipe.systems.items() if part.needs == "audio"}
    return fit_and_validate(spoken, settings, recipe, front_end.speakers, None)


@cache
def model_without(protocol: Protocol, fold: str, left_out: tuple[str, ...]) -> Model:
    systems, folds, _ = _fitted(protocol, fold)
    kept = [each.take(~np.isin(each.conditions, left_out).any(axis=1)) for each in folds]
    backend, record = calibrate_recipe([kept], shipped_recipe())
    return replace(shipped_model(), systems=systems, backend=backend, validation=record)


def log10_ratios(
    model: Model, trials: Sequence[Trial], enrolments: Sequence[Entry], tests: Sequence[Entry]
) -> np.ndarray:
    first = speakers_of(model, named_in(trials, enrolments))
    second = first if tests is enrolments else speakers_of(model, named_in(trials, tests))
    return score(model, trials, first, second)["overall"] / np.log(10)


def print_heading() -> None:
    print("| kind | strangers ≥ 10 | ≥ 100 | true pairs: median | ≤ 1/10 | no score | Cllr |")
    print("| --- " * 7 + "|")


def print_kind(protocol: Protocol, models: Models, name: str) -> None:
    entries = partial(circumstances.entries, protocol.data, protocol.work)
    found, labels = [], []
    for fold in protocol.folds:
        if name == LEARNERS:
            corpus, left_out = LEARNERS, ()
            enrolments = tests = read_corpus(protocol.data / f"learners/eval-{fold}.csv")
        else:
            kind, corpus, tests = circumstances.KINDS[name], "librispeech", entries(name)
            enrolments, left_out = tests if kind.shared else entries("plain"), kind.left_out
        ids = {entry.id for entry in tests}
        trials = [each for each in protocol.trials(corpus, fold) if each.test in ids]
        found.append(log10_ratios(models(fold, left_out), trials, enrolments, tests))
        labels += [trial.is_target for trial in trials]
    ratios, is_target = np.concatenate(found), np.array(labels)
    same, different = np.nan_to_num(ratios[is_target]), ratios[~is_target]
    print(
        f"| {name} | {np.mean(different >= 1):.1%} | {np.mean(different >= 2):.2%} "
        f"| {10 ** np.median(same):.3g} | {np.mean(same <= -1):.1%} "
        f"| {np.isnan(ratios).mean():.1%} | {cllr(ratios * np.log(10), is_target):.2f} |",
        flush=True,
    )


def print_delay(protocol: Protocol, models: Models) -> None:
    """How far the ratio moves when the test's clip starts a little later."""
    plain, changes = circumstances.entries(protocol.data, protocol.work, "plain"), []
    for fold in FOLDS:
        trials, model = protocol.trials(folds=fold), models(fold, ())
        own = named_in(trials, plain)
        early, late = ([_clip(entry, start) for entry in own] for start in (0, DELAY_SECONDS))
        before, after = (log10_ratios(model, trials, early, tests) for tests in (early, late))
        changes += zip(np.abs(after - before), [trial.is_target for trial in trials], strict=True)
    change, is_target = np.array(changes).T
    same, different = (np.nanmean(change[is_target == label]) for label in (1, 0))
    print(f"\nA delay of 5 ms moves log10 by {same:.3f} in true pairs, {different:.3f} in others.")


def _clip(entry: Entry, start: float) -> Entry:
    samples = read_audio(Path(entry.recording.name))[round(start * SAMPLE_RATE) :, 0]
    clip = Recording(None, samples[: CLIP_SECONDS * SAMPLE_RATE], SAMPLE_RATE, "none")
    return replace(entry, recording=clip)


def main() -> None:
    kinds = [*(name for name in circumstances.KINDS if name != "rooms"), LEARNERS, "delay"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("kinds", nargs="*", help=f"of {', '.join(kinds)}; by default, all")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    protocol = Protocol(options.data, options.work)
    given = options.model and Model.load(options.model)
    models = (lambda *_: given) if given else partial(model_without, protocol)
    print_heading()
    for name in options.kinds or kinds:
        print_delay(protocol, models) if name == "delay" else print_kind(protocol, models, name)


if __name__ == "__main__":
    main()
