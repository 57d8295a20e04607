"""Add mentions to the results of the rounds, and keep what the rounds concluded."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Flags, Ints, locate
from iobie_py.tables.edges import Edges, triples
from iobie_py.tables.mentions import Mentions, Results


def with_spans(own: Results, spans: Ints) -> tuple[Results, Flags]:
    """With these rows of the spans as untyped singletons, and which mentions those are."""
    every = Mentions.untyped(own.mentions.spans, None)
    every.confidence = own.span_beliefs.copy()
    for name in "type", "trained_type", "confidence", "individual", "ruled", "inherited":
        getattr(every, name)[own.mentions.rows] = getattr(own.mentions, name)
    mentions = every.only(np.union1d(own.mentions.rows, spans))
    rows = locate(mentions.rows, own.mentions.rows)
    entity, beliefs = np.arange(len(mentions)), np.zeros((len(mentions), own.type_beliefs.shape[1]))
    entity[rows], beliefs[rows] = rows[own.entity], own.type_beliefs
    antecedents, relations, scored = (
        e.moved(rows) for e in (own.antecedents, own.relations, own.scored_relations)
    )
    results = Results(mentions, entity, own.span_beliefs, beliefs, antecedents, relations, scored)
    return results, ~np.isin(mentions.rows, own.mentions.rows)


def with_relations_of(added: Flags, own: Results, found: Results) -> Results:
    """`own`, plus the relations in `found` that have one of the added mentions."""

    def joined(edges: Edges, others: Edges) -> Edges:
        edges = edges.only(own.entity[edges.source] != own.entity[edges.target])
        others = others.only(added[others.source] | added[others.target])
        return Edges.joined(edges, others.only(~np.isin(triples(*others[:3]), triples(*edges[:3]))))

    relations, scored = (
        joined(own.relations, found.relations),
        joined(own.scored_relations, found.scored_relations),
    )
    return replace(own, relations=relations, scored_relations=scored)
