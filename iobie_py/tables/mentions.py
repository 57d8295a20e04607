"""The mentions of one round, and what that round concluded about them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Flags, Floats, Ints, Values, locate, ranges
from iobie_py.tables.edges import Edges, Qualifiers, Statements
from iobie_py.tables.spans import Spans, overlapping
from iobie_py.tables.tokens import TokenTable


@dataclass(eq=False)
class Mentions:
    """Some of the spans, as one round sees them. A `type` is a class of the schema, or -1."""

    spans: Spans
    rows: Ints
    type: Ints
    confidence: Floats
    trained_type: Ints  # the trained class that stands for the type in features
    individual: Ints  # of the ontology, or -1
    ruled: Flags  # a rule gave it its type
    inherited: Flags  # it is an anaphor that only the base model found
    previous: "Results | None"
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    @classmethod
    def untyped(cls, spans: Spans, previous: "Results | None") -> "Mentions":
        size = len(spans)
        types, trained_type, individual = np.full((3, size), -1)
        ruled, inherited = np.zeros((2, size), bool)
        rows, sure = np.arange(size), np.ones(size)
        return cls(spans, rows, types, sure, trained_type, individual, ruled, inherited, previous)

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Flags | Ints) -> "Mentions":
        return replace(
            self,
            rows=self.rows[kept],
            type=self.type[kept],
            confidence=self.confidence[kept],
            trained_type=self.trained_type[kept],
            individual=self.individual[kept],
            ruled=self.ruled[kept],
            inherited=self.inherited[kept],
        )

    @property
    def tokens(self) -> TokenTable:
        return self.spans.tokens

    @cached_property
    def first(self) -> Ints:
        return self.spans.first[self.rows]

    @cached_property
    def end(self) -> Ints:
        return self.spans.end[self.rows]

    @cached_property
    def head(self) -> Ints:
        return self.spans.head[self.rows]

    @cached_property
    def document(self) -> Ints:
        return self.spans.document[self.rows]

    @cached_property
    def sentence(self) -> Ints:
        return self.tokens.sentence[self.first]

    @cached_property
    def earlier(self) -> Ints:
        """Each mention's row in the previous round's results, or -1."""
        assert self.previous is not None
        return locate(self.previous.mentions.rows, self.rows)

    def carry(self, edges: "Edges") -> "Edges":
        """Those of the previous round's links whose ends are still mentions."""
        assert self.previous is not None
        return edges.moved(locate(self.rows, self.previous.mentions.rows))

    @cached_property
    def members(self) -> tuple[Ints, Ints]:
        return ranges(self.first, self.end)

    @cached_property
    def overlaps(self) -> tuple[Ints, Ints]:
        return overlapping(self.first, self.end)


@dataclass(eq=False)
class Results:
    """What a round concluded, one row per mention."""

    mentions: Mentions
    entity: Ints  # the row of the first mention of the same entity
    span_beliefs: Floats  # per span, whether it is a mention
    type_beliefs: Floats  # mention x corpus class
    antecedents: Edges  # every pair weighed for coreference, earlier to later
    relations: Edges = field(default_factory=Edges.none)  # labelled with the schema's properties
    scored_relations: Edges = field(default_factory=Edges.none)  # the model's, before any threshold
    kb_id: NDArray[np.object_] | None = None  # each mention's link, where there was linking
    qualifiers: Qualifiers = field(default_factory=Qualifiers.none)
    statements: Statements | None = None  # the relations and the claims, after the last round
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    def __len__(self) -> int:
        return len(self.mentions)

    def only(self, kept: Flags) -> "Results":
        rows = np.where(kept, np.cumsum(kept) - 1, -1)
        return Results(
            self.mentions.only(kept),
            locate(self.entity[kept], self.entity[kept]),
            self.span_beliefs,
            self.type_beliefs[kept],
            self.antecedents.moved(rows),
            self.relations.moved(rows),
            self.scored_relations.moved(rows),
            None if self.kb_id is None else self.kb_id[kept],
            self.qualifiers.moved(rows),
        )
