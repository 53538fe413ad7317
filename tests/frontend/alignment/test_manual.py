"""TextGrids that are used as they stand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.formats.transcripts.textgrid import read_tiers, write_textgrid
from idiovox.frontend.alignment.manual import Slot, _edges
from idiovox.phones import PHONES, VOWELS
from idiovox.recording import Recording
from idiovox.report.export import tiers


@pytest.fixture(scope="module")
def aligned(model, examples):
    return model.analyse(Recording(examples / "anna-1.opus"))


@pytest.fixture
def with_grid(model, examples, tmp_path):
    def analyse(grid, audio="anna-1.opus"):
        write_textgrid(tmp_path / "a.TextGrid", grid, 100)
        return model.analyse(Recording(examples / audio, transcript=tmp_path / "a.TextGrid"))

    return analyse


def later(intervals, seconds):
    return [(round(a + seconds, 2), round(b + seconds, 2), text) for a, b, text in intervals]


def test_our_own_grid_gives_the_same_states(aligned, with_grid):
    again = with_grid(tiers(aligned))
    for name in "words", "phones", "bounds", "phone_words", "articulation", "warnings":
        np.testing.assert_array_equal(getattr(again, name), getattr(aligned, name))


def test_corrections_and_stress_digits(aligned, with_grid):
    grid = {name: later(intervals, 0.02) for name, intervals in tiers(aligned).items()}
    grid["phones"][4] = (*grid["phones"][4][:2], "OY")
    stressed = [(a, b, phone + "1" * (phone in VOWELS)) for a, b, phone in grid["phones"]]
    found = tiers(with_grid({"Anna - words": grid["words"], "Anna - phones": stressed}))
    assert (found["words"], found["phones"]) == (grid["words"], grid["phones"])


def test_a_words_tier_alone_keeps_its_boundaries(aligned, with_grid):
    words = later(tiers(aligned)["words"], 0.02)
    analysis = with_grid({"words": words})
    assert tiers(analysis)["words"] == words
    assert np.diff(analysis.bounds).min() >= 1
    assert [PHONES[phone] for phone in analysis.phones[analysis.phone_words == 3]] == [
        "L",
        "EY",
        "T",
    ]


def test_a_short_phone_borrows_from_its_own_word(with_grid):
    phones = [(1, 1.01, "K"), (1.01, 1.2, "AE1"), (1.2, 1.3, "?"), (1.3, 1.8, "spn")]
    analysis = with_grid({"words": [(1, 1.3, "cat"), (1.3, 1.8, "zzyzx")], "phones": phones})
    assert analysis.bounds[:3, [0, 3]].tolist() == [[100, 103], [103, 120], [120, 130]]
    assert analysis.word_bounds.tolist() == [[100, 130], [130, 180]]
    assert np.diff(analysis.bounds).min() >= 1


def test_an_interval_may_be_read_as_several_words(with_grid):
    analysis = with_grid({"words": [(1, 2, "1984"), (2, 3, "[noise]")]})
    assert analysis.words.tolist() == ["nineteen", "eighty", "four"]
    assert analysis.word_bounds.ravel()[[0, -1]].tolist() == [100, 200]


def test_phones_without_words(aligned, with_grid):
    analysis = with_grid({"words": [], "phones": tiers(aligned)["phones"]})
    np.testing.assert_array_equal(analysis.bounds, aligned.bounds)
    assert (analysis.transcript, analysis.warnings) == ("none", ())


def test_utterances_are_still_aligned(aligned, with_grid):
    analysis = with_grid(
        {"words": [(0, aligned.word_bounds[-1, 1] / 100, " ".join(aligned.words))]}
    )
    np.testing.assert_array_equal(analysis.word_bounds, aligned.word_bounds)


def test_another_recordings_grid_is_pointed_out(aligned, with_grid):
    early = {name: [i for i in own if i[1] < 20] for name, own in tiers(aligned).items()}
    for grid in early, {"words": early["words"]}:
        assert "fits the speech badly" in with_grid(grid, "beth-1.opus").warnings[0]
    with pytest.raises(InputError, match="go on until 90 s"):
        with_grid({"words": [(89, 90, "late")]})


def test_another_aligners_grid(model, shared_data):
    path = shared_data / "spontaneous/monologues/cold_corpus.TextGrid"
    analysis = model.analyse(Recording(path.with_suffix(".flac"), transcript=path))
    theirs = np.array([phone[:2] for phone in read_tiers(path)["phones"]])
    moved = np.abs(analysis.seconds(analysis.bounds[:, [0, 3]]) - theirs)
    assert np.mean(moved < 0.005) > 0.9  # it has phones of one and two frames
    assert not analysis.warnings


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 8)), min_size=1, max_size=12))
def test_every_state_gets_a_frame(gaps_and_lengths):
    wanted = np.cumsum(gaps_and_lengths).reshape(-1, 2)
    slots = [Slot(a / 100, b / 100, [], index // 3) for index, (a, b) in enumerate(wanted)]
    frames = max(wanted.max(), 3 * len(slots))
    edges = _edges(slots, 0, frames)
    assert np.diff(edges).min() >= 3
    assert np.diff([0, *edges.ravel(), frames]).min() >= 0
    if np.diff(wanted).min() >= 3:
        assert edges.tolist() == wanted.tolist()
