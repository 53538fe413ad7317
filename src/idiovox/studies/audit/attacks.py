"""Scoring the trials in each scenario, before and after adapting to the anonymiser."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from idiovox.backend.trials import ScoredTrials
from idiovox.errors import InputError
from idiovox.model.batch import score_groups
from idiovox.model.core import Model
from idiovox.model.fitting import adaptation
from idiovox.model.fitting.speakers import Stratum, deal_speakers
from idiovox.runtime.batches import OnError
from idiovox.studies.audit.corpora import VERSIONS, Utterance, by_speaker
from idiovox.studies.audit.trials import Group, Pairing, among

BASELINE = ("original", "original")
ATTACKS = (("original", "anonymised"), ("anonymised", "anonymised"))
WITHOUT_WORDS = "_without_words"
FOLDS = 3
MAX_ADAPTING = 300  # utterances, each in both versions

Plans = Mapping[int, Sequence[Pairing]]


class Setting(NamedTuple):
    enrolment: str  # original or anonymised
    test: str
    adapted: bool
    pooled: int


@dataclass(frozen=True, eq=False)
class Scores:
    pairings: list[Pairing]
    llrs: dict[str, np.ndarray]  # free of every caution, which would flatter the anonymiser

    @property
    def is_target(self) -> np.ndarray:
        return np.array([each.is_target for each in self.pairings], bool)

    @property
    def speakers(self) -> np.ndarray:
        """(trials, 2) labels."""
        return np.array([(p.enrolment[0].speaker, p.test[0].speaker) for p in self.pairings])

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        llrs = {name: values[rows] for name, values in self.llrs.items()}
        return type(self)([self.pairings[row] for row in rows], llrs)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        llrs = {name: np.concatenate([part.llrs[name] for part in parts]) for name in parts[0].llrs}
        return cls([pairing for part in parts for pairing in part.pairings], llrs)


@dataclass(frozen=True, eq=False)
class Attacker:
    model: Model
    jobs: int | None
    on_error: OnError

    def unadapted(self, plans: Plans) -> dict[Setting, Scores]:
        return self._score(self.model, plans, adapted=False)

    def adapted_on(self, others: Sequence[Utterance], plans: Plans) -> dict[Setting, Scores]:
        """The model learns from both versions, so it sees what the anonymiser changes."""
        chosen = set(adaptation.sample_entries([u.original for u in others], MAX_ADAPTING))
        entries = [u.entry(version) for u in others if u.original in chosen for version in VERSIONS]
        pool = adaptation.load_pool(self.model, entries, self.jobs, self.on_error)
        return self._score(adaptation.adapt_model(self.model, pool, self.jobs), plans, adapted=True)

    def cross_validated(self, everyone: Sequence[Utterance], plans: Plans) -> dict[Setting, Scores]:
        """Each fold's trials are scored by a model adapted on the other folds' speakers."""
        speakers = by_speaker(everyone)
        needed = math.ceil(adaptation.MIN_SPEAKERS * FOLDS / (FOLDS - 1))
        if len(speakers) < needed:
            raise InputError(
                f"it needs an attacker's training corpus, or {needed} speakers, not {len(speakers)}"
            )
        strata = {
            name: Stratum(sex=own[0].original.sex or "", size=len(own))
            for name, own in speakers.items()
        }
        parts: dict[Setting, list[Scores]] = {}
        for held in deal_speakers(strata, FOLDS):
            own = {size: among(pairings, held) for size, pairings in plans.items()}
            others = [each for each in everyone if each.speaker not in held]
            for setting, scores in self.adapted_on(others, own).items():
                parts.setdefault(setting, []).append(scores)
        return {setting: Scores.joined(each) for setting, each in parts.items()}

    def _score(self, model: Model, plans: Plans, *, adapted: bool) -> dict[Setting, Scores]:
        groups: dict[tuple[Group, str], int] = {}
        pairings: list[Pairing] = []
        pairs: list[list[int]] = []
        rows = {}
        for first, second in ATTACKS if adapted else (BASELINE, *ATTACKS):
            for size, planned in plans.items():
                chosen = [each for each in planned if first != second or not each.is_mirror]
                rows[Setting(first, second, adapted, size)] = len(pairs) + np.arange(len(chosen))
                pairings += chosen
                for pairing in chosen:
                    enrolment = groups.setdefault((pairing.enrolment, first), len(groups))
                    test = groups.setdefault((pairing.test, second), len(groups))
                    pairs.append([enrolment, test])
        if not pairs:
            return {}
        entries = [[each.entry(version) for each in group] for group, version in groups]
        # An anonymiser that changes voice within an utterance must not earn abstentions by it.
        trials = score_groups(
            model, entries, np.array(pairs), self.jobs, self.on_error, trust_labels=True
        )
        parts = model.recipe.systems
        # An anonymiser with fixed settings looks like a shared channel, and would be discounted.
        trials = _muted(trials, [n for n in model.systems if parts[n].answer == "channel"])
        llrs = model.log_ratios(trials, cautious=False)
        trials = _muted(trials, [n for n in model.systems if parts[n].needs == "words"])
        wordless = model.log_ratios(trials, cautious=False)
        columns = {
            name + suffix: source[name]
            for name in ("overall", "style")
            for suffix, source in (("", llrs), (WITHOUT_WORDS, wordless))
        }
        scores = Scores(pairings, columns | llrs)
        return {setting: scores.take(own) for setting, own in rows.items()}


def _muted(trials: ScoredTrials, systems: Sequence[str]) -> ScoredTrials:
    silent = np.full(len(trials.shared_text), np.nan)
    return replace(trials, scores=trials.scores | dict.fromkeys(systems, silent))
