import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.scorers.neighbours import MIN_TOKENS, Bags, TypeNorms, likeness

TYPES = 4


def random_bag(random, size, limit=12):
    return Bags.of(random.normal(size=(size, 9)), random.integers(TYPES, size=size), TYPES, limit)


def one_way(queries, pool, norms):
    split = [np.split(b.vectors.astype(int), np.cumsum(b.counts)[:-1]) for b in (queries, pool)]
    scores = [
        (max(token @ other for other in others) - norms.means[kind, len(others)])
        / norms.deviations[kind]
        for kind, (tokens, others) in enumerate(zip(*split, strict=True))
        for token in tokens
        if len(others)
    ]
    return np.mean(scores) if len(scores) >= MIN_TOKENS else np.nan


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 1000), st.lists(st.integers(1, 60), min_size=2, max_size=4))
def test_likeness_agrees_with_a_plain_search(seed, sizes):
    random = np.random.default_rng(seed)
    bag, *others = (random_bag(random, size) for size in sizes)
    norms = TypeNorms(random.normal(0, 3000, (TYPES, 13)), random.uniform(1000, 5000, TYPES))
    expected = [(one_way(bag, other, norms) + one_way(other, bag, norms)) / 2 for other in others]
    found = likeness(bag, Bags.joined(others), norms).sum(axis=1)
    assert found == pytest.approx(expected, nan_ok=True)


def test_a_bag_is_bounded_and_keeps_nothing_of_the_order():
    random = np.random.default_rng(0)
    vectors, types = random.normal(size=(200, 9)), np.repeat([0, 1, 3], [150, 47, 3])
    order = random.permutation(200)
    bag, shuffled = (
        Bags.of(vectors, types, TYPES, 10),
        Bags.of(vectors[order], types[order], TYPES, 10),
    )
    assert bag.counts.tolist() == [[10, 10, 0, 3]]
    assert np.array_equal(bag.vectors, shuffled.vectors)


@pytest.mark.parametrize("size", [8, 40, 160])
def test_strangers_score_near_zero_at_any_size(size):
    random = np.random.default_rng(0)
    norms = TypeNorms.fit(Bags.joined([random_bag(random, 60) for _ in range(30)]), 40)
    strangers = Bags.joined([random_bag(random, size, 40) for _ in range(30)])
    scores = [
        likeness(random_bag(random, size, 40), strangers, norms).sum(axis=1) for _ in range(10)
    ]
    assert abs(np.nanmean(scores)) < 0.3
