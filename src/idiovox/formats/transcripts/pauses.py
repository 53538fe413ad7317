"""The labels with which aligners and phoneticians mark a pause."""

import re

_BARE = "sil|sp|pau|h#|[#_]"
_ENCLOSED = "sil|sp|sl|pau|eps|p:?|silence|pause"  # some of these are words without their marks
_PAUSE = re.compile(
    rf"{_BARE}|[<\[{{(#!*+_]{{1,2}}(?:{_ENCLOSED})[>\]}})#*+_]{{0,2}}", re.IGNORECASE
)


def is_pause(label: str) -> bool:
    """Whether a whole label, such as an empty one, `sil`, `<p:>` or `#SIL#`, stands for silence."""
    return not label or bool(_PAUSE.fullmatch(label))
