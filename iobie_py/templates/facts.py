"""Features of a directed pair of entities: pooled evidence, and the previous round's graph."""

from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Bag, Floats, Ints, Keys, Values, join, rank_in_group
from iobie_py.tables.edges import triples
from iobie_py.tables.keys import combine, keys, number_keys
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import EntityPairs
from iobie_py.templates import buckets
from iobie_py.templates.iterative import name, role_keys
from iobie_py.templates.paths import conjoin
from iobie_py.templates.registry import Inner, feature, gather, operator, single, step

_MAX_MENTIONS = 4
_MAX_NEIGHBOURS = 16
_STRENGTHS = [0.15, 0.3, 0.5, 0.75]


@step("fact", "result")
def subject(pairs: EntityPairs) -> tuple[Results, Ints]:
    """The mention that names the subject."""
    return pairs.grouped, name(pairs.grouped)[1][pairs.subject]


@step("fact", "result", "object")
def object_(pairs: EntityPairs) -> tuple[Results, Ints]:
    return pairs.grouped, name(pairs.grouped)[1][pairs.object]


@step("fact", "mention")
def near_subject(pairs: EntityPairs) -> tuple[Mentions, Ints]:
    """The subject's mention that is nearest to one of the object's."""
    return pairs.grouped.mentions, pairs.nearest_ends[0]


@step("fact", "mention")
def near_object(pairs: EntityPairs) -> tuple[Mentions, Ints]:
    return pairs.grouped.mentions, pairs.nearest_ends[1]


@step("result", "mention")
def chain(results: Results) -> tuple[Mentions, tuple[Ints, Ints]]:
    """The first few mentions of the same entity."""
    early = np.flatnonzero(rank_in_group(results.entity, results.mentions.rows) < _MAX_MENTIONS)
    rows, members = join(results.entity, results.entity[early])
    return results.mentions, (rows, early[members])


@operator("result", "result")
def among_same(results: Results, inner: Inner) -> Keys:
    """The value; the entity's rank by mentions among the document's with it; how many have it."""
    leaders = np.flatnonzero(results.entity == np.arange(len(results)))
    values = single(inner(results))[name(results)[1][leaders]]
    peers = combine(number_keys(results.mentions.document[leaders]), values)
    _, group, sizes = np.unique(peers, return_inverse=True, return_counts=True)
    rank = rank_in_group(group, -np.bincount(results.entity)[leaders])
    place = combine(number_keys(np.minimum(rank, 2)), number_keys(np.minimum(sizes[group], 4)))
    return combine(values, place)[np.searchsorted(leaders, results.entity)]


@feature("result")
def opening(results: Results) -> Ints:
    """Whether the entity is the document's first (0), second (1) or a later one."""
    document = results.mentions.document
    return np.asarray(np.minimum(results.entity - np.searchsorted(document, document), 2))


def _directions(pairs: EntityPairs, rows: Ints, earlier: Ints) -> Keys:
    forward = pairs.grouped.entity[earlier] == pairs.subject[rows]
    return np.asarray(keys("object first", "subject first")[forward.astype(np.int64)])


@operator("fact", "pair")
def nearest(pairs: EntityPairs, inner: Inner) -> Values:
    """The value for the nearest two mentions, with which of them comes first."""
    return conjoin(_directions(pairs, np.arange(len(pairs)), pairs.nearest.a), inner(pairs.nearest))


@operator("fact", "pair")
def stated(pairs: EntityPairs, inner: Inner) -> Values:
    """The same, for each of the nearest few pairs of mentions that share a sentence."""
    rows, evidence = pairs.stated
    directed = conjoin(_directions(pairs, rows, evidence.a), inner(evidence))
    return gather(directed, (rows, np.arange(len(rows))))


@feature("fact")
def together(pairs: EntityPairs) -> Ints:
    """How often the two are mentioned in one sentence."""
    return buckets.size(pairs.shared)


@feature("fact")
def gate(pairs: EntityPairs) -> Ints:
    """How likely the gate found it that any relation holds."""
    return buckets.percent(pairs.gate)


class _Graph(NamedTuple):
    """The previous round's facts between this round's entities, each from both of its ends."""

    here: Ints
    there: Ints
    role: Keys
    confidence: Floats


