"""Telling when two sides hold the same stretch of speech, which says nothing of the speaker.

Landmarks propose where and at what tempo one might repeat the other. The melody and the grain of
the spectrum then decide, since a practised speaker can repeat a rhythm, but not both of those.
"""

from idiovox.frontend.copies.fingerprint import Fingerprint, fingerprint_speech
from idiovox.frontend.copies.search import copied_pairs, is_copy, shared_spans

__all__ = ["Fingerprint", "copied_pairs", "fingerprint_speech", "is_copy", "shared_spans"]
