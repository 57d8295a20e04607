"""Scored edges between mention rows: coreference, relations and their qualifiers."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints


class Status(IntEnum):
    HOLDS = 0
    FORMER = 1
    PLANNED = 2
    ALLEGED = 3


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

    def joined(self, other: "Qualifiers") -> "Qualifiers":
        columns = (np.append(a, b) for a, b in zip(self[1:], other[1:], strict=True))
        return Qualifiers._make([Edges.joined(self.relations, other.relations), *columns])

    def moved(self, rows: Ints) -> "Qualifiers":
        """The qualifiers between new rows, given each old row's new one or -1."""
        ends = rows[np.array([self.relations.source, self.relations.target, self.value])]
        kept = self.only(ends.min(axis=0) >= 0)
        return kept._replace(relations=kept.relations.moved(rows), value=rows[kept.value])


class Statements(NamedTuple):
    """The relations and claims of a text."""

    edges: Edges
    predicate: Ints  # the token that states each, or -1
    status: Ints  # of `Status`

    @classmethod
    def plain(cls, relations: Edges) -> "Statements":
        return cls(relations, np.full(len(relations.label), -1), 0 * relations.label)

    def only(self, kept: Flags | Ints) -> "Statements":
        return Statements(self.edges.only(kept), self.predicate[kept], self.status[kept])

    def moved(self, rows: Ints) -> "Statements":
        """The statements between new rows, given each old row's new one or -1."""
        kept = self.only(np.minimum(rows[self.edges.source], rows[self.edges.target]) >= 0)
        return kept._replace(edges=kept.edges.moved(rows))
