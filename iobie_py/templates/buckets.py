"""Turn measurements into the few distinct values that a CRF can weigh."""

import numpy as np

from iobie_py.arrays import Floats, Ints

_SIZES = np.array([0, 1, 2, 3, 4, 5, 7, 10, 15, 25, 40, 80])
_SIZE_OF = _SIZES[np.searchsorted(_SIZES, np.arange(_SIZES[-1] + 1), "right") - 1]
_PERCENTS = np.array([0, 1, 3, 6, 12, 20, 30, 45, 60, 75, 87, 94, 98])
_PERCENT_OF = _PERCENTS[np.searchsorted(_PERCENTS, np.arange(101), "right") - 1]


def size(counts: Ints) -> Ints:
    """Round down to 0, 1, 2, 3, 4, 5, 7, 10, 15, 25, 40 or 80."""
    return _SIZE_OF.take(counts, mode="clip")


def percent(probabilities: Floats) -> Ints:
    """Round down to one of a dozen percentages, about evenly spaced in log-odds."""
    return _PERCENT_OF.take((100 * probabilities).astype(np.int64), mode="clip")
