"""Inner folds: which speakers to hold out, and which trials among them calibrate the model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from idiovox.analysis import Analysis
from idiovox.model.fitting.speakers import deal_speakers, sessions_by_speaker, strata_of
from idiovox.systems.base import ConversationSide, spread_over_speakers

# Lengths of excerpts: seconds of speech, or words of a transcript alone. The last is no limit.
SECONDS = (4.0, 8.0, 20.0, 45.0, np.inf)
WORDS = (60.0, 150.0, 400.0, 800.0, np.inf)
MAX_SIDES = 550  # held out in one fold
MAX_TARGETS = 2500  # in one fold
IMPOSTORS_A_TARGET = 4
MAX_POOLED = 3


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Part of one side, or several whole sides of one speaker pooled."""

    sides: tuple[ConversationSide, ...]
    length: int  # index into SECONDS or WORDS
    stretch: float = 1.0  # so that lengths between the listed ones occur too
    position: float = 0.0

    def cut(self, analysis: Analysis) -> Analysis:
        if analysis.has_audio:
            return analysis.excerpt(SECONDS[self.length] * self.stretch, self.position)
        count = int(min(WORDS[self.length] * self.stretch, len(analysis.words)))
        start = int(self.position * (len(analysis.words) - count))
        return Analysis.of_words(analysis.words[start : start + count].tolist())


@dataclass(frozen=True, eq=False)
class Fold:
    training: list[ConversationSide]
    excerpts: list[Excerpt]
    pairs: np.ndarray  # (trials, 2) indices of excerpts
    is_target: np.ndarray

    def analyses(self, indices: Iterable[int]) -> Iterator[list[Analysis]]:
        """Those of each of these excerpts. A side's excerpts stand in a row, and share a load."""
        load = lru_cache(maxsize=1)(lambda side: side.load())
        for excerpt in (self.excerpts[index] for index in indices):
            yield [excerpt.cut(load(side)) for side in excerpt.sides]


def make_folds(
    sides: Sequence[ConversationSide], calibration_only: Sequence[ConversationSide], count: int
) -> list[Fold]:
    """Hold out in turn the speakers with several sessions, and any others with as much speech."""
    everything = [*sides, *calibration_only]
    sessions = sessions_by_speaker(everything)
    sizes = np.array([side.speech_seconds or side.words for side in everything])
    usual = np.median(sizes[[len(sessions[side.speaker]) > 1 for side in everything]])
    eligible = [
        side
        for side, size in zip(everything, sizes, strict=True)
        if len(sessions[side.speaker]) > 1 or size >= usual / 2
    ]
    groups = {side.speaker: side.group or side.speaker for side in everything}
    folds = []
    for number, held in enumerate(deal_speakers(strata_of(eligible), count, groups)):
        rng = np.random.default_rng(number)
        tested = spread_over_speakers([s for s in everything if s.speaker in held], MAX_SIDES)
        excerpts = _excerpts(tested, rng)
        pairs, is_target = _trials(excerpts, {id(side) for side in calibration_only}, rng)
        training = [side for side in sides if side.speaker not in held]
        folds.append(Fold(training, excerpts, pairs, is_target))
    return [fold for fold in folds if len(fold.pairs)]


def _excerpts(sides: Sequence[ConversationSide], rng: np.random.Generator) -> list[Excerpt]:
    whole = len(SECONDS) - 1
    excerpts, alike = [], defaultdict(dict)  # type: ignore[var-annotated]
    for side in sides:
        # The fewer the sides, the more lengths of each we can afford.
        lengths = rng.permutation(whole)[: max(2, MAX_SIDES // len(sides))]
        excerpts.append(Excerpt((side,), whole))
        excerpts += [Excerpt((side,), int(n), rng.uniform(0.8, 1.4), rng.random()) for n in lengths]
        alike[side.speaker, side.condition, side.channel_label][side.session] = side
    for by_session in alike.values():
        if len(own := list(by_session.values())) > 2:
            chosen = rng.permutation(len(own))[: min(len(own) - 1, MAX_POOLED)]
            excerpts.append(Excerpt(tuple(own[index] for index in chosen), whole))
    return excerpts


def _trials(
    excerpts: Sequence[Excerpt], set_apart: set[int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Targets from different sessions, each with impostors like its test in all but the speaker.

    So side information says nothing of the label by itself, and can't act as a prior.
    """

    def labels(name: str) -> np.ndarray:
        return np.array([getattr(each.sides[0], name) or "" for each in excerpts])

    def same(values: np.ndarray) -> np.ndarray:
        numbers = np.unique(values, return_inverse=True)[1]
        return numbers[:, None] == numbers

    speaker, condition, channel = map(same, map(labels, ("speaker", "condition", "channel_label")))
    lengths = np.array([each.length for each in excerpts])
    apart = np.array([id(each.sides[0]) in set_apart for each in excerpts])
    single = np.array([len(each.sides) == 1 for each in excerpts])
    sessions = [{side.session for side in each.sides} for each in excerpts]

    targets = speaker & single & same(apart) & (channel | ~apart)
    for first, second in np.argwhere(targets):
        targets[first, second] = not sessions[first] & sessions[second]
    if not len(candidates := np.argwhere(targets)):
        return np.zeros((0, 2), int), np.zeros(0, bool)
    # Real comparisons are more often matched, and more often whole, than random pairs are.
    whole = lengths == len(SECONDS) - 1
    odds = (1 + 3 * condition) * (1 + same(lengths)) * (1 + np.outer(whole, whole))
    odds = odds * (1 + 2 * apart * (channel & (labels("channel_label") != "")))
    chance = odds[targets] / odds[targets].sum()
    chosen = rng.choice(len(candidates), min(MAX_TARGETS, len(candidates)), False, chance)

    like = same(labels("sex")) & ~speaker & single & same(apart) & (channel | ~apart)
    likeness = like * (1e-3 + condition * same(lengths))
    mates = same(labels("group")) & (labels("group") != "")
    trials = []
    for enrolment, test in candidates[chosen]:
        if len(others := np.flatnonzero(likeness[test])):
            chance, is_mate = likeness[test, others], mates[test, others]
            if is_mate.any():  # the hardest impostors get half of the draws
                chance /= np.where(is_mate, chance[is_mate].sum(), chance[~is_mate].sum())
            impostors = rng.choice(others, IMPOSTORS_A_TARGET, p=chance / chance.sum())
            trials += [(enrolment, test, 1), *((enrolment, other, 0) for other in impostors)]
    table = np.array(trials, int).reshape(-1, 3)
    return table[:, :2], table[:, 2] == 1
