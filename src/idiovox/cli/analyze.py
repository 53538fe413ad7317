"""`idiovox analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli.app import Cluster, Jobs, ModelFile, Select, Transcript, app, batch


@app.command()
def analyze(
    recordings: Annotated[
        list[str], typer.Argument(help="Audio, as FILE or FILE@SELECTION, or a corpus.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR")],
    model: ModelFile = None,
    transcript: Transcript = None,
    select: Select = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Write a TextGrid of words, syllables and phones, and a CSV with a row a syllable."""
    from idiovox.annotate import annotate

    with batch() as on_error:
        written = annotate(
            recordings,
            output,
            model=model,
            transcript=transcript,
            select=select,
            jobs=jobs,
            on_error=on_error,
        )
        for line in written:
            print(line)
