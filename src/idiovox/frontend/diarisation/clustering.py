"""Telling voices apart by their sound: splitting the phones in two, for as long as that holds."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.acoustic.spectrum import HOP
from idiovox.frontend.acoustic.speech import WINDOW
from idiovox.frontend.alignment.contexts import pauses_before
from idiovox.frontend.diarisation.timbre import STRETCH, timbre

VERSION = 4  # raise it with any change here or to the tables of timbre
PIECE = 6  # phones at most; a piece has one voice
CHANGE_COST, CHANGE_COST_AT_BREAK = 12, 6  # in phones that clearly have the other voice
MIN_PHONES = 25  # of a voice
MIN_SEPARATION = 125.0
MIN_DISTANCE = 70.0  # enough for a second voice where the segmentation network hears others
DRIFT = 0.5  # the variance of one person's mean over a long time, against that of a stretch
ONE_STRETCH = 0.5  # a voice that speaks only once may be a retake, or a microphone that moved
CONFIRMED = 0.5  # more separation where the segmentation network hears every change too
USUAL_NOISE = 20  # the variance of one phone's point
OTHERS_SECONDS, OTHERS_SHARE = 1.5, 0.15
MAX_VOICES = 8
AXES = 3  # of most variance, along which splits are tried
SHORTEST_BREAK = 8  # frames of silence, at which a voice may change
SPEAKING, OVERLAP = 1, 4  # the first segmentation labels for one speaker, and for two at once


class Pieces(NamedTuple):
    sums: np.ndarray  # (pieces, dimensions) of their phones' points
    sizes: np.ndarray  # phones in each
    is_break: np.ndarray  # whether a pause or a change of label comes before it
    windows: np.ndarray  # the segmentation network's window
    labels: np.ndarray  # and its segmentation label there

    def only(self, kept: np.ndarray) -> "Pieces":
        some = Pieces(*(column[kept] for column in self))
        some.is_break[1:] |= np.diff(np.flatnonzero(kept)) > 1
        return some


def cluster_phones(analysis: Analysis, segmentation: np.ndarray) -> np.ndarray:
    """Each phone's voice, from 0, or -1 in overlap. `segmentation` covers the whole recording."""
    middles = analysis.first_frame + analysis.phone_bounds.sum(axis=1) // 2
    alone = segmentation[middles] < OVERLAP
    owners = np.where(alone, 0, -1).astype(np.int8)
    if alone.sum() >= 2 * MIN_PHONES:
        pieces = _pieces(analysis, alone, middles[alone], segmentation[middles[alone]])
        owners[alone] = _voices(pieces, hears_others(segmentation)).repeat(pieces.sizes)
    return owners


