"""`idiovox compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import idiovox
from idiovox.cli.app import AsJson, ModelFile, Select, Transcript, app, print_json

if TYPE_CHECKING:
    from idiovox.evidence import Evidence


@app.command()
def compare(
    a: Annotated[Path, typer.Argument(help="Audio, or a transcript alone.")],
    b: Annotated[Path, typer.Argument(help="The same, to compare with it.")],
    as_json: AsJson = False,
    model: ModelFile = None,
    transcript: Transcript = None,
    transcript_a: Transcript = None,
    transcript_b: Transcript = None,
    select_a: Select = None,
    select_b: Select = None,
) -> None:
    """Weigh whether two recordings hold the same speaker."""
    evidence = idiovox.compare(
        a,
        b,
        model=model,
        transcript=transcript,
        transcript_a=transcript_a,
        transcript_b=transcript_b,
        select_a=select_a,
        select_b=select_b,
    )
    print_json(evidence.to_dict()) if as_json else print(describe(evidence))


def describe(evidence: "Evidence") -> str:
    lines = [f"{evidence.verdict[0].upper()}{evidence.verdict[1:]}.", ""]
    if evidence.log10_lr["overall"] is not None:
        lines.append(f"{'':14}{'log10 LR':>9}  likelihood ratio")
        for position, (name, value) in enumerate(evidence.log10_lr.items()):
            label = name if position < 3 else f"  {name}"
            lines.append(
                f"{label:14}{'':9}  no score"
                if value is None
                else f"{label:14}{value:+9.2f}  {_ratio(value)}"
            )
        lines.append("")
    for each in evidence.recordings:
        speech = f"{each.speech_seconds:.0f} s of speech, " if each.speech_seconds else ""
        words = (
            "no transcript"
            if each.transcript == "none"
            else f"{each.words} words ({each.transcript})"
        )
        lines.append(f"{each.path}: {speech}{words}")
    lines += [f"Limit: {warning}." for warning in evidence.warnings]
    lines.append(f"Reference population: {evidence.population}.")
    return "\n".join(lines)


def _ratio(log10_lr: float) -> str:
    rounded = f"{float(f'{10 ** abs(log10_lr):.2g}'):,.10g}"
    return rounded if log10_lr >= 0 or rounded == "1" else f"1/{rounded}"
