"""What Zoom, Teams, Meet, Otter and their kin save as text: a name and a clock, then the speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from idiovox.formats.transcripts.clocks import (
    ANY_READING,
    CLOCK,
    READING,
    READING_WITH_SECONDS,
    is_clock,
)
from idiovox.formats.transcripts.turns import NAME, Label

# People name themselves, so a name is any short text that holds no label of its own.
_ANY_NAME = r"(?P<name>[^\s\[(](?:(?!:\s).){0,79}?)"
_WIDE_GAP = r"(?:\s{2,}+|\t)"
_GAP = r"(?:\s*+[|–—•·,-])?\s++"
# No speech looks like these.
_CERTAIN_HEADINGS = [
    re.compile(rf"\[(?P<name>.{{0,120}}?)\]\s+{READING}"),  # Zoom
    re.compile(rf"\[(?P<name>.{{0,120}}?)\]\s+{READING_WITH_SECONDS}\s+(?P<said>.+)"),
    re.compile(rf"{_ANY_NAME}{_WIDE_GAP}{READING}"),  # Otter, Teams
    re.compile(rf"(?P<name>{NAME}) {{2,}}+{READING}\s+(?P<said>.+)"),  # Teams, its line break lost
]
# These could be speech, such as "see you at 9:30", unless the file is laid out by them.
_POSSIBLE_HEADINGS = [
    re.compile(rf"{_ANY_NAME}{_GAP}{ANY_READING}:?"),
    re.compile(rf"@?{ANY_READING}{_GAP}{_ANY_NAME}"),
]
_CAPITALISED_NAME = re.compile(rf"(?![a-z]){NAME}(?<![a-z]{{2}}\.)")
_SENTENCE_END = re.compile(r"(?:[?!,…]|[a-z]{2}\.)$")
_MIN_HEADING_SHARE = 0.1  # of all lines

_LAST_TITLE = re.compile(r"(?!.*: )(?:(?:.* - )?Transcript|.+ started transcription)")
_MAX_TITLES = 10
_NOTICE = re.compile(
    r"(?:Meeting|Transcription) ended after \d[\d:]+\W*"
    r"|This editable transcript was computer generated .*"
    r"|Transcribed by https://otter\.ai"
    r"|(?:(?!: ).){1,80} (?:started|stopped) transcription"
)


def without_notices(lines: Sequence[str]) -> list[str]:
    """The lines less what the program itself wrote above, between and below the speech."""
    first = 0
    for index, line in enumerate(lines[:_MAX_TITLES]):
        if _certain_heading(line):
            break
        if _LAST_TITLE.fullmatch(line):
            first = index + 1
        elif line == "SPEAKERS":  # Otter lists them on the next line
            first = index + 2
    return [line for line in lines[first:] if not _NOTICE.fullmatch(line)]


def find_headings(lines: Sequence[str]) -> dict[int, Label]:
    """The lines that name the next speaker beside a clock, by their index."""
    if not any(re.search(CLOCK, line) for line in lines):
        return {}
    certain = {i: label for i, line in enumerate(lines) if (label := _certain_heading(line))}
    if certain:
        return certain
    for names in _names_by_layout(lines):
        if _is_the_layout(names, lines):
            return {index: Label(name, "") for index, name in _headings_among(names).items()}
    return {}


def _certain_heading(line: str) -> Label | None:
    for layout in _CERTAIN_HEADINGS:
        match = layout.fullmatch(line)
        if match and not is_clock(match["name"]):
            return Label(match["name"], match.groupdict().get("said") or "")
    return None


def _names_by_layout(lines: Sequence[str]) -> Iterator[dict[int, str]]:
    """For each possible layout, the text that would be a name, by the index of its line."""
    for layout in _POSSIBLE_HEADINGS:
        matches = {i: layout.fullmatch(line) for i, line in enumerate(lines) if not is_clock(line)}
        yield {index: match["name"] for index, match in matches.items() if match}
    # Copied from Teams' window, a name has the line above its clock. The line below is speech.
    clocks = {index for index, line in enumerate(lines) if is_clock(line)}
    yield {i: line for i, line in enumerate(lines) if i + 1 in clocks and i - 1 not in clocks}


def _is_the_layout(names: dict[int, str], lines: Sequence[str]) -> bool:
    """Whether such lines recur, and most of them hold a name and have speech below."""
    known = _known_names(names)
    convincing = [i for i, name in names.items() if name in known and i + 1 not in names]
    return len(convincing) >= max(2, _MIN_HEADING_SHARE * len(lines), len(names) / 2)


def _known_names(names: dict[int, str]) -> set[str]:
    """Those that are written as names are, or that recur."""
    uses = Counter(name for name in names.values() if _could_be_name(name))
    return {name for name in uses if uses[name] > 1 or _CAPITALISED_NAME.fullmatch(name)}


def _could_be_name(text: str) -> bool:
    return bool(re.fullmatch(_ANY_NAME, text)) and not _SENTENCE_END.search(text)


def _headings_among(names: dict[int, str]) -> dict[int, str]:
    """The line right below a heading is speech, unless it names someone who is known."""
    known = _known_names(names)
    headings: dict[int, str] = {}
    for index, name in names.items():
        if name in known or (_could_be_name(name) and index - 1 not in headings):
            headings[index] = name
    return headings
