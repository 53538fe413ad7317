"""The duration, pitch and energy features of each unit (Shriberg et al. 2005, section 2.5.1)."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.prosody.measures import count_frames, levels, shapes
from idiovox.frontend.prosody.stylise import DOUBLED_LABEL, HALVED_LABEL, Contour, stylise, to_hertz
from idiovox.frontend.prosody.syllables import Syllables
from idiovox.systems.prosody.durations import CONTEXTS, REGIONS, DurationNorms, PhoneString

TYPES = ("duration", "pitch", "energy")
NORMALISATIONS = ("raw", "ratio", "difference", "zscore", "percentile")
LEVELS = ("maximum", "mean", "minimum", "range")
DIVISORS = ("of all frames", "of voiced frames")
PERCENTILE_CELL = 0.05  # semitones or dB


class Feature(NamedTuple):
    unit: str
    type: str
    region: str
    measure: str
    variant: str = ""  # the context of a duration, the form of a contour, or a count's divisor
    normalisation: str = ""  # empty where there is no choice

    @property
    def follows_absolute_pitch(self) -> bool:
        """Whether it changes when all pitch is multiplied by a constant."""
        unscaled = self.normalisation == "raw" and self.measure != "range"
        return self.type == "pitch" and (unscaled or self.normalisation == "difference")


Values = Iterator[tuple[Feature, np.ndarray]]


class Extractor:
    """Measures one analysis, which has phones. Missing values are NaN."""

    def __init__(
        self,
        analysis: Analysis,
        syllables: Syllables,
        norms: DurationNorms,
        normalisations: Collection[str],
    ) -> None:
        self.analysis, self.syllables = analysis, syllables
        self.norms, self.normalisations = norms, normalisations
        self.stylised = stylise(analysis)

    def measure(
        self, unit: str, first_syllables: np.ndarray, types: Collection[str]
    ) -> dict[Feature, np.ndarray]:
        phone_starts = self.stylised.phone_starts
        edges = np.append(
            phone_starts[self.syllables.first_phones[first_syllables]], phone_starts[-1]
        )
        sources = {
            "duration": self._duration(unit, first_syllables),
            "pitch": self._pitch(unit, edges),
            "energy": self._energy(unit, edges),
        }
        return dict(pair for kind in TYPES if kind in types for pair in sources[kind])

    @cached_property
    def _syllable_durations(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        keys, frames = PhoneString(self.analysis).regions(self.syllables)
        return frames, self.norms.normalise(keys, frames)

    def _duration(self, unit: str, first_syllables: np.ndarray) -> Values:
        """A word or phrase has the sum of its syllables' durations, and their normalised mean."""
        frames, normalised = self._syllable_durations
        if "raw" in self.normalisations:
            totals = np.add.reduceat(frames, first_syllables, axis=-1)
            for region, values in zip(REGIONS, np.where(totals > 0, totals, np.nan), strict=True):
                yield Feature(unit, "duration", region, "length", "", "raw"), values
        for normalisation, table in normalised.items():
            if normalisation not in self.normalisations:
                continue
            if unit != "syllable":
                table = _share(
                    np.add.reduceat(np.nan_to_num(table), first_syllables, axis=-1),
                    np.add.reduceat(~np.isnan(table), first_syllables, axis=-1, dtype=int),
                )
            for context, rows in zip(CONTEXTS, table, strict=True):
                for region, values in zip(REGIONS, rows, strict=True):
                    yield (
                        Feature(unit, "duration", region, "length", context, normalisation),
                        values,
                    )

    def _pitch(self, unit: str, edges: np.ndarray) -> Values:
        pitch, voiced, reliable = self.stylised.pitch, self.stylised.voiced, self.stylised.reliable
        regions = {"voiced": voiced, "reliably voiced": reliable}
        yield from self._levels(unit, "pitch", pitch, reliable, regions, edges)

        frames, voiced_frames = np.diff(edges), count_frames(voiced, edges)
        divisors = dict(zip(DIVISORS, (frames, voiced_frames), strict=True))
        for name, region in regions.items():
            measures = shapes(pitch, self.stylised.segments, region, edges)
            yield from _shares(Feature(unit, "pitch", name, ""), measures, divisors)
        errors = {
            "halved frames": count_frames(pitch.labels == HALVED_LABEL, edges),
            "doubled frames": count_frames(pitch.labels == DOUBLED_LABEL, edges),
        }
        yield from _shares(Feature(unit, "pitch", "voiced", ""), errors, divisors)
        for name, region in regions.items():
            feature = Feature(unit, "pitch", name, "voiced frames", DIVISORS[0])
            yield feature, count_frames(region, edges) / frames

    def _energy(self, unit: str, edges: np.ndarray) -> Values:
        energy, voiced = self.stylised.energy, self.stylised.voiced
        is_nucleus = np.zeros(len(self.analysis.phones), bool)
        is_nucleus[self.syllables.nuclei] = True
        nucleus, whole = np.repeat(is_nucleus, self.analysis.durations), np.ones_like(voiced)
        for name, part in {"nucleus": nucleus, "whole": whole}.items():
            regions = {name: part, f"voiced {name}": part & voiced}
            yield from self._levels(unit, "energy", energy, whole, regions, edges)
            divisors = {}
            for (region_name, region), divisor in zip(regions.items(), DIVISORS, strict=True):
                divisors[divisor] = count_frames(region, edges)
                measures = shapes(energy, self.stylised.segments, region, edges)
                yield from _shares(Feature(unit, "energy", region_name, ""), measures, divisors)

    def _levels(
        self,
        unit: str,
        kind: str,
        contour: Contour,
        reference: np.ndarray,
        regions: dict[str, np.ndarray],
        edges: np.ndarray,
    ) -> Values:
        """Levels, normalised against the `reference` frames of the whole recording."""
        for form, track in contour.forms.items():
            table = np.stack([levels(track, region, edges) for region in regions.values()])
            for normalisation in NORMALISATIONS:
                if normalisation not in self.normalisations:
                    continue
                if kind == "energy" and normalisation in ("raw", "difference"):
                    continue  # these would measure the gain
                scaled = _normalise(table, normalisation, contour, track[reference])
                for region, (high, mean, low) in zip(regions, scaled, strict=True):
                    for measure, values in zip(LEVELS, (high, mean, low, high - low), strict=True):
                        yield Feature(unit, kind, region, measure, form, normalisation), values


