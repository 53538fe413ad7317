"""Searches over the aligner's state likelihoods: for words, states and phones."""

from typing import NamedTuple

import numba
import numpy as np

from idiovox.phones import SILENCE_STATE, STATE_COUNT, STATES_PER_PHONE

ANY_SPEECH = STATE_COUNT
"""An extra column of likelihoods, for speech whose phones we can't know in advance."""

# Costs in natural-log likelihood.
ANY_SPEECH_COST = 2.5  # each frame, against the best state
PAUSE_COST = 3.0
UNTRANSCRIBED_COST = 25.0
SKIP_COST = 25.0  # each word that the transcript has and the speech lacks
JUMP_COST = 250.0  # any number of such words, once the search is lost; chance matches gain less
PHONE_COST = 2.0
BEAM = 400.0
JUMP_WORDS = 3000
NEVER = -1e30


class WordGraph(NamedTuple):
    """Each word has variants, and each variant a chain of states; both are ranges by offset."""

    word_offsets: np.ndarray
    variant_offsets: np.ndarray
    states: np.ndarray
    windows: np.ndarray  # (words, 2) the frames between which each word must lie


@numba.njit(cache=True, nogil=True)
def search_words(likelihoods: np.ndarray, graph: WordGraph) -> np.ndarray:
    """(found, 3): the variant, start and end of each word on the best path, by token passing.

    A junction stands before each word and after the last. It holds a pause and a stretch of
    untranscribed speech, and may be reached by skipping words. Only ended words are remembered,
    so time and memory are linear in the number of frames.
    """
    word_offsets, variant_offsets, states, windows = graph
    words = len(windows)
    score = np.full(len(states), NEVER)
    began, history = np.zeros(len(states), np.int64), np.zeros(len(states), np.int64)
    gap, gap_history = np.full((words + 1, 2), NEVER), np.full((words + 1, 2), -1)
    ended, ended_as = np.full(words + 1, NEVER), np.zeros((words + 1, 4), np.int64)
    links = [(0, 0, 0, -1)]  # variant, start, end, the link before
    gap[0, 0], gap_history[0, 0] = 0.0, 0
    low, high, best, lost = 0, 0, 0.0, 0.0
    final, final_link = NEVER, 0

    for frame in range(len(likelihoods) + 1):
        floor, best = best - BEAM, NEVER
        skipped, skipped_link, jump, jump_link = NEVER, 0, NEVER, 0
        first_alive, last_alive, best_kind = words, 0, 0
        for word in range(low, words + 1):
            entry, link = skipped, skipped_link
            if jump > entry and word < low + JUMP_WORDS:
                entry, link = jump, jump_link
            for kind in range(2):
                if gap[word, kind] > entry:
                    entry, link = gap[word, kind], gap_history[word, kind]
            if ended[word] > max(entry, floor):
                links.append((ended_as[word, 0], ended_as[word, 1], frame, ended_as[word, 2]))
                entry, link = ended[word], len(links) - 1
            if entry < floor and word > high:
                break
            overdue = word < words and frame >= windows[word, 1]
            skipped, skipped_link = entry - (0.0 if overdue else SKIP_COST), link
            if lost > 0.6 and entry - JUMP_COST > jump:
                jump, jump_link = entry - JUMP_COST, link
            if frame == len(likelihoods):
                finished = entry - min(SKIP_COST * (words - word), JUMP_COST)
                if finished > final:
                    final, final_link = finished, link
                continue

            row, top = likelihoods[frame], NEVER
            for kind in range(2):
                cost = UNTRANSCRIBED_COST if kind else PAUSE_COST
                if entry - cost > gap[word, kind]:
                    gap[word, kind], gap_history[word, kind] = entry - cost, link
                gap[word, kind] += row[ANY_SPEECH if kind else SILENCE_STATE]
                if gap[word, kind] < floor:
                    gap[word, kind] = NEVER
                top = max(top, gap[word, kind])
                if top > best:
                    best, best_kind = top, kind

            # The word before this junction has just taken this frame, and may end with it.
            ended[word] = NEVER
            if word > low:
                for variant in range(word_offsets[word - 1], word_offsets[word]):
                    last = variant_offsets[variant + 1] - 1
                    if score[last] > ended[word]:
                        ended[word] = score[last]
                        ended_as[word, 0], ended_as[word, 1] = variant, began[last]
                        ended_as[word, 2] = history[last]
            if word < words:
                allowed = windows[word, 0] <= frame and not overdue
                for variant in range(word_offsets[word], word_offsets[word + 1]):
                    first = variant_offsets[variant]
                    for state in range(variant_offsets[variant + 1] - 1, first - 1, -1):
                        if state == first:
                            if entry > score[state]:
                                score[state], began[state], history[state] = entry, frame, link
                        elif score[state - 1] > score[state]:
                            score[state] = score[state - 1]
                            began[state], history[state] = began[state - 1], history[state - 1]
                        score[state] += row[states[state]]
                        if score[state] < floor or not allowed:
                            score[state] = NEVER
                        top = max(top, score[state])
                if top > best:
                    best, best_kind = top, 2
            if top > NEVER or ended[word] > NEVER:
                first_alive, last_alive = min(first_alive, word), word
        low, high = first_alive, last_alive + 1
        if best_kind:  # a pause says nothing about whether we are following the transcript
            lost += 0.02 * ((best_kind == 1) - lost)

    count, link = 0, final_link
    while link > 0:
        count, link = count + 1, links[link][3]
    path, link = np.empty((count, 3), np.int64), final_link
    for index in range(count - 1, -1, -1):
        path[index, 0], path[index, 1], path[index, 2], link = links[link]
    return path


