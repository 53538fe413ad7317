"""Alignment of a transcript, or of none, to words, phones and states."""

from collections.abc import Iterator, Sequence

import numpy as np

from idiovox.analysis import FRAME_RATE, share_in_words
from idiovox.frontend.acoustic.pooling import state_means
from idiovox.frontend.acoustic.spectrum import without_channel
from idiovox.frontend.acoustic.speech import runs, widened
from idiovox.frontend.alignment.viterbi import (
    ANY_SPEECH,
    ANY_SPEECH_COST,
    WordGraph,
    force_states,
    loop_phones,
    search_words,
)
from idiovox.frontend.text.lexicon import pronunciations
from idiovox.frontend.text.normalisation import spoken_words
from idiovox.phones import SILENCE_STATE, STATES_PER_PHONE
from idiovox.recording import Passage
from idiovox.runtime.sessions import session

BLOCK, CONTEXT = 2000, 64  # frames; the context covers the network's reach
TIME_SLACK = 1.0  # seconds by which a transcript's own times may be off
SHORTEST_PAUSE = 4  # frames
NOT_SPEECH_COST = 10.0  # for a phone in a frame far from any detected speech
MIN_SHARE_IN_WORDS = 0.35  # below it, the words found are chance matches

Phones = np.ndarray  # (phones, 6): the phone, its three states' starts, its end, and its word


def align(
    aligner: bytes,
    spectrum: np.ndarray,
    speech: np.ndarray,
    passages: Sequence[Passage],
    offset: int,
) -> tuple[list[str], Phones, np.ndarray]:
    """The words found, all phones, and each state's mean of the network's last layer.

    Frame 0 of the arrays is frame `offset` of the recording, which the passages' times refer to.
    """
    likelihoods, hidden = run_network(aligner, without_channel(spectrum))
    near_speech = widened(speech, FRAME_RATE // 4)
    likelihoods[~near_speech, :SILENCE_STATE] -= NOT_SPEECH_COST
    likelihoods[:, ANY_SPEECH] = likelihoods[:, :SILENCE_STATE].max(axis=1) - ANY_SPEECH_COST

    def with_words(transcript: Sequence[Passage]) -> tuple[list[str], Phones]:
        return _align_words(likelihoods, near_speech, *_timed_words(transcript, offset))

    def fits(phones: Phones) -> bool:
        return share_in_words(phones[:, 1:5], phones[:, 5]) >= MIN_SHARE_IN_WORDS

    words, phones = with_words(passages)
    if not fits(phones) and any(each.span for each in passages):
        # Its times may belong to the longer recording that this one was cut from.
        words, phones = with_words([Passage(each.text) for each in passages])
    if words and not fits(phones):
        words, phones = with_words([])
    return words, phones, state_means(hidden, phones[:, 1:5]).astype(np.float16)


def run_network(aligner: bytes, spectrum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    network = session(aligner)
    likelihoods = np.empty((len(spectrum), ANY_SPEECH + 1), np.float32)
    hidden = []
    for start in range(0, len(spectrum), BLOCK):
        first, count = max(0, start - CONTEXT), min(BLOCK, len(spectrum) - start)
        block = spectrum[first : start + BLOCK + CONTEXT]
        even = np.pad(block, ((0, len(block) % 2), (0, 0)), "edge")
        scores, layer = (
            out[start - first :][:count] for out in network.run(None, {"spectrum": even})
        )
        likelihoods[start : start + count, :ANY_SPEECH] = scores
        hidden.append(layer.astype(np.float16))
    return likelihoods, np.concatenate(hidden)


def _timed_words(passages: Sequence[Passage], offset: int) -> tuple[list[str], np.ndarray]:
    words, spans = [], []
    for passage in passages:
        spoken = spoken_words(passage.text)
        words += spoken
        spans += [passage.span or (-np.inf, np.inf)] * len(spoken)
    slack = np.array([-TIME_SLACK, TIME_SLACK])
    return words, (np.reshape(spans, (-1, 2)) + slack) * FRAME_RATE - offset


def _graph(words: Sequence[str], windows: np.ndarray) -> WordGraph:
    def chains(word: str) -> list[list[int]]:
        positions = range(STATES_PER_PHONE)
        known = [
            [phone * STATES_PER_PHONE + position for phone in way for position in positions]
            for way in pronunciations(word)
        ]
        return known or [[ANY_SPEECH] * (STATES_PER_PHONE * min(1 + len(word), 20))]

    by_word = {word: chains(word) for word in set(words)}
    variants = [chain for word in words for chain in by_word[word]]
    return WordGraph(
        np.cumsum([0, *(len(by_word[word]) for word in words)]),
        np.cumsum([0, *map(len, variants)]),
        np.array([state for chain in variants for state in chain], np.int64),
        windows,
    )


def _align_words(
    likelihoods: np.ndarray, near_speech: np.ndarray, words: Sequence[str], windows: np.ndarray
) -> tuple[list[str], Phones]:
    graph = _graph(words, windows)
    path = search_words(likelihoods, graph) if words else np.zeros((0, 3), np.int64)
    too_short = path[1:, 1] - path[:-1, 2] < SHORTEST_PAUSE
    path[:-1, 2][too_short] = path[1:, 1][too_short]

    pieces, loose = [np.zeros((0, 6), np.int64)], near_speech.copy()
    for number, (variant, start, end) in enumerate(path):
        chain = graph.states[graph.variant_offsets[variant] : graph.variant_offsets[variant + 1]]
        pieces.append(_placed(_word_phones(likelihoods[start:end], chain), start, number))
        loose[start:end] = False
    pieces += _loose_phones(likelihoods, loose)
    phones = np.concatenate(pieces)
    found = np.searchsorted(graph.word_offsets, path[:, 0], "right") - 1
    return [words[index] for index in found], phones[phones[:, 1].argsort()].astype(np.int32)


def _word_phones(likelihoods: np.ndarray, chain: np.ndarray) -> np.ndarray:
    if chain[0] == ANY_SPEECH:
        return loop_phones(likelihoods, False)
    starts = force_states(likelihoods, chain).reshape(-1, STATES_PER_PHONE)
    ends = np.append(starts[1:, 0], len(likelihoods))
    return np.column_stack([chain[::STATES_PER_PHONE] // STATES_PER_PHONE, starts, ends])


def _loose_phones(likelihoods: np.ndarray, loose: np.ndarray) -> Iterator[Phones]:
    """Phones of speech between the words. Fewer than three are a breath or a click."""
    for start, end in runs(loose):
        if end - start >= 15 and len(phones := loop_phones(likelihoods[start:end], True)) >= 3:
            yield _placed(phones, start, -1)


def _placed(phones: np.ndarray, start: int, word: int) -> Phones:
    phones[:, 1:] += start
    return np.column_stack([phones, np.full(len(phones), word)])
