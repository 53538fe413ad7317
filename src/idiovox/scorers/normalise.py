"""Scores in units of an impostor cohort's spread (Auckenthaler et al., 2000)."""

import numpy as np


def cohort_moments(cohort_scores: np.ndarray) -> np.ndarray:
    """(..., 2) the mean and standard deviation of scores of shape (..., cohort).

    An empty cohort leaves scores as they are. One with no spread gives NaN, so scores abstain.
    """
    if cohort_scores.shape[-1] == 0:
        return np.tile([0.0, 1.0], (*cohort_scores.shape[:-1], 1))
    mean = cohort_scores.mean(axis=-1, dtype=np.float64)
    spread = cohort_scores.std(axis=-1, dtype=np.float64)
    return np.stack([mean, np.where(spread > 1e-9, spread, np.nan)], axis=-1)


def t_norm(scores: np.ndarray, test_moments: np.ndarray) -> np.ndarray:
    """Normalise (enrolments, tests) by how cohort models score each test."""
    mean, deviation = np.moveaxis(test_moments, -1, 0)
    return (scores - mean) / deviation


def z_norm(scores: np.ndarray, enrolment_moments: np.ndarray) -> np.ndarray:
    """Normalise (enrolments, tests) by how each enrolment scores cohort tests."""
    return t_norm(scores.T, enrolment_moments).T
