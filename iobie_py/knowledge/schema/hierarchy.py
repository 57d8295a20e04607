"""Subclass and disjointness tests over class ids."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.schema.naming import Naming
from iobie_py.knowledge.schema.terms import AnyTerm, ClassTerm, reachable


def lineages(naming: Naming[AnyTerm]) -> list[list[int]]:
    """For each id: itself, the other labels of its term, then its ancestors, nearest first."""
    same: dict[int, list[int]] = defaultdict(list)
    for position, first in enumerate(naming.ids(naming.iris)):
        same[first].append(position)
    above = [
        [
            position
            for first in naming.ids([iri, *(parent for term in terms for parent in term.parents)])
            for position in same[first]
        ]
        for iri, terms in zip(naming.iris, naming.members, strict=True)
    ]
    return [reachable([position], above.__getitem__) for position in range(len(above))]


class Hierarchy:
    """Memory grows with the ancestors of each class, not with the square of the classes.

    After the named classes come further ones, each the intersection of those that `extras` lists
    for it. Tables have one spare slot at the end, which the unknown class, -1, indexes.
    """

    def __init__(self, naming: Naming[ClassTerm], extras: Sequence[Sequence[int]] = ()) -> None:
        self.lineages = lineages(naming)
        parts = []
        for position, classes in enumerate(extras, len(self.lineages)):
            above = (ancestor for part in classes for ancestor in self.lineages[part])
            self.lineages.append(list(dict.fromkeys([position, *above])))
            parts += [(position, part) for part in classes]
        self._wholes, self._parts = np.array(parts, np.int64).reshape(-1, 2).T
        self.size = size = len(self.lineages)
        self.descendants: list[list[int]] = [[] for _ in range(size)]
        for child, lineage in enumerate(self.lineages):
            for ancestor in lineage:
                self.descendants[ancestor].append(child)
        pairs = [child * size + above for child, line in enumerate(self.lineages) for above in line]
        self._pairs = np.sort(np.array([*pairs, size * size], np.int64))

        excluded = {
            position: others
            for position, terms in enumerate(naming.members)
            if (others := naming.ids(other for term in terms for other in term.disjoint))
        }
        # Classes that inherit the same disjointness statements share a row of the table.
        rows: dict[frozenset[int], int] = {frozenset(): 0}
        inherited = [frozenset(excluded.keys() & line) for line in self.lineages]
        self._row = np.array([*(rows.setdefault(kinds, len(rows)) for kinds in inherited), 0])
        self._disjoint = np.zeros((len(rows), len(rows)), bool)
        below = {kind: np.unique(self._row[self.descendants[kind]]) for kind in excluded}
        for kind, others in excluded.items():
            self._disjoint[np.ix_(below[kind], np.concatenate([below[o] for o in others]))] = True

    def is_subclass(self, a: Ints, b: Ints) -> Flags:
        a, b = np.asarray(a, np.int64), np.asarray(b, np.int64)
        pairs = a * self.size + b
        found: Flags = self._pairs[np.searchsorted(self._pairs, pairs)] == pairs
        return found & (a >= 0) & (b >= 0)

    def disjoint(self, a: Ints, b: Ints) -> Flags:
        return np.asarray(self._disjoint[self._row[a], self._row[b]])

    def compatible(self, required: int) -> Flags:
        """Which classes may stand where this one is required."""
        fits = np.zeros(self.size, bool)
        fits[self.lineages[required] + self.descendants[required]] = True
        fits[self._wholes[fits[self._parts]]] = True
        return fits & ~self.disjoint(np.array(required), np.arange(self.size))
