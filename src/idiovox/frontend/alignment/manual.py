"""States inside the words and phones of a manual alignment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.formats.transcripts.textgrid import ManualWord
from idiovox.frontend.acoustic.pooling import state_means
from idiovox.frontend.acoustic.spectrum import without_channel
from idiovox.frontend.alignment.align import forced_phones, free_phones, run_network, states_of
from idiovox.frontend.alignment.result import AlignedPhones, AlignedSpeech
from idiovox.frontend.text.lexicon import pronunciations
from idiovox.frontend.text.normalisation import spoken_words
from idiovox.phones import PHONE_INDEX, PHONES, SILENCE_STATE, STATES_PER_PHONE

Ways = Sequence[Sequence[int]]  # sequences of phones
ANY_PHONE = [(phone,) for phone in range(len(PHONES))]


class Slot(NamedTuple):
    """An interval to fill: a phone, or a word that is given without phones."""

    start: float  # seconds
    end: float
    ways: Ways
    owner: int  # index into the manual words


def align_within_manual(
    aligner: bytes, spectrum: np.ndarray, manual: Sequence[ManualWord], offset: int
) -> AlignedSpeech:
    """What `align` gives, and by how much the phones fit a frame worse than its best state."""
    likelihoods, hidden = run_network(aligner, without_channel(spectrum))
    said = [spoken_words(word.text) for word in manual]
    slots = list(_slots(manual, said))[: len(spectrum) // STATES_PER_PHONE]
    found: dict[int, list[AlignedPhones]] = {}
    misfit, frames = 0.0, 1
    for slot, (start, end) in zip(slots, _edges(slots, offset, len(spectrum)), strict=True):
        phones = _fill(likelihoods[start:end], slot.ways)
        best = likelihoods[start:end, :SILENCE_STATE].max(axis=1).sum()
        misfit += best - _score(likelihoods[start:end], phones)
        frames += end - start
        found.setdefault(slot.owner, []).append(phones.shifted(start))

    words: list[str] = []
    pieces = []
    for owner, parts in found.items():
        phones = AlignedPhones.joined(parts)
        if own := said[owner][: len(phones)]:
            phones = phones.in_words(len(words) + _shared_out(own, len(phones)))
        pieces.append(phones)
        words += own
    phones = AlignedPhones.joined(pieces)
    articulation = state_means(hidden, phones.bounds).astype(np.float16)
    return AlignedSpeech(words, phones, articulation, misfit / frames)


def _slots(manual: Sequence[ManualWord], said: Sequence[Sequence[str]]) -> Iterator[Slot]:
    reached = -np.inf
    for owner, (word, words) in enumerate(zip(manual, said, strict=True)):
        if not word.span or sum(word.span) / 2 < reached:  # under another speaker's word
            continue
        phones = [PHONE_INDEX.get(label.upper().rstrip("012")) for *_, label in word.phones]
        if len(phones) > 1 or (phones and phones[0] is not None):
            for (start, end, _), phone in zip(word.phones, phones, strict=True):
                yield Slot(start, end, ANY_PHONE if phone is None else [(phone,)], owner)
        elif words:  # one unknown label for a whole word, such as `spn`, gives no phone
            yield Slot(*word.span, ways=_ways(words), owner=owner)
        else:
            continue
        reached = word.span[1]


def _ways(words: Sequence[str]) -> Ways:
    ways = [pronunciations(word) for word in words]
    if len(ways) == 1:
        return ways[0]
    return [[phone for way in ways for phone in way[0]]] if all(ways) else []


def _edges(slots: Sequence[Slot], offset: int, frames: int) -> np.ndarray:
    """(slots, 2) the nearest frames that leave each slot one for each state.

    A short phone takes what it lacks from its own word if it can.
    """
    from scipy.optimize import isotonic_regression

    if not slots:
        return np.zeros((0, 2), int)
    wanted = (
        np.rint(np.array([(slot.start, slot.end) for slot in slots]).ravel() * FRAME_RATE) - offset
    )
    needed = (np.arange(len(wanted)) + 1) // 2 * STATES_PER_PHONE
    owners = np.array([slot.owner for slot in slots])
    outer = np.c_[np.diff(owners, prepend=-1), np.diff(owners, append=-1)].ravel() != 0
    spare = isotonic_regression(wanted - needed, weights=np.where(outer, 100.0, 1.0)).x
    edges = (np.rint(spare).clip(0, frames - needed[-1]) + needed).astype(int)
    return edges.reshape(-1, 2)


def _fill(likelihoods: np.ndarray, ways: Ways) -> AlignedPhones:
    """The best of the ways that there is room for, or else any phones."""
    room = len(likelihoods) // STATES_PER_PHONE
    options = [
        forced_phones(likelihoods, np.array(way, np.int64)) for way in ways if len(way) <= room
    ]
    if not options:
        return free_phones(likelihoods, may_pause=False)
    return max(options, key=lambda phones: _score(likelihoods, phones))


def _score(likelihoods: np.ndarray, aligned: AlignedPhones) -> float:
    states = states_of(aligned.phones).repeat(np.diff(aligned.bounds).ravel())
    return float(likelihoods[np.arange(len(states)), states].sum())


def _shared_out(words: Sequence[str], phones: int) -> np.ndarray:
    """Which word each phone goes to, where one interval holds several, such as `1984`."""
    sizes = np.array([min(map(len, pronunciations(word)), default=len(word)) for word in words])
    extra = np.rint(sizes.cumsum() / sizes.sum() * (phones - len(words))).astype(int)
    return np.arange(len(words)).repeat(1 + np.diff(extra, prepend=0))
