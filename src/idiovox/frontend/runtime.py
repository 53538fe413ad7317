"""Running ONNX networks, and fetching the public ones."""

import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from idiovox.errors import SetupError
from idiovox.parallel import threads


def session_options() -> Any:
    import onnxruntime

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

    return onnxruntime.InferenceSession(network, session_options(), providers=providers())


@lru_cache(maxsize=32)
def fetch(repository: str, file: str) -> Path:
    """A file of a public model: from IDIOVOX_MODELS, from an earlier download, or downloaded."""
    if folder := os.environ.get("IDIOVOX_MODELS"):
        path = Path(folder, repository, file)
        if not path.is_file():
            raise SetupError(f"{path}: no such file; fill the folder with `idiovox fetch -o`")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(known := try_to_load_from_cache(repository, file), str):
        return Path(known)
    print(f"Downloading {repository}/{file} from huggingface.co, once.", file=sys.stderr)
    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:  # the client's errors share no base class
        raise SetupError(
            f"can't download {repository}/{file} ({type(error).__name__}); connect once, "
            "or set IDIOVOX_MODELS to a folder made by `idiovox fetch -o`"
        ) from error
