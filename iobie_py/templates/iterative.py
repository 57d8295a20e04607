"""Features from the previous round: what the other tasks, and the rest of the document, say."""

import numpy as np

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, locate, rank_in_group
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among, combine, key, keys, number_keys
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Pairs
from iobie_py.templates import buckets
from iobie_py.templates.navigation import headed_by
from iobie_py.templates.paths import column
from iobie_py.templates.registry import Inner, feature, operator, single, step
from iobie_py.templates.semantic import class_keys

_VOTES = 4  # a share of the vote is written as up to this many repeats of the type


def _previous(mentions: Mentions) -> Results:
    assert mentions.previous is not None
    return mentions.previous


@step("mention", "result", iterative=True)
def earlier(mentions: Mentions) -> tuple[Results, Ints]:
    """The same mention in the previous round's results."""
    return _previous(mentions), mentions.earlier


@feature("mention", iterative=True)
def belief(mentions: Mentions) -> Ints:
    """How sure the previous round was that the span is a mention."""
    return buckets.percent(_previous(mentions).span_beliefs[mentions.rows])


@feature("mention", iterative=True)
def rival(mentions: Mentions) -> Ints:
    """The highest belief in a span that crosses this one or has the same head."""
    spans, beliefs = mentions.spans, _previous(mentions).span_beliefs
    a, b = spans.overlaps
    clash = (spans.end[b] > spans.end[a]) | (spans.head[a] == spans.head[b])
    strongest = np.zeros(len(spans))
    np.maximum.at(strongest, a[clash], beliefs[b[clash]])
    np.maximum.at(strongest, b[clash], beliefs[a[clash]])
    return buckets.percent(strongest[mentions.rows])


def _groups(mentions: Mentions, inner: Inner) -> Ints:
    """Number the spans so that those of one document with one value share a number."""
    spans = mentions.spans
    values = single(inner(spans))
    together = combine(number_keys(spans.document), values)
    return np.unique(np.where(values != 0, together, number_keys(spans.ids)), return_inverse=True)[
        1
    ]


@operator("mention", "span", iterative=True)
def support(mentions: Mentions, inner: Inner) -> Ints:
    """The mean belief in the document's other spans with the same value; -1 if there are none."""
    groups, beliefs = _groups(mentions, inner), _previous(mentions).span_beliefs
    others = np.bincount(groups)[groups] - 1
    mean = (np.bincount(groups, beliefs)[groups] - beliefs) / np.maximum(others, 1)
    return np.where(others > 0, buckets.percent(mean), -1)[mentions.rows]


def _weighted_beliefs(results: Results) -> Floats:
    # A mention that is sure of its type, such as a name, outvotes one that is not, such as "it".
    return np.asarray(
        results.type_beliefs * results.type_beliefs.max(axis=1, keepdims=True, initial=0) ** 2
    )


def _sum_by(groups: Ints, values: Floats, size: int) -> Floats:
    totals = np.zeros((size, values.shape[1]))
    for label in range(values.shape[1]):
        totals[:, label] = np.bincount(groups, values[:, label], size)
    return totals


def _vote_shares(mentions: Mentions, totals: Floats) -> Bag:
    shares = totals / (totals.sum(axis=1, keepdims=True) + 0.3)
    repeats = np.rint(_VOTES * shares).astype(np.int64)
    rows, labels = np.nonzero(repeats)
    times = repeats[rows, labels]
    return Bag(rows.repeat(times), class_keys(mentions.spans, labels).repeat(times))


@operator("mention", "span", iterative=True)
def votes(mentions: Mentions, inner: Inner) -> Bag:
    """The types of the document's other mentions with the same value, by share of belief."""
    groups, previous = _groups(mentions, inner), _previous(mentions)
    beliefs = _weighted_beliefs(previous)
    totals = _sum_by(groups[previous.mentions.rows], beliefs, len(groups))[groups[mentions.rows]]
    voted = mentions.earlier >= 0
    totals[voted] -= beliefs[mentions.earlier[voted]]
    return _vote_shares(mentions, totals)


