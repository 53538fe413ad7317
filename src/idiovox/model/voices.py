"""Making sure that an analysis holds one voice."""

from collections.abc import Mapping

from idiovox.analysis import Analysis
from idiovox.formats.transcript import is_transcript
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Recording
from idiovox.systems.base import System


def analyse_one_voice(
    front_end: FrontEnd, systems: Mapping[str, System], recording: Recording
) -> Analysis:
    if recording.path and is_transcript(recording.path):
        return front_end.analyse(recording)  # which refuses several speakers' words
    return front_end.hear(recording).one_speaker()
