"""Inner folds: which speakers to hold out, and which trials among them calibrate the model."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from idiovox.analysis import Analysis
from idiovox.model.fitting.speakers import deal_speakers, sessions_by_speaker, strata_of
from idiovox.recipes import HELD_OUT
from idiovox.systems.base import ConversationSide, spread_over_speakers

# Lengths of excerpts: seconds of speech, or words of a transcript alone. The last is no limit.
SECONDS = (4.0, 8.0, 20.0, 45.0, np.inf)
WORDS = (60.0, 150.0, 400.0, 800.0, np.inf)
MIN_STRETCH, MAX_STRETCH = 0.8, 1.4
TARGETS_A_SIDE = 5
IMPOSTORS_A_TARGET = 4
MAX_POOLED = 3
# Shares of the targets: with neither side set apart for calibration, with one, and with both in
# one channel.
ORDINARY, MISMATCHED, SHARED = 0.55, 0.15, 0.3


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Part of one side, or several whole sides of one speaker pooled."""

    sides: tuple[ConversationSide, ...]
    length: int  # index into SECONDS or WORDS
    stretch: float = 1.0  # so that lengths between the listed ones occur too
    position: float = 0.0

    @property
    def size_class(self) -> int:
        """As `length`, but a short side counts as short even when it is whole."""
        if seconds := sum(side.speech_seconds for side in self.sides):
            return min(self.length, int(np.searchsorted(SECONDS, seconds / MAX_STRETCH)))
        return self.length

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
    sides: Sequence[ConversationSide],
    calibration_only: Sequence[ConversationSide],
    count: int,
    max_sides: int = HELD_OUT,
    known: Collection[str] = (),
) -> list[Fold]:
    """Hold out in turn the speakers with several sessions, and any others with as much speech.

    Those whom the front end has learned, the `known`, would make the calibration too sure.
    """
    everything = [*sides, *calibration_only]
    sessions = sessions_by_speaker(everything)
    sizes = np.array([side.speech_seconds or side.words for side in everything])
    usual = np.percentile(sizes[[len(sessions[side.speaker]) > 1 for side in everything]], 25)
    eligible = [
        side
        for side, size in zip(everything, sizes, strict=True)
        if side.speaker not in known and (len(sessions[side.speaker]) > 1 or size >= usual / 2)
    ]
    groups = {side.speaker: side.group or side.speaker for side in everything}
    folds = []
    for number, held in enumerate(deal_speakers(strata_of(eligible), count, groups)):
        rng = np.random.default_rng(number)
        tested = spread_over_speakers([s for s in everything if s.speaker in held], max_sides)
        excerpts = _excerpts(tested, max_sides, rng)
        pairs, is_target = _trials(excerpts, set(calibration_only), TARGETS_A_SIDE * max_sides, rng)
        training = [side for side in sides if side.speaker not in held]
        folds.append(Fold(training, excerpts, pairs, is_target))
    return [fold for fold in folds if len(fold.pairs)]


def _excerpts(
    sides: Sequence[ConversationSide], max_sides: int, rng: np.random.Generator
) -> list[Excerpt]:
    whole = len(SECONDS) - 1
    excerpts, alike = [], defaultdict(dict)  # type: ignore[var-annotated]
    for side in sides:
        # The fewer the sides, the more lengths of each we can afford.
        shorter = [
            n for n in range(whole) if not 0 < side.speech_seconds < MAX_STRETCH * SECONDS[n]
        ]
        lengths = rng.permutation(shorter)[: max(1, max_sides // len(sides))]
        excerpts.append(Excerpt((side,), whole))
        excerpts += [
            Excerpt((side,), int(n), rng.uniform(MIN_STRETCH, MAX_STRETCH), rng.random())
            for n in lengths
        ]
        alike[side.speaker, side.condition, side.channel_label][side.session] = side
    for by_session in alike.values():
        if len(own := list(by_session.values())) > 2:
            chosen = rng.permutation(len(own))[: min(len(own) - 1, MAX_POOLED)]
            excerpts.append(Excerpt(tuple(own[index] for index in chosen), whole))
    return excerpts


def _trials(
    excerpts: Sequence[Excerpt],
    set_apart: set[ConversationSide],
    count: int,
    rng: np.random.Generator,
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
    lengths = np.array([each.size_class for each in excerpts])
    apart = np.array([each.sides[0] in set_apart for each in excerpts])
    single = np.array([len(each.sides) == 1 for each in excerpts])
    sessions = [{side.session for side in each.sides} for each in excerpts]

    targets = speaker & single & (channel | ~apart | ~apart[:, None])
    for first, second in np.argwhere(targets):
        targets[first, second] = not sessions[first] & sessions[second]
    if not len(candidates := np.argwhere(targets)):
        return np.zeros((0, 2), int), np.zeros(0, bool)
    first, second = candidates.T
    # Real comparisons are more often matched, and more often whole, than random pairs are.
    whole = np.array([each.length == len(SECONDS) - 1 for each in excerpts])
    odds = (1.0 + 3 * condition[targets]) * (1 + (lengths[first] == lengths[second]))
    odds *= 1 + (whole[first] & whole[second])
    # A speaker's pairs grow with the square of their recordings, and what those can teach doesn't.
    owners = np.unique(labels("speaker"), return_inverse=True)[1][first]
    odds /= np.sqrt(np.bincount(owners)[owners])
    sides_apart = apart[first].astype(int) + apart[second]
    odds *= (
        np.array([ORDINARY, MISMATCHED, SHARED])[sides_apart]
        / np.bincount(sides_apart, odds)[sides_apart]
    )
    chosen = rng.choice(len(candidates), min(count, len(candidates)), False, odds / odds.sum())

    like = same(labels("sex")) & ~speaker & single & same(apart) & (channel | ~apart)
    likeness = like * (np.float32(1e-4) + condition * (np.float32(0.01) + same(lengths)))
    mates = same(labels("group")) & (labels("group") != "")
    trials = []
    for enrolment, test in candidates[chosen]:
        if len(others := np.flatnonzero(likeness[test])):
            chance, is_mate = likeness[test, others].astype(float), mates[test, others]
            if is_mate.any():  # the hardest impostors get half of the draws
                chance /= np.where(is_mate, chance[is_mate].sum(), chance[~is_mate].sum())
            impostors = rng.choice(others, IMPOSTORS_A_TARGET, p=chance / chance.sum())
            trials += [(enrolment, test, 1), *((enrolment, other, 0) for other in impostors)]
    table = np.array(trials, int).reshape(-1, 3)
    return table[:, :2], table[:, 2] == 1
