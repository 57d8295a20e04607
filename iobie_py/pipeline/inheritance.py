"""Layers that the training corpus lacked, taken from the base model.

They are added after the rounds, so they change no mention or relation that the corpus taught.
"""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.pipeline.base_model import BaseRun
from iobie_py.tasks.assertion import RelationParameters, assert_relations, find_relations
from iobie_py.tasks.batch import View
from iobie_py.tasks.clustering import cluster
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.entities import entity_classes
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Links, Mentions, Results, span_ids, triples

_AS_THE_BASE_DECIDED = Decision(threshold=0.25)


def inherit_coreference(
    view: View, own: Results, base: BaseRun, relations: RelationParameters, settings: FeatureSet
) -> Results:
    """Chain the mentions, and add the base model's anaphors that refer to one of them.

    `relations` are those of round 1, which find what the anaphors state.
    """
    if view.mode.has_entities:
        return own
    mentions = _with_anaphors(view, own.mentions, base)
    rows = locate(mentions.rows, own.mentions.rows)
    stated, scored = own.relations.moved(rows), own.weighed.moved(rows)
    entity = _entities(mentions, base.coreference(mentions), stated)

    anchor = np.full(len(mentions), -1)
    anchor[entity[rows]] = rows
    anchor, added = anchor[entity], mentions.inherited
    mentions = replace(
        mentions,
        type=np.where(added, entity_classes(mentions, entity), mentions.type),
        likeness=np.where(added, mentions.likeness[anchor], mentions.likeness),
        confidence=np.where(added, mentions.confidence[anchor], mentions.confidence),
    )
    beliefs = np.zeros((len(mentions), own.type_beliefs.shape[1]))
    beliefs[rows] = own.type_beliefs
    results = Results(mentions, entity, own.span_beliefs, beliefs, Links.none(), stated, scored)
    results = view.link(results.only(anchor >= 0))

    found, added = find_relations(view, results, relations, settings), results.mentions.inherited

    def with_those_of_anaphors(edges: Links, others: Links) -> Links:
        edges = edges.only(results.entity[edges.source] != results.entity[edges.target])
        return Links.joined(edges, others.only(added[others.source] | added[others.target]))

    return replace(
        results,
        relations=with_those_of_anaphors(results.relations, found.relations),
        weighed=with_those_of_anaphors(results.weighed, found.weighed),
    )


def inherit_relations(own: Results, base: BaseRun) -> Results:
    scored = base.relations(own.mentions)
    return assert_relations(own, scored, _AS_THE_BASE_DECIDED, exclusive=False)


def _with_anaphors(view: View, own: Mentions, base: BaseRun) -> Mentions:
    spans, taken = view.spans, np.zeros(len(own.tokens), bool)
    taken[own.members[1]] = True
    rows = locate(spans.ids, span_ids(*base.anaphors))
    rows = rows[(rows >= 0) & (not view.mode.has_spans)]
    both = Mentions.untyped(spans, None)
    both.inherited[:] = True
    for name in "type", "likeness", "confidence", "individual", "ruled", "inherited":
        getattr(both, name)[own.rows] = getattr(own, name)
    return both.only(np.union1d(own.rows, rows[spans.count(taken)[rows] == 0]))


def _entities(mentions: Mentions, edges: Links, related: Links) -> Ints:
    """Names that differ in class, or that are related, are different things."""
    a, b = mentions.likeness[edges.source], mentions.likeness[edges.target]
    low, high = np.sort([related.source, related.target], axis=0)
    apart = np.isin(triples(edges.source, edges.target, 0 * a), triples(low, high, 0 * low))
    return cluster(
        mentions, edges.only(((a == b) | (a < 0) | (b < 0)) & ~apart), one_antecedent=True
    )
