import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.model.shared_text import share_in_common, share_in_passages
from idiovox.phones import PHONES

BOTH_WAYS = np.array([[0, 1], [1, 0]])


@settings(deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 30)), st.sets(st.integers(0, 30)))
def test_common_members_are_counted_as_sets_count_them(first, second):
    checksums = [np.array(sorted(each), np.uint32) for each in (first, second)]
    expected = (len(first & second) - 1) / max(min(len(first), len(second)), 1)
    assert share_in_common(checksums, BOTH_WAYS, spared=1).tolist() == [expected] * 2


def text(rng, length):
    return rng.integers(len(PHONES), size=length, dtype=np.uint8)


def misheard(rng, phones):
    """A tenth of the phones are wrong, and one in twenty is lost."""
    changed = np.where(rng.random(len(phones)) < 0.1, text(rng, len(phones)), phones)
    return changed[rng.random(len(phones)) > 0.05]


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_passage_is_found_anywhere_in_a_longer_text_despite_errors(share):
    rng = np.random.default_rng(0)
    passage = text(rng, int(1000 * share))
    shorter = np.concatenate([passage, text(rng, 1000 - len(passage))])
    longer = np.concatenate([text(rng, 3000), passage, text(rng, 2000)])
    one_way, other = share_in_passages([misheard(rng, shorter), misheard(rng, longer)], BOTH_WAYS)
    assert one_way == other == pytest.approx(share, abs=0.06)


def test_the_same_words_in_another_order_are_no_passage():
    rng = np.random.default_rng(0)
    words = text(rng, (300, 5))
    assert not share_in_passages([words.ravel(), rng.permutation(words).ravel()], BOTH_WAYS).any()


def test_a_pairs_share_does_not_depend_on_the_other_pairs():
    rng = np.random.default_rng(0)
    whole = text(rng, 600)
    sides = [misheard(rng, whole[start:stop]) for start, stop in [(0, 300), (150, 600), (0, 2)]]
    sides += [whole, whole[:0]]
    pairs = np.argwhere(np.ones((len(sides), len(sides))))
    alone = [share_in_passages(sides, np.array([pair]))[0] for pair in pairs]
    assert share_in_passages(sides, pairs).tolist() == alone
    assert share_in_passages(sides, np.array([[3, 3], [2, 3], [4, 4]])).tolist() == [1, 0, 0]
