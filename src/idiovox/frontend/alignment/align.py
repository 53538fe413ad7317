"""Alignment of a transcript, or of none, to words, phones and states."""

from collections.abc import Iterator, Sequence

import numpy as np

from idiovox.analysis import FRAME_RATE, share_in_words
from idiovox.frontend.acoustic.pooling import state_means
from idiovox.frontend.acoustic.spectrum import without_channel
from idiovox.frontend.acoustic.speech import runs, widened
from idiovox.frontend.alignment.result import AlignedPhones, AlignedSpeech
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
from idiovox.runtime.threads import in_threads

BLOCK, CONTEXT = 2000, 64  # frames; the context covers the network's reach
TIME_SLACK = 1.0  # seconds by which a transcript's own times may be off
SHORTEST_PAUSE = 4  # frames
NOT_SPEECH_COST = 10.0  # for a phone in a frame far from any detected speech
MIN_SHARE_IN_WORDS = 0.35  # below it, the words found are chance matches
MIN_LOOSE_FRAMES, MIN_LOOSE_PHONES = 15, 3  # less between two words is a breath or a click


def align(
    aligner: bytes,
    spectrum: np.ndarray,
    speech: np.ndarray,
    passages: Sequence[Passage],
    offset: int,
) -> AlignedSpeech:
    """The words found, all phones, and each state's mean of the network's last layer.

    Frame 0 of the arrays is frame `offset` of the recording, which the passages' times refer to.
    """
    likelihoods, hidden = run_network(aligner, without_channel(spectrum))
    near_speech = widened(speech, FRAME_RATE // 4)
    likelihoods[~near_speech, :SILENCE_STATE] -= NOT_SPEECH_COST
    likelihoods[:, ANY_SPEECH] = likelihoods[:, :SILENCE_STATE].max(axis=1) - ANY_SPEECH_COST

    def with_words(transcript: Sequence[Passage]) -> tuple[list[str], AlignedPhones]:
        return _align_words(likelihoods, near_speech, *_timed_words(transcript, offset))

    def fits(phones: AlignedPhones) -> bool:
        return share_in_words(phones.durations, phones.phone_words) >= MIN_SHARE_IN_WORDS

    words, phones = with_words(passages)
    if not fits(phones) and any(each.span for each in passages):
        # Its times may belong to the longer recording that this one was cut from.
        words, phones = with_words([Passage(each.text) for each in passages])
    if words and not fits(phones):
        words, phones = with_words([])
    return AlignedSpeech(words, phones, state_means(hidden, phones.bounds).astype(np.float16))


def run_network(aligner: bytes, spectrum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    network = session(aligner, one_thread=True)
    likelihoods = np.empty((len(spectrum), ANY_SPEECH + 1), np.float32)

    def run_block(start: int) -> np.ndarray:
        first, count = max(0, start - CONTEXT), min(BLOCK, len(spectrum) - start)
        block = spectrum[first : start + BLOCK + CONTEXT]
        even = np.pad(block, ((0, len(block) % 2), (0, 0)), "edge")
        scores, layer = (
            out[start - first :][:count] for out in network.run(None, {"spectrum": even})
        )
        likelihoods[start : start + count, :ANY_SPEECH] = scores
        return layer.astype(np.float16)

    hidden = in_threads(run_block, range(0, len(spectrum), BLOCK))
    return likelihoods, np.concatenate(hidden)


def states_of(phones: np.ndarray) -> np.ndarray:
    return (phones[:, None] * STATES_PER_PHONE + np.arange(STATES_PER_PHONE)).ravel()


def forced_phones(likelihoods: np.ndarray, phones: np.ndarray) -> AlignedPhones:
    """These phones, on the best path through all the frames."""
    starts = force_states(likelihoods, states_of(phones)).reshape(-1, STATES_PER_PHONE)
    ends = np.append(starts[1:, 0], len(likelihoods))
    return AlignedPhones.wordless(phones, np.column_stack([starts, ends]))


def free_phones(likelihoods: np.ndarray, *, may_pause: bool) -> AlignedPhones:
    """Whichever phones fit the frames best."""
    phones, bounds = np.hsplit(loop_phones(likelihoods, may_pause), [1])
    return AlignedPhones.wordless(phones.ravel(), bounds)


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
        known = [states_of(np.array(way)).tolist() for way in pronunciations(word)]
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
) -> tuple[list[str], AlignedPhones]:
    graph = _graph(words, windows)
    path = search_words(likelihoods, graph) if words else np.zeros((0, 3), np.int64)
    variants, starts, ends = path.T
    too_short = starts[1:] - ends[:-1] < SHORTEST_PAUSE
    ends[:-1][too_short] = starts[1:][too_short]

    pieces, loose = [], near_speech.copy()
    for number, (variant, start, end) in enumerate(zip(variants, starts, ends, strict=True)):
        chain = graph.states[graph.variant_offsets[variant] : graph.variant_offsets[variant + 1]]
        pieces.append(_word_phones(likelihoods[start:end], chain).shifted(start).in_words(number))
        loose[start:end] = False
    pieces += _loose_phones(likelihoods, loose)
    found = np.searchsorted(graph.word_offsets, variants, "right") - 1
    return [words[index] for index in found], AlignedPhones.joined(pieces)


def _word_phones(likelihoods: np.ndarray, chain: np.ndarray) -> AlignedPhones:
    if chain[0] == ANY_SPEECH:
        return free_phones(likelihoods, may_pause=False)
    return forced_phones(likelihoods, chain[::STATES_PER_PHONE] // STATES_PER_PHONE)


def _loose_phones(likelihoods: np.ndarray, loose: np.ndarray) -> Iterator[AlignedPhones]:
    """Phones of speech between the words."""
    for start, end in runs(loose):
        if end - start >= MIN_LOOSE_FRAMES:
            phones = free_phones(likelihoods[start:end], may_pause=True)
            if len(phones) >= MIN_LOOSE_PHONES:
                yield phones.shifted(start)
