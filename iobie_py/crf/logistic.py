"""Independent yes-or-no labels on the feature matrices of the CRFs.

A pair of entities may hold several of a hundred relations. CRFsuite has one label per position
and a cost quadratic in labels, so SciPy's L-BFGS fits these.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats
from iobie_py.crf.crfsuite import BIAS

_COMMON = 40  # rows; a feature in as many may also speak against labels that it never came with
_NEGLIGIBLE = 0.01


class Examples(NamedTuple):
    matrix: Any  # sparse, (rows, attributes)
    targets: Flags  # (rows, labels)
    offset: Floats | None  # scores that the weights add to
    starts: Flags  # where rows exclude one another, the first of each group
    ruled_out: Floats | None = None  # (rows, labels): how far the other outcome is; else fully


def train(data: Examples, parameters: dict[str, float]) -> tuple[Floats, Floats]:
    """Attribute x label weights, and transitions of zero."""
    matrix, targets = data.matrix, data.targets.astype(np.float32)
    label_count = targets.shape[1]
    positives, uses = matrix.T @ targets, matrix.sum(axis=0)[:, None]
    supported = (positives > 0) | (uses >= (_COMMON if label_count > 1 else 1))
    rate = (targets.sum(axis=0) + 0.1) / (len(targets) + 1)
    prior = (np.log(rate / (1 - rate)) * (data.offset is None)).astype(np.float32)
    start = prior if data.offset is None else data.offset.astype(np.float32)

    def misfit(scores: Any) -> tuple[float, Any]:
        return _misfit(scores + start, targets, data.ruled_out)

    weights = minimise(matrix, supported, 0.25 * (positives + uses * rate), misfit, parameters)
    weights[BIAS] += prior
    return weights, np.zeros((label_count, label_count))


def loss(data: Examples, weights: Floats) -> float:
    """The negative log-likelihood of the targets."""
    scores = data.matrix @ weights + (0 if data.offset is None else data.offset)
    return _misfit(scores, data.targets, data.ruled_out)[0]


def _misfit(scores: Any, targets: Any, ruled_out: Floats | None) -> tuple[float, Any]:
    from scipy.special import expit

    errors = expit(scores) - targets
    missed = np.abs(errors)
    likelihood = np.maximum(1 - (missed if ruled_out is None else ruled_out * missed), 1e-7)
    if ruled_out is not None:
        errors = (errors * ruled_out * (1 - missed) / likelihood).astype(np.float32)
    return -float(np.log(likelihood).sum(dtype=np.float64)), errors


def minimise(
    matrix: Any,
    supported: Flags,
    curvature: Floats,
    misfit: Callable[[Any], tuple[float, Any]],
    parameters: dict[str, float],
) -> Any:
    """The supported weights that minimise a misfit of the scores, which also gives its gradient."""
    from scipy.optimize import minimize

    penalty, free = parameters["c2"], np.flatnonzero(supported)
    # Scaling each weight by its likely curvature saves most of the iterations.
    scale = (2 * penalty + 0.1 + curvature.ravel()[free]) ** -0.5
    weights = np.zeros(supported.shape, np.float32)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights.ravel()[free] = values = point * scale
        error, slopes = misfit(matrix @ weights)
        gradient = (matrix.T @ slopes).ravel()[free] + 2 * penalty * values
        return error + penalty * float(values @ values), gradient * scale

    if len(free):
        options = {"maxiter": parameters["max_iterations"], "maxcor": 6}
        best = minimize(loss, np.zeros(len(free)), jac=True, method="L-BFGS-B", options=options)
        weights.ravel()[free] = best.x * scale
    weights[np.abs(weights) < max(_NEGLIGIBLE, parameters["c1"])] = 0
    return weights
