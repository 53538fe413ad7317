"""The command line. It only calls the Python interface, and imports it no sooner than needed."""

import sys

from idiovox.cli import analyze, compare, corpus
from idiovox.cli.app import app, complain
from idiovox.errors import IdiovoxError

for command in (compare.compare, analyze.analyze, corpus.train, corpus.score, corpus.evaluate):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="idiovox")
    except IdiovoxError as error:
        complain(error)
        sys.exit(2)
