"""Features from outside the corpus: the ontology's rules, and the model that training built on."""

import numpy as np

from iobie_py.arrays import Bag, Ints, Keys, join
from iobie_py.tables.edges import Edges
from iobie_py.tables.evidence import BaseEvidence
from iobie_py.tables.keys import combine, keys, number_keys
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates.iterative import role_keys
from iobie_py.templates.registry import feature
from iobie_py.templates.semantic import class_keys

_KINDS = "name", "pattern", "cue", "value", "never"
_LIKELY = 0.2


@feature("span")
def rule(spans: Spans) -> Bag:
    """The kind and the class of each rule that fired on the span."""
    votes = spans.votes.only(np.argsort(spans.votes.row, kind="stable"))
    classes = class_keys(spans, spans.knowledge.trained_ancestors[votes.classes])
    return Bag(votes.row, combine(keys(*_KINDS)[votes.kind], classes))


def _both_ways(edges: Edges) -> Ints:
    """Each edge's two ends as one number, in the order of `role_keys`."""
    return np.append((edges.source << 32) + edges.target, (edges.target << 32) + edges.source)


def _roles(mentions: Mentions, edges: Edges, a: Ints, b: Ints) -> Bag:
    rows, found = join((a << 32) | b, _both_ways(edges))
    return Bag(rows, role_keys(mentions, edges.label)[found])


@feature("pair")
def trigger(pairs: Pairs) -> Bag:
    """The role that a trigger rule gives a towards b."""
    m = pairs.mentions
    hits = m.spans.triggers.hits(m.first, m.end, m.head, m.type)
    edges = Edges(hits.subject, hits.object, hits.properties, hits.weight).only(~hits.denied)
    return _roles(m, edges, pairs.a, pairs.b)


@feature("pair")
def known_fact(pairs: Pairs) -> Bag:
    """The role that the ontology states for a's individual towards b's."""
    mentions = pairs.mentions
    source, target = np.append(pairs.a, pairs.b), np.append(pairs.b, pairs.a)
    individual = mentions.individual
    rows, label = mentions.spans.knowledge.known_facts(individual[source], individual[target])
    edges = Edges(source[rows], target[rows], label, np.ones(len(rows)))
    return _roles(mentions, edges, pairs.a, pairs.b)


def base_evidence(results: Results) -> BaseEvidence:
    """A base model's results, as columns of the tokens."""
    mentions = results.mentions
    tokens, (owner, token) = mentions.tokens, mentions.members
    row = np.full(len(tokens), -1)
    row[token] = owner
    opens, closes = (np.isin(tokens.index, edge) for edge in (mentions.first, mentions.end - 1))
    places, outside = keys("inside", "first", "last", "only")[opens + 2 * closes], keys("outside")
    edges = results.scored_relations.only(results.scored_relations.confidence >= _LIKELY).moved(
        results.entity
    )
    return BaseEvidence(
        np.append(class_keys(mentions.spans, mentions.type), outside)[row],
        np.where(row < 0, outside, places),
        np.append(results.entity, -1)[row],
        _both_ways(edges),
        role_keys(mentions, edges.label),
    )


def _base(tokens: TokenTable) -> BaseEvidence:
    blank = np.zeros(len(tokens), np.uint64)
    return tokens.base or BaseEvidence(
        blank, blank, np.full(len(tokens), -1), np.zeros(0, np.int64), keys()
    )


@feature("token", base=True)
def base_type(tokens: TokenTable) -> Keys:
    """The class of the base model's mention over the token."""
    return _base(tokens).type


@feature("token", base=True)
def base_place(tokens: TokenTable) -> Keys:
    """Whether the token begins, goes on with, ends or is all of that mention."""
    return _base(tokens).place


@feature("token", base=True)
def base_entity(tokens: TokenTable) -> Keys:
    """The number of that mention's entity; of use after `same`."""
    entity = _base(tokens).entity
    return np.asarray(number_keys(entity) * (entity >= 0))


@feature("pair", base=True)
def base_relation(pairs: Pairs) -> Bag:
    """The roles that the base model finds a's entity may play towards b's."""
    base, heads = _base(pairs.tokens), pairs.mentions.head
    rows, found = join(
        (base.entity[heads[pairs.a]] << 32) | base.entity[heads[pairs.b]], base.pairs
    )
    return Bag(rows, base.roles[found])
