"""What every system of every built-in recipe promises."""

import json

import numpy as np
import pytest
from synthetic import synthetic_analysis, synthetic_sides

from idiovox.analysis import Analysis
from idiovox.recipes import BUILT_IN, load_recipe
from idiovox.runtime.stored import pack, unpack
from idiovox.systems.adaptation import adapt_system, measure_side
from idiovox.systems.base import System
from idiovox.systems.examples import ExampleSettings

SETTINGS = {
    f"{recipe} {name}": part.settings
    for recipe in BUILT_IN
    for name, part in load_recipe(recipe).systems.items()
} | {"paper examples": ExampleSettings()}
STRANGERS = range(100, 106)


@pytest.fixture(scope="module", params=SETTINGS)
def fitted(request):
    system = SETTINGS[request.param].fit(synthetic_sides(14, 2, 40))
    first, second = (
        [system.profile([synthetic_analysis(speaker, session, 60)]) for speaker in STRANGERS]
        for session in (0, 1)
    )
    return system, first, second


def test_a_speaker_scores_higher_against_themselves(fitted):
    system, first, second = fitted
    scores = system.score(first, second)
    assert (
        np.diag(scores).mean()
        > scores[~np.eye(len(scores), dtype=bool)].mean() + 0.5 * scores.std()
    )


def test_a_pair_scores_the_same_alone_as_in_a_batch(fitted):
    system, first, second = fitted
    alone = [[system.score([a], [b])[0, 0] for b in second[:2]] for a in first[:3]]
    assert system.score(first, second)[:3, :2] == pytest.approx(np.array(alone), abs=1e-4)


def test_the_parts_of_a_score_add_up_to_it(fitted):
    system, first, second = fitted
    whole = system.score(first[:1], second[1:2])[0, 0]
    assert sum(system.explain(first[0], second[1]).values()) == pytest.approx(whole, abs=1e-3)


def test_a_stored_system_scores_the_same(fitted):
    system, first, second = fitted
    arrays = {}
    again = unpack(json.loads(json.dumps(pack(system, arrays))), arrays)
    profile = again.profile([synthetic_analysis(STRANGERS[0], 0, 60)])
    assert again.score([profile], second) == pytest.approx(
        system.score(first[:1], second), abs=1e-6
    )


def test_pooling_takes_recordings_in_any_order(fitted):
    system, _, second = fitted
    own = [synthetic_analysis(STRANGERS[0], session, 60) for session in (2, 3)]
    forward, backward = system.score([system.profile(own), system.profile(own[::-1])], second)
    assert forward == pytest.approx(backward, abs=1e-3)


def test_it_derives_from_the_protocol_and_so_has_every_default(fitted):
    assert System in type(fitted[0]).__mro__


def test_adapting_gives_a_storable_system_of_its_kind_and_leaves_the_old_one(fitted):
    system, first, second = fitted
    before = system.score(first, second)
    statistics = {side: measure_side({"": system}, side)[""] for side in synthetic_sides(5, 2, 20)}
    arrays = {}
    adapted = unpack(pack(adapt_system(system, statistics), arrays), arrays)
    assert type(adapted) is type(system)
    assert np.array_equal(system.score(first, second), before)

    enrolment, test = (adapted.profile([synthetic_analysis(STRANGERS[0], n, 60)]) for n in (0, 1))
    after = adapted.score([enrolment], [test])[0, 0]
    is_adaptable = any(each is not None for each in statistics.values())
    assert np.isfinite(after)
    assert (after != pytest.approx(before[0, 0], rel=1e-5)) == is_adaptable


def test_part_vectors_hold_just_the_wanted_parts(fitted):
    system, first, second = fitted
    pair = first[0], second[0]
    if (whole := system.part_vectors(*pair, lambda name: True)) is None:
        assert "direction" not in first[0]
        return
    parts = system.explain(*pair)
    del parts["baseline"]
    name = max(parts, key=parts.get)
    own = system.part_vectors(*pair, lambda each: each == name)
    assert own.cohort.shape == (len(whole.cohort), own.pair.shape[1])
    share = np.dot(*own.pair) / np.dot(*whole.pair)
    assert share == pytest.approx(parts[name] / sum(parts.values()), abs=1e-3)


def test_only_a_search_finds_matches_and_the_closest_come_first(fitted):
    system, _, _ = fitted
    matches = system.matches(synthetic_analysis(100, 0, 10), synthetic_analysis(100, 1, 10), 3)
    distances = [match.distance for match in matches]
    assert distances == sorted(distances)
    assert len(matches) == (3 if system.scores_pair_by_pair else 0)


def test_nothing_to_go_on_gives_no_profile(fitted):
    system, _, _ = fitted
    assert system.profile([Analysis.of_words(["well"])]) is None
    assert system.profile([synthetic_analysis(100, 0, 20).crop([(900, 901)])]) is None
