"""Running ONNX networks, and fetching the public ones."""

import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from idiovox.errors import SetupError
from idiovox.runtime.jobs import threads

CONNECT_SECONDS = 5


def session_options() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # older Windows builds ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return options


def providers() -> list[str]:
    return [os.environ.get("IDIOVOX_PROVIDER", "CPUExecutionProvider")]


@lru_cache(maxsize=8)
def session(network: Path | bytes) -> Any:
    import onnxruntime

    try:
        return onnxruntime.InferenceSession(network, session_options(), providers=providers())
    except Exception as error:  # the runtime's errors share no base class
        if isinstance(network, bytes):
            raise
        # In Hugging Face's cache the name is a link, and removing that alone would keep the damage.
        raise SetupError(
            f"{network.resolve()}: this network is damaged; remove it and run `idiovox fetch`, "
            "with `-o FOLDER` if it lies in a folder of models"
        ) from error


@lru_cache(maxsize=32)
def fetch(repository: str, file: str) -> Path:
    """A file of a public model: from IDIOVOX_MODELS, from an earlier download, or downloaded."""
    return in_models_folder(repository, file) or download(repository, file)


def in_models_folder(*names: str) -> Path | None:
    """None unless IDIOVOX_MODELS is set, and then the file or folder must be there."""
    if not (folder := os.environ.get("IDIOVOX_MODELS")):
        return None
    if not (path := Path(folder, *names)).exists():
        raise SetupError(f"{path}: it is missing; fill the folder with `idiovox fetch -o`")
    return path


def download(repository: str, file: str) -> Path:
    """The file in Hugging Face's cache. The network is used only if it isn't there."""
    import huggingface_hub as hub

    if isinstance(known := hub.try_to_load_from_cache(repository, file), str):
        return Path(known)

    from filelock import FileLock

    try:
        # With no network the download would retry for long, where this fails at once.
        url = hub.hf_hub_url(repository, file)
        size = hub.get_hf_file_metadata(url, timeout=CONNECT_SECONDS).size or 0
        with FileLock(Path(hub.constants.HF_HUB_CACHE, ".locks", "idiovox.lock")):
            if isinstance(known := hub.try_to_load_from_cache(repository, file), str):
                return Path(known)  # another worker came first
            note = f"Downloading {repository}/{file} ({size / 1e6:.0f} MB) from huggingface.co"
            print(f"{note}, once.", file=sys.stderr)
            return Path(hub.hf_hub_download(repository, file))
    except Exception as error:  # the client's errors share no base class
        raise SetupError(
            f"can't download {repository}/{file} ({type(error).__name__}); connect once, "
            "or set IDIOVOX_MODELS to a folder made by `idiovox fetch -o`"
        ) from error