def _graph(pairs: EntityPairs, floor: float) -> _Graph:
    mentions, entity = pairs.grouped.mentions, pairs.grouped.entity
    assert mentions.previous is not None
    edges = mentions.previous.scored_relations
    edges = mentions.carry(edges.only(edges.confidence >= floor)).moved(entity)
    edges = edges.only(rank_in_group(triples(*edges[:3]), -edges.confidence) == 0)
    here, there = np.append(edges.source, edges.target), np.append(edges.target, edges.source)
    return _Graph(here, there, role_keys(mentions, edges.label), np.tile(edges.confidence, 2))


def _strength(confidence: Floats) -> Keys:
    return number_keys(np.searchsorted(_STRENGTHS, confidence))


def _edges(graph: _Graph, here: Ints, there: Ints) -> tuple[Ints, Ints]:
    return join((here << 32) + there, (graph.here << 32) + graph.there)


@feature("fact", iterative=True)
def held(pairs: EntityPairs) -> Bag:
    """Each relation that was scored between the two, in either direction, with its strength."""
    graph = _graph(pairs, 0.05)
    rows, edges = _edges(graph, pairs.subject, pairs.object)
    return Bag(rows, combine(graph.role[edges], _strength(graph.confidence[edges])))


@feature("fact", iterative=True)
def best_held(pairs: EntityPairs) -> Ints:
    """The probability of the likeliest of them."""
    graph, best = _graph(pairs, 0.03), np.zeros(len(pairs))
    rows, edges = _edges(graph, pairs.subject, pairs.object)
    np.maximum.at(best, rows, graph.confidence[edges])
    return buckets.percent(best)


def _role_ranks(pairs: EntityPairs, here: Ints, there: Ints) -> Bag:
    graph = _graph(pairs, 0.05)
    rank = rank_in_group(combine(number_keys(graph.here), graph.role), -graph.confidence)
    rows, edges = _edges(graph, here, there)
    return Bag(rows, combine(graph.role[edges], number_keys(np.minimum(rank[edges], 2))))


@feature("fact", iterative=True)
def subject_rank(pairs: EntityPairs) -> Bag:
    """Each of them, with how many other partners the subject was likelier to have in that role."""
    return _role_ranks(pairs, pairs.subject, pairs.object)


@feature("fact", iterative=True)
def object_rank(pairs: EntityPairs) -> Bag:
    return _role_ranks(pairs, pairs.object, pairs.subject)


def _neighbours(graph: _Graph, entities: Ints) -> tuple[Ints, Ints]:
    strongest = np.flatnonzero(rank_in_group(graph.here, -graph.confidence) < _MAX_NEIGHBOURS)
    rows, edges = join(entities, graph.here[strongest])
    return rows, strongest[edges]


def _distinct(rows: Ints, values: Keys) -> Bag:
    _, examples = np.unique(combine(number_keys(rows), values), return_index=True)
    examples.sort()
    return Bag(rows[examples], values[examples])


@feature("fact", iterative=True)
def two_hop(pairs: EntityPairs) -> Bag:
    """The roles along each way from the subject through a third entity to the object."""
    graph = _graph(pairs, 0.25)
    rows, first = _neighbours(graph, pairs.subject)
    ways, second = _edges(graph, graph.there[first], pairs.object[rows])
    rows, first = rows[ways], first[ways]
    sure = np.minimum(graph.confidence[first], graph.confidence[second]) > 0.55
    route = combine(graph.role[first], graph.role[second])
    return _distinct(
        *Bag.joined(Bag(rows, route), Bag(rows[sure], combine(route[sure], keys("surely"))))
    )


def _other_roles(pairs: EntityPairs, here: Ints, there: Ints) -> Bag:
    graph = _graph(pairs, 0.4)
    rows, edges = _neighbours(graph, here)
    other = graph.there[edges] != there[rows]
    return _distinct(rows[other], graph.role[edges[other]])


@feature("fact", iterative=True)
def subject_roles(pairs: EntityPairs) -> Bag:
    """The roles that the subject played towards other entities."""
    return _other_roles(pairs, pairs.subject, pairs.object)


@feature("fact", iterative=True)
def object_roles(pairs: EntityPairs) -> Bag:
    return _other_roles(pairs, pairs.object, pairs.subject)
