import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spoken import spoken

from idiovox.frontend.prosody.syllables import ONSETS, syllabify
from idiovox.phones import PHONES, VOWELS


def spelled(analysis):
    names = [PHONES[phone] for phone in analysis.phones]
    return [
        "|".join(" ".join(names[row[part] : row[part + 1]]) for part in range(3))
        for row in syllabify(analysis).phones
    ]


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["extra:EH K S T R AH"], ["|EH|K", "S T R|AH|"]),
        (["singer:S IH NG ER"], ["S|IH|NG", "|ER|"]),
        (["atlas:AE T L AH S"], ["|AE|T", "L|AH|S"]),
        (["vlad:V L AE D"], ["V L|AE|D"]),
        (["an:AE N", "aim:EY M"], ["|AE|N", "|EY|M"]),
        (["hmm:HH M", "psst:P S T", "a:AH"], ["HH|M|", "P|S|T", "|AH|"]),
        ([":AE N EY M"], ["|AE|", "N|EY|M"]),
        ([":AE N", 4, ":EY M", None, ":AH"], ["|AE|N", "|EY|M", "|AH|"]),
        ([], []),
    ],
)
def test_worked_examples(items, expected):
    assert spelled(spoken(*items)) == expected


def test_a_gap_is_a_pause_only_inside_a_turn():
    syllables = syllabify(spoken(9, "a:AH", 20, "b:B IY", None, 50, ":S IY", "d:D IY"))
    assert syllables.pause_before.tolist() == [0, 20, 0, 0]
    assert syllables.pause_after.tolist() == [20, 0, 0, 0]
    assert syllables.words.tolist() == [0, 1, -1, 2]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*PHONES, *"SSSTTRR"]), min_size=1), max_size=4))
def test_syllables_tile_the_phones_and_onsets_are_maximal(words):
    syllables = syllabify(spoken(*(f"w:{' '.join(word)}" for word in words)))
    phones = [phone for word in words for phone in word]
    assert [p for row in syllables.phones for p in range(row[0], row[3])] == [*range(len(phones))]
    expected = [max(1, sum(phone in VOWELS for phone in word)) for word in words]
    assert np.bincount(syllables.words).tolist() == expected
    for index in np.flatnonzero(np.diff(syllables.words) == 0):
        coda, (start, nucleus) = syllables.phones[index, 2], syllables.phones[index + 1, :2]
        legal = [at for at in range(coda, nucleus) if " ".join(phones[at:nucleus]) in ONSETS]
        assert start == min(legal, default=nucleus)
