"""Public networks from the model hub, each pinned to a revision and a checksum."""

import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from idiovox.errors import SetupError, memory_errors
from idiovox.runtime.checksums import checksum

CONNECT_SECONDS = 5
LATEST = "main"


class HubFile(NamedTuple):
    repository: str
    name: str
    revision: str = LATEST  # a commit's hash
    sha256: str | None = None  # None where we can't know it beforehand


@lru_cache(maxsize=32)
def fetch(file: HubFile) -> Path:
    """The checked file: from IDIOVOX_MODELS, from an earlier download, or downloaded."""
    path = in_models_folder(file.repository, file.name)
    return _checked(file, path) if path else download(file)


def in_models_folder(*names: str) -> Path | None:
    """None unless IDIOVOX_MODELS is set, and then the file or folder must be there."""
    if not (folder := os.environ.get("IDIOVOX_MODELS")):
        return None
    if not (path := Path(folder, *names)).exists():
        raise SetupError(f"{path}: it is missing; fill the folder with `idiovox fetch -o`")
    return path


def download(file: HubFile) -> Path:
    """The checked file in Hugging Face's cache. The network is used only if it isn't there."""
    try:
        with memory_errors():
            path = _downloaded(file) or _download(file)
    except MemoryError:
        raise
    except Exception as error:  # the client's errors share no base class
        raise SetupError(
            f"can't download {file.repository}/{file.name} ({type(error).__name__}); "
            "connect once, or set IDIOVOX_MODELS to a folder made by `idiovox fetch -o`"
        ) from error
    return _checked(file, path)


def revision_of(path: Path) -> str:
    """The commit that a fetched file came from. Only Hugging Face's cache records it."""
    commits = (folder.name for folder in path.parents if folder.parent.name == "snapshots")
    return LATEST if in_models_folder() else next(commits, LATEST)


def damaged(path: Path, fault: str) -> SetupError:
    # In Hugging Face's cache the name is a link, and removing that alone would keep the damage.
    return SetupError(
        f"{path.resolve()}: {fault}; remove it and run `idiovox fetch`, "
        "with `-o FOLDER` if it lies in a folder of models"
    )


def _checked(file: HubFile, path: Path) -> Path:
    if file.sha256 and checksum(path) != file.sha256:
        raise damaged(path, f"this {file.name} is damaged or another version, by its SHA-256")
    return path


def _downloaded(file: HubFile) -> Path | None:
    import huggingface_hub as hub

    known = hub.try_to_load_from_cache(file.repository, file.name, revision=file.revision)
    return Path(known) if isinstance(known, str) else None


def _download(file: HubFile) -> Path:
    import huggingface_hub as hub
    from filelock import FileLock

    # With no network the download would retry for long, where this fails at once.
    url = hub.hf_hub_url(file.repository, file.name, revision=file.revision)
    size = hub.get_hf_file_metadata(url, timeout=CONNECT_SECONDS).size or 0
    with FileLock(Path(hub.constants.HF_HUB_CACHE, ".locks", "idiovox.lock")):
        if known := _downloaded(file):
            return known  # another worker came first
        name = f"{file.repository}/{file.name} ({size / 1e6:.0f} MB)"
        print(f"Downloading {name} from huggingface.co, once.", file=sys.stderr)
        return Path(hub.hf_hub_download(file.repository, file.name, revision=file.revision))
