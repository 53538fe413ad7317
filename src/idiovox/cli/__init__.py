"""The command line. It only calls the Python interface, and imports it no sooner than needed."""

import sys
from importlib import import_module

from idiovox.cli.app import app, complain
from idiovox.errors import IdiovoxError

# Each module adds its commands, which `--help` lists in this order.
for module in (
    "compare",
    "analyze",
    "corpus",
    "fuse",
    "experiment",
    "library",
    "audit",
    "serve",
    "storage",
    "embeddings",
):
    import_module(f"idiovox.cli.{module}")


def main() -> None:
    try:
        app(prog_name="idiovox")
    except IdiovoxError as error:
        complain(error)
        sys.exit(2)
