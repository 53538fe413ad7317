"""The errors that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


class IdiovoxError(Exception):
    """Its message is for the user, and needs no traceback."""


class InputError(IdiovoxError, ValueError):
    """Something the user gave can't be used. The message names the file and the cause."""


class SmallCorpusError(InputError):
    """The corpus has too few speakers, or too little of something, for a system to learn from."""


class SetupError(IdiovoxError):
    """This machine lacks something that every recording would need, so a batch stops at once."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file, or a place in one, before any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
