"""The syntax of a TextGrid file: a stream of numbers, quoted strings and flags.

Praat's manual ("TextGrid file formats") makes everything else a comment: `xmin =`, `item [2]:`,
and the rest of a line after `!`. So the long and the short form are one format.
"""

import codecs
import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import quoted
from idiovox.runtime.files import MAX_TEXT_MEGABYTES, reading

Interval = tuple[float, float, str]
"""Start and end, in seconds, and the label."""

_TOKEN = re.compile(
    r"""
      "(?P<string>(?:[^"]++|"")*+)"(?!\S)
    | (?P<unclosed>")
    | <(?P<flag>\w+)>
    | (?P<number>(?:[-+]|\.?\d)\S*)
    | ![^\n]*
    | [^\s=]+
    """,
    re.VERBOSE,
)
# Praat stops at whatever follows the digits, and so reads `1,5` as 1. We allow only the unit.
_NUMBER = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)s?", re.ASCII)
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
_INTERVAL_TIER, _POINT_TIER = "IntervalTier", "TextTier"


@dataclass
class Tier:
    name: str
    holds_points: bool
    intervals: list[Interval] = field(default_factory=list)  # a point ends where it starts


def parse_textgrid(path: Path) -> list[Tier]:
    """Every tier as the file has it, from the long, the short or the chronological text form."""
    stream = _Stream(_decoded(path), path)
    file_type = stream.string() if stream.next_kind == "string" else ""
    if file_type == _CHRONOLOGICAL:
        return _chronological_tiers(stream)
    if not file_type.startswith("ooTextFile") or stream.string() != "TextGrid":
        raise InputError(f"{path}: this is not a TextGrid in Praat's text form")
    stream.span()
    if stream.flag() == "absent":
        return []
    # Praat drops whatever goes beyond a stated size. Someone who added it wanted it read.
    size = stream.count()
    tiers: list[Tier] = []
    while len(tiers) < size or stream.next_kind == "string":
        tiers.append(_whole_tier(stream))
    return tiers


class _Stream:
    """The file's values, one at a time. Asking for another kind than the next is an InputError."""

    def __init__(self, text: str, path: Path) -> None:
        self._text, self._path = text, path
        self._tokens = (token for token in _TOKEN.finditer(text) if token.lastgroup)
        self._next = next(self._tokens, None)
        self._position = 0

    @property
    def next_kind(self) -> str | None:
        return self._next.lastgroup if self._next else None

    def error(self, cause: str) -> InputError:
        """An error at the value last read."""
        line = self._text.count("\n", 0, self._position) + 1
        return InputError(f"{self._path}, line {line}: {cause}")

    def string(self) -> str:
        return self._take("string").replace('""', '"')

    def flag(self) -> str:
        return self._take("flag")

    def number(self) -> float:
        text = self._take("number")
        match = _NUMBER.fullmatch(text)
        if not match or not math.isfinite(float(match[1])):
            raise self.error(f"{quoted(text)} is not a number, such as 1.5")
        return float(match[1])

    def count(self) -> int:
        number = self.number()
        if number < 0 or not number.is_integer():
            raise self.error(f"expected a count, not {number:g}")
        return int(number)

    def span(self) -> tuple[float, float]:
        return self.number(), self.number()

    def _take(self, kind: str) -> str:
        token = self._next
        if token is None:
            raise InputError(f"{self._path}: it is cut short, and ends where a {kind} should be")
        self._position = token.start()
        if token.lastgroup == "unclosed":
            raise self.error('a label is cut short, or holds a " that is not written twice')
        if token.lastgroup != kind:
            raise self.error(f"expected a {kind}, not {quoted(token[0])}")
        self._next = next(self._tokens, None)
        return token[kind]


def _decoded(path: Path) -> str:
    with reading(path, MAX_TEXT_MEGABYTES):
        content = path.read_bytes()
    if content.startswith(b"ooBinaryFile"):
        raise InputError(f"{path}: this TextGrid is binary; in Praat, use 'Save as text file'")
    # Praat saves as UTF-16 once a label goes beyond ASCII.
    is_utf16 = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 or UTF-16 text; save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _whole_tier(stream: _Stream) -> Tier:
    tier = _empty_tier(stream)
    size = stream.count()
    while len(tier.intervals) < size or stream.next_kind == "number":
        tier.intervals.append(_interval(stream, tier))
    return tier


def _chronological_tiers(stream: _Stream) -> list[Tier]:
    """The tiers are named first, and then each interval follows the number of its tier."""
    stream.span()
    tiers = [_empty_tier(stream) for _ in range(stream.count())]
    while stream.next_kind:
        number = stream.count()
        if not 1 <= number <= len(tiers):
            raise stream.error(f"there is no tier {number}")
        tier = tiers[number - 1]
        tier.intervals.append(_interval(stream, tier))
    return tiers


def _empty_tier(stream: _Stream) -> Tier:
    kind = stream.string()
    if kind not in (_INTERVAL_TIER, _POINT_TIER):
        raise stream.error(f"expected {_INTERVAL_TIER} or {_POINT_TIER}, not {quoted(kind)}")
    name = stream.string()
    stream.span()
    return Tier(name, holds_points=kind == _POINT_TIER)


def _interval(stream: _Stream, tier: Tier) -> Interval:
    start = stream.number()
    end = start if tier.holds_points else stream.number()
    if end < start:
        raise stream.error(f"the end, {end:g}, comes before the start, {start:g}")
    return start, end, stream.string()
