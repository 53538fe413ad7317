"""Clock readings in transcripts that people type or save from a meeting.

They are dropped. One may be the time of day as well as a time in the recording, and nothing in it
says which: Zoom writes 00:08:44 both at eight minutes in and just after midnight.
"""

import re

CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:\.\d+)?"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[, T]{1,2}"
_HALF_OF_DAY = r" ?[AaPp]\.? ?[Mm]\b\.?"
_INSTANT = rf"(?:{_DATE})?{CLOCK}(?:,\d{{3}})?(?:{_HALF_OF_DAY})?"
READING = rf"{_INSTANT}(?: ?(?:[-–]|-->) ?{_INSTANT})?"
BRACKETED_READING = rf"[(\[]{READING}[)\]]"
ANY_READING = rf"(?:{BRACKETED_READING}|{READING})"
# People say "10:30", but give no seconds.
READING_WITH_SECONDS = rf"(?=(?:{_DATE})?\d+:\d\d:\d\d){READING}"

_STAMP = re.compile(rf"^(?:{BRACKETED_READING}|{READING_WITH_SECONDS}|{CLOCK}$)[\s-]*")
_ALONE = re.compile(ANY_READING)
_OPENING = re.compile(rf"^{ANY_READING}(?:[\s|–-]+|$)")


def is_clock(line: str) -> bool:
    return bool(_ALONE.fullmatch(line))


def without_stamp(text: str) -> str:
    """The text, less an opening clock that can't have been spoken."""
    return _STAMP.sub("", text)


def without_clocks(lines: list[str]) -> list[str]:
    """Each line less its clock. Even `10:30` is one if it stands alone, or most lines open so."""
    openings = sum(bool(_OPENING.match(line)) and not is_clock(line) for line in lines)
    if openings >= 2 and 2 * openings > len(lines):
        return [_OPENING.sub("", line) for line in lines]
    return ["" if is_clock(line) else without_stamp(line) for line in lines]
