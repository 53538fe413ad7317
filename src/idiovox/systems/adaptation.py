"""Trained systems, moved toward a user's own recordings."""

from collections.abc import Mapping

from idiovox.systems.base import ConversationSide, System, spread_over_speakers

MIN_MEMBERS = 8  # with fewer, a system stays as it is


def measure_side(systems: Mapping[str, System], side: ConversationSide) -> dict[str, object]:
    """Each system's adaptation statistics, from one load of the side."""
    analysis = side.load()
    return {name: system.adaptation_statistics(analysis) for name, system in systems.items()}


def adapt_system(system: System, statistics: Mapping[ConversationSide, object]) -> System:
    """A system of the same kind. One that can't be adapted is returned as it is."""
    in_order = spread_over_speakers(list(statistics), len(statistics))
    sides = [side for side in in_order if statistics[side] is not None]
    if len(sides) < MIN_MEMBERS:
        return system
    return system.adapted(sides, [statistics[side] for side in sides])
