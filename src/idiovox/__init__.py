"""Compare speakers by how they talk as well as by their voice."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from idiovox.adapting import adapt as adapt
    from idiovox.analysis import Analysis as Analysis
    from idiovox.api import analyze as analyze
    from idiovox.api import compare as compare
    from idiovox.api import evaluate as evaluate
    from idiovox.api import score as score
    from idiovox.api import train as train
    from idiovox.auditing import audit as audit
    from idiovox.case import compare_case as compare_case
    from idiovox.errors import IdiovoxError as IdiovoxError
    from idiovox.errors import InputError as InputError
    from idiovox.evidence import Evidence as Evidence
    from idiovox.fusing import fuse as fuse
    from idiovox.library import Library as Library
    from idiovox.model.core import Model as Model
    from idiovox.recording import Recording as Recording

# Names are imported on first use, so that `idiovox --help` loads no NumPy.
_HOMES = {
    "Analysis": "analysis",
    "Evidence": "evidence",
    "IdiovoxError": "errors",
    "InputError": "errors",
    "Library": "library",
    "Model": "model.core",
    "Recording": "recording",
    "adapt": "adapting",
    "audit": "auditing",
    "compare_case": "case",
    "fuse": "fusing",
} | dict.fromkeys(("analyze", "compare", "evaluate", "score", "train"), "api")

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'idiovox' has no attribute '{name}'")
    return getattr(import_module(f"idiovox.{_HOMES[name]}"), name)
