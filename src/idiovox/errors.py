"""The errors that users see."""


class IdiovoxError(Exception):
    """Its message is for the user, and needs no traceback."""


class InputError(IdiovoxError, ValueError):
    """Something the user gave can't be used. The message names the file and the cause."""


class SetupError(IdiovoxError):
    """This machine lacks something that every recording would need, so a batch stops at once."""
