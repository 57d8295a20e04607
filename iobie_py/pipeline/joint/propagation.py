"""Loopy belief propagation with value sparsity, over all the factors of a batch at once.

The variables are a type for each mention and a label for each factor. A variable whose marginal
passes the threshold is fixed, and reports the marginal that it had then. A factor is dropped when
its label is fixed to "none", or both of its types are fixed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts
from iobie_py.crf.factors import Potentials, Table, summed_out, totals

_TINY = 1e-30  # in place of 0, so that hard factors that contradict each other do no harm


class Factors(NamedTuple):
    """One row for each label other than "none". The rows of a factor are consecutive."""

    factor: Ints
    a: Ints  # the two mentions
    b: Ints
    potentials: Potentials
    differing: Table  # type x type: 1 for the unequal types that may go together
    transitive: bool = False  # each factor is one link of an equivalence


def propagate(
    priors: Floats,
    families: Sequence[Factors],
    iterations: int,
    threshold: float,
    strength: float = 1.0,
) -> tuple[Floats, list[Floats]]:
    """The marginals of each mention's types, and of each family's rows.

    `strength` is an exponent on the messages to types. With it and the threshold at 1, this is
    plain belief propagation.
    """
    with np.errstate(divide="ignore"):
        evidence = np.log(priors)
    marginals, beliefs, fixed = priors.copy(), priors.copy(), np.zeros(len(priors), bool)
    states = [_Messages(family, threshold) for family in families]
    for _ in range(iterations):
        scores = evidence.copy()
        for state in states:
            state.weigh_labels(beliefs, fixed)
            state.send(scores, strength)
        free = np.flatnonzero(~fixed)
        scores = scores[free]
        marginals[free] = beliefs[free] = _normalised(np.exp(scores - scores.max(1, keepdims=True)))
        sure = free[beliefs[free].max(axis=1) > threshold] if threshold < 1 else free[:0]
        beliefs[sure], fixed[sure] = beliefs[sure] > 0.5, True
    for state in states:
        state.weigh_labels(beliefs, fixed)
    return marginals, [state.marginals for state in states]


class _Messages:
    """The factors of one family that are still needed, and what they last sent to their types."""

    def __init__(self, family: Factors, threshold: float) -> None:
        self.family, self.threshold = family, threshold
        size = len(family.factor)
        self.marginals, self.holds, self.fails = np.zeros(size), *np.zeros((2, size), bool)
        self.rows, self.potentials = np.arange(size), family.potentials
        self.sent: list[Table] = []  # to a and to b, repeated for each row of a factor

    def weigh_labels(self, beliefs: Floats, fixed: Flags) -> None:
        family, rows = self.family, self.rows
        a, b, factor = family.a[rows], family.b[rows], self._factors()
        incoming = [beliefs[a], beliefs[b]]
        if self.sent:
            incoming = [
                _normalised(belief / sent) for belief, sent in zip(incoming, self.sent, strict=True)
            ]
        left, right, same = self.potentials
        to_a = summed_out(left, right * incoming[1], same, family.differing)
        mass, free = totals(to_a * incoming[0]), ~self.holds[rows]
        chance = mass / (1 + np.bincount(factor, mass)[factor])
        self.marginals[rows[free]] = chance[free]
        if self.threshold < 1:
            self._fix(rows[free], factor[free], chance[free])
        kept = np.flatnonzero(~self.fails[rows] & ~(fixed[a] & fixed[b]))
        if len(kept) < len(rows):
            self.rows, self.potentials = rows[kept], self.potentials.only(kept)
            to_a, incoming = to_a[kept], [incoming[0][kept]]
        self._to_a, self._from_a = to_a, incoming[0]

    def _factors(self) -> Ints:
        return np.asarray(np.cumsum(run_starts(self.family.factor[self.rows])) - 1)

    def _fix(self, rows: Ints, factor: Ints, chance: Floats) -> None:
        holds = chance > self.threshold
        settled = (1 - np.bincount(factor, chance) > self.threshold) | (
            np.bincount(factor, holds) > 0
        )
        self.holds[rows], self.fails[rows] = holds, settled[factor] & ~holds
        if self.family.transitive and holds.any():
            self._close_links()

    def _close_links(self) -> None:
        """Fix the open links within a group of positive ones, unless a negative one is in it."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        a, b, holds = self.family.a, self.family.b, self.holds
        size = int(max(a.max(), b.max())) + 1
        count, group = connected_components(
            coo_array((holds[holds], (a[holds], b[holds])), (size, size)), directed=False
        )
        inside = np.flatnonzero((group[a] == group[b]) & ~holds)
        disputed = np.bincount(group[a[inside]], self.fails[inside], count) > 0
        carried = inside[~disputed[group[a[inside]]]]
        self.holds[carried] = True
        self.marginals[carried] = np.maximum(self.marginals[carried], self.threshold)

    def send(self, scores: Floats, strength: float) -> None:
        """Add the logarithm of each message to its mention's scores."""
        family, rows, (left, right, same) = self.family, self.rows, self.potentials
        self.sent, factor = [], self._factors()
        if not len(rows):
            return
        first = np.flatnonzero(run_starts(factor))
        none = ~self.holds[rows[first], None] + _TINY
        to_b = summed_out(right, left * self._from_a, same, family.differing.T)
        for mentions, message in (family.a, self._to_a), (family.b, to_b):
            if len(first) < len(rows):
                message = np.add.reduceat(message, first)
            logarithm = strength * np.log(message + none)
            cells = mentions[rows[first], None] * scores.shape[1] + np.arange(scores.shape[1])
            scores += np.bincount(cells.ravel(), logarithm.ravel(), scores.size).reshape(
                scores.shape
            )
            self.sent.append(np.exp(logarithm)[factor])


def _normalised(table: Table) -> Floats:
    return np.asarray(table / totals(table)[:, None])
