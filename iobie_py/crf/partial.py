"""Train a CRF on partly labelled chains, by their marginal likelihood (Tsuboi et al. 2008).

Supervision rules each label of each position out to some degree: 1 excludes it, and 0 leaves it
open. A chain's likelihood sums over all paths, each discounted by the labels that it takes.
"""

from typing import Any

import numpy as np

from iobie_py.arrays import Flags, Floats
from iobie_py.crf import crfsuite, logistic
from iobie_py.crf.crfsuite import Sequences
from iobie_py.crf.lattice import Lattice

_LEAST_LIKELIHOOD = 1e-9
_FEW_LABELS = 5  # up to which a feature has a weight for each, seen with it or not


def train(
    data: Sequences, parameters: dict[str, float], impossible: Flags | None = None
) -> tuple[Floats, Floats]:
    """State and transition weights; CRFsuite's, where every position has just one label.

    `impossible`, of shape (labels, next labels), has transitions that no true path takes.
    """
    from scipy import sparse

    count, size = data.label_count, len(data.labels)
    if data.ruled_out is None or (data.ruled_out.sum(axis=1) == count - 1).all():
        return crfsuite.train(data, parameters)
    evidence, barred = _evidence(data), 0 if impossible is None else _log_likelihood(impossible)

    def misfit(scores: Any) -> tuple[float, Any]:
        states, transitions = np.split(scores.astype(np.float64), [size])
        free = Lattice(states, transitions, data.starts)
        allowed = Lattice(states + evidence, transitions + barred, data.starts)
        moves = free.transition_counts - allowed.transition_counts
        slopes = np.vstack([free.marginals - allowed.marginals, moves]).astype(np.float32)
        return free.log_partition - allowed.log_partition, slopes

    # Transitions are the scores of further rows, each with an attribute of its own.
    matrix = sparse.block_diag([data.matrix, sparse.eye_array(count)], "csr", np.float32)
    observed = np.eye(count, dtype=np.float32)[data.labels]
    pairs = observed[:-1].T @ (observed[1:] * ~data.starts[1:, None])
    seen, uses = matrix.T @ np.vstack([observed, pairs]), matrix.sum(axis=0)[:, None]
    supported = (seen > 0) | (uses > 0) & (count <= _FEW_LABELS)
    supported[-count:] = True
    # L-BFGS has no L1 penalty, so the L2 penalty stands in for it.
    penalties = {"c1": 0.02, "c2": parameters["c2"] + parameters["c1"] / 2}
    steps = {"max_iterations": 2 * parameters["max_iterations"]}
    curvature = 0.05 * (seen + uses * observed.mean(axis=0))
    weights = logistic.minimise(matrix, supported, curvature, misfit, penalties | steps)
    return weights[:-count], weights[-count:].astype(np.float64)


def loss(data: Sequences, weights: Floats, transitions: Floats) -> float:
    """The negative log-likelihood of the chains' labels."""
    free = Lattice(np.asarray(data.matrix @ weights, np.float64), transitions, data.starts)
    return free.log_partition - free.adjusted(_evidence(data)).log_partition


def _evidence(data: Sequences) -> Floats:
    if data.ruled_out is not None:
        return _log_likelihood(data.ruled_out)
    return _log_likelihood(data.labels[:, None] != np.arange(data.label_count))


def _log_likelihood(ruled_out: Floats | Flags) -> Floats:
    return np.log(np.maximum(1 - ruled_out.astype(np.float64), _LEAST_LIKELIHOOD))
