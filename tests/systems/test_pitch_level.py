import numpy as np
from pytest import approx
from spoken import spoken

from idiovox.analysis import Analysis
from idiovox.systems.pitch import PitchSettings

LEVEL = PitchSettings().fit([])


def counts(hertz):
    return LEVEL.statistics(spoken(f"oh:OW*{len(hertz)}", pitch=hertz))


def test_statistics_add_up_and_keep_the_mean():
    hertz = np.random.default_rng(0).uniform(80, 300, 200)
    whole = counts(hertz)
    assert counts(hertz[:70]) + counts(hertz[70:]) == approx(whole, abs=1e-4)
    mean = np.average(np.arange(len(whole)) * LEVEL.step, weights=whole)
    assert mean == approx(12 * np.log2(hertz / 50).mean())


def test_the_cosine_is_the_bhattacharyya_coefficient():
    low, high = (LEVEL.vector(counts([hertz] * 30)) for hertz in (100, 100 * 2 ** (2 / 12)))
    assert low @ high == approx(np.exp(-(2**2) / (8 * LEVEL.smoothing**2)), abs=1e-3)


def test_pitch_out_of_range_counts_at_the_ends():
    found = counts([20] * 15 + [900] * 25)
    assert (found[0], found[-2:].sum(), len(found)) == (15, approx(25), len(LEVEL.parts()[1]))


def test_it_abstains_without_voiced_speech():
    assert counts([0] * 100) is None
    assert LEVEL.statistics(spoken(100)) is None
    assert LEVEL.statistics(Analysis.of_words(["hello"])) is None