@feature("result")
def chain_votes(results: Results) -> Bag:
    """The types of the other mentions of the entity, by share of belief."""
    beliefs = _weighted_beliefs(results)
    totals = _sum_by(results.entity, beliefs, len(results))[results.entity]
    return _vote_shares(results.mentions, totals - beliefs)


@feature("result")
def link_votes(results: Results) -> Bag:
    """The types of all possible antecedents and anaphors, by the probability of each edge."""
    edges, beliefs = results.antecedents, _weighted_beliefs(results)
    edges = edges.only(edges.confidence > 0.05)
    here, there = np.append(edges.source, edges.target), np.append(edges.target, edges.source)
    weighted = beliefs[there] * np.tile(edges.confidence, 2)[:, None]
    return _vote_shares(results.mentions, _sum_by(here, weighted, len(results)))


@feature("result")
def entity(results: Results) -> Ints:
    """The entity's number; of use after `same`."""
    return results.entity


@feature("result")
def linked_to(results: Results) -> Keys:
    """The known entity that the mention is linked to."""
    known = [None] * len(results) if results.kb_id is None else results.kb_id.tolist()
    return keys(*(link or "" for link in known))


@feature("result")
def is_linked(results: Results) -> Flags:
    return np.asarray(column(results, "linked_to") != 0)


@feature("result")
def chain_size(results: Results) -> Ints:
    return buckets.size(np.bincount(results.entity)[results.entity])


@feature("result")
def chain_place(results: Results) -> Keys:
    """Whether the mention is its entity's only, first, last or a middle one."""
    rows = np.arange(len(results))
    last = rows.copy()
    last[results.entity] = rows
    code = (results.entity != rows) + 2 * (last[results.entity] != rows)
    return np.asarray(keys("only", "last", "first", "middle")[code])


@feature("result")
def chain_gender(results: Results) -> Keys:
    """The gender that most of the entity's mentions have."""
    genders = keys("unknown", "male", "female", "neuter")
    counts = (column(results, "gender")[:, None] == genders[1:]).astype(np.float64)
    totals = _sum_by(results.entity, counts, len(results))[results.entity]
    return np.asarray(genders[totals.any(axis=1) * (1 + totals.argmax(axis=1))])


@step("result", "result")
def name(results: Results) -> tuple[Results, Ints]:
    """The entity's most informative mention: its first name, else its first that is no pronoun."""
    kinds = column(results, "kind")
    rank = rank_in_group(results.entity, -(2 * among(kinds, "PROPN") + among(kinds, "NOUN")))
    best = np.zeros(len(results), np.int64)
    best[results.entity[rank == 0]] = np.flatnonzero(rank == 0)
    return results, best[results.entity]


@step("result", "result")
def sibling(results: Results) -> tuple[Results, Ints]:
    """Another mention of the same coordination or apposition."""
    mentions, tokens = results.mentions, results.mentions.tokens
    joined = among(tokens["dep"][mentions.head], "conj", "appos")
    found = np.where(joined, headed_by(mentions, tokens.head[mentions.head]), -1)
    later = np.flatnonzero(found >= 0)
    found[found[later]] = later
    return results, found


def role_keys(mentions: Mentions, properties: Ints) -> Keys:
    """The key of being each property's subject, then that of being each one's object."""
    distinct, inverse = np.unique(properties, return_inverse=True)
    names = [mentions.spans.knowledge.schema.properties[p] for p in distinct.tolist()]
    sides = (keys(*(f"{side} of {n}" for n in names))[inverse] for side in ("subject", "object"))
    return np.concatenate(list(sides))


