"""Dealing speakers into folds, for training, audits and experiments alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from idiovox.model.sides import Pool
from idiovox.systems.base import ConversationSide

MIN_GROUPS_A_FOLD = 3  # with fewer, whole groups would fill the folds unevenly


class Stratum(NamedTuple):
    """What the folds should be alike in."""

    sex: str  # empty if unknown
    size: int  # the speaker's sessions, or their utterances


def sessions_by_speaker(sides: Sequence[ConversationSide]) -> dict[str, set[str]]:
    sessions = defaultdict(set)
    for side in sides:
        sessions[side.speaker].add(side.session)
    return sessions


def strata_of(sides: Sequence[ConversationSide]) -> dict[str, Stratum]:
    """Each speaker's sex and number of sessions, in order of name."""
    sessions = sessions_by_speaker(sides)
    sexes = {side.speaker: side.sex or "" for side in sides}
    return {speaker: Stratum(sexes[speaker], len(sessions[speaker])) for speaker in sorted(sexes)}


def deal_speakers(
    strata: Mapping[str, Stratum], count: int, groups: Mapping[str, str] | None = None
) -> list[set[str]]:
    """Sort the speakers by stratum, and deal them in turn into `count` folds.

    Those of one stratum keep the order given. Speakers whom `groups` puts together share a fold,
    unless there are too few groups. A sex too rare for two in every fold is dealt in couples, so
    that each has an impostor.
    """
    order = sorted(strata, key=strata.__getitem__)
    if groups is None or len({groups[speaker] for speaker in order}) < MIN_GROUPS_A_FOLD * count:
        groups = _couples_if_few(order, strata, count)
    places: dict[str, int] = {}
    folds: list[set[str]] = [set() for _ in range(count)]
    for speaker in order:
        place = places.setdefault(groups[speaker], len(places))
        folds[place % count].add(speaker)
    return folds


def _couples_if_few(
    order: Sequence[str], strata: Mapping[str, Stratum], count: int
) -> dict[str, str]:
    groups: dict[str, str] = {}
    for sex in {stratum.sex for stratum in strata.values()}:
        own = [speaker for speaker in order if strata[speaker].sex == sex]
        size = 2 if len(own) < 2 * count else 1
        last = max(len(own) // size - 1, 0)  # an odd one out joins the last couple
        groups |= {speaker: own[size * min(n // size, last)] for n, speaker in enumerate(own)}
    return groups


def returning_speakers(pool: Pool) -> set[str]:
    """Those with two sessions or more, who alone can give a true pair."""
    sessions = sessions_by_speaker([*pool.training, *pool.calibration_only])
    return {speaker for speaker, own in sessions.items() if len(own) > 1}
