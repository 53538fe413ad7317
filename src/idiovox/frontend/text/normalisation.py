"""From text as written to words as spoken."""

import re
import unicodedata
from functools import lru_cache

from idiovox.frontend.text.numerals import spell_numerals

_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("‘’‛ʼ´`′", "'"),
        **dict.fromkeys("‐‑−", "-"),
        **dict.fromkeys("\xad\u200b\u200c\u200d\u2060\ufeff", ""),
        **dict(zip("øØłŁđĐðı", "oOlLdDdi", strict=True)),
        **{"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "™": ""},
        **{"½": " 1/2 ", "⅓": " 1/3 ", "⅔": " 2/3 ", "¼": " 1/4 ", "¾": " 3/4 "},
    }
)
_SYMBOLS = {"%": "percent", "&": "and", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}

_EVENT = (
    r"(?:laugh|chuckl|giggl|cough|sigh|sniff|sneez|breath|inhal|exhal|gasp|groan|grunt|yawn"
    r"|whisper|mumbl|paus|silen|nois|music|applau|inaudib|unintelligib|indistinct|unclear"
    r"|crosstalk|overlap|throat|cries|crying|sob|beep|static|ring(?:s|ing)|foreign)"
)
# In order. Brackets don't nest, so no pattern looks past the next opening one.
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w)\[[a-z']+\](?=-)|(?<=-)\[[a-z']+\](?=\w)", ""),  # the unsaid part of a word
        (r"\[([a-z'-]+)/[a-z'-]+\]", r"\1"),  # Switchboard: what was said, and what was meant
        (r"\[laughter-([^\[\]\s]+)\]", r"\1"),  # Switchboard: said while laughing
        (r"(?<=\w) (?='(?:s|t|d|m|re|ve|ll)(?![\w'-]))", ""),  # TED-LIUM writes "it 's"
        (r"(?<=[a-z])(?:_\d|\(\d\))(?!\w)", ""),  # the number of a pronunciation
        (r"%hesitation", "uh"),
        (r"(?<!\S)(?:#[a-z]+#|!sil)(?!\S)", " "),  # aligners' labels for pauses and noises
        (r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|\+\+\w+\+\+", " "),
        (rf"(?<!\()\((?:[\w']+ ){{0,2}}{_EVENT}\w*(?:,? [\w':.]+){{0,3}}\)", " "),
        (rf"\*(?:\w+ )?{_EVENT}\w*\*", " "),
        (r"\(\d[\d:]*[.:]\d+\)", " "),  # the length of a pause, or a time stamp
        (r"(?<![\w)])%(?=[a-z])", ""),  # CallHome marks fillers so
        (r"#(?=\d)", " number "),
    )
]
_SAINT = re.compile(r"\bSt\b(\.? (?=[A-Z]))?")
_LETTERS = re.compile(r"(?<![\w'])((?:[a-z](?:\._|[._]))+)('?s\b(?![._]))?")
_WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"
_TOKEN = re.compile(
    rf"(?P<opens>(?<!\w)')?(?P<word>{_WORD}(?:-{_WORD})*)(?P<ends>-|[.,!?;:]{{0,3}}')?|[%&+=@°]"
)
_PLAIN_WORD = re.compile(r"[a-z]+")

_ELISIONS = frozenset(
    """bout cause cos d em fraid kay ll m member n re round s scuse specially til till tis twas
    ve""".split()  # noqa: SIM905
)
_ABBREVIATIONS = {
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
    "prof": "professor",
    "capt": "captain",
    "lt": "lieutenant",
    "sgt": "sergeant",
    "jr": "junior",
    "sr": "senior",
    "mt": "mount",
    "vs": "versus",
    "etc": "et cetera",
    "ok": "okay",
}
_FILLERS = {
    "um": r"u+h*m+|e+r+m+|e+h+m+",
    "uh": r"u+h+|er|er{3,}",  # but "err" is a word
    "ah": r"a+h+",
    "hmm": r"h+m+",
    "mm": r"mm+",
    "mm-hmm": r"u?m+-?h+m+|u?m+-hum",
    "mm-mm": r"mm+-mm+",
    "uh-huh": r"u+h+-?hu+h+",
    "huh-uh": r"huh-uh",
    "uh-oh": r"u+h+-o+h+",
    "uh-uh": r"uh-uh",
}
# As `spoken_words` spells them, which is the only way that they reach an analysis.
FILLED_PAUSES = ("uh", "um")
HESITATIONS = (*FILLED_PAUSES, "hmm", "mm")
BACKCHANNELS = ("mm-hmm", "uh-huh")
FILLERS = HESITATIONS + BACKCHANNELS


def spoken_words(text: str) -> list[str]:
    """Lower-case words of letters and apostrophes; only fillers such as `mm-hmm` keep a hyphen."""
    if _PLAIN_WORD.fullmatch(text):
        return list(_as_said(text))
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_CHARACTERS))
        text = "".join(character for character in text if not unicodedata.combining(character))
    text = _SAINT.sub(lambda match: "saint " if match[1] else "street", text).casefold()
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = _LETTERS.sub(_spell_letters, spell_numerals(text))
    words: list[str] = []
    is_quoted = False
    for token in _TOKEN.finditer(text):
        word = token["word"]
        if word is None:
            words.append(_SYMBOLS[token[0]])
            continue
        is_elided = token["opens"] and word in _ELISIONS
        is_quoted |= bool(token["opens"]) and not is_elided
        # A word that is broken off, such as "dr-", is no abbreviation.
        said = word.split("-") if token["ends"] == "-" else list(_as_said(word))
        if is_elided:
            said[0] = "'" + said[0]
        if token["ends"] == "'" and not is_quoted:
            said[-1] += "'"
        elif token[0].endswith("'"):
            is_quoted = False
        words += said
    return words


@lru_cache(maxsize=65_536)
def _as_said(word: str) -> tuple[str, ...]:
    for filler, spellings in _FILLERS.items():
        if re.fullmatch(spellings, word):
            return (filler,)
    if "-" in word:
        return tuple(said for part in word.split("-") for said in _as_said(part))
    return tuple(_ABBREVIATIONS.get(word, word).split())


def _spell_letters(match: re.Match[str]) -> str:
    """`u.s.a.`, AMI's `l_c_d_` and Fisher's `t._v.s`, letter by letter."""
    letters = " ".join(filter(str.isalpha, match[1]))
    if not match[2]:
        return letters + " "
    # In "U.S" the last letter has only lost its full stop.
    return letters + (" s" if len(letters) == 1 and match[0].endswith(".s") else "'s")
