"""What every system of every built-in recipe promises."""

import json

import numpy as np
import pytest
from synthetic import synthetic_analysis, synthetic_sides

from idiovox.analysis import Analysis
from idiovox.recipes import BUILT_IN, load_recipe
from idiovox.runtime.stored import pack, unpack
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


def test_nothing_to_go_on_gives_no_profile(fitted):
    system, _, _ = fitted
    assert system.profile([Analysis.of_words(["well"])]) is None
    assert system.profile([synthetic_analysis(100, 0, 20).crop([(900, 901)])]) is None
