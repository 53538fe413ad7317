"""Short matches between two sides, from like landmarks in line to the same melody and grain.

Each match has its own offset, tempo and pitch, so cuts, drift and reordering need no handling.
"""

from typing import NamedTuple

import numba
import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.frontend.copies.fingerprint import (
    GRAIN_BITS,
    GRAIN_OCTAVES,
    PITCH_CLASSES,
    SHAPE_RATES,
)

# A shape is looked up by each of four parts, since a copy changes some of its bits.
# The two limits keep the time linear even where one sound recurs for hours.
KEYS, KEY_BITS = 4, SHAPE_RATES
MAX_PROBES = 128  # for one key
MAX_TRIES = 4  # of lines through one landmark

MAX_SEED_DISTANCE, MAX_SUPPORT_DISTANCE = 10, 18  # differing bits of two shapes
REACH = FRAME_RATE  # of a line, on each side of its seed
MAX_STRETCH = 0.18
JITTER = 2  # frames by which a landmark may stray from the line
MIN_LANDMARKS = 3
MIN_SHARE_IN_LINE = 0.6  # a beat behind other speech lines up only its own landmarks
OVERHANG = 10  # frames compared beyond the outermost landmarks

PITCH_TOLERANCE = 4  # pitch classes, or 19 cents
# Agreement must pass what a phrase said again gives, by a margin over the root of the count.
REPEATABLE_MELODY, MELODY_MARGIN = 0.4, 2.0  # share of voiced frames in tune; a copy has 0.8
REPEATABLE_GRAIN, GRAIN_MARGIN = 0.1, 5.0  # correlation of bits; Opus at 8 kbit/s leaves 0.3
REPEATABLE_TRANSPOSED = 0.13  # of grain; two voices of one synthesiser keep the same timing
MIN_VOICED = 10  # frames; with fewer on both sides it is a whisper, and the grain alone decides

# A word can come out the same twice, and long recordings hold many. So a chain of matches counts
# only for what it has beyond that length. The ends of 2 s go unmatched, so less than that is asked.
REPEATABLE_FRAMES = 70
MIN_SHARED_FRAMES = 40
MAX_PAUSE = 2 * FRAME_RATE  # within a chain


class Timeline(NamedTuple):
    """Fingerprints end to end. Their blank gaps keep every search inside one side."""

    firsts: np.ndarray  # (sides + 1,) the number of each side's first landmark
    landmarks: np.ndarray
    shapes: np.ndarray
    grain: np.ndarray  # (frames,)
    melody: np.ndarray  # (frames,)


class ShapeIndex(NamedTuple):
    """Linked lists of one side's landmarks, by key. They end with -1."""

    first: int  # the landmark from which the lists count
    heads: np.ndarray  # (KEYS, 2 ** KEY_BITS)
    links: np.ndarray  # (KEYS, landmarks)


class Line(NamedTuple):
    """Frames of two sides that would be the same if one repeated the other at a steady tempo."""

    start: int
    stop: int
    their_start: int
    their_stop: int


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
        shared[trial] = len(spans) > 0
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
    """Ranges of `side`'s frames that repeat the indexed side; none unless they make it a copy.

    The search ends once `enough` frames count.
    """
    landmarks, shapes = timeline.landmarks, timeline.shapes
    first, heads, links = index
    spans, counted = [], 0
    last, chained = Line(0, 0, 0, 0), 0
    for ours in range(timeline.firsts[side], timeline.firsts[side + 1]):
        tries, tried = 0, -1
        for part in range(KEYS):
            number, probes = heads[part, _key(shapes[ours], part)], 0
            while number >= 0 and probes < MAX_PROBES and tries < MAX_TRIES:
                theirs = first + number
                number, probes = links[part, number], probes + 1
                if _count_bits(shapes[ours] ^ shapes[theirs]) > MAX_SEED_DISTANCE:
                    continue
                if theirs == tried:
                    continue
                tried, line = theirs, _line_through(landmarks, shapes, ours, theirs)
                if line.start == line.stop:
                    continue
                tries += 1
                if line.stop <= last.stop or not _is_same_sound(timeline, line):
                    continue
                start, stop = max(line.start - OVERHANG, last.stop + OVERHANG), line.stop + OVERHANG
                spans.append((start, stop))
                before = chained if _continues(last, line) else 0
                last, chained = line, before + stop - start
                counted += max(chained, REPEATABLE_FRAMES) - max(before, REPEATABLE_FRAMES)
                if counted >= enough:
                    return spans
    return spans if counted >= MIN_SHARED_FRAMES else spans[:0]


@numba.njit(cache=True, nogil=True)
def _continues(last: Line, line: Line) -> bool:
    """Whether it follows on both sides: overlapping in step, or after a pause of any trimming."""
    gap, their_gap = line.start - last.stop, line.their_start - last.their_stop
    in_step = abs(their_gap - gap) <= JITTER + MAX_STRETCH * max(-gap, 0)
    return max(gap, their_gap) <= MAX_PAUSE and (in_step or min(gap, their_gap) >= 0)


