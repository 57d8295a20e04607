"""Add mentions to the results of the rounds, and keep what the rounds concluded."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Flags, Ints, locate
from iobie_py.templates.tables import Links, Mentions, Results, triples


def with_spans(own: Results, spans: Ints) -> tuple[Results, Flags]:
    """With these rows of the spans as untyped singletons, and which mentions those are."""
    every = Mentions.untyped(own.mentions.spans, None)
    every.confidence = own.span_beliefs.copy()
    for name in "type", "likeness", "confidence", "individual", "ruled", "inherited":
        getattr(every, name)[own.mentions.rows] = getattr(own.mentions, name)
    mentions = every.only(np.union1d(own.mentions.rows, spans))
    rows = locate(mentions.rows, own.mentions.rows)
    entity, beliefs = np.arange(len(mentions)), np.zeros((len(mentions), own.type_beliefs.shape[1]))
    entity[rows], beliefs[rows] = rows[own.entity], own.type_beliefs
    edges = (e.moved(rows) for e in (own.antecedents, own.relations, own.weighed))
    results = Results(mentions, entity, own.span_beliefs, beliefs, *edges)
    return results, ~np.isin(mentions.rows, own.mentions.rows)


def with_relations_of(added: Flags, own: Results, found: Results) -> Results:
    """`own`, plus the relations in `found` that have one of the added mentions."""

    def joined(edges: Links, others: Links) -> Links:
        edges = edges.only(own.entity[edges.source] != own.entity[edges.target])
        others = others.only(added[others.source] | added[others.target])
        return Links.joined(edges, others.only(~np.isin(triples(*others[:3]), triples(*edges[:3]))))

    relations, scored = joined(own.relations, found.relations), joined(own.weighed, found.weighed)
    return replace(own, relations=relations, weighed=scored)
