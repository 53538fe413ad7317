"""A whole audit, from the corpora's paths to its result."""

from collections.abc import Sequence
from pathlib import Path

from idiovox.errors import InputError, naming
from idiovox.formats.fields import listed
from idiovox.formats.scores.trials import read_trials
from idiovox.model.core import Model
from idiovox.model.overlap import overlap_note, trained_on
from idiovox.recording import TranscriptChoice
from idiovox.runtime.batches import OnError
from idiovox.runtime.files import read_text
from idiovox.studies.audit.attacks import Attacker
from idiovox.studies.audit.corpora import Utterance, by_speaker, has_sessions, read_utterances
from idiovox.studies.audit.habits import surviving_habits
from idiovox.studies.audit.results import Audit, conclude, exposures, measure_attacks
from idiovox.studies.audit.trials import Listed, plan

Paths = tuple[Path, Path]
"""An original corpus, and its anonymised copy."""


def run_audit(
    model: Model,
    corpora: Paths,
    *,
    enrolment: Paths | None = None,
    attacker: Paths | None = None,
    trials: Sequence[Path] = (),
    adapt: bool = True,
    transcript: TranscriptChoice | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
) -> Audit:
    notes: list[str] = []
    tests = read_utterances(corpora, transcript, notes.append)
    enrolled = read_utterances(enrolment, transcript, notes.append) if enrolment else tests
    others = read_utterances(attacker, transcript, notes.append) if attacker else None
    if enrolment and not trials and (corpora[0] / "trials").is_file():
        trials = [corpora[0] / "trials"]
    given = _listed(enrolled, (enrolment or corpora)[0], trials) if enrolment or trials else None
    with naming(", ".join(map(str, trials or corpora[:1]))):
        plans = plan(tests, given)
    everyone = list({each.original.id: each for each in (*enrolled, *tests)}.values())
    speakers, originals = by_speaker(everyone), [each.original for each in everyone]
    if note := overlap_note(model, originals):
        notes.append(note)
    if not has_sessions(everyone):
        notes.append("no speaker has two sessions, so the room and microphone may do the linking")
    if not given and not any(each.sex for each in originals):
        notes.append("no speaker's sex is given, so it may do part of the linking")

    failures: set[str] = set()

    def once(error: InputError) -> None:
        if on_error is None:
            raise error
        if str(error) not in failures:
            failures.add(str(error))
            on_error(error)

    scorer, adaptation = Attacker(model, jobs, once), None
    results = scorer.unadapted(plans)
    try:
        if adapt and others is not None:
            if shared := sorted(set(speakers) & set(by_speaker(others))):
                notes.append(f"the attacker did not train on {listed(shared)}, who are audited")
            results |= scorer.adapted_on([u for u in others if u.speaker not in speakers], plans)
            adaptation = "the attacker's training corpus"
        elif adapt:
            results |= scorer.cross_validated(everyone, plans)
            adaptation = "the other speakers, by cross-validation"
    except InputError as error:
        if attacker:
            with naming(attacker[0]):
                raise
        notes.append(
            f"no attack was adapted to the anonymiser, so the risk is understated: {error}"
        )
    habits = surviving_habits(model, everyone, jobs, once)
    if failures:
        notes.append(f"{len(failures):,} files could not be used, and count as abstentions")

    attacks = tuple(measure_attacks(results))
    verdict, summary, best = conclude(attacks)
    roles = {"": corpora, " enrolment": enrolment, " training": attacker}
    return Audit(
        verdict=verdict,
        summary=summary,
        strongest=best,
        attacks=attacks,
        exposed=tuple(exposures(results[best.setting])) if best else (),
        habits=tuple(habits),
        corpora={
            version + role: str(path)
            for role, paths in roles.items()
            for version, path in zip(("original", "anonymised"), paths or (), strict=False)
        },
        speakers=len(speakers),
        adaptation=adaptation,
        trained_on=tuple(trained_on(model, originals)),
        population=model.population,
        warnings=tuple(notes),
    )


def _listed(enrolled: Sequence[Utterance], corpus: Path, trials: Sequence[Path]) -> Listed:
    """A name is an id or a speaker. A file named `enrolls` says which utterances enrol speakers."""
    chosen = enrolled
    if (corpus / "enrolls").is_file():
        ids = set(read_text(corpus / "enrolls").split())
        chosen = [each for each in enrolled if each.original.id in ids]
    groups = {speaker: tuple(own) for speaker, own in by_speaker(chosen).items()}
    if not trials:
        return Listed(groups, None)
    rows = dict.fromkeys(trial for path in trials for trial in read_trials(path))
    return Listed(groups | {each.original.id: (each,) for each in enrolled}, list(rows))
