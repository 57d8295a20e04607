"""Trained weights, compiled to arrays that whole columns of keys are looked up in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, Values, run_starts
from iobie_py.crf.lattice import Lattice

Weights = NDArray[np.float32]
_FEW = 150  # values, for which binary search alone is quicker
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


class KeyIndex:
    """Finds keys in a sorted array that starts with 0, which is where unknown keys are found.

    A sparse hash table answers most lookups in one step; shared slots fall back on binary search.
    """

    def __init__(self, keys: Keys) -> None:
        self.keys, self._bits = keys, (8 * len(keys)).bit_length()

    @cached_property
    def _table(self) -> NDArray[np.int32]:
        slots, places = self._slots(self.keys), np.arange(len(self.keys))
        table = np.zeros(1 << self._bits, np.int32)
        table[slots] = places
        table[slots[table[slots] != places]] = -1
        return table

    def _slots(self, values: Keys) -> Ints:
        slots = values * _MULTIPLIER
        slots >>= np.uint64(64 - self._bits)
        return slots.view(np.int64)

    def find(self, values: Keys) -> Ints:
        if len(values) < _FEW:
            found = self.keys.searchsorted(values)
        else:
            found = self._table.take(self._slots(values)).astype(np.int64)
            shared = np.flatnonzero(found < 0)
            found[shared] = self.keys.searchsorted(values[shared])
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
            [first] = run_starts(values.rows).nonzero()
            scores[values.rows[first]] += np.add.reduceat(self.of(values.keys), first)


class Crf:
    """`bias` has shape (labels,), and `transitions` (labels, next labels)."""

    def __init__(
        self, bias: Weights, transitions: Floats, templates: dict[str, TemplateWeights]
    ) -> None:
        self.bias, self.transitions = bias, transitions
        self.templates = templates  # only those that kept a weight

    def lattice(self, features: Iterable[tuple[str, Values]], starts: Flags) -> Lattice:
        scores = np.tile(self.bias, (len(starts), 1))
        for template, values in features:
            self.templates[template].add_to(scores, values)
        return Lattice(scores.astype(np.float64), self.transitions, starts)
