"""Logistic regression in which both classes count alike, and no weight is negative."""

import numpy as np

PENALTY = 1e-3


def fit_logistic(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The constant and the weights of the log ratio for `labels`, from (trials, features)."""
    from scipy.optimize import minimize
    from scipy.special import expit

    design = np.column_stack([np.ones(len(labels)), features])
    signs, masses = np.where(labels, 1.0, -1.0), balanced(labels, weights)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margins, slopes = signs * (design @ parameters), np.r_[0, parameters[1:]]
        cost = masses @ np.logaddexp(0, -margins) + PENALTY * slopes @ slopes
        return cost, design.T @ (-masses * signs * expit(-margins)) + 2 * PENALTY * slopes

    bounds = [(None, None), *[(0, None)] * features.shape[1]]
    return minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x


def balanced(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Each trial's mass, with half of the total in either class."""
    weights = np.ones(len(labels)) if weights is None else weights
    return weights / (2 * np.where(labels, weights[labels].sum(), weights[~labels].sum()))