@numba.njit(cache=True, nogil=True)
def _line_through(landmarks: np.ndarray, shapes: np.ndarray, ours: int, theirs: int) -> Line:
    """The line through a seed that the most like landmarks fit. It is empty if too few do."""
    neighbours = _like_neighbours(landmarks, shapes, ours, theirs)
    most, earliest, latest = 0, (ours, theirs), (ours, theirs)
    for guide, their_guide in neighbours:
        run, rise = landmarks[guide] - landmarks[ours], landmarks[their_guide] - landmarks[theirs]
        count, low, high = 1, (ours, theirs), (ours, theirs)
        for our, their in neighbours:
            step = landmarks[our] - landmarks[ours]
            their_step = landmarks[their] - landmarks[theirs]
            if abs(their_step * run - step * rise) <= JITTER * abs(run):
                count += 1
                if our < low[0]:
                    low = (our, their)
                if our > high[0]:
                    high = (our, their)
        if count > most:
            most, earliest, latest = count, low, high
    (start, their_start), (stop, their_stop) = earliest, latest
    if most < max(MIN_LANDMARKS, MIN_SHARE_IN_LINE * (stop - start + 1)):
        return Line(0, 0, 0, 0)
    return Line(landmarks[start], landmarks[stop], landmarks[their_start], landmarks[their_stop])


@numba.njit(cache=True, nogil=True)
def _like_neighbours(
    landmarks: np.ndarray, shapes: np.ndarray, ours: int, theirs: int
) -> list[tuple[int, int]]:
    """Pairs of landmarks with like shapes, about as far from the seed on both sides."""
    pairs = []
    for way in (-1, 1):
        our, nearest = ours + way, theirs + way
        while 0 <= our < len(landmarks) and abs(landmarks[our] - landmarks[ours]) <= REACH:
            distance = abs(landmarks[our] - landmarks[ours])
            slack, their = JITTER + MAX_STRETCH * distance, nearest
            while 0 <= their < len(landmarks):
                beyond = abs(landmarks[their] - landmarks[theirs]) - distance
                if beyond > slack:
                    break
                if beyond < -slack:
                    nearest = their + way
                elif _count_bits(shapes[our] ^ shapes[their]) <= MAX_SUPPORT_DISTANCE:
                    pairs.append((our, their))
                their += way
            our += way
    return pairs


@numba.njit(cache=True, nogil=True)
def _is_same_sound(timeline: Timeline, line: Line) -> bool:
    """Whether melody and grain both agree along the line, with its ends free by a frame."""
    ours = np.arange(line.start - OVERHANG, line.stop + OVERHANG)
    theirs = np.empty_like(ours)
    for first in range(line.their_start - 1, line.their_start + 2):
        for last in range(line.their_stop - 1, line.their_stop + 2):
            tempo = (last - first) / (line.stop - line.start)
            for n in range(len(ours)):
                theirs[n] = first + round((ours[n] - line.start) * tempo)
            in_tune, octaves = _transposition(timeline.melody, ours, theirs)
            if not in_tune:
                continue
            transposed = abs(octaves) * PITCH_CLASSES > PITCH_TOLERANCE
            repeatable = REPEATABLE_TRANSPOSED if transposed else REPEATABLE_GRAIN
            below = int(np.floor(octaves / GRAIN_OCTAVES))
            for shift in range(below, below + 2):
                bits, differing = _compare_grain(timeline.grain, ours, theirs, shift)
                if bits - 2 * differing > repeatable * bits + GRAIN_MARGIN * np.sqrt(bits):
                    return True
    return False


@numba.njit(cache=True, nogil=True)
def _transposition(melody: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, float]:
    """Whether theirs is our melody, and how many octaves higher, from -0.5 to 0.5."""
    counts = np.zeros(PITCH_CLASSES, np.int64)
    our_voiced, their_voiced = 0, 0
    for n in range(len(ours)):
        our, their = np.int64(melody[ours[n]]), np.int64(melody[theirs[n]])
        our_voiced, their_voiced = our_voiced + int(our > 0), their_voiced + int(their > 0)
        if our and their:
            counts[(their - our + PITCH_CLASSES // 2) % PITCH_CLASSES] += 1
    if max(our_voiced, their_voiced) < MIN_VOICED:
        return True, 0.0
    most, centre = 0, 0
    for interval in range(PITCH_TOLERANCE, PITCH_CLASSES - PITCH_TOLERANCE):
        if counts[interval]:
            count = counts[interval - PITCH_TOLERANCE : interval + PITCH_TOLERANCE + 1].sum()
            if count > most:
                most, centre = count, interval
    # Noise takes the voicing from frames, so the side with fewer of them is the measure.
    voiced = max(min(our_voiced, their_voiced), MIN_VOICED)
    needed = REPEATABLE_MELODY * voiced + MELODY_MARGIN * np.sqrt(voiced)
    return most >= needed, (centre - PITCH_CLASSES // 2) / PITCH_CLASSES


@numba.njit(cache=True, nogil=True)
def _compare_grain(
    grain: np.ndarray, ours: np.ndarray, theirs: np.ndarray, shift: int
) -> tuple[int, int]:
    """How many bits both have and how many differ, if theirs is `shift` bands higher."""
    width = GRAIN_BITS - abs(shift)
    bits, differing = 0, 0
    for n in range(len(ours)):
        our, their = np.int64(grain[ours[n]]), np.int64(grain[theirs[n]])
        if our and their:
            unlike = (our >> max(-shift, 0)) ^ (their >> max(shift, 0))
            bits += width
            differing += int(_count_bits(np.uint64(unlike & ((1 << width) - 1))))
    return bits, differing


@numba.njit(cache=True, nogil=True)
def _key(shape: np.uint64, part: int) -> np.int64:
    return (np.int64(shape) >> (part * KEY_BITS)) & ((1 << KEY_BITS) - 1)


@numba.njit(cache=True, nogil=True)
def _count_bits(bits: np.uint64) -> np.int64:
    """The compiler knows this idiom, and makes it one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    twos = np.uint64(0x3333333333333333)
    bits = (bits & twos) + ((bits >> np.uint64(2)) & twos)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))
