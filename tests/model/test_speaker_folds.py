"""Dealing speakers into folds."""

from idiovox.model.fitting.speakers import Stratum, deal_speakers


def test_folds_are_alike_in_sex_and_size():
    strata = {
        "al": Stratum("m", 2),
        "bea": Stratum("f", 5),
        "cy": Stratum("m", 2),
        "di": Stratum("f", 1),
        "eve": Stratum("f", 5),
        "flo": Stratum("f", 1),
        "guy": Stratum("m", 3),
        "hal": Stratum("m", 3),
    }
    assert deal_speakers(strata, 2) == [{"di", "bea", "al", "guy"}, {"flo", "eve", "cy", "hal"}]


def test_a_group_shares_a_fold_unless_groups_are_few():
    strata = dict.fromkeys("abcdefghijkl", Stratum("", 2))
    pairs = dict(zip(strata, "112233445566", strict=True))
    assert deal_speakers(strata, 2, pairs) == [set("abefij"), set("cdghkl")]
    assert deal_speakers(strata, 3, pairs) == [set("adgj"), set("behk"), set("cfil")]


def test_two_women_and_three_men_each_have_an_impostor_in_their_fold():
    strata = {name: Stratum(name[0], 2) for name in ("f1", "f2", "m1", "m2", "m3")}
    assert deal_speakers(strata, 2) == [{"f1", "f2"}, {"m1", "m2", "m3"}]
