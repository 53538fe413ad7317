"""Speakers' labels and time stamps at the start of a transcript's lines."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

from idiovox.recording import Passage

CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:\.\d+)?"
NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [A-ZÀ-Þ\d#][\w.'’-]{0,30}){0,3}"
STAMP = re.compile(rf"^(?:[(\[]{CLOCK}[)\]]|\d+:\d\d:\d\d(?:\.\d+)?|{CLOCK}$)[\s-]*")
_AFTER_NAME = rf" ?(?:[(\[]{CLOCK}[)\]] ?)?:(?:\s+|$)"
_LABEL = re.compile(rf"(?:>> ?|- )?({NAME}|\[{NAME}\]){_AFTER_NAME}")
_WHISPER_CPP_LABEL = re.compile(r"\((speaker [\d?])\)\s*")
# In a meeting people name themselves: `Lee, Ann`, `Ann (she/her)`, `ann's phone`.
_FREE_LABEL = re.compile(rf"([^:]{{1,60}}?){_AFTER_NAME}")


def take_speaker_labels(passages: list[Passage]) -> list[Passage]:
    """Move labels such as `Anna:` from the text to the speaker, who talks until the next label."""
    texts = [unicodedata.normalize("NFC", passage.text) for passage in passages]
    labels = _labels(texts)
    count = sum(map(bool, labels))
    # Prose too may open a line with a word and a colon, but seldom.
    if not (count and (labels[0] or count >= max(2, len(passages) / 10))):
        return passages
    speaker = None
    names: dict[str, str | None] = {"speaker ?": None}
    labelled = []
    for passage, text, label in zip(passages, texts, labels, strict=True):
        if label:
            name = label[1].strip("[] ")
            speaker = names.setdefault(name.casefold(), name)
        said = STAMP.sub("", text[label.end() :]) if label else text
        labelled.append(replace(passage, text=said, speaker=speaker))
    return labelled


def _labels(texts: list[str]) -> list[re.Match[str] | None]:
    """A label that is not shaped like a name counts if it recurs, or nearly every line has one."""
    free = [_FREE_LABEL.match(text) for text in texts]
    uses = Counter(label[1] for label in free if label)
    is_the_rule = uses.total() >= max(3, 0.9 * len(texts))
    return [
        _WHISPER_CPP_LABEL.match(text)
        or _LABEL.match(text)
        or (label if label and (is_the_rule or uses[label[1]] >= 3) else None)
        for text, label in zip(texts, free, strict=True)
    ]
