from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import synthetic_analysis

from idiovox.analysis import Analysis
from idiovox.frontend.copies import is_copy

WHOLE = synthetic_analysis(0, 0)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(3, 20), st.floats(0, 1), st.floats(-30, 30))
def test_any_part_at_any_gain_is_a_copy(seconds, position, decibels):
    part = WHOLE.excerpt(seconds, position)
    noise = np.random.default_rng(0).normal(0, 0.3, part.energy.shape)
    part = replace(part, energy=part.energy + decibels + noise, first_frame=0)
    assert is_copy(WHOLE, part)
    assert is_copy(part, WHOLE)


def test_overlapping_parts_are_copies_and_adjacent_parts_are_not():
    assert is_copy(WHOLE.crop([(0, 17)]), WHOLE.crop([(13, 30)]))
    assert not is_copy(WHOLE.crop([(0, 15)]), WHOLE.crop([(15, 30)]))


def test_two_people_in_one_conversation_are_no_copies():
    assert not is_copy(WHOLE.crop([(0, 7), (15, 22)]), WHOLE.crop([(7, 15), (22, 30)]))


def test_the_same_words_in_the_very_same_rhythm_are_no_copy():
    other = synthetic_analysis(0, 1, 40)
    assert not is_copy(WHOLE, replace(WHOLE, spectrum=other.spectrum[: len(WHOLE.energy)]))


@pytest.mark.parametrize("session", range(1, 6))
def test_other_sessions_are_no_copies(session):
    assert not is_copy(WHOLE, synthetic_analysis(0, session).excerpt(4))


def test_transcripts_alone():
    words, nothing = Analysis.of_words(["so", "well"]), Analysis.of_words([])
    assert is_copy(words, Analysis.of_words(["so", "well"]))
    assert not is_copy(words, Analysis.of_words(["so"]))
    assert not is_copy(nothing, nothing)
    assert not is_copy(words, WHOLE)
