"""What the page asks for: a look at one recording, or the report on two."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import escape
from werkzeug.datastructures import FileStorage

from idiovox.errors import InputError
from idiovox.formats.audio.reading import read_audio
from idiovox.formats.transcripts.reading import is_transcript
from idiovox.inputs import as_recording
from idiovox.model.core import Model
from idiovox.model.finding import Finding
from idiovox.model.recognition import facing
from idiovox.model.trial_side import make_side
from idiovox.recording import SAMPLE_RATE, Recording
from idiovox.report.page import render_report

Event = dict[str, Any]
"""Any number with `progress`, and then one with the result."""

UPLOADS = ("A", "B", "A-transcript", "B-transcript")
COLUMNS = 600  # of a waveform
# The other selections name a file, and the page must not read this computer's.
_SELECTION = re.compile(r"(?:(?:channel|voice|time)=[\d\s.,:–-]*(?:;|$))*")


@dataclass
class Job:
    """One request, whose uploads lie in `folder` until it is answered."""

    model: Model
    model_file: Path
    folder: Path
    form: Mapping[str, str] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)

    def receive(self, form: Mapping[str, str], files: Mapping[str, FileStorage]) -> None:
        """Each upload gets a folder, so that it can keep its own name."""
        self.form = form
        for key in set(UPLOADS) & set(files):
            name = re.sub(r"[/\\:\x00-\x1f]", "_", files[key].filename or "")[-60:].lstrip(".")
            path = self.paths[key] = self.folder / key / (name or "recording")
            try:
                path.parent.mkdir()
                files[key].save(path)
            except OSError as error:
                raise InputError(f"{name}: can't store the upload: {error.strerror}") from error

    def without_folders(self, text: str) -> str:
        """The text with each upload called by the name that the user knows."""
        for key in UPLOADS:
            prefix = f"{self.folder / key}{os.sep}"
            text = text.replace(prefix, "").replace(str(escape(prefix)), "")
        return text

    def inspect(self) -> Iterator[Event]:
        """Each channel's waveform, and the voices to choose from."""
        label = "B" if "B" in self.paths else "A"
        recording = self._recording(label)
        if is_transcript(path := self.paths[label]):
            yield {"seconds": 0, "channels": [], "voices": []}
            return
        yield {"progress": "Reading"}
        samples = read_audio(path)
        starts = np.linspace(0, len(samples), COLUMNS, endpoint=False).astype(int)
        peaks = np.maximum.reduceat(np.abs(samples, out=samples), starts).T
        channels = np.rint(100 * peaks / max(peaks.max(), 1e-9)).astype(int).tolist()
        picture = {"seconds": len(samples) / SAMPLE_RATE, "channels": channels}
        del samples
        yield {"progress": "Listening for different voices"} | picture
        voices = self.model.hear(recording).voices
        yield picture | {"voices": [asdict(voice) for voice in voices]}

    def compare(self) -> Iterator[Event]:
        """The report that `compare --report` would write."""
        a, b = [self._recording("A")], [self._recording("B")]
        sides = []
        for done, (label, own) in enumerate([("A", facing(b, a)), ("B", facing(a, b))]):
            yield {"progress": f"Analysing {label}", "share": 0.05 + 0.4 * done}
            sides.append(make_side(self.model, own, label))
        yield {"progress": "Weighing the evidence", "share": 0.85}
        page = render_report(
            [Finding(self.model, *sides)],
            model_file=self.model_file,
            audio="audio" in self.form,
            quotes="quotes" in self.form,
        )
        yield {"report": self.without_folders(page)}

    def _recording(self, label: str) -> Recording:
        if label not in self.paths:
            raise InputError(f"recording {label} is missing")
        if not _SELECTION.fullmatch(select := self.form.get(f"{label}-select", "")):
            raise InputError(f"{label}: write the times in seconds, such as 12-40,55-80")
        fallback = "auto" if "recognise" in self.form else "none"
        return as_recording(
            self.paths[label], self.paths.get(f"{label}-transcript", fallback), select
        )
