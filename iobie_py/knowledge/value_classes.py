"""The classes whose mentions are values: the general ontology's, and their equivalents."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.document import Document
from iobie_py.knowledge.literals import document_date, values_in
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.knowledge.rules.hits import Hits
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.lang.values import Kind
from iobie_py.tables.tokens import TokenTable

_GENERAL = "urn:iobie:general:"
DATATYPES: dict[Kind, str] = {
    "money": XSD + "decimal",
    "percentage": XSD + "decimal",
    "quantity": XSD + "decimal",
    "date": XSD + "date",
}


@dataclass(frozen=True, eq=False)
class ValueHits(Hits):
    """In text order. No two share a token."""

    first: Ints
    end: Ints
    char_start: Ints
    char_end: Ints
    classes: Ints


class ValueClasses:
    """An ontology asks for a kind of value by using its class, such as gen:Money, in any way."""

    def __init__(self, schema: Schema) -> None:
        self.schema, known = schema, schema.class_terms.id_of_iri
        iris = {kind: _GENERAL + kind.title() for kind in DATATYPES}
        self.ids: dict[Kind, int] = {kind: known[iri] for kind, iri in iris.items() if iri in known}
        self.kind_of: dict[str, Kind] = {
            schema.classes[below]: kind
            for kind, position in self.ids.items()
            for below in schema.hierarchy.descendants[position]
        }
        # For each class, and the unknown one: whether a value may replace its mentions. The
        # user's own classes may be meant for values, and the other general ones are not.
        self.replaceable: Flags = np.zeros(len(schema.classes) + 1, bool)
        general = [position for iri, position in known.items() if iri.startswith(_GENERAL)]
        self.replaceable[[*general, schema.literal_class, -1]] = True

    def amounts_in_range(self, position: int) -> list[Kind]:
        """The kinds of amount that a property takes, whatever class a rule gave their words."""
        admitted = (k for k, own in self.ids.items() if self.schema.admits_one(position, -1, own))
        return [kind for kind in admitted if kind != "date"]

    def hits(self, tokens: TokenTable, documents: Sequence[Document]) -> ValueHits:
        """Relative dates count in those of the documents that have a date. An amount comes
        before a date that it overlaps."""
        rows = []
        for number, (text, today) in enumerate(
            zip_longest(tokens.texts, map(document_date, documents))
        ):
            for datatype in dict.fromkeys(DATATYPES[kind] for kind in self.ids):
                found = values_in(text, datatype, today=today, language=tokens.language)
                rows += [
                    (number, v.start, v.end, self.ids[v.kind]) for v in found if v.kind in self.ids
                ]
        document, start, stop, classes = np.array(rows, np.int64).reshape(-1, 4).T
        first, end = tokens.covering(document, start, stop)
        taken, kept = bytearray(len(tokens)), list[int]()
        for row, (a, b) in enumerate(zip(first.tolist(), end.tolist(), strict=True)):
            if b - a > 1 and taken[a] and kept and stop[kept[-1]] <= start[row]:
                first[row] = a = a + 1  # the ends of a range may share a token
            if a < b and not any(taken[a:b]):
                taken[a:b] = b"\1" * (b - a)
                kept.append(row)
        hits = ValueHits(first, end, start, stop, classes)[np.array(kept, np.int64)]
        hits = hits[tokens.sentence[hits.first] == tokens.sentence[hits.end - 1]]
        return hits[np.argsort(hits.first)]
