"""The Markdown pages, and the parts of them that the tests check."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from typer.main import get_command

from idiovox.cli import app

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "examples/README.md"]
PAGES += sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
PROGRAM = get_command(app)


class Block(NamedTuple):
    where: str
    language: str
    file: str  # from a fence such as ```toml file=recipe.toml, which GitHub doesn't show
    text: str


@cache
def source(page):
    return (ROOT / page).read_text("utf-8")


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(source(page))


def inline(page, *kinds):
    return [each for token in tokens(page) for each in token.children or () if each.type in kinds]


def blocks(page):
    found = []
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            language, _, file = token.info.partition(" file=")
            found.append(Block(f"{page}:{token.map[0] + 1}", language, file, token.content))
    return found


def commands(block):
    """The words of each command in a shell block."""
    lines = re.split(r"\n| && ", block.text.replace("\\\n", " "))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def flags(command):
    return {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))
