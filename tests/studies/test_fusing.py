import numpy as np
import pytest

from idiovox.api.fuse import fuse
from idiovox.errors import InputError
from idiovox.formats.scores.table import ScoreTable, read_scores
from idiovox.metrics import cllr

COUNT = 4000
IS_TARGET = np.arange(COUNT) % 4 == 0


def true_ratios(seed):
    """Normal with variance twice the mean, so each is its own log likelihood ratio."""
    return np.random.default_rng(seed).normal(np.where(IS_TARGET, 1, -1), np.sqrt(2))


def table(prefix, **columns):
    count = len(next(iter(columns.values())))
    return ScoreTable([f"{prefix}{n}" for n in range(count)], ["t"] * count, columns)


def write(path, prefix, scores, order=range(COUNT)):
    path.write_text("".join(f"{prefix}{n} t {scores[n]}\n" for n in order))
    return path


@pytest.fixture
def key(tmp_path):
    return write(tmp_path / "key", "dev", np.where(IS_TARGET, "target", "nontarget"))


def test_independent_systems_add_up_whatever_their_scale_sign_and_order(run, tmp_path, key):
    ours, theirs, shuffled = (
        true_ratios(1),
        true_ratios(2),
        np.random.default_rng(0).permutation(COUNT),
    )
    result = run(
        "fuse",
        write(tmp_path / "cosine.txt", "eval", 0.001 * ours + 0.7),
        write(tmp_path / "distance.txt", "eval", 900 - 50 * theirs, shuffled),
        "--train",
        write(tmp_path / "dev-1", "dev", 0.001 * true_ratios(3) + 0.7, shuffled),
        write(tmp_path / "dev-2", "dev", 900 - 50 * true_ratios(4)),
        *("--trials", key, "-o", tmp_path / "out.tsv"),
    )
    assert (result.code, result.err) == (0, "")
    fused = read_scores(tmp_path / "out.tsv").columns
    middle = np.abs(ours + theirs) < 3
    np.testing.assert_allclose(fused["llr_overall"][middle], (ours + theirs)[middle], atol=0.5)
    assert cllr(fused["llr_distance"], IS_TARGET) == pytest.approx(
        cllr(theirs, IS_TARGET), abs=0.01
    )


def test_ratios_are_bounded_and_abstentions_pass_through(key):
    first, second = true_ratios(1), true_ratios(2)
    first[:3], second[:3] = [np.nan, np.nan, 1e6], [np.nan, 2, 1e6]
    train = table("dev", raw_a=true_ratios(3), raw_b=true_ratios(4))
    fused = fuse(table("eval", raw_a=first, raw_b=second), train=train, trials=key).columns
    assert np.isnan(fused["llr_overall"][0])
    assert np.isnan(fused["llr_a"][1])
    assert fused["llr_overall"][1] == pytest.approx(2, abs=0.4)
    assert 3 < fused["llr_overall"][2] <= np.log(COUNT)


def test_only_the_overall_column_of_our_table_counts_and_reuse_is_noted(key):
    ours, notes = table("dev", llr_overall=true_ratios(1), llr_pitch=100.0 * IS_TARGET), []
    fused = fuse(ours, train=ours, trials=key, on_note=notes.append)
    assert cllr(fused.columns["llr_overall"], IS_TARGET) > 0.6
    assert "4,000 of the trials were trained on" in notes[0]


def few_trials(tmp_path, targets, impostors, seed, mean):
    """True ratios, of a system that seldom errs."""
    is_target = np.arange(targets + impostors) < targets
    kinds = np.where(is_target, "target", "nontarget")
    llrs = np.random.default_rng(seed).normal(np.where(is_target, mean, -mean), np.sqrt(2 * mean))
    return llrs, write(tmp_path / "few", "dev", kinds, range(len(llrs)))


def test_few_separable_trials_leave_calibrated_ratios_as_good_as_they_were(tmp_path):
    ours = np.random.default_rng(1).normal(np.where(IS_TARGET, 6, -6), np.sqrt(12))
    llrs, key = few_trials(tmp_path, 85, 1900, 0, 6)
    llrs = np.r_[llrs[:85].clip(6), llrs[85:].clip(max=4)]  # by luck, no hard target
    weak = np.random.default_rng(2).normal(np.arange(len(llrs)) < 85)
    scores = [
        table("eval", llr_overall=ours),
        table("eval", score=true_ratios(2) / np.sqrt(2) + 0.5),
    ]
    train = [table("dev", llr_overall=llrs), table("dev", score=weak)]
    fused = fuse(scores, train=train, trials=key).columns["llr_overall"]
    assert cllr(fused, IS_TARGET) < cllr(ours, IS_TARGET) + 0.02


def test_few_trials_place_a_raw_scores_threshold_by_all_of_them(tmp_path):
    ours, costs = np.random.default_rng(1).normal(np.where(IS_TARGET, 10, -10), np.sqrt(20)), []
    for seed in range(5):
        llrs, key = few_trials(tmp_path, 15, 300, seed, 10)
        fused = fuse(table("eval", score=ours + 9), train=table("dev", score=llrs + 9), trials=key)
        costs.append(cllr(fused.columns["llr_overall"], IS_TARGET))
    assert np.mean(costs) < cllr(ours, IS_TARGET) + 0.06  # the bound alone costs 0.045


def test_enough_trials_overrule_ratios_that_are_wrong(key):
    wrong = [
        table(name, llr_overall=true_ratios(seed) + 3) for seed, name in enumerate(["e", "dev"])
    ]
    fused = fuse(wrong[0], train=wrong[1], trials=key).columns["llr_overall"]
    assert cllr(fused, IS_TARGET) < cllr(true_ratios(0), IS_TARGET) + 0.01


def test_repeated_trials_count_once(tmp_path, key):
    once = write(tmp_path / "once", "dev", true_ratios(1))
    expected = fuse(once, train=once, trials=key)
    twice = write(tmp_path / "twice", "dev", true_ratios(1), [*range(COUNT), *range(500)])
    key.write_text(key.read_text() + "dev0 t target\n" * 500)
    found = fuse(twice, train=twice, trials=key)
    assert found.enroll == expected.enroll
    np.testing.assert_array_equal(found.columns["llr_overall"], expected.columns["llr_overall"])


def test_missing_trials_are_named(tmp_path, key):
    whole = write(tmp_path / "whole", "dev", true_ratios(1))
    short = write(tmp_path / "short", "dev", true_ratios(2), range(1, COUNT))
    for scores, train in ([short, whole], [whole, whole]), ([whole, whole], [whole, short]):
        with pytest.raises(InputError, match=r"short: the scores lack 1 of .*'dev0 t'"):
            fuse(scores, train=train, trials=key)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        ([], "one of each for every system"),
        ([table("dev", raw_b=true_ratios(1))], "its scores are 'raw_a'"),
        ([table("dev", raw_a=np.where(IS_TARGET, np.nan, 1))], "needs scores for 10 target"),
    ],
)
def test_unfit_training_scores_are_refused(key, train, message):
    with pytest.raises(InputError, match=message):
        fuse([table("eval", raw_a=true_ratios(1))], train=train, trials=key)


def test_systems_in_another_order_are_refused(key):
    def tables(prefix):
        return [table(prefix, score=true_ratios(1)), table(prefix, score=100 - true_ratios(2))]

    with pytest.raises(InputError, match="same order"):
        fuse(tables("eval")[::-1], train=tables("dev"), trials=key)
