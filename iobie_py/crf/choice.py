"""A log-linear choice of one row from each group, fitted by L-BFGS."""

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints


def chances(scores: Floats, group: Ints) -> Floats:
    """Each row's probability, against the rest of its group and a "none" with the score 0."""
    mass = np.exp(scores.clip(max=50))
    return np.asarray(mass / (1 + np.bincount(group, mass))[group])


def fit(features: Floats, group: Ints, chosen: Flags, start: Floats, penalty: float) -> Floats:
    """The likeliest weights, drawn towards `start`. In a group with no chosen row, "none" was."""
    from scipy.optimize import minimize

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores, moved = features @ weights, weights - start
        misfit = np.log1p(np.bincount(group, np.exp(scores.clip(max=50)))).sum() - scores @ chosen
        gradient = (chances(scores, group) - chosen) @ features + 2 * penalty * moved
        return float(misfit + penalty * moved @ moved), gradient

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x) if len(group) else start
