"""Scored edges between mention rows: coreference, relations and their qualifiers."""

from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints


def triples(source: Ints, target: Ints, label: Ints) -> Ints:
    """One number for each labelled edge between rows."""
    return (source << 40) + (target << 16) + label


class Edges(NamedTuple):
    """Directed, scored edges between mention rows."""

    source: Ints
    target: Ints
    label: Ints
    confidence: Floats

    @classmethod
    def none(cls) -> "Edges":
        return cls(*np.zeros((3, 0), np.int64), np.zeros(0))  # type: ignore[call-arg]

    def only(self, kept: Flags | Ints) -> "Edges":
        return Edges(self.source[kept], self.target[kept], self.label[kept], self.confidence[kept])

    def moved(self, rows: Ints) -> "Edges":
        """The links between new rows, given each old row's new one or -1."""
        edges = self._replace(source=rows[self.source], target=rows[self.target])
        return edges.only((edges.source >= 0) & (edges.target >= 0))

    @staticmethod
    def joined(*parts: "Edges") -> "Edges":
        return Edges._make(np.concatenate(column) for column in zip(*parts, strict=True))


class Qualifiers(NamedTuple):
    """Further arguments of relations: row i qualifies `relations[i]`."""

    relations: Edges
    label: Ints  # a property of the schema
    value: Ints  # a mention row
    confidence: Floats

    @classmethod
    def none(cls) -> "Qualifiers":
        empty = Edges.none()
        return cls(empty, empty.label, empty.target, empty.confidence)

    def only(self, kept: Flags | Ints) -> "Qualifiers":
        relations, label, value, confidence = self
        return Qualifiers(relations.only(kept), label[kept], value[kept], confidence[kept])

    def moved(self, rows: Ints) -> "Qualifiers":
        """The qualifiers between new rows, given each old row's new one or -1."""
        ends = rows[np.array([self.relations.source, self.relations.target, self.value])]
        kept = self.only(ends.min(axis=0) >= 0)
        return kept._replace(relations=kept.relations.moved(rows), value=rows[kept.value])
