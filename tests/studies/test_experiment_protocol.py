from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.formats.corpora.reading import write_manifest
from idiovox.studies.experiments import splits
from idiovox.studies.experiments.protocol import MAIN, Labels
from idiovox.studies.experiments.reading import read_protocol
from idiovox.studies.experiments.study import fuse
from idiovox.systems.base import ConversationSide


def manifest(path, sessions, split=lambda speaker: None):
    """Speaker n has sessions[n] sessions, each of a long recording and a short one."""
    rows = [
        {
            "id": f"s{speaker}-{session}{copy}",
            "path": "unread.wav",
            "speaker": f"s{speaker}",
            "session": session,
            "sex": "fm"[speaker % 2],
            "split": split(speaker),
        }
        for speaker, count in enumerate(sessions)
        for session in range(count)
        for copy in ("", "-short")
    ]
    write_manifest(path, rows)
    return path


def load(entries):
    return [
        ConversationSide(
            None, e.speaker, e.session, 10 if "short" in e.id else 60, 100, e.sex, id=e.id
        )
        for e in entries
    ]


def trials_of(protocol, key=MAIN):
    found = {}
    for fold in protocol.folds:
        groups, pairs, rows = fold.trials[key]
        found |= {row: (groups[a], groups[b]) for row, (a, b) in zip(rows, pairs, strict=True)}
    return [found[row] for row in range(len(protocol.labels[key].is_target))]


def names(protocol):
    return [tuple("+".join(t.id for t in group) for group in pair) for pair in trials_of(protocol)]


def written(path, text):
    path.write_text(text)
    return path


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.integers(1, 5), max_size=20), st.integers(2, 3), st.booleans())
def test_no_fold_learns_from_a_speaker_it_tests(tmp_path_factory, more, count, single_session):
    sessions = [3] * 12 + [1, 1] + more
    corpus = manifest(tmp_path_factory.mktemp("corpus") / "corpus.csv", sessions)
    protocol = read_protocol(corpus, load, splits=count, single_session=single_session)
    for fold in protocol.folds:
        tested = {t.speaker for each in fold.trials.values() for g in each.groups for t in g}
        assert not tested & {side.speaker for side in fold.training}
    for key, labels in protocol.labels.items():
        assert len(set(labels.splits.ravel())) == count
        for (model, (test,)), is_target in zip(
            trials_of(protocol, key), labels.is_target, strict=True
        ):
            assert len(model) == max(key, 1) == len({side.session for side in model})
            assert is_target == (model[0].speaker == test.speaker)
            assert model[0].sex == test.sex and "short" not in test.id
            assert not is_target or test.session not in {side.session for side in model}
    assert protocol.labels[MAIN].is_target.sum() == sum(n * (n - 1) for n in sessions)


def test_impostors_are_bounded_and_the_same_on_every_run(tmp_path):
    corpus = manifest(tmp_path / "corpus.csv", [2] * 60)
    first, second = (names(read_protocol(corpus, load)) for _ in range(2))
    assert first == second
    assert set(Counter(model for model, _ in first).values()) == {1 + splits.MAX_IMPOSTORS}


def test_every_number_of_sessions_has_the_same_tests(tmp_path):
    protocol = read_protocol(manifest(tmp_path / "corpus.csv", [5] * 6 + [2] * 6), load)
    assert sorted(protocol.labels) == [MAIN, 1, 2, 3]
    one, three = trials_of(protocol, 1), trials_of(protocol, 3)
    assert one == [(model[:1], test) for model, test in three]
    assert protocol.labels[3].is_target.sum() == 30


def test_split_column_and_trial_list(tmp_path):
    corpus = manifest(tmp_path / "corpus.csv", [3] * 6, lambda n: ["a", "b", None][n // 2])
    trials = written(
        tmp_path / "trials.txt",
        "pair s0-2\npair s1-0\ns2-0 s2-1-short\ns2-0 s3-0\ns0-0 s2-0\ns4-0 s4-1\n",
    )
    models = written(tmp_path / "models.txt", "pair s0-0 s0-1\n")
    protocol = read_protocol(corpus, load, trials=trials, enrolments=models)
    assert names(protocol) == [
        ("s0-0+s0-1", "s0-2"),
        ("s0-0+s0-1", "s1-0"),
        ("s2-0", "s2-1-short"),
        ("s2-0", "s3-0"),
    ]
    learned = [{side.speaker for side in fold.training} for fold in protocol.folds]
    assert learned == [{"s2", "s3", "s4", "s5"}, {"s0", "s1", "s4", "s5"}]
    assert "2 listed trials are left out" in protocol.describe(MAIN)


def test_enrolments_without_a_trial_list(tmp_path):
    models = written(tmp_path / "models.txt", "pair s0-0 s0-1\n")
    protocol = read_protocol(manifest(tmp_path / "corpus.csv", [3] * 8), load, enrolments=models)
    tests = [test for _, test in names(protocol)]
    assert tests == ["s0-2", "s4-0", "s4-1", "s4-2"]


def test_a_separate_background_is_fitted_once_without_the_tested_speakers(tmp_path):
    corpus = manifest(tmp_path / "corpus.csv", [2] * 8)
    background = manifest(tmp_path / "background.csv", [1] * 11)
    (fold,) = read_protocol(corpus, load, background=background).folds
    assert {side.speaker for side in fold.training} == {"s8", "s9", "s10"}


@pytest.mark.parametrize(
    ("sessions", "split", "options", "message"),
    [
        ([1] * 8, None, {}, "0 impostor trials .*speakers: 8, with two sessions or more: 0"),
        ([2] * 8, None, {"splits": 1}, "need 2 untested .* there are 0"),
        ([2] * 8, None, {"single_session": True}, "need 2 untested .* there are 0"),
        ([2] * 8, "a", {"splits": 3}, "already sets the splits"),
        ([2] * 8, None, {"trials": "s0-0 s1-0 target"}, "contradicts"),
        ([2] * 8, None, {"trials": "s0-0 nobody"}, "which the corpus lacks"),
        ([2] * 8, None, {"enrolments": "pair s0-0 s1-0"}, "several speakers"),
    ],
)
def test_unusable_protocols_are_refused(tmp_path, sessions, split, options, message):
    corpus = manifest(tmp_path / "corpus.csv", sessions, lambda _: split)
    options = {k: written(tmp_path / k, v) if isinstance(v, str) else v for k, v in options.items()}
    with pytest.raises(InputError, match=message):
        read_protocol(corpus, load, **options)


def test_the_combiner_learns_from_the_other_split_alone():
    rng = np.random.default_rng(0)
    is_target, split = rng.random(2000) < 0.3, np.repeat(["a", "b"], 1000)
    scores = rng.normal(size=(2000, 3)) * [1, 0.01, np.nan]
    scores[:, 0] += 3 * is_target * (split == "a")
    scores[:, 1] += 0.03 * is_target * (split == "b")
    labels = Labels(is_target, None, np.column_stack([split, split]))
    fused = fuse(scores, labels)
    assert np.corrcoef(fused[:1000], scores[:1000, 1])[0, 1] > 0.98
    assert np.corrcoef(fused[1000:], scores[1000:, 0])[0, 1] > 0.98

    impostors = scores[1000:][~is_target[1000:], :2]
    halves = ((scores[:1000, :2] - impostors.mean(axis=0)) / impostors.std(axis=0)).mean(axis=1)
    assert fuse(scores, labels, equal_weights=True)[:1000] == pytest.approx(halves)
