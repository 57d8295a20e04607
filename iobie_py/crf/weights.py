"""Trained weights, compiled to arrays that whole columns of keys are looked up in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, Values, run_starts
from iobie_py.crf.lattice import Lattice

Weights = NDArray[np.float32]
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


class KeyIndex:
    """Finds keys in a sorted array that starts with 0, which is where unknown keys are found.

    A sparse hash table answers most lookups in one step; shared slots fall back on binary search.
    """

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        bits = (8 * len(keys)).bit_length()
        self._shift = np.uint64(64 - bits)
        slots = self._slots(keys)
        self._table = np.zeros(1 << bits, np.int32)
        self._table[slots] = np.arange(len(keys))
        self._table[slots[self._table[slots] != np.arange(len(keys))]] = -1

    def _slots(self, values: Keys) -> Ints:
        slots = values * _MULTIPLIER
        slots >>= self._shift
        return slots.view(np.int64)

    def find(self, values: Keys) -> Ints:
        found = self._table.take(self._slots(values)).astype(np.int64)
        shared = np.flatnonzero(found < 0)
        if len(shared):
            found[shared] = np.searchsorted(self.keys, values[shared])
        found *= self.keys.take(found, mode="clip") == values
        return found


@dataclass(frozen=True, eq=False)
class TemplateWeights:
    """One row of label weights for each value of one template, and a first row of zeros."""

    keys: Keys
    weights: Weights

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def of(self, values: Keys) -> Weights:
        return self.weights.take(self._index.find(values), axis=0)

    def add_to(self, scores: Weights, values: Values) -> None:
        if not isinstance(values, Bag):
            scores += self.of(values)
        elif len(values.rows):
            first = np.flatnonzero(run_starts(values.rows))
            scores[values.rows[first]] += np.add.reduceat(self.of(values.keys), first)


@dataclass(frozen=True, eq=False)
class Crf:
    bias: Weights
    transitions: Floats
    templates: dict[str, TemplateWeights]  # only those that kept a weight

    def lattice(self, features: Iterable[tuple[str, Values]], starts: Flags) -> Lattice:
        scores = np.tile(self.bias, (len(starts), 1))
        for template, values in features:
            self.templates[template].add_to(scores, values)
        return Lattice(scores.astype(np.float64), self.transitions, starts)
