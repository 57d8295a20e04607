"""Features from outside the corpus: the ontology's rules, and the model that training built on."""

import numpy as np

from iobie_py.arrays import Bag, Ints, Keys, join
from iobie_py.preprocess.keys import combine, keys, number_keys
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.templates.iterative import role_keys
from iobie_py.templates.registry import feature
from iobie_py.templates.semantic import class_keys
from iobie_py.templates.tables import Links, Mentions, Pairs, Spans

_KINDS = "name", "pattern", "cue", "value", "never"


@feature("span")
def rule(spans: Spans) -> Bag:
    """The kind and the class of each rule that fired on the span."""
    votes = spans.votes.only(np.argsort(spans.votes.row, kind="stable"))
    classes = class_keys(spans, spans.knowledge.trained_ancestors[votes.classes])
    return Bag(votes.row, combine(keys(*_KINDS)[votes.kind], classes))


def _roles(mentions: Mentions, links: Links, a: Ints, b: Ints) -> Bag:
    ends = np.append((links.source << 32) + links.target, (links.target << 32) + links.source)
    rows, found = join((a << 32) | b, ends)
    return Bag(rows, role_keys(mentions, links.label)[found])


@feature("pair")
def trigger(pairs: Pairs) -> Bag:
    """The role that a trigger rule gives a towards b."""
    m = pairs.mentions
    hits = m.spans.knowledge.trigger_hits(m.tokens, m.first, m.end, m.head, m.type)
    links = Links(hits.subject, hits.object, hits.properties, hits.weight).only(~hits.denied)
    return _roles(m, links, pairs.a, pairs.b)


@feature("pair")
def known_fact(pairs: Pairs) -> Bag:
    """The role that the ontology states for a's individual towards b's."""
    mentions = pairs.mentions
    source, target = np.append(pairs.a, pairs.b), np.append(pairs.b, pairs.a)
    individual = mentions.individual
    rows, label = mentions.spans.knowledge.known_facts(individual[source], individual[target])
    links = Links(source[rows], target[rows], label, np.ones(len(rows)))
    return _roles(mentions, links, pairs.a, pairs.b)


def _noted(name: str, description: str) -> None:
    def values(tokens: TokenTable) -> Keys:
        return tokens.notes.get(name, np.zeros(len(tokens), np.uint64))

    values.__doc__ = description
    feature("token", name)(values)


_noted("base_type", "The class of the base model's mention over the token.")
_noted("base_place", "Whether the token begins, goes on with, ends or is all of that mention.")
_noted("base_entity", "The number of that mention's entity; of use after `same`.")


def note_base(tokens: TokenTable, mentions: Mentions, entity: Ints) -> None:
    """Record the base model's mentions as columns of the tokens."""
    owner, token = mentions.members
    row = np.full(len(tokens), -1)
    row[token] = owner
    opens, closes = (np.isin(tokens.index, edge) for edge in (mentions.first, mentions.end - 1))
    outside = keys("outside")
    tokens.notes["base_type"] = np.append(class_keys(mentions.spans, mentions.type), outside)[row]
    places = keys("inside", "first", "last", "only")[opens + 2 * closes]
    tokens.notes["base_place"] = np.where(row < 0, outside, places)
    tokens.notes["base_entity"] = np.append(number_keys(entity), np.uint64(0))[row]


@feature("pair")
def base_relation(pairs: Pairs) -> Bag:
    """The roles that the base model finds a's entity may play towards b's."""
    base = pairs.mentions.spans.base
    if base is None:
        return Bag(np.zeros(0, np.int64), keys())
    results = base.results
    owner, token = results.mentions.members
    entity = np.full(len(pairs.tokens), -1)
    entity[token] = results.entity[owner]
    links = results.weighed.only(results.weighed.confidence >= 0.2).moved(results.entity)
    heads = pairs.mentions.head
    return _roles(results.mentions, links, entity[heads[pairs.a]], entity[heads[pairs.b]])
