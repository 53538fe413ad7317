"""Running ONNX networks."""

import os
from pathlib import Path
from typing import Any

from idiovox.errors import memory_errors
from idiovox.runtime.downloads import damaged
from idiovox.runtime.threads import loaded_once, threads

CPU = "CPUExecutionProvider"
FATAL_ONLY = 4  # the runtime would also print each error that it raises


def session_options(*, one_thread: bool = False) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # older Windows builds ignore ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if one_thread else threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = FATAL_ONLY
    return options


def providers() -> list[str]:
    return [os.environ.get("IDIOVOX_PROVIDER", CPU)]


@loaded_once(maxsize=8)
def session(network: Path | bytes, *, one_thread: bool = False) -> Any:
    """`one_thread` suits windows that run `in_threads`, which small networks gain more from."""
    import onnxruntime

    options = session_options(one_thread=one_thread)
    try:
        with memory_errors():
            # On the CPU, falling back would only fail again, and print to standard output.
            return onnxruntime.InferenceSession(
                network, options, providers=providers(), enable_fallback=providers() != [CPU]
            )
    except Exception as error:  # the runtime's errors share no base class
        if isinstance(network, bytes) or isinstance(error, MemoryError):
            raise
        raise damaged(network, "this network is damaged") from error
