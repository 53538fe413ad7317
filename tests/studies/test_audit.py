import json
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_corpus import manifest, rows, small_model, use_small_model

from idiovox.api.audit import audit
from idiovox.errors import InputError
from idiovox.model.fitting import adaptation
from idiovox.model.migration import ChannelCorrectedCalibration
from idiovox.recipes import Part
from idiovox.recording import Entry, Passage, Recording
from idiovox.studies.audit import attacks
from idiovox.studies.audit.corpora import Utterance, read_utterances
from idiovox.studies.audit.habits import judge_habit
from idiovox.studies.audit.trials import Listed, plan
from idiovox.systems.channel import ChannelSettings

SPEAKERS = range(20, 32)


@pytest.fixture(autouse=True)
def _small_model(monkeypatch):
    use_small_model(monkeypatch)


@pytest.fixture
def corpora(tmp_path):
    def write(treatment, speakers=SPEAKERS, name="", **counts):
        return [
            manifest(tmp_path / f"{name}{each}.csv", rows(each, speakers, **counts))
            for each in ("plain", treatment)
        ]

    return write


def test_a_change_of_pitch_hides_the_voice_but_not_the_style(run, corpora, tmp_path):
    original, anonymised = corpora("repitched", range(11, 27))
    page = tmp_path / "audit.html"
    result = run("audit", original, anonymised, "--json", "--report", page)
    found = json.loads(result.out)
    figures = found["strongest"]["figures"]
    assert (result.code, found["verdict"], found["trained_on"]) == (0, "linkable", ["s11"])
    assert figures["style_without_words"]["eer"] < 0.1 < 0.3 < figures["voice"]["eer"]
    assert figures["style_without_words"]["cllr"] != figures["style"]["cllr"]
    outcomes = {habit["name"]: habit["outcome"] for habit in found["habits"]}
    assert (outcomes["pitch median"], outcomes["articulation rate"]) == ("lost", "survived")
    assert {attack["sex"] for attack in found["attacks"]} == {"all", "f", "m"}
    assert "the risk is understated" in result.err
    assert "no proof of anonymity" in page.read_text()
    assert os.name == "nt" or page.stat().st_mode & 0o077 == 0


