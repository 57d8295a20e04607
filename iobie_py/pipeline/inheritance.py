"""Layers that the training corpus lacked, taken from the base model.

They are added after the rounds, so they change no mention or relation that the corpus taught.
"""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.config import FeatureSet
from iobie_py.pipeline.base_model import BaseRun
from iobie_py.pipeline.extension import with_relations_of, with_spans
from iobie_py.tables.edges import Edges, triples
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.spans import span_ids
from iobie_py.tasks.batch import View
from iobie_py.tasks.coreference.clustering import cluster
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.assertion import RelationParameters, assert_relations, find_relations

_AS_THE_BASE_DECIDED = Decision(threshold=0.25)


def inherit_coreference(
    view: View, own: Results, base: BaseRun, relations: RelationParameters, settings: FeatureSet
) -> Results:
    """Chain the mentions, and add the base model's anaphors that refer to one of them.

    `relations` are those of round 1, which find what the anaphors state.
    """
    if view.mode.has_entities:
        return own
    results, added = with_spans(own, _free_anaphors(view, own.mentions, base))
    mentions = results.mentions
    entity = _entities(mentions, base.coreference(mentions), results.relations)
    anchor = np.full(len(mentions), -1)
    anchor[entity[~added]] = np.flatnonzero(~added)
    anchor = anchor[entity]
    mentions = replace(
        mentions,
        type=np.where(added, entity_classes(mentions, entity), mentions.type),
        trained_type=np.where(added, mentions.trained_type[anchor], mentions.trained_type),
        confidence=np.where(added, mentions.confidence[anchor], mentions.confidence),
        inherited=added,
    )
    results = view.link(replace(results, mentions=mentions, entity=entity).only(anchor >= 0))
    found = find_relations(view, results, relations, settings)
    return with_relations_of(results.mentions.inherited, results, found)


def inherit_relations(own: Results, base: BaseRun) -> Results:
    scored = base.relations(own.mentions)
    return assert_relations(own, scored, _AS_THE_BASE_DECIDED, exclusive=False)


def _free_anaphors(view: View, own: Mentions, base: BaseRun) -> Ints:
    """The rows of the spans that are the base model's anaphors, and overlap no mention."""
    taken = np.zeros(len(own.tokens), bool)
    taken[own.members[1]] = True
    rows = locate(view.spans.ids, span_ids(*base.anaphors))
    rows = rows[(rows >= 0) & (not view.mode.has_spans)]
    return np.asarray(rows[view.spans.count(taken)[rows] == 0])


def _entities(mentions: Mentions, edges: Edges, related: Edges) -> Ints:
    """Names that differ in class, or that are related, are different things."""
    a, b = mentions.trained_type[edges.source], mentions.trained_type[edges.target]
    low, high = np.sort([related.source, related.target], axis=0)
    apart = np.isin(triples(edges.source, edges.target, 0 * a), triples(low, high, 0 * low))
    return cluster(
        mentions, edges.only(((a == b) | (a < 0) | (b < 0)) & ~apart), one_antecedent=True
    )
