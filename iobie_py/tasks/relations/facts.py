"""Facts between entities, from the evidence of all their nearby mentions, across sentences.

Skip-mention pairs up to a distance are pooled by the entities that they join, so the work is
linear in a document's length. A cheap gate turns most directed pairs away; the rest get any
number of labels.
"""

from dataclasses import dataclass, replace

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, join, run_starts
from iobie_py.config import FeatureSet, GateSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Results
from iobie_py.tables.pairs import EntityPairs
from iobie_py.tasks import skip_mention
from iobie_py.tasks.batch import View
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.mentions.classes import entity_classes

_MIN_PROBABILITY = 0.005
_FAR = 1023  # tokens; the gap between two mentions is packed into ten bits


@dataclass(frozen=True)
class FactParameters:
    """Logistic regressions, stored as CRFs without transitions."""

    gate: Crf
    labels: Crf


def score_facts(
    view: View, grouped: Results, parameters: FactParameters | None, settings: FeatureSet
) -> Edges:
    """Every fact that is at all likely, between the nearest mentions of its two entities."""
    if parameters is None:
        return Edges.none()
    decode, pairs = view.batch.decode, entity_pairs(grouped, settings.facts.distance)
    pairs = gated(pairs, decode(parameters.gate, Chains.singly(pairs)), settings.gate)
    return fact_edges(pairs, decode(parameters.labels, Chains.singly(pairs)), previous_odds(pairs))


def entity_pairs(grouped: Results, distance: int) -> EntityPairs:
    mentions, entity = grouped.mentions, grouped.entity
    pairs = skip_mention.skip_pairs(mentions, np.arange(len(mentions)), mentions.document, distance)
    pairs = pairs.only(entity[pairs.a] != entity[pairs.b])
    low = np.minimum(entity[pairs.a], entity[pairs.b])
    high = entity[pairs.a] + entity[pairs.b] - low
    apart = mentions.sentence[pairs.a] != mentions.sentence[pairs.b]
    gap = np.clip(mentions.first[pairs.b] - mentions.end[pairs.a], 0, _FAR)
    order = np.lexsort((pairs.b, pairs.a, (low * len(mentions) + high << 11) + (apart << 10) + gap))
    low, high = low[order], high[order]
    start = np.flatnonzero(run_starts(low) | run_starts(high))
    shared = np.add.reduceat(~apart[order], start, dtype=np.int64) if len(start) else start
    both = EntityPairs(
        grouped,
        np.append(low[start], high[start]),
        np.append(high[start], low[start]),
        pairs.only(order),
        np.tile(start, 2),
        np.tile(shared, 2),
        np.ones(2 * len(start)),
    )
    return both.only(_relatable(grouped, both.subject, both.object))


def _relatable(grouped: Results, subjects: Ints, objects: Ints) -> Flags:
    knowledge = grouped.mentions.spans.knowledge
    classes, kind = np.unique(entity_classes(grouped.mentions, grouped.entity), return_inverse=True)
    properties = np.arange(knowledge.trained_properties)[:, None, None]
    admitted = knowledge.schema.admits(properties, classes[:, None], classes).sum(axis=0) > 0
    return np.asarray(admitted[kind[subjects], kind[objects]])


def gated(pairs: EntityPairs, lattice: Lattice, settings: GateSettings) -> EntityPairs:
    beliefs = _sigmoid(lattice.scores[:, 0])
    return replace(pairs, gate=beliefs).only(beliefs >= settings.threshold)


def previous_odds(pairs: EntityPairs) -> Floats | None:
    """The previous round's log-odds, of shape (pairs, properties), which this one corrects."""
    mentions = pairs.grouped.mentions
    if mentions.previous is None:
        return None
    edges = mentions.carry(mentions.previous.scored_relations).moved(pairs.grouped.entity)
    rows, found = join((pairs.subject << 32) + pairs.object, (edges.source << 32) + edges.target)
    shape = len(pairs), mentions.spans.knowledge.trained_properties
    beliefs = np.full(shape, _MIN_PROBABILITY / 4)
    np.maximum.at(beliefs, (rows, edges.label[found]), edges.confidence[found].clip(max=0.999))
    return np.asarray(np.log(beliefs / (1 - beliefs)))


def fact_edges(pairs: EntityPairs, lattice: Lattice, offset: Floats | None) -> Edges:
    beliefs = _sigmoid(lattice.scores if offset is None else lattice.scores + offset)
    rows, label = np.nonzero(beliefs >= _MIN_PROBABILITY)
    subject, object_ = pairs.nearest_ends
    return Edges(subject[rows], object_[rows], label, beliefs[rows, label])


def _sigmoid(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))
