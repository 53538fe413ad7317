"""Pronunciations, from the CMU dictionary that pocketsphinx installs."""

from bisect import bisect_left
from importlib.metadata import distribution
from pathlib import Path

from idiovox.phones import PHONE_INDEX
from idiovox.runtime.threads import loaded_once

Pronunciation = tuple[int, ...]

_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_SUFFIXES = {"ing": "IH NG", "ly": "L IY", "ness": "N AH S", "less": "L AH S", "er": "ER"}
_SPOKEN_FORMS = {"mm-hmm": "M HH M", "mm": "M", "uh-huh": "AH HH AH", "uh-oh": "AH OW"}


@loaded_once(maxsize=1)
def _entries() -> list[str]:
    """Lines such as `the(2) DH IY`, sorted. To split them all would take longer than to align."""
    # Found by path, since importing the package would load a recogniser that we don't use.
    file = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    return sorted(Path(str(file)).read_text(encoding="utf-8").splitlines())


def pronunciations(word: str) -> list[Pronunciation]:
    """The ways to say a word, or a known word with a regular ending; none for any other."""
    ways = _listed(word) or _listed(word.strip("'")) or _inflected(word)
    return [tuple(PHONE_INDEX[phone] for phone in way.split()) for way in ways]


def _listed(word: str) -> list[str]:
    names = [word, *(f"{word}({number})" for number in range(2, 5))]
    return [way for name in names if (way := _look_up(name) or _SPOKEN_FORMS.get(name))]


def _look_up(name: str) -> str | None:
    entries = _entries()
    place = min(bisect_left(entries, f"{name} "), len(entries) - 1)
    found, _, phones = entries[place].partition(" ")
    return phones if found == name else None


def _inflected(word: str) -> list[str]:
    for suffix in ("'s", "s", "es", "ed", "'d", *_SUFFIXES):
        stem = word.removesuffix(suffix)
        if stem != word and len(stem) > 2 and (ways := _listed(stem) or _listed(f"{stem}e")):
            return [f"{way} {_ending(suffix, way.split()[-1])}" for way in ways]
    return []


def _ending(suffix: str, last_phone: str) -> str:
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if suffix.endswith("s"):
        return "IH Z" if last_phone in _SIBILANTS else "S" if last_phone in _VOICELESS else "Z"
    return "IH D" if last_phone in ("T", "D") else "T" if last_phone in _VOICELESS else "D"
