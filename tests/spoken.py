"""Small analyses written out phone by phone, for worked examples."""

import numpy as np

from idiovox.analysis import Analysis
from idiovox.phones import PHONE_INDEX


def spoken(*items, pitch=120.0, energy=0.0):
    """Items are words as "text:PH O NES", loose phones as ":PH O NES", pauses in frames, and
    None for a new turn. A phone lasts 6 frames, or n if it is written "PH*n"."""
    words, rows, frame, turn = [], [], 0, 0
    for item in items:
        if item is None:
            turn += 1
        elif isinstance(item, int):
            frame += item
        else:
            word, phones = item.split(":")
            words += [word] if word else []
            for phone in phones.split():
                name, _, length = phone.partition("*")
                bounds = [frame, frame + 1, frame + 2, frame := frame + int(length or 6)]
                rows.append([PHONE_INDEX[name], len(words) - 1 if word else -1, turn, *bounds])
    table = np.array(rows, np.int32).reshape(-1, 7)
    return Analysis(
        words=np.array(words, str),
        phones=table[:, 0],
        bounds=table[:, 3:],
        phone_words=table[:, 1],
        phone_turns=table[:, 2],
        articulation=np.zeros((len(table), 1), np.float16),
        pitch=np.full(frame, pitch, np.float32),
        energy=np.full(frame, energy, np.float32),
        spectrum=np.zeros((frame, 1), np.float16),
        transcript="given",
    )