@numba.njit(cache=True, nogil=True)
def force_states(likelihoods: np.ndarray, chain: np.ndarray) -> np.ndarray:
    """The frame at which each state of the chain starts, on the best path through all frames."""
    score = np.full(len(chain), NEVER)
    score[0] = likelihoods[0, chain[0]]
    entered = np.zeros((len(likelihoods), len(chain)), np.bool_)
    for frame in range(1, len(likelihoods)):
        for state in range(len(chain) - 1, -1, -1):
            if state and score[state - 1] > score[state]:
                score[state], entered[frame, state] = score[state - 1], True
            score[state] += likelihoods[frame, chain[state]]
    starts, state = np.zeros(len(chain), np.int64), len(chain) - 1
    for frame in range(len(likelihoods) - 1, 0, -1):
        if entered[frame, state]:
            starts[state], state = frame, state - 1
    return starts


@numba.njit(cache=True, nogil=True)
def loop_phones(likelihoods: np.ndarray, may_pause: bool) -> np.ndarray:
    """(phones, 5): each phone of the best free sequence, its three states' starts and its end."""
    frames = len(likelihoods)
    score = np.full(STATE_COUNT, NEVER)
    entered = np.zeros((frames, STATE_COUNT), np.bool_)
    leader = np.full(frames + 1, SILENCE_STATE)  # the best state to leave before each frame
    leaving = 0.0
    for frame in range(frames):
        for state in range(SILENCE_STATE - (not may_pause), -1, -1):
            is_first = state % STATES_PER_PHONE == 0
            before = leaving - PHONE_COST if is_first else score[state - 1]
            if before > score[state]:
                score[state], entered[frame, state] = before, True
            score[state] += likelihoods[frame, state]
        leaving = score[SILENCE_STATE]
        for state in range(STATES_PER_PHONE - 1, SILENCE_STATE, STATES_PER_PHONE):
            if score[state] > leaving:
                leaving, leader[frame + 1] = score[state], state

    found = np.empty((frames // STATES_PER_PHONE + 1, 5), np.int64)
    row, state, end = len(found) - 1, leader[frames], frames
    for frame in range(frames - 1, -1, -1):
        if not entered[frame, state]:
            continue
        position = state % STATES_PER_PHONE
        found[row, 1 + position] = frame
        if position:
            state -= 1
            continue
        if state != SILENCE_STATE:
            found[row, 0], found[row, 4] = state // STATES_PER_PHONE, end
            row -= 1
        state, end = leader[frame], frame
    return found[row + 1 :]
