"""`idiovox train`, `score` and `evaluate`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import idiovox
from idiovox.cli.app import (
    AsJson,
    Cluster,
    CorpusTranscript,
    Jobs,
    ModelFile,
    TrialsFile,
    app,
    batch,
    check_output,
    counted,
    print_json,
)
from idiovox.cli.compare import Vouch
from idiovox.runtime.kinds import Kind

MIN_TRIALS = 30
CORPUS_HELP = "A CSV manifest, a Kaldi data directory, or a folder with one subfolder a speaker."


@app.command()
def train(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL")],
    recipe: Annotated[str, typer.Option(metavar="default|paper|FILE.toml")] = "default",
    population: Annotated[str | None, typer.Option(help="Who the speakers are, in words.")] = None,
    transcript: CorpusTranscript = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Train and calibrate a model on labelled recordings."""
    check_output(output, Kind.MODEL, *corpora, Path(recipe))
    with batch() as on_error:
        model = idiovox.train(
            corpora,
            recipe=recipe,
            transcript=transcript,
            population=population,
            jobs=jobs,
            on_error=on_error,
        )
        model.save(output)
        figures = model.validation.figures()
        print(f"{output}: {', '.join(model.systems)}, from {len(model.speakers)} speakers.")
        print(f"Held out, at all lengths: EER {figures['eer']:.1%}, Cllr {figures['cllr']:.2f}.")
        if absent := [name for name in model.recipe.systems if name not in model.systems]:
            names = ", ".join(absent)
            note(f"the corpus has too few speakers, too few words or no audio for {names}")


@app.command()
def score(
    corpus: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    trials: TrialsFile,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SCORES.tsv")],
    test_corpus: Annotated[Path | None, typer.Argument(help="If the tests lie elsewhere.")] = None,
    model: ModelFile = None,
    enrolments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lists each model's recordings.")
    ] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Write uncalibrated scores.")] = False,
    vouch: Vouch = False,
    layout: Annotated[Literal["idiovox", "kaldi", "nist"], typer.Option()] = "idiovox",
    transcript: CorpusTranscript = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Write natural-log likelihood ratios for a list of trials."""
    from idiovox.formats.corpora.sources import text_files
    from idiovox.formats.scores.table import write_scores
    from idiovox.inputs import as_entries

    known, tests = as_entries(corpus), as_entries(test_corpus) if test_corpus else []
    inputs = [corpus, test_corpus, trials, model, enrolments]
    if output.exists():  # finding every transcript takes a while
        inputs += text_files(corpus, known) + text_files(test_corpus or corpus, tests)
    check_output(output, Kind.TEXT, *inputs)
    notes: list[str] = []
    with batch() as on_error:
        table = idiovox.score(
            known,
            tests,
            trials=trials,
            model=model,
            enrolments=enrolments,
            transcript=transcript,
            raw=raw,
            vouch=vouch,
            jobs=jobs,
            on_error=on_error,
            on_note=notes.append,
        )
        write_scores(output, table, layout)
        print(f"Wrote {counted(len(table.enroll), 'trial')} to {output}", file=sys.stderr)
        for text in notes:
            note(text)


@app.command()
def evaluate(
    scores: Annotated[Path, typer.Argument(help="Ours, or in Kaldi's or NIST's layout.")],
    trials: TrialsFile,
    as_json: AsJson = False,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="For DET and Tippett.")] = None,
) -> None:
    """Measure EER, DCF and Cllr, with 95% intervals from a bootstrap over speakers."""
    results = idiovox.evaluate(scores, trials=trials, plots=plots)
    if as_json:
        print_json(results)
    else:
        print(_table(results))
    if plots:
        print(f"Wrote det.png and tippett.png in {plots}", file=sys.stderr)
    counts = next(iter(results.values()))["counts"]
    if backward := [name for name, each in results.items() if each["is_reversed"]]:
        note(f"impostors score higher than targets in {', '.join(backward)}; negate a distance")
    if min(counts["targets"], counts["impostors"]) < MIN_TRIALS:
        note(f"with under {MIN_TRIALS} trials of a kind, the intervals are too narrow to trust")


def _table(results: dict[str, dict[str, Any]]) -> str:
    rows = [["", "EER %", "Cllr", "min Cllr", "min DCF", "actual DCF", "abstains"]]
    for name, each in results.items():
        eer, cllr = ([each[figure], *each["intervals"][figure]] for figure in ("eer", "cllr"))
        rows.append([
            name,
            "{:.1f} ({:.1f}-{:.1f})".format(*(100 * value for value in eer)),
            "{:.3f} ({:.2f}-{:.2f})".format(*cllr),
            *(f"{each[figure]:.3f}" for figure in ("min_cllr", "min_dcf", "actual_dcf")),
            f"{each['abstentions']:.1%}",
        ])  # fmt: skip
    counts = next(iter(results.values()))["counts"]
    summary = "{targets} target and {impostors} impostor trials, about {speakers} speakers."
    return "\n".join(
        [aligned(rows), "", summary.format(**counts), "DCF uses SRE08's costs (10, 1, 0.01)."]
    )


def aligned(rows: list[list[str]]) -> str:
    """Rows of cells as lines, with each column set flush left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def note(text: str) -> None:
    print(f"Note: {text}.", file=sys.stderr)