def hears_others(segmentation: np.ndarray) -> bool:
    """Whether the segmentation network gives much of the speech to overlap or a second speaker."""
    windows = np.arange(len(segmentation)) // (WINDOW // HOP)
    counts = np.zeros((len(segmentation) // (WINDOW // HOP) + 1, OVERLAP + 1))
    np.add.at(counts, (windows, segmentation.clip(max=OVERLAP)), 1 / FRAME_RATE)
    speech = counts[:, SPEAKING:].sum()
    others = speech - counts[:, SPEAKING:OVERLAP].max(axis=1).sum()
    return bool(others > max(OTHERS_SECONDS, OTHERS_SHARE * speech))


def _pieces(
    analysis: Analysis, alone: np.ndarray, middles: np.ndarray, segmentation: np.ndarray
) -> Pieces:
    windows, index = middles // (WINDOW // HOP), np.arange(len(middles))
    is_break = (pauses_before(analysis) >= SHORTEST_BREAK)[alone]
    is_break[1:] |= (np.diff(segmentation) != 0) & (np.diff(windows) == 0)
    since_break = index - np.maximum.accumulate(np.where(is_break, index, 0))
    starts = np.flatnonzero(since_break % PIECE == 0)
    sums = np.add.reduceat(timbre().points(analysis)[alone], starts)
    sizes = np.diff(starts, append=len(index))

    # Neighbouring pieces mostly share a voice, so their differences show this recording's noise.
    steps = np.diff(sums / sizes[:, None], axis=0)
    steps /= np.sqrt(1 / sizes[1:] + 1 / sizes[:-1])[:, None]
    noise = steps.T @ steps / len(steps) / USUAL_NOISE
    values, axes = np.linalg.eigh((noise + np.eye(len(noise))) / 2)
    sums = sums @ (axes / np.sqrt(values))
    return Pieces(sums, sizes, is_break[starts], windows[starts], segmentation[starts])


def _voices(pieces: Pieces, expects_others: bool) -> np.ndarray:
    owners = np.zeros(len(pieces.sizes), np.int8)
    voice, count = 0, 1
    while voice < count < MAX_VOICES:
        own = pieces.only(owners == voice)
        second = _split(own)
        apart = separation(own, second)
        is_expected = expects_others and count == 1 and apart > 0
        if apart < MIN_SEPARATION and not (
            is_expected and _distance(own, second, ~second) >= MIN_DISTANCE
        ):
            voice += 1
        else:
            owners[np.flatnonzero(owners == voice)[second]] = count
            count += 1
    # With three people or more, the first split may have cut through one of them.
    while len(voices := np.unique(owners)) > 2:
        apart, kept, merged = min(
            (_distance(pieces, owners == a, owners == b), a, b) for a, b in combinations(voices, 2)
        )
        if apart >= MIN_SEPARATION / (1 + CONFIRMED):
            break
        owners[owners == merged] = kept
    return owners


def _split(pieces: Pieces) -> np.ndarray:
    """The second voice's pieces, by two-means over turns from each end of the main axes."""
    sums, sizes = pieces.sums, pieces.sizes
    totals = np.pad(np.column_stack([sums, sizes]), ((3, 2), (0, 0))).cumsum(axis=0)
    around = totals[5:] - totals[:-5]
    sums_around, sizes_around = np.hsplit(around, [-1])
    smooth = sums_around / sizes_around
    smooth -= smooth.mean(axis=0)
    along = smooth @ np.linalg.eigh(smooth.T @ smooth).eigenvectors[:, -AXES:]
    low, high = np.quantile(along, [0.15, 0.85], axis=0)
    second = np.hstack([along < low, along > high])  # (pieces, tries)
    costs = np.where(pieces.is_break, CHANGE_COST_AT_BREAK, CHANGE_COST)
    for _ in range(5):
        ones, others = _means(pieces, second), _means(pieces, ~second)
        step, middle = ones - others, (ones + others) / 2
        votes = sums @ step.T - np.outer(sizes, (step * middle).sum(axis=1))
        votes *= 2 / (step**2).sum(axis=1).clip(min=1e-9)
        second = best_turns(votes.clip(-sizes[:, None], sizes[:, None]), costs)
    step = _means(pieces, second) - _means(pieces, ~second)
    return second[:, ((step**2).sum(axis=1) * (sizes @ second) * (sizes @ ~second)).argmax()]


def best_turns(votes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each column, the choice of pieces that wins the most votes, less each change's cost.

    Viterbi with two states, which needs only the lead of one over the other.
    """
    lead = votes.astype(float)
    for piece, cost in enumerate(costs[1:].tolist(), 1):
        lead[piece] += np.minimum(np.maximum(lead[piece - 1], -cost), cost)
    is_settled = np.abs(lead) > np.append(costs[1:], -1)[:, None]
    settled = np.where(is_settled, np.arange(len(lead))[:, None], len(lead))
    return np.take_along_axis(lead > 0, np.minimum.accumulate(settled[::-1])[::-1], axis=0)


def separation(pieces: Pieces, second: np.ndarray) -> float:
    """The evidence that the `second` pieces hold another person than the rest."""
    if min(pieces.sizes @ second, pieces.sizes @ ~second) < MIN_PHONES:
        return 0.0
    weight = ONE_STRETCH if np.count_nonzero(np.diff(second)) <= 2 else 1.0
    return (
        _distance(pieces, second, ~second)
        * weight
        * (1 + CONFIRMED * _confirmed_share(pieces, second))
    )


def _distance(pieces: Pieces, ones: np.ndarray, others: np.ndarray) -> float:
    sides = np.column_stack([ones, others])
    first, second = _means(pieces, sides)
    return float(((first - second) ** 2).sum() / (DRIFT + (STRETCH / (pieces.sizes @ sides)).sum()))


def _means(pieces: Pieces, members: np.ndarray) -> np.ndarray:
    return members.T @ pieces.sums / (pieces.sizes @ members).clip(min=1)[:, None]


def _confirmed_share(pieces: Pieces, second: np.ndarray) -> float:
    """Of the windows that hold both voices, the share where the network tells them apart too."""
    counts = np.zeros((pieces.windows[-1] + 1, 2, OVERLAP))
    np.add.at(counts, (pieces.windows, second.astype(int), pieces.labels), pieces.sizes)
    spoken = counts[:, :, SPEAKING:]
    holds_both = spoken.sum(axis=2).min(axis=1) >= PIECE
    first_labels, second_labels = spoken[holds_both].argmax(axis=2).T
    return np.count_nonzero(first_labels != second_labels) / max(len(first_labels), 1)
