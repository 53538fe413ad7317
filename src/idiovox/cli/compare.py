"""`idiovox compare`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from idiovox.cli.app import AsJson, Jobs, ModelFile, Select, Transcript, app, print_json
from idiovox.cli.lists import WithLists
from idiovox.errors import InputError

if TYPE_CHECKING:
    from idiovox.evidence import Evidence, RecordingSummary

RECORDING_HELP = "Audio, or a transcript alone, as FILE or FILE@SELECTION."
SHOWN_REASONS = 5
MEANINGS = {
    "overall": "style and voice together",
    "style": "how they talk",
    "voice": "how they sound",
    "prosody": "melody, loudness and rhythm of syllables",
    "duration": "timing of speech sounds",
    "pronunciation": "how each sound is articulated",
    "words": "choice of words and phrases",
    "pitch": "height of the voice",
    "cepstral": "timbre, whatever is said",
    "spectral": "timbre of each speech sound",
    "examples": "closest matches of the same sounds",
    "network": "the voice, as a speaker network hears it",
    "embedding": "the voice, as an added network hears it",
}

Vouch = Annotated[
    bool, typer.Option("--vouch", help="Pool a speaker's recordings even if they disagree.")
]


def _switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


@app.command(cls=WithLists)
def compare(
    a: Annotated[str | None, typer.Argument(help=RECORDING_HELP)] = None,
    b: Annotated[str | None, typer.Argument(help="The same, to compare with it.")] = None,
    known: Annotated[
        list[str] | None,
        typer.Option(metavar="R…", help="In place of A: recordings of one speaker, pooled."),
    ] = None,
    questioned: Annotated[
        list[str] | None,
        typer.Option(metavar="R…", help="In place of B: each gets an answer of its own."),
    ] = None,
    pool: Annotated[bool, _switch("--pool", "Take the questioned ones as one speaker.")] = False,
    vouch: Vouch = False,
    as_json: AsJson = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page that explains it.")
    ] = None,
    no_audio: Annotated[bool, _switch("--no-audio", "Leave audio out of the report.")] = False,
    no_quotes: Annotated[bool, _switch("--no-quotes", "Leave out audio and words.")] = False,
    conditions: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The model's conditions that the report's plot shows."),
    ] = None,
    model: ModelFile = None,
    transcript: Transcript = None,
    transcript_a: Transcript = None,
    transcript_b: Transcript = None,
    select_a: Select = None,
    select_b: Select = None,
    jobs: Jobs = None,
) -> None:
    """Weigh whether two recordings hold the same speaker, or answer a whole case.

    A recording may carry its own selection, as in call.wav@channel=2.
    """
    if a and b and not (known or questioned):
        known, questioned = [a], [b]
    elif a or not (known and questioned):
        raise InputError("give two recordings, or --known R… and --questioned R…")

    from idiovox.case import compare_case
    from idiovox.evidence import NOT_INDEPENDENT
    from idiovox.inputs import as_recording

    first = [as_recording(each, transcript_a or transcript, select_a) for each in known]
    second = [as_recording(each, transcript_b or transcript, select_b) for each in questioned]
    answers = compare_case(
        first,
        second,
        pool=pool,
        vouch=vouch,
        model=model,
        report=report,
        report_audio=not no_audio,
        report_quotes=not no_quotes,
        conditions=[name.strip() for name in conditions.split(",")] if conditions else None,
        jobs=jobs,
    )
    if as_json:
        print_json(answers[0].to_dict() if a else [each.to_dict() for each in answers])
    elif a:
        print(describe(answers[0]))
    else:
        titles = [f"{' + '.join(questioned)}, taken as one speaker"] if pool else questioned
        texts = (
            f"Questioned: {title}\n{describe(answer)}"
            for title, answer in zip(titles, answers, strict=True)
        )
        print(*texts, sep="\n\n")
    if len(answers) > 1:
        print(f"\n{NOT_INDEPENDENT}", file=sys.stderr if as_json else sys.stdout)
    if report:
        print(f"Wrote {report}", file=sys.stderr)


def describe(evidence: "Evidence") -> str:
    """The answer, as the terminal shows it."""
    lines = [f"{evidence.verdict[0].upper()}{evidence.verdict[1:]}.", ""]
    if evidence.log10_lr["overall"] is not None:
        lines += [*_ratios(evidence), ""]
    if evidence.reasons:
        lines += [*_reasons(evidence), ""]
    lines += map(_recording, evidence.recordings)
    lines += [f"Limit: {warning}." for warning in evidence.warnings]
    lines.append(f"Reference population: {evidence.population}.")
    return "\n".join(lines)


def _ratios(evidence: "Evidence") -> Iterator[str]:
    from idiovox.evidence import ANSWERS, spell_ratio

    def row(name: str, indent: str) -> str:
        value = evidence.log10_lr[name]
        log, ratio = ("", "no score") if value is None else (f"{value:+.2f}", spell_ratio(value))
        return f"{indent + name:16}{log:>9}  {ratio:17} {MEANINGS.get(name, '')}".rstrip()

    yield f"{'':16}{'log10 LR':>9}  likelihood ratio  what it measures"
    yield from (row(name, "") for name in ANSWERS)
    yield "by system:"
    yield from (row(name, "  ") for name in evidence.log10_lr if name not in ANSWERS)


def _reasons(evidence: "Evidence") -> Iterator[str]:
    """A habit may outweigh the whole answer, so the lines add up to it."""
    from idiovox.explain.reasons import CONSTANT, OTHERS

    habits = [part for part in evidence.reasons if part.system]
    others = [part for part in evidence.reasons if not part.system]
    rest = habits[SHOWN_REASONS:] + [part for part in others if part.habit in (OTHERS, CONSTANT)]
    yield "Main reasons, in log10 (+ for the same speaker, - for different ones):"
    for part in habits[:SHOWN_REASONS]:
        detail = f" ({part.detail})" if part.detail else ""
        yield f"{part.log10_lr:+7.2f}  {part.habit}{detail}"
    yield f"{sum(part.log10_lr for part in rest):+7.2f}  all the rest"
    for limit in others:
        if limit not in rest and limit.log10_lr:
            yield f"{limit.log10_lr:+7.2f}  {limit.habit}"


def _recording(summary: "RecordingSummary") -> str:
    selection = f"@{summary.selection}" if summary.selection else ""
    speech = f"{summary.speech_seconds:.0f} s of speech, " if summary.speech_seconds else ""
    words = f"{summary.words} words ({summary.transcript})"
    if summary.transcript == "none":
        words = "no transcript"
    elif summary.transcript == "skipped":
        words = "clear enough to weigh without words (--transcript recognise shows word habits)"
    return f"{summary.path}{selection}: {speech}{words}"
