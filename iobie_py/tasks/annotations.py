"""The annotations that came with a batch of documents, as columns."""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Flags, Ints, locate, rank_in_group
from iobie_py.document import Document, Layer, Mention, Span
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.templates.tables import Links, Mentions, Spans


class Annotations:
    """One row per distinct span. A span that starts or ends inside a token covers that token.

    `entity` is the row of an entity's first mention. `relations` join the mentions that state
    them, and `facts` the entities of every relation, stated or not.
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
        entity_of: dict[tuple[int, str | None], int] = {}
        owners = zip(self.spans.document.tolist(), self.sources, strict=True)
        self.entity = np.array(
            [
                entity_of.setdefault((number, m.entity), row)
                for row, (number, m) in enumerate(owners)
            ],
            np.int64,
        )
        stated, facts = set(), set()
        for number, document in enumerate(documents):
            for relation in document.relations:
                label = schema.property_ids.get(relation.type)
                ends = [entity_of.get((number, e)) for e in (relation.subject, relation.object)]
                facts.add((*ends, label))
                if relation.mentions:
                    rows = [
                        row_of.get((number, document.mentions[i].span)) for i in relation.mentions
                    ]
                    stated.add((*rows, label))
        self.relations, self.facts = _links(stated), _links(facts)

    def has(self, layer: Layer) -> Flags:
        """Which documents had the layer annotated."""
        return np.array([layer in document.layers for document in self.documents], bool)

    @property
    def states_relations(self) -> Flags:
        """Which documents have relations annotated between mentions, not only entities."""
        entity_level = [any(not r.mentions for r in d.relations) for d in self.documents]
        return np.asarray(self.has("relations") & ~np.array(entity_level, bool))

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


def _links(edges: set[tuple[int | None, ...]]) -> Links:
    known = np.array([edge for edge in edges if None not in edge], np.int64).reshape(-1, 3)
    source, target, label = np.unique(known, axis=0).T
    return Links(source, target, label, np.ones(len(label)))
