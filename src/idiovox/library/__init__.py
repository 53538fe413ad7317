"""Known speakers in one file: enrol them, verify one, or search among all."""

from idiovox.library.core import EnrolledSpeaker, Enrolment, Library
from idiovox.library.open_set import Candidate, Identification

__all__ = ["Candidate", "EnrolledSpeaker", "Enrolment", "Identification", "Library"]
