"""Frame labels for the aligner: pocketsphinx's state alignment of clean audio, line by line."""

from contextlib import suppress
from itertools import groupby

import numpy as np
from pocketsphinx import Decoder

from idiovox.analysis import FRAME_RATE
from idiovox.phones import PHONE_INDEX, SILENCE_STATE, STATES_PER_PHONE
from idiovox.recording import SAMPLE_RATE, Span

UNLABELLED = -1
# pocketsphinx's frame t is centred at t / 100 + 12.8 ms, and ours 5 ms after t / 100.
TEACHER_LAG = 1
# One unknown word would cost its whole line, so it is sounded out, and its own frames go unused.
LETTER_SOUNDS = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        "AH B K D EH F G HH IH JH K L M N OW P K R S T UW V W S IY Z".split(),  # noqa: SIM905
        strict=True,
    )
)


def label_recording(samples: np.ndarray, lines: list[str], spans: list[Span]) -> np.ndarray:
    """The state of each frame; UNLABELLED on lines that the teacher can't align."""
    decoder = Decoder(lm=None, bestpath=False, topn=2, ds=2, loglevel="FATAL")
    labels = np.full(len(samples) * FRAME_RATE // SAMPLE_RATE, UNLABELLED, np.int8)
    pcm = (np.clip(samples, -1, 1) * 32767).astype(np.int16)
    unknown = {word for line in lines for word in line.split() if not decoder.lookup_word(word)}
    for word in sorted(unknown):
        letters = (letter for letter, _ in groupby(word) if letter in LETTER_SOUNDS)
        decoder.add_word(word, " ".join(LETTER_SOUNDS[letter] for letter in letters), True)
    for line, (start, end) in zip(lines, spans, strict=True):
        audio = pcm[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)].tobytes()
        first = round(start * FRAME_RATE) + TEACHER_LAG
        with suppress(RuntimeError):  # the search reached no final state
            _label_line(decoder, line, audio, unknown, labels[first:])
    return labels


def _label_line(
    decoder: Decoder, line: str, audio: bytes, unknown: set[str], labels: np.ndarray
) -> None:
    def decode() -> None:
        decoder.start_utt()
        decoder.process_raw(audio, full_utt=True)
        decoder.end_utt()

    decoder.set_align_text(line)
    decode()
    decoder.set_alignment()
    decode()
    for word in decoder.get_alignment():
        if word.name in unknown:
            continue
        for phone in word:
            for position, state in enumerate(phone):
                index = PHONE_INDEX.get(phone.name)
                label = SILENCE_STATE if index is None else index * STATES_PER_PHONE + position
                labels[state.start : state.start + state.duration] = label
