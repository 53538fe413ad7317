"""The one error that users see."""


class InputError(ValueError):
    """Something the user gave can't be used. The message names the file and the cause."""
