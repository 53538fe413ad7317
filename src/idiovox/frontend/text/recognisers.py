"""The files that a speech recogniser is made of, and their checksums."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from idiovox.errors import SetupError, memory_errors
from idiovox.runtime.checksums import checksum
from idiovox.runtime.downloads import HubFile, fetch, in_models_folder

DEFAULT_RECOGNISER = "onnx-community/moonshine-base-ONNX"
DEFAULT_REVISION = "b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad"
DEFAULT_SHA256 = {
    "onnx/encoder_model_quantized.onnx": (
        "1dd9ab0a7f987113d30affcba5a068d11c8f90fa0223caa3e491ade431ad9751"
    ),
    "onnx/decoder_model_merged_quantized.onnx": (
        "cc9f3cd6698a369c6008b41aa60aa3fb3322e7f03c9bdf19d8e6b7200afca4f3"
    ),
    "tokenizer.json": "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f",
}


def is_moonshine(recogniser: str) -> bool:
    return "moonshine" in recogniser.lower()


def moonshine_files(repository: str) -> list[HubFile]:
    """The encoder, the decoder and the tokens."""
    if repository != DEFAULT_RECOGNISER:
        return [HubFile(repository, name) for name in DEFAULT_SHA256]
    return [HubFile(repository, n, DEFAULT_REVISION, sha) for n, sha in DEFAULT_SHA256.items()]


def recogniser_checksums(recogniser: str) -> dict[str, str]:
    """The SHA-256 of each file, by name. The default's are known without having its files."""
    if is_moonshine(recogniser):
        files = moonshine_files(recogniser)
        return {file.name: file.sha256 or checksum(fetch(file)) for file in files}
    paths = _files_in_use(recogniser, in_models_folder(recogniser))
    return {path.name: checksum(path) for path in paths}


@cache
def _files_in_use(recogniser: str, folder: Path | None) -> list[Path]:
    return onnx_asr_files(recogniser, folder, offline=folder is not None)


def onnx_asr_files(recogniser: str, folder: Path | None, offline: bool) -> list[Path]:
    """Unless offline, missing files are downloaded to the folder or to Hugging Face's cache."""
    from onnx_asr.loader import create_asr_resolver

    with loading(recogniser):
        files = create_asr_resolver(recogniser, folder, offline=offline).resolve_model().values()
    # A network of over 2 GB keeps its weights beside it.
    weights = [each for file in files for each in file.parent.glob(f"{file.name}?data")]
    return sorted({*files, *weights})


@contextmanager
def loading(recogniser: str) -> Iterator[None]:
    try:
        with memory_errors():
            yield
    except MemoryError:
        raise
    except Exception as error:  # those of the hub, the runtime and onnx-asr share no base class
        cause = str(error).partition("\n")[0]
        raise SetupError(f"can't load the recogniser {recogniser}: {cause}") from error
