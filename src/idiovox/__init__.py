"""Compare speakers by how they talk as well as by their voice."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from idiovox.analysis import Analysis
    from idiovox.api import analyze, compare, evaluate, score, train
    from idiovox.errors import IdiovoxError, InputError
    from idiovox.evidence import Evidence
    from idiovox.model.core import Model
    from idiovox.recording import Recording

# Names are imported on first use, so that `idiovox --help` loads no NumPy.
_MODULES = ("errors", "recording", "analysis", "evidence", "model.core", "api")

__all__ = [
    "Analysis",
    "Evidence",
    "IdiovoxError",
    "InputError",
    "Model",
    "Recording",
    "analyze",
    "compare",
    "evaluate",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"idiovox.{module}"), name, None):
                return found
    raise AttributeError(f"module 'idiovox' has no attribute '{name}'")
