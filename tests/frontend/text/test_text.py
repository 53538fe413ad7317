import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.frontend.text.normalisation import spoken_words
from idiovox.frontend.text.numerals import cardinal

LIBRISPEECH = Path(__file__).parents[4] / "shared/data/librispeech"
CASES = {
    "“Well—it’s Zoë’s café,” he said…": "well it's zoe's cafe he said",
    "She said 'go home.' The users' turn, 'cause": "she said go home the users' turn 'cause",
    "'Go home' the boys' coach said": "go home the boys' coach said",
    "a well-known and/or th- thing": "a well known and or th thing",
    "Mm-hmm, mhm, uh-huh, uh-oh, uh-uh, mm-mm": "mm-hmm mm-hmm uh-huh uh-oh uh-uh mm-mm",
    "umm uhm erm er uhh hm mmm to err o'er": "um um um uh uh hmm mm to err o'er",
    "Mr. and Mrs Lee, Dr. Wu, etc. OK": "mister and missus lee doctor wu et cetera okay",
    "St. Paul lives on Main St. now": "saint paul lives on main street now",
    "dr- drive": "dr drive",
    "[laughs] so <VOCNOISE> (clears throat) {breath} *sighs* ♪ (0.5) on": "so on",
    "it (the red one) is (( maybe ))": "it the red one is maybe",
    "l_c_d_ t_v_s i._b._m. U.S.A. the U.S e.g.": "l c d t v's i b m u s a the u s e g",
    "[laughter-yes] th[e]- them_1 [lem/lemme] read(2) %um": "yes th them lem read um",
    "[tor[tila]-/tortilla] [laughter-sa[id]-] -[be]cause": "tor sa cause",
    "it 's so we don 't say 'til": "it's so we don't say 'til",
    "0 13 40 101 1,200": "zero thirteen forty one hundred one one thousand two hundred",
    "1984 1900 1905": "nineteen eighty four nineteen hundred nineteen oh five",
    "2005, 2024": "two thousand five twenty twenty four",
    "the 1990s and '80s": "the nineteen nineties and eighties",
    "1st 22nd 12th 30th 100th": "first twenty second twelfth thirtieth one hundredth",
    "$1 $5.50 £0.01 20€": "one dollar five dollars fifty cents one penny twenty euros",
    "$2.5 million, $3k": "two point five million dollars three thousand dollars",
    "50% of -3.05": "fifty percent of minus three point zero five",
    "9:05 10:00 7:00 p.m. 5pm": "nine oh five ten o'clock seven p m five p m",
    "007, 3-4, MP3, 1/2, #1, R&D": "zero zero seven three four mp three a half number one r and d",
    "I was 20. Then": "i was twenty then",
    "Привет": "привет",
    "...": "",
}


@pytest.mark.parametrize("text", CASES)
def test_words_as_spoken(text):
    assert spoken_words(text) == CASES[text].split()


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**15 - 1))
def test_a_spelled_number_adds_up(number):
    ones = [cardinal(value) for value in range(20)]
    tens = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    powers = ["thousand", "million", "billion", "trillion"]
    total = group = 0
    for word in spoken_words(f"{number:,}"):
        if word in powers:
            total, group = total + group * 1000 ** (powers.index(word) + 1), 0
        elif word == "hundred":
            group *= 100
        else:
            group += ones.index(word) if word in ones else 20 + 10 * tens.index(word)
    assert total + group == number


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("019$%.,:'-_/()[] aspmhu"))
def test_any_text_gives_clean_words(text):
    for word in spoken_words(text):
        assert word.strip("'-")
        assert not re.search(r"[\s\dA-Z_.,:$%()\[\]]", word)


@pytest.mark.skipif(not LIBRISPEECH.exists(), reason="needs ../shared")
def test_librispeech_is_left_as_it_is():
    lines = [
        line for path in LIBRISPEECH.glob("*/*/*.txt") for line in path.read_text().split("\n")
    ]
    assert len(lines) > 1000
    assert [line for line in lines if spoken_words(line) != line.split()] == []
