"""Every accuracy figure: `python -m benchmarks.accuracy DATA WORK [SECTION...]`."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import alignment, circumstances
from benchmarks.conditions import BY_SCRIPT, FOLDS, OUR_OWN
from benchmarks.protocol import Case, Protocol, named_in, pooled, print_figures, score, speakers_of
from idiovox.errors import InputError
from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.selection import parse_selection
from idiovox.inputs import as_entries
from idiovox.metrics import cllr, eer, min_cllr
from idiovox.model.core import shipped_model
from idiovox.recording import Entry, Recording

CONDITIONS = ("clean", *BY_SCRIPT, *OUR_OWN)
STRONG = np.log(100)


def systems(protocol: Protocol) -> None:
    rows, free = protocol.ratios(Case()), protocol.ratios(Case(), cautious=False)
    if "pitch" in rows:
        rows["prosody + pitch"] = free["prosody"] + free["pitch"]
    print_figures(f"clean, {protocol.variant}", rows, protocol.trials())


def conditions(protocol: Protocol) -> None:
    found = {name: protocol.ratios(Case(name)) for name in CONDITIONS}
    found |= {f"clean against {name}": protocol.ratios(Case(), Case(name)) for name in BY_SCRIPT}
    for answer in ("overall", "style", "voice"):
        print_figures(
            answer, {name: each[answer] for name, each in found.items()}, protocol.trials()
        )


def transcripts(protocol: Protocol) -> None:
    rows = {
        f"{condition}, {transcript}": protocol.ratios(Case(condition, transcript))["overall"]
        for condition in ("clean", "phone")
        for transcript in ("recognise", "none")
    }
    for text in ("half", "another's"):
        rows[f"clean, {text}"] = protocol.ratios(Case(text=text))["overall"]
    print_figures("overall, by transcript", rows, protocol.trials())


def lengths(protocol: Protocol, names: Sequence[str] = ("clean", *BY_SCRIPT, "vocoder")) -> None:
    """Both sides are cut. The shortest lengths pool three stretches, for more trials."""
    print("\n| condition | seconds | EER % | Cllr | min Cllr | impostors ≥ 100 | abstains |")
    print("| --- " * 7 + "|")
    labels = np.array([trial.is_target for trial in protocol.trials()])
    for condition in names:
        for seconds, starts in {5: (10, 30, 50), 10: (10, 30, 50), 30: (0, 30), 60: (0,)}.items():
            cases = [Case(condition, span=(start, start + seconds)) for start in starts]
            llrs = np.concatenate([protocol.ratios(case)["overall"] for case in cases])
            trials = llrs, np.tile(labels, len(starts))
            print(
                f"| {condition} | {seconds} | {100 * eer(*trials):.1f} | {cllr(*trials):.2f} "
                f"| {min_cllr(*trials):.2f} | {np.mean(llrs[~trials[1]] >= STRONG):.2%} "
                f"| {np.isnan(llrs).mean():.0%} |",
                flush=True,
            )


def unheard(protocol: Protocol) -> None:
    """Fold a with the shared aligner, and with one that never heard its tested readers."""
    for variant in ("model", "unheard"):
        one = replace(protocol, variant=variant, folds=("a",))
        cases = {name: Case(name) for name in ("clean", *BY_SCRIPT, "vocoder")}
        cases |= {f"{name}, 10 s": Case(name, span=(10, 20)) for name in ("clean", "phone")}
        rows = {name: one.ratios(case)["overall"] for name, case in cases.items()}
        print_figures(variant, rows, one.trials())


def words(protocol: Protocol) -> None:
    found, teams = [], {}
    for fold in FOLDS:
        entries = read_corpus(protocol.data / f"ami-words/eval-{fold}.csv")
        teams |= {entry.id: entry.extra["group"] for entry in entries}
        speakers = speakers_of(model := protocol.model(fold), entries)
        found.append(score(model, protocol.trials("ami-words", fold), speakers, speakers))
    llrs, trials = pooled(found)["words"], protocol.trials("ami-words")
    print_figures("ami-words", {"words": llrs}, trials)
    close = [n for n, t in enumerate(trials) if t.is_target or teams[t.enroll] == teams[t.test]]
    print_figures("against teammates", {"words": llrs[close]}, [trials[n] for n in close])


def everyday(protocol: Protocol) -> None:
    """With no transcript given: volunteers on their own microphones, and readers in real rooms."""
    data, found, rooms = protocol.data, [], []
    in_rooms = circumstances.entries(data, protocol.work, "rooms")
    for fold in protocol.folds:
        model, trials = protocol.model(fold), protocol.trials(folds=fold)
        speakers = speakers_of(model, as_entries(data / f"volunteers/eval-{fold}.csv", "none"))
        found.append(score(model, protocol.trials("volunteers", fold), speakers, speakers))
        speakers = speakers_of(model, as_entries(named_in(trials, in_rooms), "none"))
        rooms.append(score(model, trials, speakers, speakers))
    for title, parts, corpus in (
        ("volunteers", found, "volunteers"),
        ("rooms", rooms, "librispeech"),
    ):
        print_figures(title, pooled(parts), protocol.trials(corpus))


def meetings(protocol: Protocol) -> None:
    """Every pair of different people, by each fold's model that has not seen either's words."""
    entries = []
    for rttm in sorted((protocol.data / "spontaneous/meetings").glob("*.rttm")):
        audio = rttm.with_suffix(".flac")
        for name in sorted({line.split()[7] for line in rttm.read_text().splitlines()}):
            with suppress(InputError):  # some never talk alone
                selection = parse_selection(f"rttm={rttm}:{name}", recording=audio)
                recording = Recording(audio, selection=selection)
                entries.append(Entry(f"{rttm.stem} {name}", recording, name))
    found = []
    for fold in FOLDS:
        model = protocol.model(fold)
        strangers = [entry for entry in entries if entry.speaker not in model.speakers]
        speakers = list(speakers_of(model, strangers).values())
        pairs = [
            (a, b)
            for a, b in combinations(range(len(strangers)), 2)
            if strangers[a].speaker != strangers[b].speaker
        ]
        found.append(model.log_ratios(model.trials(speakers, np.array(pairs)))["overall"])
    llrs = np.concatenate(found)
    print(
        f"\nMeetings: {np.isfinite(llrs).sum()} of {len(llrs)} pairs of different people scored; "
        f"{np.sum(llrs >= STRONG)} reach 100, and the highest is {np.exp(np.nanmax(llrs)):.1f}."
    )


SECTIONS = {
    "systems": systems,
    "plain": lambda protocol: systems(replace(protocol, variant="plain")),
    "paper": lambda protocol: systems(replace(protocol, variant="paper")),
    "alignment": lambda p: alignment.report(shipped_model().front_end, p.data, p.work, BY_SCRIPT),
    "words": words,
    "conditions": conditions,
    "transcripts": transcripts,
    "lengths": lengths,
    "everyday": everyday,
    "meetings": meetings,
    "unheard": unheard,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps distorted audio and each fold's model")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default, all")
    options = parser.parse_args()
    for name in options.sections or SECTIONS:
        SECTIONS[name](Protocol(options.data, options.work))


if __name__ == "__main__":
    main()
