"""From scored relations to the ones that are asserted: constraints, a threshold, then rules."""

from dataclasses import dataclass, field, replace

import numpy as np

from iobie_py.arrays import Flags, Ints, rank_in_group
from iobie_py.config import FeatureSet
from iobie_py.crf.weights import Crf
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations import rules as relation_rules
from iobie_py.tasks.relations.facts import FactParameters, score_facts
from iobie_py.tasks.relations.respectively import in_respective_order
from iobie_py.tasks.relations.within_sentences import score_relations
from iobie_py.templates.paths import column


@dataclass(frozen=True)
class RelationParameters:
    decisions: dict[Mode, Decision]
    exclusive: bool  # a pair of mentions holds one relation at most
    crfs: list[Crf] = field(default_factory=list)  # one, one for each skip distance, or none
    facts: FactParameters | None = None  # where the corpus related entities, not mentions


def find_relations(
    view: View, grouped: Results, parameters: RelationParameters, settings: FeatureSet
) -> Results:
    """Add relations to the results of coreference."""
    decision = parameters.decisions[view.mode]
    if decision.keep_previous:
        scored = previous_relations(grouped.mentions)
    else:
        scored = Edges.joined(
            score_relations(view, grouped.mentions, parameters.crfs, settings.relations),
            score_facts(view, grouped, parameters.facts, settings),
        )
    return assert_relations(grouped, scored, decision, parameters.exclusive)


def previous_relations(mentions: Mentions) -> Edges:
    previous = mentions.previous
    return Edges.none() if previous is None else mentions.carry(previous.scored_relations)


def assert_relations(
    grouped: Results, scored: Edges, decision: Decision, exclusive: bool
) -> Results:
    mentions, entity, threshold = grouped.mentions, grouped.entity, decision.threshold
    classes = entity_classes(mentions, entity)
    edges = schema_valid(grouped, classes, scored.only(scored.confidence >= threshold), exclusive)
    if decision.drop_denied:
        edges = edges.only(~denied(mentions, edges))
    edges = edges._replace(confidence=decision.calibration(edges.confidence))
    relations = relation_rules.apply(mentions, entity, classes, edges, scored, threshold)
    return replace(
        grouped, relations=in_respective_order(mentions, relations), scored_relations=scored
    )


def schema_valid(grouped: Results, classes: Ints, edges: Edges, exclusive: bool) -> Edges:
    """What is ruled out loses its probability, and does not hand it to the next best relation."""
    edges = edges.only(relation_rules.admitted(grouped.mentions, grouped.entity, classes, edges))
    if not exclusive:
        return edges
    low, high = np.sort([edges.source, edges.target], axis=0)
    return edges.only(rank_in_group((low << 32) + high, -edges.confidence) == 0)


def denied(mentions: Mentions, edges: Edges) -> Flags:
    return np.asarray(column(Pairs.between(mentions, edges.source, edges.target), "denied") != 0)
