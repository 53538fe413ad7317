"""Trained systems, moved toward a user's own recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from idiovox.phones import PHONES
from idiovox.scorers.neighbours import Bags, TypeNorms
from idiovox.scorers.wccn import Wccn, unit
from idiovox.systems.base import ConversationSide, System, pooled_vector, spread_over_speakers
from idiovox.systems.channel import ChannelLikeness, texture
from idiovox.systems.cosine import CosineSystem
from idiovox.systems.examples import StretchedSystem

MIN_MEMBERS = 8  # with fewer, a system stays as it is
MEAN_RELEVANCE = 2  # speakers at which the mean moves half of the way
SPREAD_RELEVANCE = 100  # repeat recordings at which their variation counts by half
# Short speech lies nearer to the old mean than long speech does, so no one mean centres all
# lengths. The direction of the move is damped too, as if it varied by this share of itself.
SHIFT_DOUBT = 0.5

Measurement = np.ndarray | Bags | None
"""What adapting one system needs of one side."""


def measure_side(systems: Mapping[str, System], side: ConversationSide) -> dict[str, Measurement]:
    analyses = [side.load()]
    found: dict[str, Measurement] = dict.fromkeys(systems)
    for name, system in systems.items():
        if isinstance(system, CosineSystem):
            found[name] = pooled_vector(system.features, analyses)
        elif isinstance(system, ChannelLikeness):
            found[name] = texture(analyses[0])
        elif isinstance(system, StretchedSystem):
            vectors, phones = system.settings.tokens(analyses)
            projected = system.metric.project(vectors, phones)
            found[name] = Bags.of(projected, phones, len(PHONES), system.settings.cohort_instances)
    return found


def adapt_system(system: System, measured: Mapping[ConversationSide, Measurement]) -> System:
    """A system of the same kind. One that can't be adapted is returned as it is."""
    sides = spread_over_speakers(list(measured), len(measured))
    found = [(side, each) for side in sides if (each := measured[side]) is not None]
    if len(found) < MIN_MEMBERS:
        return system
    if isinstance(system, StretchedSystem):
        bags = [each for _, each in found if isinstance(each, Bags)]
        cohort = Bags.joined(bags[: system.settings.cohort_speakers])
        norms = TypeNorms.fit(cohort, system.settings.instances)
        return replace(system, cohort=cohort, norms=norms)
    vectors = np.array([each for _, each in found])
    if isinstance(system, ChannelLikeness):
        return system.used_to(vectors)
    assert isinstance(system, CosineSystem)
    wccn = adapt_wccn(system.wccn, vectors, [side for side, _ in found])
    own = wccn.apply(vectors[: len(system.cohort)])
    # The earlier cohort stays centred on its own mean, as if it had moved with the population.
    earlier = wccn.apply(wccn.mean + _unwhitened(system.wccn, system.cohort))
    members = unit(np.vstack([own, earlier])[: len(system.cohort)])
    return replace(system, wccn=wccn, cohort=members.astype(np.float16))


def adapt_wccn(old: Wccn, vectors: np.ndarray, sides: Sequence[ConversationSide]) -> Wccn:
    """Move the mean, and add the new nuisance directions to the covariance that is whitened."""
    speakers = np.array([side.speaker for side in sides])
    conditions = np.array([side.condition or "" for side in sides])
    count, centre = len(set(speakers)), vectors.mean(axis=0)
    shifts = np.array([vectors[conditions == name].mean(axis=0) for name in np.unique(conditions)])
    deviations = vectors.copy()
    for speaker in np.unique(speakers):
        deviations[speakers == speaker] -= vectors[speakers == speaker].mean(axis=0)
    repeats = len(vectors) - count
    nuisance = np.vstack(
        [SHIFT_DOUBT * (shifts - old.mean), deviations / np.sqrt(repeats + SPREAD_RELEVANCE)]
    )
    # The old covariance is the identity plus `known`, in units of the whitened variance.
    deviation = np.sqrt(old.apply(vectors).var(axis=0).mean()) + 1e-12
    known = np.sqrt((1 - old.damping.astype(float)) ** -2 - 1)[:, None] * old.directions
    rows = np.vstack([known, nuisance * old.scale / deviation])

    values, bases = np.linalg.eigh(rows @ rows.T)
    kept = np.flatnonzero(values > 1e-3)[::-1][: 2 * len(old.damping) + len(shifts)]
    directions = bases[:, kept].T @ rows / np.sqrt(values[kept])[:, None]
    return replace(
        old,
        mean=old.mean + (centre - old.mean) * (count / (count + MEAN_RELEVANCE)),
        directions=directions.astype(np.float16),
        damping=(1 - 1 / np.sqrt(1 + values[kept])).astype(np.float32),
    )


def _unwhitened(wccn: Wccn, whitened: np.ndarray) -> np.ndarray:
    """Offsets from the mean."""
    vectors, directions = whitened.astype(np.float32), wccn.directions.astype(np.float32)
    gains = wccn.damping / (1 - wccn.damping)
    return (vectors + (vectors @ directions.T * gains) @ directions) / wccn.scale
