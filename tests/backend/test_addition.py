"""A system that is added to a finished back end, on made-up scores."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from idiovox.backend.addition import Addition
from idiovox.backend.bound import Bound
from idiovox.backend.fitting import fit_backend
from idiovox.backend.quality import QualityMeasures
from idiovox.backend.trials import ScoredTrials, Validation
from idiovox.metrics import cllr, eer
from idiovox.runtime.stored import pack, unpack


def made_up(seed, disguised=0.0, shared=0.0, count=4000):
    """The network is far the best, but a disguise blinds it and shortens its vectors.

    Shared circumstances raise its scores and its self-scores alike.
    """
    rng = np.random.default_rng(seed)
    is_target = np.arange(count) % 2 == 0
    is_disguised, is_shared = rng.random(count) < disguised, rng.random(count) < shared
    quality = np.zeros((count, 2, len(QualityMeasures._fields)))
    quality[..., 0] = np.log(rng.uniform(15, 40, (count, 2)))
    scores, out_of_domain = {}, {}
    for name, gap in ("habits", 2.5), ("timbre", 2.0), ("network", np.where(is_disguised, 0, 5)):
        scores[name] = rng.normal(gap * is_target)
        out_of_domain[name] = rng.normal([0, 0, 6], [1, 1, 0.3], (count, 2, 3))
    out_of_domain["network"][is_disguised, :, 0] -= 4
    scores["network"][is_shared] += 1
    out_of_domain["network"][is_shared, :, 2] += 1
    labels = np.arange(2 * count).reshape(-1, 2)
    trials = ScoredTrials(quality, scores, out_of_domain, np.zeros(count))
    return Validation(trials, is_target, labels, labels, np.full((count, 2), ""), is_shared)


@cache
def base():
    return fit_backend([made_up(0, shared=0.2)], {"habits": "style", "timbre": "voice"}, False)


@cache
def addition():
    return Addition.fit(base(), "network", made_up(1, disguised=0.3, shared=0.2))


def overall(backend, trials):
    return backend.log_ratios(trials, cautious=False)["overall"]


def test_it_trusts_the_network_except_under_a_disguise():
    backend = addition().added_to(base())
    plain, disguised = made_up(2), made_up(3, disguised=1)
    network_alone = eer(plain.trials.scores["network"], plain.is_target)
    assert eer(overall(backend, plain.trials), plain.is_target) < network_alone < 0.01
    before, after = (cllr(overall(b, disguised.trials), plain.is_target) for b in (base(), backend))
    assert after < before + 0.05


def test_style_and_the_other_systems_keep_their_ratios():
    trials = made_up(2).trials
    before, after = (
        each.log_ratios(trials, cautious=False) for each in (base(), addition().added_to(base()))
    )
    for name in "style", "habits", "timbre":
        np.testing.assert_array_equal(after[name], before[name])


@pytest.mark.parametrize("network", [{}, {"network": np.full(4000, np.nan)}])
def test_where_the_network_is_absent_or_abstains_the_answers_stay(network):
    trials = made_up(2).trials
    trials = replace(trials, scores={n: trials.scores[n] for n in ("habits", "timbre")} | network)
    before, after = (
        each.log_ratios(trials, cautious=False) for each in (base(), addition().added_to(base()))
    )
    for name in "overall", "voice":
        np.testing.assert_allclose(after[name], before[name])


def test_a_useless_network_costs_little():
    backend = Addition.fit(base(), "network", made_up(1, disguised=1)).added_to(base())
    test = made_up(2, disguised=1)
    before, after = (cllr(overall(b, test.trials), test.is_target) for b in (base(), backend))
    assert after == pytest.approx(before, abs=0.01)


def test_the_distance_of_the_network_only_lowers_the_cap():
    test = made_up(2, shared=1)

    def distances(backend):
        (guard,) = (each for each in backend.guards if hasattr(each, "distances"))
        return guard.distance_llrs(backend.fused(test.trials, {}))

    before, after = distances(base()), distances(addition().added_to(base()))
    assert (after <= before).all()
    lost = before - after
    assert lost[~test.is_target].mean() > 3 * lost[test.is_target].mean()


def test_a_fooled_network_is_no_sign_that_nothing_is_shared():
    test = made_up(2, shared=1)
    strangers, backend = test.trials.take(~test.is_target), addition().added_to(base())
    backend = replace(
        backend, guards=[replace(g, slack=0) for g in backend.guards if hasattr(g, "slack")]
    )

    def with_score(score):
        scores = strangers.scores | {"network": np.full(len(strangers), score)}
        return backend.log_ratios(replace(strangers, scores=scores))["overall"]

    np.testing.assert_allclose(with_score(20.0), with_score(200.0))


def test_an_answer_keeps_within_both_bounds():
    old = Bound({"overall": (-3, 5), "style": (-2, 3)}, {"overall": (-1, 4)})
    own = Bound({"overall": (-2, 6), "network": (-4, 4)})
    bound = replace(addition(), bound=own).added_to(replace(base(), bound=old)).bound
    assert bound.ranges == {"overall": (-2, 5), "style": (-2, 3), "network": (-4, 4)}
    assert bound.short_ranges == bound.ranges | {"overall": (-1, 4)}


def test_it_can_be_stored():
    arrays, backend, trials = {}, addition().added_to(base()), made_up(2).trials
    again = unpack(pack(backend, arrays), arrays)
    np.testing.assert_array_equal(overall(again, trials), overall(backend, trials))
