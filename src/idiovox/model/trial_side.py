"""From recordings to one side of a trial: analyse, drop repeats, check the pool, profile."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from idiovox.analysis import Analysis
from idiovox.errors import InputError
from idiovox.model.pooling import disagreement
from idiovox.model.recognition import facing, is_written
from idiovox.model.repeats import overlap_warnings, source_of, without_overlaps
from idiovox.model.speaker import Repeat, Speaker
from idiovox.recording import Recording
from idiovox.runtime.batches import run_batch, run_few

if TYPE_CHECKING:
    from idiovox.model.core import Model

T = TypeVar("T")
MIN_FOR_WORKERS = 4  # recordings; fewer are done before the workers have started


class Exhibit(NamedTuple):
    """One recording, as a report refers to it."""

    label: str  # A and B, or A1, A2… where a side has several
    recording: Recording
    analysis: Analysis


@dataclass(frozen=True, eq=False)
class TrialSide:
    """Recordings that are taken to hold one speaker. `make_side` makes one.

    Attributes:
        exhibits: The recordings, less any that only repeat another.
        speaker: Their pooled profiles.
        warnings: What was left out, and what disagrees with the rest.
    """

    exhibits: tuple[Exhibit, ...]
    speaker: Speaker
    warnings: tuple[str, ...]

    @classmethod
    def of(
        cls,
        label: str,
        recordings: Sequence[Recording],
        analyses: Sequence[Analysis],
        speaker: Speaker,
    ) -> Self:
        """`speaker` is what `Model.speaker` made of the recordings' `analyses`."""
        names = distinct_names(recordings)
        left_out = {repeat.index for repeat in speaker.repeats if repeat.is_whole}
        used = [index for index in range(len(recordings)) if index not in left_out]
        exhibits = tuple(
            Exhibit(numbered(label, place, len(used)), recordings[index], analyses[index])
            for place, index in enumerate(used)
        )
        warnings = [_repeat_warning(repeat, names) for repeat in speaker.repeats]
        if speaker.odd:
            warnings.append(disagreement([names[index] for index in speaker.odd]))
        return cls(exhibits, speaker, tuple(warnings))

    @property
    def label(self) -> str:
        """What a report calls it, such as A1 + A2."""
        return " + ".join(each.label for each in self.exhibits)

    @property
    def name(self) -> str:
        """What messages call it: its files."""
        return " + ".join(each.recording.name for each in self.exhibits)

    @property
    def analyses(self) -> list[Analysis]:
        return [each.analysis for each in self.exhibits]

    @property
    def skipped_words(self) -> bool:
        """Whether recognition would give it more words."""
        return any(each.transcript == "skipped" for each in self.analyses)

    @property
    def speech_seconds(self) -> float:
        return sum(each.speech_seconds for each in self.analyses)


def make_side(
    model: "Model",
    recordings: Sequence[Recording],
    label: str = "A",
    *,
    sessions: Sequence[Hashable] | None = None,
    vouch: bool = False,
    trust_labels: bool = False,
    jobs: int | None = 1,
) -> TrialSide:
    """One speaker's recordings as a side of a trial.

    Args:
        model: The model that analyses and profiles them.
        recordings: One or more.
        label: What a report calls the side.
        sessions: Each recording's session, or None where it isn't known. One file is one session.
        vouch: Take the recordings for one speaker's even if they disagree.
        trust_labels: Look neither for several voices in a recording nor for odd recordings.
        jobs: Processes that analyse a large pool; None is one a core.

    Raises:
        InputError: A recording can't be used, or the pool disagrees and no one vouches for it.

    Example:
        >>> make_side(model, [Recording(Path("examples/anna-1.opus"))]).label
        'A'
    """
    if not recordings:
        raise InputError("a side of a comparison needs at least one recording")
    kept = without_overlaps(recordings)
    used = list(kept.values())
    analyse = model.front_end.analyse if trust_labels else model.analyse
    analyses = on_workers(analyse, [(each,) for each in used], jobs)
    known_sessions = sessions or [None] * len(recordings)
    speaker = model.speaker(
        analyses,
        names=distinct_names(used),
        sessions=[known_sessions[index] or source_of(each) for index, each in kept.items()],
        vouch=vouch,
        trust_labels=trust_labels,
    )
    side = TrialSide.of(label, used, analyses, speaker)
    return replace(side, warnings=(*overlap_warnings(recordings, kept), *side.warnings))


def make_trials(
    model: "Model",
    known: Sequence[Recording],
    questioned: Sequence[Sequence[Recording]],
    *,
    vouch: bool,
    jobs: int | None,
) -> list[tuple[TrialSide, TrialSide]]:
    """The known side with each questioned side, as each of those trials needs them."""
    versions = {is_written(each): facing(each, known) for each in questioned}
    references = [(model, each, "A") for each in versions.values()]
    tests = [
        (model, facing(known, each), numbered("B", place, len(questioned)))
        for place, each in enumerate(questioned)
    ]
    make = partial(make_side, vouch=vouch)
    if sum(len(recordings) for _, recordings, _ in references + tests) < MIN_FOR_WORKERS:
        sides = on_workers(make, references + tests, jobs)
    else:  # the workers share either a pool or the questioned sides
        sides = [make(*each, jobs=jobs) for each in references]
        sides += on_workers(partial(make, jobs=jobs if len(tests) == 1 else 1), tests, jobs)
    known_sides, others = dict(zip(versions, sides, strict=False)), sides[len(references) :]
    return [
        (known_sides[is_written(each)], side) for each, side in zip(questioned, others, strict=True)
    ]


def on_workers(
    function: Callable[..., T], arguments: Sequence[tuple[object, ...]], jobs: int | None
) -> list[T]:
    """Each call's result, from workers if there are enough calls, or else threads.

    Bad input raises.
    """
    if jobs == 1 or len(arguments) == 1:
        return [function(*each) for each in arguments]
    if len(arguments) < MIN_FOR_WORKERS:
        return run_few(function, arguments)
    results = run_batch(function, arguments, "Analysing", jobs, on_error=None)
    return [each for each in results if each is not None]


def numbered(label: str, place: int, count: int) -> str:
    """The label of one of `count` things: B if it is alone, and else B1, B2…"""
    return f"{label}{place + 1}" if count > 1 else label


def distinct_names(recordings: Sequence[Recording]) -> list[str]:
    """Their names; with the selection, or else the place in the list, where several share one."""
    counts, names = Counter(each.name for each in recordings), []
    for number, each in enumerate(recordings, 1):
        if counts[each.name] == 1:
            names.append(each.name)
        elif each.selection.spelled:
            names.append(f"{each.name}@{each.selection.spelled}")
        else:
            names.append(f"{each.name} (recording {number})")
    return names


def _repeat_warning(repeat: Repeat, names: Sequence[str]) -> str:
    name, original = names[repeat.index], names[repeat.original]
    if repeat.is_whole:
        return f"{name}: left out, as it repeats {original}"
    return f"{name}: the part that repeats {original} was left out"
