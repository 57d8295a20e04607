"""What the ontology does to relations: constraints, triggers and facts between individuals."""

import math
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, join
from iobie_py.tables.edges import Edges, Qualifiers, triples
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.relations.vetoes import NO_VETO, individuals_of, vetoes
from iobie_py.tasks.skip_mention import skip_pairs
from iobie_py.templates.paths import column

KNOWN_FACT = -1  # in place of a rule's index
# Where the model has a probability for the property, and where it never saw the property:
_FLOOR, _FLOOR_IF_UNSEEN = 0.005, 1 / (1 + math.e)
_KNOWN_WEIGHT, _KNOWN_WEIGHT_IF_UNSEEN = 3.0, 1.2
_KNOWN_DISTANCE = 7
_DECIDED = 0.99


class Ballots(NamedTuple):
    """`edges.confidence` is each vote's weight, infinite where the rule decides."""

    edges: Edges
    rule: Ints
    denied: Flags
    predicate: Ints  # the token that heads the words of the rule, or -1


def admitted(mentions: Mentions, entity: Ints, classes: Ints, edges: Edges) -> Flags:
    """Which links join two entities, within their property's domain, range and distance."""
    schema, (source, target, label, _) = mentions.spans.knowledge.schema, edges
    near = np.abs(source - target) - 1 <= schema.max_distance[label]
    fits = schema.admits(label, classes[source], classes[target])
    return np.asarray(near & fits & (entity[source] != entity[target]))


def ballots(mentions: Mentions, entity: Ints, classes: Ints, scored: Edges) -> Ballots:
    hits = mentions.spans.triggers.hits(mentions.first, mentions.end, mentions.head, classes)
    weight = np.where(np.isnan(hits.weight), np.inf, hits.weight)
    known = _known_facts(mentions, entity, scored)
    doubted = column(Pairs.between(mentions, known.source, known.target), "denied") != 0
    votes = Ballots(
        Edges.joined(Edges(hits.subject, hits.object, hits.properties, weight), known),
        np.append(hits.rule, np.full(len(doubted), KNOWN_FACT)),
        np.append(hits.denied, doubted),
        np.append(hits.predicate, np.full(len(doubted), -1)),
    )
    kept = ~vetoed(mentions, entity, votes.edges)
    return Ballots(
        votes.edges.only(kept), votes.rule[kept], votes.denied[kept], votes.predicate[kept]
    )


def vetoed(mentions: Mentions, entity: Ints, edges: Edges) -> Flags:
    """Which relations the ontology rules out."""
    return np.asarray(vetoes(mentions, entity, edges) != NO_VETO)


def template_qualifiers(mentions: Mentions, entity: Ints, classes: Ints) -> Qualifiers:
    """What fills the further slots of every template hit, denied or not."""
    slots = mentions.spans.triggers.find(mentions.first, mentions.end, mentions.head, classes).slots
    edges = Edges(slots.subject, slots.object, slots.properties, np.ones(len(slots)))
    found = Qualifiers(edges, slots.qualifier, slots.value, mentions.confidence[slots.value])
    return found.only(~vetoed(mentions, entity, edges))


def _known_facts(mentions: Mentions, entity: Ints, scored: Edges) -> Edges:
    """The ontology's facts between mentions that share a sentence, or that the model scored."""
    knowledge = mentions.spans.knowledge
    if not knowledge.individuals.register.facts:
        return Edges.none()
    individual = individuals_of(mentions, entity)
    rows = np.flatnonzero(individual >= 0)
    near = skip_pairs(mentions, rows, mentions.sentence[rows], _KNOWN_DISTANCE)
    source = np.concatenate([near.a, near.b, scored.source])
    target = np.concatenate([near.b, near.a, scored.target])
    source, target = np.unique([source, target], axis=1)
    rows, label = knowledge.known_facts(individual[source], individual[target])
    weight = np.where(label < knowledge.trained_properties, _KNOWN_WEIGHT, _KNOWN_WEIGHT_IF_UNSEEN)
    return Edges(source[rows], target[rows], label, weight)


def apply(
    mentions: Mentions,
    entity: Ints,
    classes: Ints,
    asserted: Edges,
    scored: Edges,
    threshold: float,
) -> Edges:
    """The asserted relations, less those that rules speak against, plus those that they carry."""
    knowledge = mentions.spans.knowledge
    asserted = asserted.only(~vetoed(mentions, entity, asserted))
    if not (knowledge.has_triggers or knowledge.individuals.register.facts):
        return asserted
    votes, rule, denied, _ = ballots(mentions, entity, classes, scored)

    def statements(edges: Edges) -> Ints:
        """A fact, and the sentence in which its second argument comes."""
        sentence = mentions.sentence[np.maximum(edges.source, edges.target)]
        return triples(entity[edges.source], entity[edges.target], edges.label) * 31 + sentence

    refuted = statements(votes.only(denied & (rule != KNOWN_FACT)))
    votes = votes.only(~denied & admitted(mentions, entity, classes, votes))
    votes = votes.only(np.argsort(np.abs(votes.source - votes.target), kind="stable"))
    voted, examples, inverse = np.unique(statements(votes), return_index=True, return_inverse=True)
    weight = np.bincount(inverse, votes.confidence, len(voted)).astype(np.float64)
    votes = votes.only(examples)
    trained = votes.label < knowledge.trained_properties
    prior = np.where(trained, _FLOOR, _FLOOR_IF_UNSEEN)
    rows, found = join(voted, statements(scored))
    np.maximum.at(prior, rows, scored.confidence[found])
    confidence = _after_votes(prior, weight)
    arguments = np.minimum(mentions.confidence[votes.source], mentions.confidence[votes.target])
    carried = votes._replace(confidence=confidence * arguments).only(
        confidence >= np.where(trained, max(threshold, 0.15), 0.5)
    )
    untouched = asserted.only(~np.isin(statements(asserted), np.append(voted, refuted)))
    return Edges.joined(untouched, carried)


def _after_votes(prior: Floats, weight: Floats) -> Floats:
    backing = prior * np.exp(weight.clip(-30, 30))
    return np.asarray(
        np.minimum(backing / (backing + 1 - prior.clip(max=0.999)), np.maximum(prior, _DECIDED))
    )
