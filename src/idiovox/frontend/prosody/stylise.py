"""Pitch and energy as straight lines (Shriberg et al. 2005, section 2.5.1).

Every array here has one entry for each of `Analysis.speech_frames`, so pauses and other
speakers are left out.
"""

from dataclasses import dataclass

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.prosody.halving import DOUBLED, HALVED, fit_tied_mixture
from idiovox.frontend.prosody.splines import fit_lines, fit_splines, median_filter
from idiovox.frontend.prosody.syllables import changes, starts_stretch

REFERENCE_HERTZ = 100.0
TOLERANCE = 0.5  # semitones
LABELS = "HFRD"  # halved, falling, rising, doubled
HALVED_LABEL, FALLING, RISING, DOUBLED_LABEL = range(len(LABELS))


def to_semitones(hertz: np.ndarray) -> np.ndarray:
    return 12 * np.log2(hertz.astype(np.float64) / REFERENCE_HERTZ)


def to_hertz(semitones: np.ndarray | float) -> np.ndarray:
    return REFERENCE_HERTZ * np.exp2(semitones / 12)


@dataclass(frozen=True, eq=False)
class Contour:
    """Pitch in semitones, which means nothing in unvoiced frames, or energy in dB."""

    forms: dict[str, np.ndarray]  # "raw", "stylised" and, for pitch, "filtered"
    slopes: np.ndarray  # a second
    labels: np.ndarray  # index into LABELS
    centre: float  # the speaker's level in this recording
    spread: float  # and the standard deviation around it


@dataclass(frozen=True, eq=False)
class Stylisation:
    pitch: Contour
    energy: Contour
    voiced: np.ndarray
    halving: np.ndarray  # posterior probability
    doubling: np.ndarray
    reliable: np.ndarray  # voiced, and neither halved nor doubled
    segments: np.ndarray  # numbers the straight lines; an unvoiced stretch is one, for energy
    phone_starts: np.ndarray  # (phones + 1,) where each phone starts in these arrays, and the end


def stylise(analysis: Analysis) -> Stylisation:
    """Needs at least one phone."""
    frames = analysis.speech_frames
    phone_starts = np.append(0, np.cumsum(analysis.durations))
    hertz, decibels = analysis.pitch[frames], analysis.energy[frames].astype(np.float64)
    voiced = hertz > 0
    raw = to_semitones(np.where(voiced, hertz, REFERENCE_HERTZ))
    starts_run = changes(voiced)
    starts_run[phone_starts[:-1][starts_stretch(analysis)]] = True
    filtered = median_filter(raw, _edges(starts_run))

    mixture = fit_tied_mixture(filtered[voiced])
    posteriors = np.zeros((3, len(frames)))
    posteriors[:, voiced] = mixture.posteriors(filtered[voiced])
    halved, doubled = posteriors[HALVED] > 0.5, posteriors[DOUBLED] > 0.5

    # An octave error is a jump and not a slope, so no spline crosses one.
    starts_run |= changes(halved) | changes(doubled)
    spline, slopes, starts_segment = fit_splines(filtered, _edges(starts_run), TOLERANCE)
    forms = {"raw": raw, "filtered": filtered, "stylised": spline}
    pitch = _contour(forms, slopes, mixture.centre, mixture.spread)
    pitch.labels[halved], pitch.labels[doubled] = HALVED_LABEL, DOUBLED_LABEL

    lines, slopes = fit_lines(decibels, _edges(starts_segment))
    forms = {"raw": decibels, "stylised": lines}
    return Stylisation(
        pitch=pitch,
        energy=_contour(forms, slopes, decibels.mean(), max(decibels.std(), 0.1)),
        voiced=voiced,
        halving=posteriors[HALVED],
        doubling=posteriors[DOUBLED],
        reliable=voiced & ~halved & ~doubled,
        segments=np.cumsum(starts_segment),
        phone_starts=phone_starts,
    )


def _edges(starts: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(starts, True))


def _contour(
    forms: dict[str, np.ndarray], slopes: np.ndarray, centre: float, spread: float
) -> Contour:
    slopes = np.round(slopes * FRAME_RATE, 2)  # so that rounding error can't make a level line rise
    return Contour(forms, slopes, np.where(slopes > 0, RISING, FALLING), centre, spread)
