"""The phone set (ARPAbet, without stress), and the aligner's states for it."""

import numpy as np

VOWELS = tuple("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split())  # noqa: SIM905
CONSONANTS = tuple("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split())  # noqa: SIM905
PHONES = VOWELS + CONSONANTS
PHONE_INDEX = {phone: index for index, phone in enumerate(PHONES)}
IS_VOWEL = np.arange(len(PHONES)) < len(VOWELS)
IS_FRICATIVE = np.isin(PHONES, ("CH", "DH", "F", "HH", "JH", "S", "SH", "TH", "V", "Z", "ZH"))

STATES_PER_PHONE = 3
SILENCE_STATE = len(PHONES) * STATES_PER_PHONE  # state s of phone p is 3p + s; silence comes last
STATE_COUNT = SILENCE_STATE + 1
