"""From a model's probabilities to how often such predictions were right."""

from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Floats

_BIN_SIZE, _MAX_BINS = 100, 15


class Calibration(NamedTuple):
    """A rising, piecewise linear curve; by default the identity."""

    confidence: tuple[float, ...] = (0.0, 1.0)
    accuracy: tuple[float, ...] = (0.0, 1.0)

    def __call__(self, confidence: Floats) -> Floats:
        return np.interp(confidence, *self)


def fit_calibration(confidence: Floats, right: Floats) -> Calibration:
    """Isotonic regression over bins of equal size."""
    from scipy.optimize import isotonic_regression

    if len(confidence) < _BIN_SIZE:
        return Calibration()
    count = min(len(confidence) // _BIN_SIZE, _MAX_BINS)
    bins = np.array_split(np.argsort(confidence, kind="stable"), count)
    claimed = np.array([confidence[rows].mean() for rows in bins])
    rates = isotonic_regression([(right[rows].sum() + 0.5) / (len(rows) + 1) for rows in bins]).x
    rates = np.minimum(rates, 1)  # weighted hits can add up to more
    # A trace of the raw confidence keeps the order of predictions within a flat stretch.
    accuracy = 0.98 * rates + 0.02 * claimed
    return Calibration(
        (0.0, *claimed.tolist(), 1.0), (0.0, *accuracy.tolist(), float(1 + rates[-1]) / 2)
    )
