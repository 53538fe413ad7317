"""`idiovox fetch` and `cache`."""

import filecmp
import shutil
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli.app import AsJson, ModelFile, app, counted, print_json


@app.command()
def fetch(
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Fill a folder for IDIOVOX_MODELS."),
    ] = None,
    model: ModelFile = None,
) -> None:
    """Download the speech detector and the recogniser ahead, for use with no network."""
    from idiovox.frontend.acoustic.speech import NETWORK
    from idiovox.frontend.embedders import NetworkEmbedder
    from idiovox.frontend.text.recognisers import is_moonshine, moonshine_files, onnx_asr_files
    from idiovox.inputs import as_model
    from idiovox.runtime.downloads import download

    front_end = as_model(model).front_end
    recogniser, files = front_end.recogniser, [NETWORK]
    if is_moonshine(recogniser):
        files += moonshine_files(recogniser)
    else:  # only onnx-asr knows which files it needs
        onnx_asr_files(recogniser, output and output / recogniser, offline=False)
        print(output / recogniser if output else recogniser)
    files += [e.hub_file for e in front_end.embedders if isinstance(e, NetworkEmbedder) and e.hub]
    for file in files:
        path = download(file)
        print(_copied(path, output / file.repository / file.name) if output else path)


def _copied(path: Path, copy: Path) -> Path:
    from idiovox.runtime.files import atomic_write

    if not (copy.is_file() and filecmp.cmp(path, copy, shallow=False)):
        with path.open("rb") as source, atomic_write(copy) as target:
            shutil.copyfileobj(source, target)
    return copy


@app.command()
def cache(
    limit: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Shrink it to such as 5GB, least recently used first."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove every analysis.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show, shrink or clear the cache of analyses. IDIOVOX_CACHE_LIMIT keeps it bounded."""
    from idiovox.runtime import cache as store

    standing = store.cache_limit()
    wanted = 0 if clear else None if limit is None else store.parse_size(limit)
    removed = [] if wanted is None else store.trim_cache(wanted)
    kept = store.cached_recordings()
    stages: Counter[str] = Counter()
    for each in kept:
        for name, size in each.sizes.items():
            stages["unfinished" if name.startswith(".") else name.partition("-")[0]] += size
    if as_json:
        counts = {"recordings": len(kept), "removed": len(removed), "bytes": stages.total()}
        folder = str(store.cache_folder())
        print_json({"folder": folder, **counts, "limit": standing, "stages": stages})
        return
    if wanted is not None:
        print(f"Removed {_amount(len(removed), sum(each.size for each in removed))}.")
    print(f"{store.cache_folder()}: {_amount(len(kept), stages.total())}")
    for stage, size in stages.most_common():
        print(f"  {stage:12}{size / 1e6:10,.1f} MB")
    if standing is not None:
        print(f"IDIOVOX_CACHE_LIMIT keeps it near {standing / 1e6:,.1f} MB.")


def _amount(recordings: int, size: int) -> str:
    return f"{counted(recordings, 'recording')}, {size / 1e6:,.1f} MB"