def _normalise(
    values: np.ndarray, normalisation: str, contour: Contour, reference: np.ndarray
) -> np.ndarray:
    """Both contours are logarithmic, so dividing by the mean is a subtraction."""
    match normalisation:
        case "ratio":
            return values - contour.centre
        case "difference":
            return to_hertz(values) - to_hertz(contour.centre)
        case "zscore":
            return (values - contour.centre) / contour.spread
        case "percentile":
            return _percentiles(values - contour.centre, reference - contour.centre)
    return values


def _percentiles(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The share of the reference below each value, read from a fine histogram."""
    if not len(reference):
        return np.full_like(values, np.nan)
    cells = np.rint(reference / PERCENTILE_CELL).astype(np.intp)
    lowest = cells.min() - 1
    counts = np.append(np.bincount(cells - lowest), 0)
    below = (np.cumsum(counts) - counts / 2) / len(reference)
    missing = np.isnan(values)
    wanted = np.rint(np.where(missing, 0, values) / PERCENTILE_CELL).astype(np.intp) - lowest
    return np.where(missing, np.nan, below.take(wanted, mode="clip"))


def _shares(
    base: Feature, measures: dict[str, np.ndarray], divisors: dict[str, np.ndarray]
) -> Values:
    """Counts of frames as shares of each divisor, and other measures as they are."""
    for measure, values in measures.items():
        if measure.endswith("frames"):
            for variant, divisor in divisors.items():
                yield base._replace(measure=measure, variant=variant), _share(values, divisor)
        else:
            yield base._replace(measure=measure), values


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
