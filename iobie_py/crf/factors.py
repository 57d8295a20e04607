"""Factors over a pair of mentions: a label between them, and the type of each.

A factor's label is "none", with potential 1, or one of its *rows*. A row's log-potential for the
types (s, t) is `own + left[s] + right[t] + same[s] * (s == t)`. These are the columns of its
scores, in that order, so time and memory grow with the number of types and not with its square.
A *tied* factor learns only `own` and one `same` for all types.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Flags, Floats, Ints
from iobie_py.crf import logistic

Table = NDArray[np.floating[Any]]  # row x type
_EXTREME = 25  # log-potentials are cut here, so that their products fit single precision


def channels(own: Table, left: Table, right: Table, same: Table) -> Table:
    return np.column_stack([own, left, right, same]).astype(np.float32)


def basis(type_count: int, *, tied: bool) -> Table:
    """Learned column x column of the scores."""
    whole = np.eye(1 + 3 * type_count, dtype=np.float32)
    return np.array([whole[0], whole[-type_count:].sum(axis=0)]) if tied else whole


def observed(holds: Flags, left: Ints, right: Ints, type_count: int) -> Flags:
    """The columns that count for each row, given whether it holds and the two types."""
    s, t = (types[:, None] == np.arange(type_count) for types in (left, right))
    return np.asarray(np.column_stack([holds, s, t, s & t]) & holds[:, None])


class Potentials(NamedTuple):
    left: Table  # with the row's own potential multiplied in
    right: Table
    same: Table

    @classmethod
    def of(cls, scores: Table) -> "Potentials":
        left, right, same = np.split(scores[:, 1:], 3, axis=1)
        return cls._make(
            np.exp(part.clip(-_EXTREME, _EXTREME)) for part in (left + scores[:, :1], right, same)
        )

    def only(self, kept: Flags | Ints) -> "Potentials":
        return Potentials._make(part[kept] for part in self)


def summed_out(own: Table, other: Table, same: Table, differing: Table) -> Table:
    """For each type of one mention, a row's potential summed over the types of the other.

    `differing` is type x type, and 1 for the unequal types that may go together.
    """
    return own * (other @ differing + other * same)


def totals(table: Table) -> Table:
    # A product with ones is several times faster than a sum along a short axis.
    return table @ np.ones(table.shape[1], table.dtype)


def train(
    data: logistic.Examples, parameters: dict[str, float], spread: Table
) -> tuple[Floats, Floats]:
    """Piecewise training: each factor is normalised by itself. The offset holds the logarithms
    of the fixed incoming beliefs. A feature gets only the columns that it was observed with."""
    incoming = data.offset
    assert incoming is not None
    targets, factor = data.targets.astype(np.float32), np.cumsum(data.starts) - 1
    differing = 1 - np.eye(incoming.shape[1] // 3, dtype=np.float32)

    def misfit(scores: Table) -> tuple[float, Table]:
        left, right, same = Potentials.of(scores @ spread + incoming)
        lefts = summed_out(left, right, same, differing)
        rights = summed_out(right, left, same, differing)
        mass = totals(lefts)
        partition = 1 + np.bincount(factor, mass)
        expected = channels(mass, lefts, rights, left * right * same)
        expected /= partition[factor, None]
        loss = np.log(partition).sum() - (scores * targets).sum(dtype=np.float64)
        return loss, expected @ spread.T - targets

    positives = data.matrix.T @ targets
    weights = logistic.minimise(data.matrix, positives > 0, 0.5 * positives, misfit, parameters)
    return weights, np.zeros((0, 0))
