"""Telling when two sides hold the same stretch of speech, which says nothing of the speaker.

Landmarks propose where and at what tempo one might repeat the other. The grain of the spectrum
then decides, since a practised speaker can repeat a rhythm, but not the grain.
"""

from idiovox.frontend.copies.fingerprint import Fingerprint, fingerprint_speech
from idiovox.frontend.copies.search import copied_pairs, is_copy, shared_spans

__all__ = ["Fingerprint", "copied_pairs", "fingerprint_speech", "is_copy", "shared_spans"]
