"""The relations that the ontology rules out, whether a rule or the model finds them."""

import numpy as np

from iobie_py.arrays import Ints, join
from iobie_py.tables.edges import Edges, triples
from iobie_py.tables.mentions import Mentions
from iobie_py.tasks.mentions.classes import entity_classes

NO_VETO, NEGATIVE_FACT = -1, -2  # in place of a rule's index


def vetoes(mentions: Mentions, entity: Ints, edges: Edges) -> Ints:
    """For each relation, the rule that speaks against it."""
    found = np.full(len(edges.label), NO_VETO)
    knowledge, triggers = mentions.spans.knowledge, mentions.spans.triggers
    if triggers.rules.silenced and len(found):
        classes = entity_classes(mentions, entity)
        hits = triggers.find(mentions.first, mentions.end, mentions.head, classes).vetoes
        # The model may put a fact on another mention of the first argument, such as a pronoun.
        keys = triples(entity[hits.one], hits.other, hits.properties)
        for a, b in (edges.source, edges.target), (edges.target, edges.source):
            rows, own = join(triples(entity[a], b, edges.label), keys)
            found[rows] = hits.rule[own]
    if knowledge.negative_facts.stated:
        individual, iris = individuals_of(mentions, entity), knowledge.individuals.iris
        a, b = individual[edges.source], individual[edges.target]
        for row in np.flatnonzero((a >= 0) & (b >= 0)).tolist():
            if knowledge.negative_facts.denies(iris[a[row]], edges.label[row], iris[b[row]]):
                found[row] = NEGATIVE_FACT
    return found


def individuals_of(mentions: Mentions, entity: Ints) -> Ints:
    """For each mention, the individual that its entity is, or -1."""
    individual = np.full(len(mentions), -1)
    np.maximum.at(individual, entity, mentions.individual)
    return individual[entity]