def test_names_stay_text_in_the_report(corpora, tmp_path):
    original, anonymised = corpora("plain", range(20, 26), sessions=3)
    original.write_text(original.read_text().replace("s20", "<i>x"))
    result = audit(original, anonymised, adapt=False, report=tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text()
    assert "&lt;i&gt;x" in page
    assert "<i>" not in page
    assert "points to the original audio" in result.warnings[0]


def test_a_shared_channel_takes_nothing_off_the_ratios(corpora):
    model = small_model()
    calibrations = {
        name: ChannelCorrectedCalibration(**vars(each), channel="line", inflation=np.full(4, 5.0))
        for name, each in model.backend.calibrations.items()
    }
    line = Part(ChannelSettings(), "channel")
    wary = replace(
        model,
        recipe=replace(model.recipe, systems=model.recipe.systems | {"line": line}),
        systems=model.systems | {"line": model.systems["pitch"]},  # which scores targets high
        backend=replace(model.backend, calibrations=calibrations),
    )
    first, second = (
        audit(*corpora("channel"), model=each, adapt=False).strongest for each in (model, wary)
    )
    assert first.figures == second.figures


def test_a_perfect_anonymiser_is_not_declared_safe(run, corpora):
    result = run("audit", *corpora("replaced"), "--no-adapt")
    assert result.out.startswith("Not shown to be linkable")
    assert "no proof of anonymity" in result.out


def test_frequent_abstention_is_inconclusive(run, corpora):
    result = run("audit", *corpora("clipped"), "--no-adapt")
    assert result.out.startswith("Inconclusive")


def test_a_link_that_shows_despite_frequent_abstention_counts(corpora):
    original, anonymised = corpora("channel", sessions=3)
    short = [row for row in rows("clipped", SPEAKERS, 3) if int(row["speaker"][1:]) < 23]
    manifest(anonymised, short + rows("channel", SPEAKERS[3:], 3))
    result = audit(original, anonymised, adapt=False)
    assert (result.verdict, result.strongest.headline.inconclusive) == ("linkable", True)


def test_a_bad_file_is_named_once_and_the_audit_goes_on(run, corpora):
    result = run("audit", *corpora("broken", range(20, 26), sessions=4), "--no-adapt")
    assert result.code == 1
    assert result.err.count("20-0-0.wav") == 1


@pytest.mark.parametrize("with_attacker", [False, True])
def test_no_scored_speaker_is_adapted_on(corpora, monkeypatch, with_attacker):
    score, seen = attacks.Attacker._score, []
    monkeypatch.setattr(adaptation, "MIN_SPEAKERS", 8)

    def checked(self, model, plans, *, adapted):
        scored = {side[0].speaker for pairing in plans[1] for side in pairing[:2]}
        seen.append((adapted, len(model.speakers) > 12, scored & set(model.speakers)))
        return score(self, model, plans, adapted=adapted)

    monkeypatch.setattr(attacks.Attacker, "_score", checked)
    attacker = corpora("channel", range(30, 42), "other-") if with_attacker else None
    result = audit(*corpora("channel"), attacker=attacker)
    assert seen == [(False, False, set())] + [(True, True, set())] * (1 if with_attacker else 3)
    assert sum(attack.adapted and attack.sex == "all" for attack in result.attacks) == 2


def kaldi(folder, table):
    folder.mkdir()
    for file, key, value in ("wav.scp", "id", "path"), ("utt2spk", "id", "speaker"):
        (folder / file).write_text("".join(f"{row[key]} {row[value]}\n" for row in table))
    (folder / "text").write_text("".join(f"{row['id']} SOME WORDS\n" for row in table))
    (folder / "anonymised/wav").mkdir(parents=True)
    for row in table:
        (folder / f"anonymised/wav/{row['id']}.wav").touch()
    return folder, folder / "anonymised"


def test_voiceprivacy_layout(tmp_path):
    table = rows("plain", range(20, 26), utterances=5)
    tests = [row for row in table if row["session"]]
    enrolment = kaldi(tmp_path / "enrolls", [row for row in table if not row["session"]])
    corpora = kaldi(tmp_path / "trials_f", tests)
    lines = [
        f"s{n} {row['id']} {'target' if row['speaker'] == f's{n}' else 'nontarget'}\n"
        for n in range(20, 25)
        for row in tests
    ]
    (corpora[0] / "trials").write_text("".join(lines))
    result = audit(*corpora, enrolment=enrolment, adapt=False)
    assert {(a.pooled, a.targets, a.impostors) for a in result.attacks} == {
        (1, 25, 125),
        (5, 5, 25),
    }
    assert read_utterances(corpora, None, print)[0].copy.transcript == (Passage("SOME WORDS"),)

    (corpora[0] / "trials").write_text("nobody 20-1-0 target\n")
    with pytest.raises(InputError, match="trials: the trials enrol 'nobody'"):
        audit(*corpora, enrolment=enrolment)


def test_corpora_that_cannot_be_audited_are_refused(corpora, tmp_path):
    original, anonymised = corpora("channel")
    with pytest.raises(InputError, match=r"must end in \.html"):
        audit(original, anonymised, report=original)
    with pytest.raises(InputError, match="must use the ids of"):
        audit(original, manifest(tmp_path / "other.csv", rows("plain", [50])))
    unlabelled = [row | {"speaker": ""} for row in rows("plain", SPEAKERS)]
    with pytest.raises(InputError, match="needs a speaker"):
        audit(manifest(tmp_path / "bare.csv", unlabelled), anonymised)
    with pytest.raises(InputError, match=r"needs 5 same.*0 and 60 \(recordings: 12, speakers: 12"):
        audit(*corpora("channel", sessions=1))
    with pytest.raises(InputError, match=r"two sessions.*found 4 and 0 \(recordings: 4, speak"):
        audit(*corpora("channel", range(20, 22)))


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(1, 3), st.integers(2, 12), st.booleans())
def test_no_trial_holds_an_utterance_on_both_sides(sessions, count, with_enrolments):
    utterances = [
        Utterance(Entry(row["id"], Recording(), row["speaker"], str(row["session"])), Recording())
        for row in rows("plain", range(6), sessions, count)
    ]
    enrolments = {each.speaker: (each,) for each in utterances}
    for size, pairings in plan(
        utterances, Listed(enrolments, None) if with_enrolments else None
    ).items():
        for enrolment, test, is_target, _ in pairings:
            assert len(test) == size
            assert not set(enrolment) & set(test)
            assert is_target == (len({each.speaker for each in enrolment + test}) == 1)
            if is_target and sessions > 1 and not with_enrolments:
                assert not {each.session for each in enrolment} & {each.session for each in test}


def test_a_habit_is_judged_by_rank_correlation():
    from scipy.stats import spearmanr

    rng = np.random.default_rng(0)
    halves = rng.normal(size=(60, 1)) + 0.3 * rng.normal(size=(60, 2))
    moved = judge_habit("", np.hstack([halves, np.exp(halves)]))
    assert moved.across == pytest.approx(spearmanr(*halves.T).statistic)
    assert moved.outcome == "survived"
    assert judge_habit("", np.hstack([halves, rng.normal(size=(60, 2))])).outcome == "lost"
    assert judge_habit("", rng.normal(size=(60, 4))).outcome == "unsteady"
