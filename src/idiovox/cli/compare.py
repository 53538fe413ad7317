"""`idiovox compare`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from idiovox.cli.app import AsJson, Jobs, ModelFile, Select, Transcript, app, print_json
from idiovox.cli.lists import WithLists
from idiovox.errors import InputError

if TYPE_CHECKING:
    from idiovox.evidence import Evidence
    from idiovox.recording import Recording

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
}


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
    from idiovox.inputs import as_recording
    from idiovox.report.finding import NOT_INDEPENDENT

    first = [as_recording(each, transcript_a or transcript, select_a) for each in known]
    second = [as_recording(each, transcript_b or transcript, select_b) for each in questioned]
    answers = compare_case(
        first,
        second,
        pool=pool,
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
        print(describe(answers[0], first + second))
    else:
        titles = [f"{' + '.join(questioned)}, taken as one speaker"] if pool else questioned
        groups = [second] if pool else [[each] for each in second]
        texts = (
            f"Questioned: {title}\n{describe(answer, first + group)}"
            for title, answer, group in zip(titles, answers, groups, strict=True)
        )
        print(*texts, sep="\n\n")
    if len(answers) > 1:
        print(f"\n{NOT_INDEPENDENT}", file=sys.stderr if as_json else sys.stdout)
    if report:
        print(f"Wrote {report}", file=sys.stderr)


def describe(evidence: "Evidence", given: Sequence["Recording"]) -> str:
    """`given` are the last of the evidence's recordings; a library keeps no selections."""
    from idiovox.evidence import spell_ratio

    lines = [f"{evidence.verdict[0].upper()}{evidence.verdict[1:]}.", ""]
    if evidence.log10_lr["overall"] is not None:
        lines.append(f"{'':16}{'log10 LR':>9}  likelihood ratio  what it measures")
        for position, (name, value) in enumerate(evidence.log10_lr.items()):
            label = name if position < 3 else f"  {name}"
            lines += ["by system:"] * (position == 3)
            log, ratio = (
                ("", "no score") if value is None else (f"{value:+.2f}", spell_ratio(value))
            )
            lines.append(f"{label:16}{log:>9}  {ratio:17} {MEANINGS.get(name, '')}".rstrip())
        lines.append("")
    if evidence.reasons:
        lines += [*_reasons(evidence), ""]
    selections = [""] * (len(evidence.recordings) - len(given))
    selections += [each.selection.description for each in given]
    for each, selection in zip(evidence.recordings, selections, strict=True):
        speech = f"{each.speech_seconds:.0f} s of speech, " if each.speech_seconds else ""
        words = (
            "no transcript"
            if each.transcript == "none"
            else f"{each.words} words ({each.transcript})"
        )
        lines.append(f"{each.path}{f'@{selection}' * bool(selection)}: {speech}{words}")
    lines += [f"Limit: {warning}." for warning in evidence.warnings]
    lines.append(f"Reference population: {evidence.population}.")
    return "\n".join(lines)


def _reasons(evidence: "Evidence") -> Iterator[str]:
    """A habit may outweigh the whole answer, so the lines add up to it."""
    *parts, bound = evidence.reasons
    shown = [part for part in parts if part.system][:SHOWN_REASONS]
    yield "Main reasons, in log10 (+ for the same speaker, - for different ones):"
    for part in shown:
        yield f"{part.log10_lr:+7.2f}  {part.habit}{f' ({part.detail})' * bool(part.detail)}"
    yield f"{sum(part.log10_lr for part in parts if part not in shown):+7.2f}  all the rest"
    if bound.log10_lr:
        yield f"{bound.log10_lr:+7.2f}  {bound.habit}"
