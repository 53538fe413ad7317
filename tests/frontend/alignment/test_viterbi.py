import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.frontend.alignment.align import _align_words
from idiovox.frontend.alignment.viterbi import (
    ANY_SPEECH,
    ANY_SPEECH_COST,
    force_states,
    loop_phones,
)
from idiovox.frontend.text.lexicon import pronunciations
from idiovox.phones import PHONES, SILENCE_STATE

quick = settings(derandomize=True, deadline=None, max_examples=40)
TEXT = "the ferry was late again so we walked along that harbour wall and watched boats come in"
OTHER = "my grandmother kept bees behind a row of apple trees every summer until she died"


def likelihoods_of(states):
    table = np.full((len(states), ANY_SPEECH + 1), -8.0, np.float32)
    table[np.arange(len(states)), states] = 0
    table[:, ANY_SPEECH] = table[:, :SILENCE_STATE].max(axis=1) - ANY_SPEECH_COST
    return table


def speak(words, seed=0):
    """Ideal likelihoods for the words, and the frame at which each starts."""
    rng = np.random.default_rng(seed)
    states, starts = [SILENCE_STATE] * 10, []
    for word in words:
        starts.append(len(states))
        for phone, position in itertools.product(pronunciations(word)[0], range(3)):
            states += [3 * phone + position] * rng.integers(1, 5)
        states += [SILENCE_STATE] * rng.choice([0, 0, 0, 25])
    return likelihoods_of(states), starts


def aligned(table, words, windows=None):
    anywhere = np.tile([-np.inf, np.inf], (len(words), 1))
    found, phones = _align_words(
        table, np.ones(len(table), bool), words, anywhere if windows is None else windows
    )
    return found, [phones.starts[phones.phone_words == n][0] for n in range(len(found))], phones


@quick
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(0, 5))
def test_forced_states_match_an_exhaustive_search(seed, length, spare):
    table = np.random.default_rng(seed).normal(size=(length + spare, 9)).astype(np.float32)
    chain = np.arange(length) * 2

    def total(starts):
        return table[np.arange(len(table)), chain.repeat(np.diff([*starts, len(table)]))].sum()

    ways = [(0, *rest) for rest in itertools.combinations(range(1, len(table)), length - 1)]
    assert tuple(force_states(table, chain)) == max(ways, key=total)


@quick
@given(st.lists(st.integers(0, len(PHONES) - 1), min_size=1, max_size=8), st.integers(1, 3))
def test_the_phone_loop_recovers_what_was_said(phones, frames):
    spoken = [3 * phone + position for phone in phones for position in range(3)]
    found = loop_phones(likelihoods_of([SILENCE_STATE] * 5 + [*np.repeat(spoken, frames)]), True)
    assert found[:, 0].tolist() == phones
    assert found[:, 1:4].ravel().tolist() == [5 + frames * n for n in range(len(spoken))]


@quick
@given(st.integers(0, 10**6))
def test_every_word_is_found_where_it_was_said(seed):
    table, starts = speak(TEXT.split(), seed)
    assert aligned(table, TEXT.split())[:2] == (TEXT.split(), starts)


def test_speech_that_the_transcript_leaves_out_gets_phones_but_no_words():
    words, extra = TEXT.split(), OTHER.split() * 8
    table, starts = speak(words[:8] + extra + words[8:])
    found, at, phones = aligned(table, words)
    assert (found, at) == (words, starts[:8] + starts[8 + len(extra) :])
    assert (phones.phone_words < 0).sum() == sum(len(pronunciations(word)[0]) for word in extra)


@pytest.mark.parametrize("repeats", [1, 60])
def test_words_that_were_never_said_are_passed_over(repeats):
    words = TEXT.split() * 3
    table, starts = speak(words)
    found, at, _ = aligned(table, OTHER.split() * repeats + words + OTHER.split() * repeats)
    assert len(found) > 0.8 * len(words)
    misplaced = set(zip(found, at, strict=True)) - set(zip(words, starts, strict=True))
    assert {word for word, _ in misplaced} <= {"a"}  # one phone may fit anywhere


def test_an_unknown_word_takes_the_phones_that_were_said():
    table, starts = speak(TEXT.split())
    words = TEXT.replace("harbour", "hrbx").split()
    found, at, phones = aligned(table, words)
    assert (found, at) == (words, starts)
    assert (
        tuple(phones.phones[phones.phone_words == words.index("hrbx")])
        == pronunciations("harbour")[0]
    )


def test_times_choose_between_two_sayings_of_one_phrase():
    table, starts = speak(TEXT.split() * 2)
    later = starts[len(starts) // 2 :]
    windows = np.tile([later[0] - 5.0, np.inf], (len(later), 1))
    assert aligned(table, TEXT.split(), windows)[1] == later


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("quilter's", "K W IH L T ER Z"),
        ("harpsichorded", "HH AA R P S AH K AO R D IH D"),
        ("lettuce's", "L EH T AH S IH Z"),
    ],
)
def test_regular_endings_are_derived(word, phones):
    assert " ".join(PHONES[phone] for phone in pronunciations(word)[0]) == phones
