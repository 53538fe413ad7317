"""Speaker detection without models (Gillick et al., 2005): a search for matching sounds."""

from idiovox.systems.examples.search import ExampleSettings, ExampleSystem
from idiovox.systems.examples.stretched import StretchedSettings, StretchedSystem

__all__ = ["ExampleSettings", "ExampleSystem", "StretchedSettings", "StretchedSystem"]
