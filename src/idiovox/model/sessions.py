"""Which of a speaker's recordings are one session, and a session as one analysis.

Systems normalise each analysis by itself, pass over short ones, and count them as sessions. So a
session has to reach them whole, into however many files it was cut.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis, Embeddings
from idiovox.frontend.acoustic.pooling import group_sums, state_means
from idiovox.phones import PHONES

DECIBELS = 10 / np.log(10)  # in one unit of the spectrum
PHONES_A_DRAW = 3  # neighbouring phones share their breath and pitch, so they are not independent
MIN_PHONES = 35  # about 3 s; a shorter scrap is within chance of any session, and would bridge two


def find_sessions(
    analyses: Mapping[int, Analysis],
    labels: Sequence[Hashable],
    max_distance: float,
    doubted: Collection[int] = (),
) -> list[list[int]]:
    """The keys of the analyses of each session.

    Those with one label are one session; None is no label. So are those whose long-term spectra
    lie within `max_distance` dB, since cutting a file gives its pieces labels of their own. The
    `doubted` ones may hold someone else, so only a label can join them.
    """
    labelled = defaultdict(list)
    for index, analysis in analyses.items():
        label = labels[index]
        labelled[index if label is None else (label, analysis.has_audio)].append(index)
    spoken, others = [], []
    for group in labelled.values():
        if len(analyses[group[0]].phones) and not set(group) <= set(doubted):
            spoken.append(group)
        else:
            others.append(group)
    if len(spoken) < 2:
        return spoken + others

    groups = [[analyses[index] for index in group] for group in spoken]
    counts = np.array([sum(len(analysis.phones) for analysis in group) for group in groups])
    sessions: dict[int, list[int]] = defaultdict(list)
    numbers = _linked(_distances(groups, counts), counts, max_distance)
    for group, number in zip(spoken, numbers, strict=True):
        sessions[number] += group
    return [sorted(session) for session in sessions.values()] + others


def _distances(groups: Sequence[Sequence[Analysis]], counts: np.ndarray) -> np.ndarray:
    """(groups, groups) the RMS difference of their spectra in dB, beyond what chance gives.

    What each kind of phone explains is taken out first. `counts` are the groups' phones.
    """
    analyses = [analysis for group in groups for analysis in group]
    owners = np.repeat(np.arange(len(groups)), counts)
    phones = np.concatenate([analysis.phones for analysis in analyses])
    spectra = np.concatenate([_phone_spectra(analysis) for analysis in analyses])
    sizes = np.bincount(phones, minlength=len(PHONES)).clip(1)
    spectra -= (group_sums(phones, spectra, len(PHONES)) / sizes[:, None])[phones]
    means = group_sums(owners, spectra, len(groups)) / counts[:, None]
    chance = PHONES_A_DRAW * np.mean((spectra - means[owners]) ** 2) / counts
    squares = np.array([np.mean((means - mean) ** 2, axis=1) for mean in means])
    return np.sqrt((squares - np.add.outer(chance, chance)).clip(0))


def _linked(distances: np.ndarray, counts: np.ndarray, max_distance: float) -> list[int]:
    """A number for each group, shared along chains of close ones. A scrap joins one at most."""
    numbers = np.arange(len(counts))
    longest_first = np.argsort(-counts, kind="stable")
    for place, group in enumerate(longest_first):
        longer = longest_first[:place]
        close = longer[distances[group, longer] <= max_distance]
        if len(close) and counts[group] < MIN_PHONES:
            close = close[[distances[group, close].argmin()]]
        numbers[np.isin(numbers, numbers[close])] = group
    return numbers.tolist()


def _phone_spectra(analysis: Analysis) -> np.ndarray:
    """(phones, bands) in dB, each around its own level."""
    states = state_means(analysis.spectrum, analysis.bounds).reshape(len(analysis.phones), 3, -1)
    spectra = np.float32(DECIBELS) * states.mean(axis=1)
    return spectra - spectra.mean(axis=1, keepdims=True)


def joined(analyses: Sequence[Analysis]) -> Analysis:
    """One session's analyses end to end, each in turns of its own. Its times mean nothing."""
    if len(analyses) == 1:
        return analyses[0]
    if not len(analyses[0].phones):
        return replace(analyses[0], words=np.concatenate([each.words for each in analyses]))
    moved, frames, words, turns = [], 0, 0, 0
    for each in analyses:
        shift = (frames - each.first_frame) / FRAME_RATE
        moved.append(
            replace(
                each,
                bounds=each.bounds + frames,
                phone_words=np.where(each.phone_words < 0, -1, each.phone_words + words),
                phone_turns=each.phone_turns + turns,
                embeddings=tuple(replace(e, anchors=e.anchors + shift) for e in each.embeddings),
            )
        )
        frames += len(each.energy)
        words += len(each.words)
        turns += int(each.phone_turns.max()) + 1
    return Analysis(
        words=np.concatenate([each.words for each in moved]),
        phones=np.concatenate([each.phones for each in moved]),
        bounds=np.concatenate([each.bounds for each in moved]),
        phone_words=np.concatenate([each.phone_words for each in moved]),
        phone_turns=np.concatenate([each.phone_turns for each in moved]),
        articulation=np.concatenate([each.articulation for each in moved]),
        pitch=np.concatenate([each.pitch for each in moved]),
        energy=np.concatenate([each.energy for each in moved]),
        spectrum=np.concatenate([each.spectrum for each in moved]),
        transcript=analyses[0].transcript,
        embeddings=_joined_embeddings(moved),
    )


def _joined_embeddings(analyses: Sequence[Analysis]) -> tuple[Embeddings, ...]:
    by_name = defaultdict(list)
    for embeddings in (each for analysis in analyses for each in analysis.embeddings):
        by_name[embeddings.name].append(embeddings)
    return tuple(
        Embeddings(
            name,
            np.concatenate([each.vectors for each in parts]),
            np.concatenate([_first_and_last(each.anchors) for each in parts]),
        )
        for name, parts in by_name.items()
    )


def _first_and_last(anchors: np.ndarray) -> np.ndarray:
    """Recordings differ in their number of anchors, and the ends stand for those between."""
    return anchors[:, [0, -1]]
