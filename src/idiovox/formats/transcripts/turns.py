"""Speakers' labels at the start of a transcript's lines."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from idiovox.formats.transcripts.clocks import BRACKETED_READING, READING, without_stamp
from idiovox.recording import Passage

NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [A-ZÀ-Þ\d#][\w.'’-]{0,30}){0,3}"
_BEFORE_NAME = rf"(?:>> ?|- |{READING}[\s|–-]+)?"
_AFTER_NAME = rf" ?(?:{BRACKETED_READING} ?)?:(?:\s+|$)"
_LABEL = re.compile(rf"{_BEFORE_NAME}({NAME}|\[{NAME}\]){_AFTER_NAME}")
_WHISPER_CPP_LABEL = re.compile(r"\((speaker [\d?])\)\s*")
# In a meeting people name themselves: `Lee, Ann`, `Ann (she/her)`, `ann's phone`.
_FREE_LABEL = re.compile(rf"([^:]{{1,60}}?){_AFTER_NAME}")
_NOBODY = re.compile(r"(?:(?:speaker)?[ _]?\?+)?", re.IGNORECASE)


class Label(NamedTuple):
    name: str
    said: str  # the rest of the line


def speaker_named(name: str) -> str | None:
    """None for no name, and for whisper.cpp's `Speaker?` where it can't tell who talks."""
    name = name.strip()
    return None if _NOBODY.fullmatch(name) else name


def take_speaker_labels(
    passages: list[Passage], headings: Mapping[int, Label] | None = None
) -> list[Passage]:
    """Move labels such as `Anna:` from the text to the speaker, who talks until the next label.

    `headings` are labels of another kind that were found already, by the index of their passage.
    """
    texts = [unicodedata.normalize("NFC", passage.text) for passage in passages]
    labels = _labels(texts)
    if headings:
        for index, heading in headings.items():
            if not heading.said:  # so the next line is speech, even if it opens like a label
                labels.pop(index + 1, None)
        labels.update(headings)
    # Prose too may open a line with a word and a colon, but seldom.
    elif 0 not in labels and len(labels) < max(2, len(passages) / 10):
        return passages
    speaker = None
    first_spellings: dict[str, str | None] = {}
    labelled = []
    for index, (passage, text) in enumerate(zip(passages, texts, strict=True)):
        if label := labels.get(index):
            name = unicodedata.normalize("NFC", label.name)
            speaker = first_spellings.setdefault(name.casefold(), speaker_named(name))
        said = without_stamp(label.said) if label else text
        labelled.append(replace(passage, text=said, speaker=speaker))
    return labelled


def _labels(texts: list[str]) -> dict[int, Label]:
    """A label that is not shaped like a name counts if it recurs, or nearly every line has one."""
    free = [_FREE_LABEL.match(text) for text in texts]
    uses = Counter(match[1] for match in free if match)
    is_the_rule = uses.total() >= max(3, 0.9 * len(texts))
    labels = {}
    for index, (text, free_match) in enumerate(zip(texts, free, strict=True)):
        match = _WHISPER_CPP_LABEL.match(text) or _LABEL.match(text)
        if not match and free_match and (is_the_rule or uses[free_match[1]] >= 3):
            match = free_match
        if match:
            labels[index] = Label(match[1].strip("[] "), text[match.end() :])
    return labels
