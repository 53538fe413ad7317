"""An audit's figures, and what may be concluded from them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from idiovox.metrics import Scorecard, bootstrap
from idiovox.studies.audit.attacks import WITHOUT_WORDS, Scores, Setting
from idiovox.studies.audit.corpora import VERSIONS
from idiovox.studies.audit.habits import Habit
from idiovox.studies.audit.trials import is_measurable

HEADLINE = "overall" + WITHOUT_WORDS  # an anonymiser has to keep the words
MAX_ABSTENTIONS = 0.2
LINKABLE_EER = 0.4  # the whole interval must lie below it
RESAMPLES = 300
STARRED = f"* Inconclusive: over {MAX_ABSTENTIONS:.0%} of the trials abstain, which raises the EER."
NO_PROOF = (
    "A poor score of ours is no proof of anonymity: "
    "another attacker, or one with more speech, may do better."
)


@dataclass(frozen=True)
class Figures:
    """An abstention counts as a ratio of 1."""

    eer: float
    cllr: float
    min_cllr: float
    abstentions: float
    inconclusive: bool

    def __str__(self) -> str:
        star = "*" if self.inconclusive else ""
        return f"{100 * self.eer:.1f} ({self.cllr:.2f}){star}"


@dataclass(frozen=True)
class Attack:
    enrolment: str  # original or anonymised
    test: str
    adapted: bool
    pooled: int  # utterances
    sex: str  # all, f or m
    targets: int
    impostors: int
    eer_interval: tuple[float, float]  # of the headline figure; 95%, over speakers
    figures: dict[str, Figures]

    @property
    def headline(self) -> Figures:
        return self.figures[HEADLINE]

    @property
    def setting(self) -> Setting:
        return Setting(self.enrolment, self.test, self.adapted, self.pooled)

    @property
    def title(self) -> str:
        parts = [f"{self.enrolment} against {self.test}"]
        if self.adapted:
            parts.append("adapted")
        if self.pooled > 1:
            parts.append(f"{self.pooled} pooled")
        return ", ".join(parts)


@dataclass(frozen=True)
class Exposure:
    speaker: str
    ranked_first: float  # the share of their own trials that beat every impostor of theirs
    log10_lr: float  # the median of their own trials
    targets: int


class Conclusion(NamedTuple):
    verdict: str  # linkable, not shown to be linkable, or inconclusive
    summary: str
    strongest: Attack | None


@dataclass(frozen=True)
class Audit:
    """What `idiovox.audit` found.

    Attributes
    ----------
    verdict
        `"linkable"`, `"not shown to be linkable"` or `"inconclusive"`.
    summary
        The strongest attack and its EER, in words.
    strongest
        The attack on anonymised speech whose EER interval ends lowest, or None if all abstained
        too often.
    attacks
        One for each scenario, size of pool and sex. EERs are fractions, and Cllr is in bits.
    exposed
        The speakers under the strongest attack, the most exposed first.
    habits
        How well each phonetic measure survived, the best kept first.
    corpora
        The paths, by role.
    speakers
        How many were audited.
    adaptation
        On whom the attacker adapted, or None if it didn't.
    trained_on
        The audited speakers whose labels the model was trained on.
    population
        The model's.
    warnings, caveat
        What limits this audit, and what limits any.

    Examples
    --------
    >>> result = idiovox.audit("original", "anonymised")
    >>> for attack in result.attacks:
    ...     print(attack.title, attack.sex, attack.headline.eer)
    """

    verdict: str
    summary: str
    strongest: Attack | None
    attacks: tuple[Attack, ...]
    exposed: tuple[Exposure, ...]
    habits: tuple[Habit, ...]
    corpora: dict[str, str]
    speakers: int
    adaptation: str | None
    trained_on: tuple[str, ...]
    population: str
    warnings: tuple[str, ...]
    caveat: str = NO_PROOF

    def to_dict(self) -> dict[str, Any]:
        """What `audit --json` prints."""
        return asdict(self)


def measure_attacks(results: Mapping[Setting, Scores]) -> Iterator[Attack]:
    def place(setting: Setting) -> tuple[int, int, int]:
        return setting.pooled, VERSIONS.index(setting.enrolment), VERSIONS.index(setting.test)

    for setting in sorted(results, key=place):
        scores = results[setting]
        sexes = np.array([pairing.test[0].original.sex or "" for pairing in scores.pairings])
        parts = {"all": scores}
        if {"f", "m"} <= set(sexes):
            parts |= {sex: scores.take(np.flatnonzero(sexes == sex)) for sex in "fm"}
        for sex, part in parts.items():
            if is_measurable(labels := part.is_target):
                spread = bootstrap(part.llrs[HEADLINE], labels, part.speakers, resamples=RESAMPLES)
                figures = {name: _figures(llrs, labels) for name, llrs in part.llrs.items()}
                yield Attack(
                    **setting._asdict(),
                    sex=sex,
                    targets=int(labels.sum()),
                    impostors=int((~labels).sum()),
                    eer_interval=spread["eer"],
                    figures=figures,
                )


def _figures(llrs: np.ndarray, is_target: np.ndarray) -> Figures:
    card, abstentions = Scorecard(llrs, is_target).figures(), float(np.isnan(llrs).mean())
    inconclusive = abstentions > MAX_ABSTENTIONS
    return Figures(card["eer"], card["cllr"], card["min_cllr"], abstentions, inconclusive)


def conclude(attacks: tuple[Attack, ...]) -> Conclusion:
    """The strongest attack is the one that we are surest of: its interval ends lowest.

    Abstentions can hide a link but can't make one, so an attack that links despite them counts.
    """

    def strongest(test: str) -> Attack | None:
        usable = [
            attack
            for attack in attacks
            if (attack.test, attack.sex) == (test, "all")
            and (attack.eer_interval[1] < LINKABLE_EER or not attack.headline.inconclusive)
        ]
        return min(usable, key=lambda a: (a.eer_interval[1], a.headline.min_cllr), default=None)

    if (best := strongest("anonymised")) is None:
        summary = f"Every attack abstained on over {MAX_ABSTENTIONS:.0%} of its trials."
        return Conclusion("inconclusive", summary, None)
    low, high = best.eer_interval
    summary = (
        f"The strongest attack ({best.title}) has an EER of {best.headline.eer:.1%} "
        f"({low:.1%} to {high:.1%}) without words; guessing gives 50%."
    )
    if high < LINKABLE_EER:
        return Conclusion("linkable", summary, best)
    if (control := strongest("original")) is None or control.eer_interval[1] >= LINKABLE_EER:
        return Conclusion("inconclusive", f"{summary} It can't link the originals either.", best)
    return Conclusion("not shown to be linkable", summary, best)


def exposures(scores: Scores) -> list[Exposure]:
    llrs = np.nan_to_num(scores.llrs[HEADLINE])
    is_target, speakers = scores.is_target, scores.speakers
    found = []
    for speaker in np.unique(speakers[is_target]):
        involved = (speakers == speaker).any(axis=1)
        own, others = llrs[involved & is_target], llrs[involved & ~is_target]
        first = float(np.mean(own > others.max(initial=0)))
        found.append(Exposure(str(speaker), first, float(np.median(own) / np.log(10)), len(own)))
    return sorted(found, key=lambda each: (-each.ranked_first, -each.log10_lr))
