"""Speech recognition, for recordings that come without a transcript."""

import json
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.frontend.acoustic.spectrum import HOP, levelled
from idiovox.frontend.acoustic.speech import runs, widened
from idiovox.frontend.text.recognisers import is_moonshine, loading, moonshine_files
from idiovox.recording import SAMPLE_RATE, Passage
from idiovox.runtime.downloads import fetch, in_models_folder
from idiovox.runtime.sessions import providers, session, session_options
from idiovox.runtime.threads import MAX_THREADS, in_threads, in_turn, loaded_once, threads

START_TOKEN, END_TOKEN = 1, 2
MIN_SAMPLES = SAMPLE_RATE // 10  # that Moonshine takes
MAX_TOKENS_A_SECOND = 7  # stops a decoder that repeats itself


def recognise(
    samples: np.ndarray, speech: np.ndarray, energy: np.ndarray, recogniser: str
) -> list[Passage]:
    """Transcribe the speech frames with a Moonshine model, or with any that onnx-asr loads."""
    transcribe = (_moonshine if is_moonshine(recogniser) else _onnx_asr)(recogniser)
    # Moonshine's cost follows the audio's length, while Whisper always pays for 30 s.
    longest, bridged = (12, 1) if is_moonshine(recogniser) else (29, 29)
    heard = widened(speech, FRAME_RATE // 4)

    def passage(window: tuple[int, int]) -> Passage:
        start, end = window
        audio = levelled(samples[start * HOP : end * HOP] * heard[start:end].repeat(HOP))
        return Passage(transcribe(audio), (start / FRAME_RATE, end / FRAME_RATE))

    found = windows(heard, energy, longest * FRAME_RATE, bridged * FRAME_RATE)
    # Another recogniser may be too large to run several times at once, and has threads of its own.
    return in_threads(passage, found) if is_moonshine(recogniser) else in_turn(passage, found)


def windows(
    heard: np.ndarray, energy: np.ndarray, longest: int, bridged: int
) -> list[tuple[int, int]]:
    """Cover the frames heard with windows that end in quiet, and span no gap over `bridged`."""
    loudness = np.convolve(energy - 100 * ~heard, np.hanning(21))[10:-10]
    stretches: list[list[int]] = []
    for start, end in runs(heard).tolist():
        if stretches and start - stretches[-1][1] <= bridged:
            stretches[-1][1] = end
        else:
            stretches.append([start, end])
    found = []
    for start, end in stretches:
        while end - start > longest:
            earliest, latest = start + longest // 2, min(start + longest, end - longest // 4)
            cut = earliest + int(loudness[earliest:latest].argmin())
            found.append((start, cut))
            start = cut + int(heard[cut:end].argmax())
        found.append((start, end))
    return found


@loaded_once(maxsize=2)
def _moonshine(repository: str) -> Callable[[np.ndarray], str]:
    encoder_file, decoder_file, tokens_file = map(fetch, moonshine_files(repository))
    encoder, decoder = (session(each, one_thread=True) for each in (encoder_file, decoder_file))
    vocabulary = json.loads(tokens_file.read_text(encoding="utf-8"))["model"]["vocab"]
    pieces = {number: piece for piece, number in vocabulary.items() if not piece.startswith("<")}
    remembered = [each for each in decoder.get_inputs() if each.name.startswith("past_key_values")]

    def transcribe(audio: np.ndarray) -> str:
        audio = np.pad(audio, (0, max(MIN_SAMPLES - len(audio), 0)))
        (encoded,) = encoder.run(None, {"input_values": audio[None]})
        inputs: dict[str, Any] = {
            each.name: np.zeros((0, each.shape[1], 1, each.shape[3]), np.float32)
            for each in remembered
        }
        tokens = [START_TOKEN]
        for step in range(MAX_TOKENS_A_SECOND * len(audio) // SAMPLE_RATE + 4):
            inputs |= {
                "input_ids": np.array([tokens[-1:]], np.int64),
                "encoder_hidden_states": encoded,
            }
            logits, *states = decoder.run(None, inputs | {"use_cache_branch": np.array([step > 0])})
            if not step:  # there is speech here, so an empty text is wrong
                logits[0, -1, END_TOKEN] = -np.inf
            tokens.append(int(logits[0, -1].argmax()))
            if tokens[-1] == END_TOKEN:
                break
            for each, state in zip(remembered, states, strict=True):
                if not step or ".decoder." in each.name:
                    inputs[each.name] = state
        return "".join(pieces.get(token, "") for token in tokens).replace("▁", " ").strip()

    # Each window under way holds much memory, and several recordings may be under way too.
    places = threading.Semaphore(min(threads(), MAX_THREADS))

    def in_its_turn(audio: np.ndarray) -> str:
        with places:
            return transcribe(audio)

    return in_its_turn


@loaded_once(maxsize=2)
def _onnx_asr(name: str) -> Callable[[np.ndarray], str]:
    from onnx_asr.loader import Manager

    folder = in_models_folder(name)
    with loading(name):
        manager = Manager(session_options(), providers())
        model = manager.create_asr(name, folder, offline=folder is not None)
    return lambda audio: model.recognize(audio, language="en")
