from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import ndimage
from scipy.interpolate import make_lsq_spline
from spoken import spoken

from idiovox.frontend.prosody.halving import fit_tied_mixture
from idiovox.frontend.prosody.measures import levels, shapes, spell_pattern
from idiovox.frontend.prosody.splines import fit_lines, fit_splines, median_filter
from idiovox.frontend.prosody.stylise import stylise, to_hertz


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=5), st.integers(0, 1000))
def test_fits_agree_with_scipy_in_every_run(lengths, seed):
    edges = np.cumsum([0, *lengths])
    values = np.random.default_rng(seed).normal(size=edges[-1]).cumsum()
    filtered, (lines, _) = median_filter(values, edges), fit_lines(values, edges)
    spline, _, starts = fit_splines(values, edges, 0.5)
    for run in (slice(*pair) for pair in pairwise(edges)):
        own, times = values[run], np.arange(run.stop - run.start)
        assert filtered[run] == approx(ndimage.median_filter(own, 5, mode="nearest"))
        if len(own) == 1:
            assert lines[run] == approx(own) and spline[run] == approx(own)
            continue
        knots = [0, *np.flatnonzero(starts[run]), times[-1], times[-1]]
        assert spline[run] == approx(make_lsq_spline(times, own, knots, k=1)(times))
        assert lines[run] == approx(np.polyval(np.polyfit(times, own, 1), times))


def test_the_tied_mixture_recovers_the_range_and_the_octave_errors():
    rng = np.random.default_rng(0)
    errors = rng.choice(3, 5000, p=[0.2, 0.75, 0.05])
    semitones = rng.normal(7, 2, 5000) + 12 * (errors - 1)
    mixture = fit_tied_mixture(semitones)
    assert (mixture.centre, mixture.spread) == approx((7, 2), abs=0.1)
    assert mixture.weights == approx([0.2, 0.75, 0.05], abs=0.015)
    assert (mixture.posteriors(semitones).argmax(axis=0) == errors).mean() > 0.99


def test_a_fall_and_a_rise():
    semitones = np.interp(np.arange(71), [0, 30, 70], [9, 0, 8])
    stylised = stylise(spoken("oh:OW*71", pitch=to_hertz(semitones), energy=-2 * semitones))
    edges = np.array([0, 71])
    pitch = shapes(stylised.pitch, stylised.segments, stylised.voiced, edges)
    energy = shapes(stylised.energy, stylised.segments, stylised.voiced, edges)
    assert [spell_pattern(each["pattern"][0]) for each in (pitch, energy)] == ["FR", "RF"]
    assert pitch["first slope"] == pitch["steepest fall"] == approx(-30, abs=2)
    assert pitch["last slope"] == pitch["steepest rise"] == approx(20, abs=1)
    # The median filter blunts the turn, which may move it by two frames.
    assert pitch["first slope frames"] == pitch["falling frames"] == approx(30, abs=2)
    assert pitch["last slope frames"] == pitch["rising frames"] == 71 - pitch["falling frames"]
    assert (pitch["fall-rise changes"], energy["fall-rise changes"]) == (1, 0)
    assert (*energy["first slope"], *energy["last slope"]) == approx((60, -40), abs=1)


def test_halving_is_a_label_and_not_a_slope():
    hertz = np.repeat([200, 100, 200], [30, 8, 30])
    stylised, edges = stylise(spoken("oh:OW*68", pitch=hertz)), np.array([0, 68])
    assert (stylised.halving > 0.5).tolist() == (hertz == 100).tolist()
    assert to_hertz(stylised.pitch.centre) == approx(200)
    assert not stylised.pitch.slopes.any()
    pattern = shapes(stylised.pitch, stylised.segments, stylised.voiced, edges)["pattern"]
    assert spell_pattern(pattern[0]) == "FHF"


def test_sound_between_the_phones_is_ignored():
    hertz = np.repeat([110, 300, 110], [6, 50, 6])
    stylised = stylise(spoken("a:AH", 50, "a:AH", pitch=hertz, energy=hertz))
    assert to_hertz(stylised.pitch.centre) == approx(110)
    assert stylised.energy.centre == 110


def test_levels_of_a_region():
    region = np.array([1, 1, 0, 0, 0], bool)
    found = levels(np.array([1.0, 3, 9, 9, 9]), region, np.array([0, 3, 5]))
    np.testing.assert_equal(found.T, [[3, 2, 1], [np.nan] * 3])
