"""Each relation with the word that states it and its status; and the claims beside them."""

import numpy as np

from iobie_py.arrays import Flags, Ints, locate, rank_in_group
from iobie_py.knowledge.rules.moods import ALLEGED, DENIED, PLANNED, moods, names_a_plan
from iobie_py.tables.edges import Edges, Statements, Status, triples
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations import rules
from iobie_py.tasks.relations.assertion import denied, schema_valid
from iobie_py.tasks.relations.former import is_former

_LONGEST_TITLE = 6  # tokens
_MOST_ARCS = 3  # between two arguments, for the word on top to be what relates them


def find_statements(results: Results, decision: Decision, exclusive: bool) -> Statements:
    mentions, entity = results.mentions, results.entity
    classes = entity_classes(mentions, entity)
    hits = rules.ballots(mentions, entity, classes, results.scored_relations)
    ruled = hits.predicate >= 0

    def predicates(edges: Edges) -> Ints:
        found = locate(triples(*hits.edges[:3])[ruled], triples(*edges[:3]))
        by_rule = np.append(hits.predicate[ruled], -1)[found]
        return np.where(found >= 0, by_rule, _path_predicates(mentions, edges))

    # What the rounds left out as hypothetical, from the rules and then from the model.
    doubted = hits.denied & ruled & (hits.edges.confidence > 0)
    doubted &= rules.admitted(mentions, entity, classes, hits.edges)
    by_rules = hits.edges.only(doubted)
    surest = np.minimum(mentions.confidence[by_rules.source], mentions.confidence[by_rules.target])
    scored = results.scored_relations
    likely = scored.only((scored.confidence >= decision.threshold) & decision.drop_denied)
    likely = schema_valid(results, classes, likely, exclusive)
    likely = likely.only(denied(mentions, likely) & ~rules.vetoed(mentions, entity, likely))
    verbal = np.append(among(mentions.tokens["pos"], "VERB"), False)
    likely = likely.only(verbal[_path_predicates(mentions, likely)])
    candidates = Edges.joined(
        by_rules._replace(confidence=surest),
        likely._replace(confidence=decision.calibration(likely.confidence)),
    )
    predicate = np.append(hits.predicate[doubted], predicates(likely))
    mood = _moods(mentions, candidates, predicate)

    language, book = mentions.tokens.language, mentions.spans.knowledge.rules
    holds = np.zeros(len(mood), bool)  # "is to buy", as a trigger, states its own property
    holds[: doubted.sum()] = [names_a_plan(book[r].text, language) for r in hits.rule[doubted]]
    holds &= mood == PLANNED
    holds[: doubted.sum()] |= _presupposed(mentions, by_rules, hits.predicate[doubted])
    status = np.select(
        [holds, (mood & DENIED) > 0, (mood & ALLEGED) > 0, mood == PLANNED],
        [Status.HOLDS, -1, Status.ALLEGED, Status.PLANNED],
        -1,
    )
    own = predicates(results.relations)
    edges = Edges.joined(results.relations, candidates.only(status >= 0))
    predicate = np.append(own, predicate[status >= 0])
    status = np.append(np.full(len(own), Status.HOLDS), status[status >= 0])
    former = is_former(mentions, edges, predicate, ~np.isin(predicate, hits.predicate[ruled]))
    status[former & (status == Status.HOLDS)] = Status.FORMER
    every = Statements(edges, predicate, status)
    return every.only(_first_in_sentence(results, every) | (np.arange(len(status)) < len(own)))


def _presupposed(mentions: Mentions, edges: Edges, predicate: Ints) -> Flags:
    """What a title says stands whatever its clause does: "Acme chairman Bob will not comment"."""
    tokens, names = mentions.tokens, mentions.first[np.array([edges.source, edges.target])]
    apposed = tokens.tree.has_role("appos", "list")
    heads = mentions.head[np.array([edges.source, edges.target])]
    title = (names == predicate + 1) | apposed[heads] & (tokens.head[heads] == predicate)
    title = title.any(axis=0) | apposed[predicate]
    # An adjective such as "alleged" gives the title a mood of its own.
    words = tokens.lang.modality
    adjectives = *words.denied.adjectives, *words.alleged.adjectives, *words.planned.adjectives
    before = np.maximum(
        predicate[:, None] - np.arange(1, _LONGEST_TITLE), tokens.sentence_start[predicate, None]
    )
    qualified = among(tokens["lower"][before], *adjectives).any(axis=1)
    return np.asarray(title & ~qualified & among(tokens["pos"][predicate], "NOUN", "PROPN"))


def _moods(mentions: Mentions, edges: Edges, predicate: Ints) -> Ints:
    """An edge without a predicate, as between two sentences, claims nothing."""
    if not len(predicate):
        return predicate
    mood = moods(mentions.tokens)
    around = mood[mentions.head[edges.source]] | mood[mentions.head[edges.target]]
    return np.where(predicate < 0, DENIED, mood[predicate] | around)


def _path_predicates(mentions: Mentions, edges: Edges) -> Ints:
    """The highest word on the dependency path that is neither argument, or -1."""
    pairs, tokens = Pairs.between(mentions, edges.source, edges.target), mentions.tokens
    top, pair, token, _ = pairs.path
    near = np.flatnonzero((top >= 0) & (np.bincount(pair, minlength=len(pairs)) <= _MOST_ARCS))
    rows, words = np.append(near, pair), np.append(top[near], token)
    inner = np.isin(rows, near) & among(tokens["pos"][words], "VERB", "NOUN", "PROPN", "ADJ")
    for end in pairs.a, pairs.b:
        inner &= (words < mentions.first[end][rows]) | (words >= mentions.end[end][rows])
    rows, words = rows[inner], words[inner]
    found, highest = np.full(len(pairs), -1), rank_in_group(rows, tokens.depth[words]) == 0
    found[rows[highest]] = words[highest]
    return found


def _first_in_sentence(results: Results, statements: Statements) -> Flags:
    """A sentence states a fact once, whichever mentions it uses."""
    source, target, label, _ = statements.edges
    sentence = results.mentions.sentence[np.maximum(source, target)]
    facts = np.column_stack([results.entity[source], results.entity[target], label, sentence])
    first = np.zeros(len(facts), bool)
    first[np.unique(facts, axis=0, return_index=True)[1]] = True
    return first
