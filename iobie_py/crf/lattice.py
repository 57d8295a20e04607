"""Exact inference over many label chains at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Lattice:
    """Chains laid end to end. A score of minus infinity rules a label out at that position."""

    scores: Floats  # (positions, labels)
    transitions: Floats  # (labels, next labels)
    starts: Flags  # the positions that begin a chain

    def adjusted(self, votes: Floats) -> "Lattice":
        return Lattice(self.scores + votes, self.transitions, self.starts)

    @cached_property
    def _steps(self) -> list[Ints]:
        """The second position of every chain that has one, then the third, and so on."""
        first = np.flatnonzero(self.starts)
        lengths = np.diff(first, append=len(self.starts))
        first = first[np.argsort(-lengths, kind="stable")]
        longer_than = len(lengths) - np.cumsum(np.bincount(lengths))
        return [first[:count] + step for step, count in enumerate(longer_than[1:-1], start=1)]

    @cached_property
    def _potentials(self) -> tuple[Floats, Floats]:
        emit = np.exp(self.scores - self.scores.max(axis=1, keepdims=True))
        return emit, np.exp(self.transitions - self.transitions.max())

    @cached_property
    def _backward(self) -> Floats:
        emit, move = self._potentials
        beta = np.ones_like(emit)
        for rows in reversed(self._steps):
            beta[rows - 1] = _normalised((emit[rows] * beta[rows]) @ move.T)
        return beta

    @cached_property
    def _forward(self) -> Floats:
        emit, move = self._potentials
        alpha = emit.copy()
        for rows in self._steps:
            alpha[rows] = _normalised((alpha[rows - 1] @ move) * emit[rows])
        return alpha

    @cached_property
    def marginals(self) -> Floats:
        """The probability of each label at each position, of shape (positions, labels)."""
        return _normalised(self._forward * self._backward)

    @cached_property
    def _before(self) -> Floats:
        """The forward probabilities of the position before each; zeros where a chain begins."""
        return np.roll(_normalised(self._forward), 1, axis=0) * ~self.starts[:, None]

    @property
    def log_partition(self) -> float:
        """The logarithm of the summed potentials of all paths, added up over the chains."""
        emit, move = self._potentials
        scales = ((self._before @ move + self.starts[:, None]) * emit) @ np.ones(len(move))
        shifts = self.scores.max(axis=1).sum() + self.transitions.max() * (~self.starts).sum()
        return float(np.log(scales).sum() + shifts)

    @property
    def transition_counts(self) -> Floats:
        """How often each transition is expected, of shape (labels, next labels)."""
        emit, move = self._potentials
        after = emit * self._backward
        totals = ((self._before @ move) * after) @ np.ones(len(move)) + self.starts
        return np.asarray(move * (self._before.T @ (after / totals[:, None])))

    def following(self, label: int) -> Floats:
        """The probability of each label at each position, given `label` just before it."""
        emit, move = self._potentials
        return _normalised(move[label] * emit * self._backward) * ~self.starts[:, None]

    def viterbi(self) -> Ints:
        """The labels of each chain's most probable path."""
        best = self.scores.copy()
        for rows in self._steps:
            best[rows] += (best[rows - 1, :, None] + self.transitions).max(axis=1)
        labels: Ints = best.argmax(axis=1)
        for rows in reversed(self._steps):
            labels[rows - 1] = (best[rows - 1] + self.transitions.T[labels[rows]]).argmax(axis=1)
        return labels


def _normalised(weights: Floats) -> Floats:
    # A product with ones is several times faster than a sum along a short axis.
    return weights / (weights @ np.ones(weights.shape[1]))[:, None]
