"""A transcript's channels against the selected one."""

import numpy as np
import pytest

from idiovox.errors import InputError
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Recording, Selection


def test_a_transcript_of_another_channel_is_named_as_the_cause(write):
    path = write("call.stm", "call B bo 0 2 hello there\n")
    front_end = FrontEnd(aligner=np.zeros(0, np.uint8))
    analysis = front_end.analyse(Recording(path, selection=Selection(channel=2)))
    assert analysis.words.tolist() == ["hello", "there"]
    with pytest.raises(InputError, match=r"call\.stm: .* on channel 2, but channel 1 is selected"):
        front_end.analyse(Recording(path, selection=Selection(channel=1)))
