"""The annotations that came with a batch of documents, as columns."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, locate, rank_in_group
from iobie_py.document import Document, Layer, Mention, Relation, Span
from iobie_py.knowledge import Knowledge
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.spans import Spans, span_ids
from iobie_py.tables.tokens import TokenTable


class Annotations:
    """One row per distinct span. A span that starts or ends inside a token covers that token.

    `entity` is the row of an entity's first mention. `relations` join the mentions that state
    them, and `facts` the entities of every relation, stated or not; their `confidence` is
    the label's weight.
    """

    def __init__(
        self, documents: Sequence[Document], tokens: TokenTable, knowledge: Knowledge
    ) -> None:
        self.documents = documents
        distinct: dict[tuple[int, Span], Mention] = {}
        for number, document in enumerate(documents):
            for mention in document.mentions:
                distinct.setdefault((number, mention.span), mention)
        places = np.array([(number, *span) for number, span in distinct], np.int64).reshape(-1, 3)
        first, end = tokens.covering(*places.T)
        order = np.lexsort((-places[:, 2], places[:, 1], -end, first))
        order = order[(first < end)[order]]
        self.spans = Spans(tokens, knowledge, first[order], end[order], places[order, 1:])
        found = list(distinct.items())
        self.sources = [found[row][1] for row in order.tolist()]
        row_of = {found[source][0]: row for row, source in enumerate(order.tolist())}

        schema = knowledge.schema
        self.type = np.array(
            [schema.class_ids.get(m.type or "", -1) for m in self.sources], np.int64
        )
        self.weight = np.array([mention.weight for mention in self.sources], np.float64)
        self.entity_of: dict[tuple[int, str | None], int] = {}  # by document and id
        owners = zip(self.spans.document.tolist(), self.sources, strict=True)
        self.entity = np.array(
            [self.entity_of.setdefault((n, m.entity), row) for row, (n, m) in enumerate(owners)],
            np.int64,
        )
        self.facts = self._facts(lambda document: document.relations)
        self.relations = _edges(
            (
                *(row_of.get((number, document.mentions[i].span)) for i in relation.mentions),
                schema.property_ids.get(relation.type),
                relation.weight,
            )
            for number, document in enumerate(documents)
            for relation in document.relations
            if relation.mentions
        )

    def _facts(self, listed: Callable[[Document], list[Relation]]) -> Edges:
        ids = self.spans.knowledge.schema.property_ids
        return _edges(
            (
                *(self.entity_of.get((n, e)) for e in (r.subject, r.object)),
                ids.get(r.type),
                r.weight,
            )
            for n, document in enumerate(self.documents)
            for r in listed(document)
        )

    @cached_property
    def rejected_facts(self) -> Edges:
        facts = self._facts(lambda document: document.rejected_relations)
        return facts.only(facts.label < self.spans.knowledge.trained_properties)

    @cached_property
    def rejected_spans(self) -> tuple[Ints, Ints, Floats]:
        """Their `span_ids`, the class that each was denied or else -1, and their weights."""
        rejected = [(n, m) for n, d in enumerate(self.documents) for m in d.rejected_mentions]
        places = np.array([(n, *m.span) for n, m in rejected], np.int64).reshape(-1, 3)
        ids = self.spans.knowledge.schema.class_ids
        types = np.array([ids.get(m.type or "", -1) for _, m in rejected], np.int64)
        # A type that the corpus does not teach rules nothing out.
        weights = np.array([m.weight * (m.type in (None, *ids)) for _, m in rejected], np.float64)
        return span_ids(*self.spans.tokens.covering(*places.T)), types, weights

    def has(self, layer: Layer) -> Flags:
        """Which documents had the layer annotated."""
        return np.array([layer in document.layers for document in self.documents], bool)

    @cached_property
    def states_relations(self) -> Flags:
        """Which documents have relations annotated between mentions, not only entities."""
        entity_level = [any(not r.mentions for r in d.relations) for d in self.documents]
        return np.asarray(self.has("relations") & ~np.array(entity_level, bool))

    @cached_property
    def as_annotated(self) -> Edges:
        """The `relations` of documents that relate mentions, and the `facts` of the others."""
        stated = self.states_relations[self.spans.document]
        return Edges.joined(
            self.relations.only(stated[self.relations.source]),
            self.facts.only(~stated[self.facts.source]),
        )

    def rows_of(self, mentions: Mentions) -> Ints:
        """The row with each mention's span, or -1."""
        if mentions.spans is self.spans:
            return mentions.rows
        return locate(self.spans.ids, mentions.spans.ids[mentions.rows])

    def entities_of(self, mentions: Mentions) -> Ints:
        return np.append(self.entity, -1)[self.rows_of(mentions)]

    def counterparts(self, mentions: Mentions, entity: Ints) -> Ints:
        """For each mention, the gold entity with which its entity shares most spans, or -1."""
        own = self.entities_of(mentions)
        ballots, counts = np.unique(((entity << 32) + own)[own >= 0], return_counts=True)
        ballots = ballots[rank_in_group(ballots >> 32, -counts) == 0]
        found = np.full(len(mentions), -1)
        found[ballots >> 32] = ballots & 0xFFFFFFFF
        return found[entity]


def _edges(rows: Iterable[tuple[float | None, ...]]) -> Edges:
    """Each distinct (source, target, label), with its greatest weight."""
    known = np.array([row for row in rows if None not in row], np.float64).reshape(-1, 4)
    known = known[np.argsort(-known[:, 3], kind="stable")]
    distinct, first = np.unique(known[:, :3].astype(np.int64), axis=0, return_index=True)
    source, target, label = distinct.T
    return Edges(source, target, label, known[first, 3])
