"""Short matches between two sides: a like landmark, others in line with it, then the same grain.

Each match has its own offset, tempo and pitch, so cuts, drift and reordering need no handling.
"""

from typing import NamedTuple

import numba
import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.frontend.copies.fingerprint import GRAIN_BITS

KEYS, KEY_BITS = 4, 13  # a shape is looked up by each of several parts
MAX_PROBES = 128  # for one key, and
MAX_TRIES = 4  # for one landmark, so that time is linear even where a sound keeps recurring

MAX_SEED_DISTANCE = 12  # bits of a shape
MAX_SUPPORT_DISTANCE = 18
REACH = FRAME_RATE  # of a match, on each side of its seed
MAX_STRETCH = 0.18
JITTER = 2  # frames by which a landmark may stray
MIN_LANDMARKS = 3
OVERHANG = 10  # frames compared beyond the outermost landmarks

MAX_SHIFT = 2  # bands of grain, each 8% of frequency
REPEATABLE = 0.1  # correlation of grain that saying the same words again may reach
MIN_EXCESS = 5.0  # over that, in standard errors of independent bits
MIN_SHARED_FRAMES = 120


class Timeline(NamedTuple):
    """Fingerprints end to end."""

    firsts: np.ndarray  # (sides + 1,) where each side's landmarks start
    landmarks: np.ndarray
    shapes: np.ndarray
    grain: np.ndarray  # (frames,)


class ShapeIndex(NamedTuple):
    """Linked lists of one side's landmarks, by key. They end with -1."""

    first: int  # the landmark from which the lists count
    heads: np.ndarray  # (KEYS, 2 ** KEY_BITS)
    links: np.ndarray  # (KEYS, landmarks)


