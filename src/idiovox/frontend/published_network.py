"""A published speaker network in an ONNX file: opening it, what it asks for, and running it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np

from idiovox.errors import InputError, memory_errors
from idiovox.frontend.acoustic.fbank import RATES, Convention
from idiovox.recording import SAMPLE_RATE
from idiovox.runtime.files import reading
from idiovox.runtime.sessions import session
from idiovox.runtime.threads import loaded_once

CONVENTIONS: tuple[Convention, ...] = get_args(Convention)
USUAL_BANDS = 80  # where the network leaves them open
MAX_MEGABYTES = 2000
# CAM++ pools runs of 200 frames, and runtimes differ on an unfinished one.
PROBE_FRAMES = 300
# As sherpa-onnx's exports have it: WeSpeaker takes 16-bit values, and 3D-Speaker -1 to 1.
_BY_NORMALIZE_SAMPLES = {"0": "wespeaker", "1": "3d-speaker"}


@dataclass(frozen=True, eq=False)
class PublishedNetwork:
    path: Path
    session: Any

    @property
    def bands(self) -> int:
        size = self.session.get_inputs()[0].shape[2]
        return size if isinstance(size, int) else USUAL_BANDS

    @property
    def sample_rate(self) -> int:
        stated = _metadata(self.session).get("sample_rate", str(SAMPLE_RATE))
        if stated not in map(str, RATES):
            raise InputError(
                f"{self.path}: its metadata has sample_rate={stated}, "
                f"and only {RATES[0]} and {RATES[1]} are supported"
            )
        return int(stated)

    def convention(self, given: str | None) -> Convention:
        """The one on which the user and the metadata agree. It is never guessed."""
        either, metadata = " or ".join(CONVENTIONS), _metadata(self.session)
        claims = {f"the convention given is {given}": given} if given else {}
        if framework := metadata.get("framework"):
            claims[f"its metadata has framework={framework}"] = framework
        if normalise := metadata.get("normalize_samples"):
            claim = f"its metadata has normalize_samples={normalise}"
            claims[claim] = _BY_NORMALIZE_SAMPLES.get(normalise, "")
        if not claims:
            raise InputError(
                f"{self.path}: its metadata doesn't say which toolkit it is from; "
                f"give its convention (--convention), {either}, by who published it"
            )
        for convention in CONVENTIONS:
            if set(claims.values()) == {convention}:
                return convention
        fault = "these contradict each other" if len(claims) > 1 else f"it must be {either}"
        raise InputError(f"{self.path}: {', and '.join(claims)}; {fault}")

    def embed(self, features: np.ndarray) -> np.ndarray:
        """The vector of (frames, bands) filterbanks."""
        (given,) = self.session.get_inputs()
        try:
            with memory_errors():
                vector = np.squeeze(self.session.run(None, {given.name: features[None]})[0])
        except MemoryError:
            raise
        except Exception as error:  # the runtime's errors share no base class
            raise InputError(
                f"{self.path}: the network must take 32-bit filterbanks of any number of frames"
            ) from error
        if vector.ndim != 1 or not np.isfinite(vector).all():
            raise InputError(f"{self.path}: the network doesn't give one vector of finite numbers")
        return vector.astype(np.float32)

    @cached_property
    def probe(self) -> np.ndarray:
        """Its vector for fixed ripples. Models keep it, so the ripples must never change."""
        frames, bands = np.ogrid[:PROBE_FRAMES, : self.bands]
        ripples = 2 * np.sin(frames / 5 + bands / 7) + np.sin(frames * (bands + 1) / 400)
        return self.embed(ripples.astype(np.float32))


@loaded_once(maxsize=4)
def open_network(path: Path, digest: str) -> PublishedNetwork:
    """`digest` is the file's checksum, so that a changed file is opened anew."""
    with reading(path, MAX_MEGABYTES):
        content = path.read_bytes()
    try:
        network = session(content)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: this is not an ONNX model in one file, or it is damaged"
        ) from error
    if (framework := _metadata(network).get("framework")) and framework not in CONVENTIONS:
        raise InputError(
            f"{path}: its metadata has framework={framework}, "
            f"and only networks of {' and '.join(CONVENTIONS)} are supported"
        )
    if [len(each.shape) for each in network.get_inputs()] != [3] or len(network.get_outputs()) != 1:
        raise InputError(
            f"{path}: an embedding network has one input, (batch, frames, bands), and one output"
        )
    return PublishedNetwork(path, network)


def _metadata(network: Any) -> dict[str, str]:
    found = network.get_modelmeta().custom_metadata_map
    return {key: value.strip().lower() for key, value in found.items()}