def _relation_ends(results: Results) -> tuple[Ints, Ints, Keys]:
    """Each relation from both ends: the mention, its partner, and the role that it plays."""
    relations = results.relations
    here = np.append(relations.source, relations.target)
    order = np.argsort(here, kind="stable")
    there = np.append(relations.target, relations.source)
    return here[order], there[order], role_keys(results.mentions, relations.label)[order]


@feature("result")
def roles(results: Results) -> Bag:
    """The relations of which the mention is subject or object."""
    here, _, role = _relation_ends(results)
    return Bag(here, role)


@step("result", "result")
def partners(results: Results) -> tuple[Results, tuple[Ints, Ints]]:
    """The mentions at the other end of the mention's relations."""
    here, there, _ = _relation_ends(results)
    return results, (here, there)


@feature("result")
def best_link(results: Results) -> Ints:
    """The probability of the mention's likeliest antecedent."""
    best = np.zeros(len(results))
    np.maximum.at(best, results.antecedents.target, results.antecedents.confidence)
    return buckets.percent(best)


def _find(source: Ints, target: Ints, a: Ints, b: Ints) -> Ints:
    return np.where((a < 0) | (b < 0), -1, locate((source << 32) + target, (a << 32) + b))


def _earlier_edge(pairs: Pairs) -> tuple[Edges, Ints]:
    edges, rows = _previous(pairs.mentions).antecedents, pairs.mentions.earlier
    return edges, _find(edges.source, edges.target, rows[pairs.a], rows[pairs.b])


@feature("pair", iterative=True)
def link(pairs: Pairs) -> Keys:
    """How probable it was that the two corefer, and how many antecedents of b were more so."""
    edges, found = _earlier_edge(pairs)
    probability = np.append(edges.confidence, 0)[found]
    rank = np.minimum(rank_in_group(pairs.b, -probability), 2)
    return combine(number_keys(buckets.percent(probability)), number_keys(rank)) * (found >= 0)


@feature("pair", iterative=True)
def chain_link(pairs: Pairs) -> Ints:
    """The mean probability of b's coreference edges to the mentions of a's entity."""
    edges, found = _earlier_edge(pairs)
    chain = np.append(_previous(pairs.mentions).entity, -1)[pairs.mentions.earlier[pairs.a]]
    groups = np.unique((pairs.b << 32) + chain, return_inverse=True)[1]
    mean = np.bincount(groups, np.append(edges.confidence, 0)[found]) / np.bincount(groups)
    return np.where(found < 0, -1, buckets.percent(mean[groups]))


def _relation_between(previous: Results, a: Ints, b: Ints, via: Ints) -> Keys:
    here, there, role = _relation_ends(previous)
    via = np.append(via, -1)
    return np.append(role, np.uint64(0))[_find(via[here], via[there], via[a], via[b])]


@feature("pair", iterative=True)
def relation(pairs: Pairs) -> Keys:
    """The role that a played towards b, or "unrelated"."""
    previous, rows = _previous(pairs.mentions), pairs.mentions.earlier
    found = _relation_between(previous, rows[pairs.a], rows[pairs.b], np.arange(len(previous)))
    return np.where(found != 0, found, np.uint64(key("unrelated")))


@feature("pair", iterative=True)
def entity_relation(pairs: Pairs) -> Keys:
    """The role that a's entity played towards b's, anywhere in the document."""
    previous, rows = _previous(pairs.mentions), pairs.mentions.earlier
    return _relation_between(previous, rows[pairs.a], rows[pairs.b], previous.entity)


@feature("pair", iterative=True)
def conjunct_relation(pairs: Pairs) -> Keys:
    """The role that a, or a mention coordinated with it, played towards b or one with it."""
    previous, rows = _previous(pairs.mentions), pairs.mentions.earlier
    tokens, head = pairs.tokens, previous.mentions.head
    leader = np.where(among(tokens["dep"][head], "conj", "appos"), tokens.head[head], head)
    return _relation_between(previous, rows[pairs.a], rows[pairs.b], leader)