@numba.njit(cache=True, nogil=True)
def share_speech(timeline: Timeline, pairs: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each pair of sides, whether the second repeats the first. `order` sorts by the first."""
    shared = np.zeros(len(pairs), np.bool_)
    indexed = pairs[order[0], 0]
    index = index_shapes(timeline, indexed)
    for trial in order:
        if pairs[trial, 0] != indexed:
            indexed = pairs[trial, 0]
            index = index_shapes(timeline, indexed)
        spans = repeated_frames(timeline, index, pairs[trial, 1], MIN_SHARED_FRAMES)
        frames = 0
        for start, stop in spans:
            frames += stop - start
        shared[trial] = frames >= MIN_SHARED_FRAMES
    return shared


@numba.njit(cache=True, nogil=True)
def index_shapes(timeline: Timeline, side: int) -> ShapeIndex:
    first, stop = timeline.firsts[side], timeline.firsts[side + 1]
    heads = np.full((KEYS, 1 << KEY_BITS), -1, np.int32)
    links = np.empty((KEYS, stop - first), np.int32)
    for number in range(stop - first):
        for part in range(KEYS):
            key = _key(timeline.shapes[first + number], part)
            links[part, number], heads[part, key] = heads[part, key], number
    return ShapeIndex(first, heads, links)


@numba.njit(cache=True, nogil=True)
def repeated_frames(
    timeline: Timeline, index: ShapeIndex, side: int, enough: int
) -> list[tuple[int, int]]:
    """Separate ranges of `side`'s frames that repeat the indexed side, until `enough` are found."""
    landmarks, shapes = timeline.landmarks, timeline.shapes
    first, heads, links = index
    spans, total, reached = [], 0, 0
    for ours in range(timeline.firsts[side], timeline.firsts[side + 1]):
        tries, tried = 0, -1
        for part in range(KEYS):
            number, probes = heads[part, _key(shapes[ours], part)], 0
            while number >= 0 and probes < MAX_PROBES:
                theirs = first + number
                number, probes = links[part, number], probes + 1
                if _count_bits(shapes[ours] ^ shapes[theirs]) > MAX_SEED_DISTANCE:
                    continue
                if theirs == tried or tries == MAX_TRIES or landmarks[ours] + REACH // 2 < reached:
                    continue
                tried = theirs
                count, start, stop, their_start, their_stop = _line_up(
                    landmarks, shapes, ours, theirs
                )
                if count < MIN_LANDMARKS:
                    continue
                tries += 1
                if _grain_excess(timeline.grain, start, stop, their_start, their_stop) < MIN_EXCESS:
                    continue
                start, stop = max(start - OVERHANG, reached), stop + OVERHANG
                if start < stop:
                    spans.append((start, stop))
                    total, reached = total + stop - start, stop
                if total >= enough:
                    return spans
    return spans


@numba.njit(cache=True, nogil=True)
def _line_up(
    landmarks: np.ndarray, shapes: np.ndarray, ours: int, theirs: int
) -> tuple[int, int, int, int, int]:
    """The most like landmarks around a seed that fit one tempo: how many, and the outermost."""
    our_seed, their_seed = landmarks[ours], landmarks[theirs]
    steps = [(0, 0)]
    for way in (-1, 1):
        our, nearest = ours + way, theirs + way
        while 0 <= our < len(landmarks) and abs(landmarks[our] - our_seed) <= REACH:
            our_step = landmarks[our] - our_seed
            slack = JITTER + MAX_STRETCH * abs(our_step)
            their = nearest
            while 0 <= their < len(landmarks):
                their_step = landmarks[their] - their_seed
                if way * (their_step - our_step) > slack:
                    break
                if way * (their_step - our_step) < -slack:
                    nearest = their + way
                elif _count_bits(shapes[our] ^ shapes[their]) <= MAX_SUPPORT_DISTANCE:
                    steps.append((our_step, their_step))
                their += way
            our += way

    best = (1, our_seed, our_seed, their_seed, their_seed)
    for run, rise in steps:
        if run == 0:
            continue
        count, earliest, latest = 0, (0, 0), (0, 0)
        for our_step, their_step in steps:
            if abs(their_step * run - our_step * rise) <= JITTER * abs(run):
                count += 1
                if our_step < earliest[0]:
                    earliest = (our_step, their_step)
                if our_step > latest[0]:
                    latest = (our_step, their_step)
        if count > best[0]:
            best = (
                count,
                our_seed + earliest[0],
                our_seed + latest[0],
                their_seed + earliest[1],
                their_seed + latest[1],
            )
    return best


@numba.njit(cache=True, nogil=True)
def _grain_excess(
    grain: np.ndarray, start: int, stop: int, their_start: int, their_stop: int
) -> float:
    """How far the grain agrees beyond what a speaker can repeat, at the best timing and pitch."""
    best = 0.0
    for first in range(their_start - 1, their_start + 2):
        for last in range(their_stop - 1, their_stop + 2):
            tempo = (last - first) / (stop - start)
            frames, differing = 0, np.zeros(2 * MAX_SHIFT + 1, np.int64)
            for step in range(-OVERHANG, stop - start + OVERHANG):
                our, their = start + step, first + round(step * tempo)
                if min(our, their) < 0 or grain[our] == 0 or grain[their] == 0:
                    continue
                frames += 1
                for shift in range(2 * MAX_SHIFT + 1):
                    unlike = (grain[our] >> MAX_SHIFT) ^ (grain[their] >> shift)
                    differing[shift] += _count_bits(np.uint64(unlike & _COMPARED_MASK))
            if frames:
                bits = frames * _COMPARED_BITS
                correlation = 1 - 2 * differing.min() / bits
                best = max(best, (correlation - REPEATABLE) * np.sqrt(bits))
    return best


_COMPARED_BITS = GRAIN_BITS - 2 * MAX_SHIFT
_COMPARED_MASK = (1 << _COMPARED_BITS) - 1


@numba.njit(cache=True, nogil=True)
def _key(shape: np.uint64, part: int) -> np.int64:
    return (np.int64(shape) >> (part * 13)) & ((1 << KEY_BITS) - 1)


@numba.njit(cache=True, nogil=True)
def _count_bits(bits: np.uint64) -> np.int64:
    """The compiler knows this idiom, and makes it one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    twos = np.uint64(0x3333333333333333)
    bits = (bits & twos) + ((bits >> np.uint64(2)) & twos)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))
