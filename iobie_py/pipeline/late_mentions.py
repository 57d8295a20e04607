"""Terms and values of a kind that the model never saw, which are added after the rounds.

Among the model's own mentions they would change its sequences and features, and so cost facts.
"""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Flags, locate, ranges
from iobie_py.knowledge.literals import values_in
from iobie_py.knowledge.value_classes import DATATYPES, ValueHits
from iobie_py.pipeline.extension import with_relations_of, with_spans
from iobie_py.pipeline.rounds import Round
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Results
from iobie_py.tables.spans import span_ids
from iobie_py.tasks.batch import View
from iobie_py.tasks.coreference.clustering import cluster
from iobie_py.tasks.mentions import rules as mention_rules
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.assertion import assert_relations
from iobie_py.tasks.relations.rules import template_qualifiers


def add_late_mentions(view: View, own: Results, first_round: Round) -> Results:
    results = _with_values(view, _with_terms(view, own, first_round), first_round)
    return results if view.mode.has_entities else _with_dates_apart(results)


def _with_terms(view: View, own: Results, first_round: Round) -> Results:
    votes = view.spans.votes
    if not votes.late.any():
        return own
    results, added = with_spans(own, votes.row[votes.late & votes.proposes])
    before, nesting = results.mentions, first_round.mentions.nesting
    mentions, beliefs, sureness = mention_rules.apply(
        before, results.type_beliefs, np.ones(len(before)), nesting=nesting, given=False, late=True
    )
    voted = np.isin(mentions.rows, votes.row[votes.late])
    threshold = first_round.mentions.decisions[view.mode].threshold
    kept = np.where(
        added, mentions.ruled & (mentions.confidence >= threshold), mentions.confidence > 0
    )
    # A mention that lost to one of these stays beside it if it states a fact.
    displaced = ~kept & np.isin(np.arange(len(kept)), results.relations[:2])
    confidence = np.where(displaced, before.confidence, mentions.confidence * sureness)
    mentions = mention_rules.with_individuals(replace(mentions, confidence=confidence), late=True)
    same = cluster(mentions, Edges.none(), one_antecedent=True)
    entity = np.where(added, results.entity[same], results.entity)
    kept |= displaced
    results = view.link(
        replace(results, mentions=mentions, entity=entity, type_beliefs=beliefs).only(kept)
    )
    return _related(view, results, (voted & mentions.ruled)[kept], first_round)


def _with_values(view: View, own: Results, first_round: Round) -> Results:
    """Amounts and dates. Each is an entity of its own, as equal words need not be one value."""
    hits, knowledge = view.batch.rules.late_values, view.batch.knowledge
    if view.mode.has_spans or not len(hits):
        return own
    rows = locate(view.spans.ids, span_ids(hits.first, hits.end))
    wanted, replaced = _against_mentions(own, hits)
    rows, classes = rows[wanted], hits.classes[wanted]
    # A trigger's literal on the same words keeps its facts, and only gains a class.
    literal = own.mentions.type == knowledge.schema.literal_class
    literal &= (own.mentions.type >= 0) & np.isin(own.mentions.rows, rows)
    kept = own.only(~replaced | literal)
    results, _ = with_spans(kept, rows)
    mentions = results.mentions
    places = locate(mentions.rows, rows)
    mentions.type[places], mentions.confidence[places], mentions.ruled[places] = classes, 1, True
    mentions.trained_type[places] = knowledge.trained_ancestors[classes]
    results.entity[places] = places
    if kept.kb_id is not None:
        results.kb_id = np.full(len(results), None)
        results.kb_id[locate(mentions.rows, kept.mentions.rows)] = kept.kb_id
    # Triggers are costly, and those of datatype properties have had their values in the rounds.
    if not knowledge.relates(np.unique(classes)):
        return results
    return _related(view, results, np.isin(mentions.rows, rows), first_round)


def _against_mentions(own: Results, hits: ValueHits) -> tuple[Flags, Flags]:
    """Which values become mentions, and which of the mentions that they overlap give way."""
    mentions, classes = own.mentions, own.mentions.spans.knowledge.value_classes
    row, value = ranges(
        np.searchsorted(hits.end, mentions.first, "right"),
        np.searchsorted(hits.first, mentions.end),
    )
    before, after = hits.first[value] - mentions.first[row], mentions.end[row] - hits.end[value]
    inside, same = (before <= 0) & (after <= 0), (before == 0) & (after == 0)
    around = (before >= 0) & (after >= 0) & ~same
    kind, votes = mentions.type[row], mentions.spans.votes
    patterned = np.isin(mentions.rows[row], votes.row[votes.kind == mention_rules.PATTERN])
    named = np.isin(mentions.rows[row], votes.row[votes.kind == mention_rules.NAME])
    in_fact = np.isin(row, own.relations[:2])
    is_date = hits.classes[value] == classes.ids.get("date", -2)
    date_mention = kind == classes.ids.get("date", -2)
    alike = classes.schema.is_subclass(kind, hits.classes[value])
    # One of the value's own class gives way only if it is a part of it, or a whole range.
    improved = ~in_fact & ((inside & ~same) | (np.bincount(row, minlength=1)[row] > 1))
    # "US" in "US$5m" and the year in "$1200" are wrong; "2012" in "Euro 2012" is a name's.
    wrong = np.where(is_date, inside & ~in_fact, inside | date_mention | ~(around | in_fact))
    wrong &= classes.replaceable[kind] | (named & inside & ~same)
    wrong &= ~(date_mention & around & (hits.classes[value] == classes.ids.get("quantity", -2)))
    wrong |= (kind == classes.schema.literal_class) & same
    yields = np.where(alike, improved, wrong) & ~patterned
    wanted = np.bincount(value, ~yields, len(hits)) == 0
    return wanted, np.bincount(row, yields & (wanted[value] | inside & ~alike), len(mentions)) > 0


def _with_dates_apart(results: Results) -> Results:
    """An entity has one value, so "2006" and "29 September 2006" do not corefer."""
    mentions, tokens = results.mentions, results.mentions.tokens
    dates = mentions.type == mentions.spans.knowledge.value_classes.ids.get("date", -2)
    rows = np.flatnonzero(dates & (np.bincount(results.entity, minlength=1)[results.entity] > 1))
    entity, leaders, seen = results.entity.copy(), dict[tuple[object, ...], int](), set[int]()
    for row in rows.tolist():
        start, end = mentions.spans.characters[mentions.rows[row]].tolist()
        text, own = tokens.texts[mentions.document[row]], int(entity[row])
        found = values_in(text, DATATYPES["date"], (start, end), language=tokens.language)
        if stated := [value.value for value in found if value.value]:
            entity[row] = leaders.setdefault((own, *stated), row if own in seen else own)
            seen.add(own)
    return replace(results, entity=entity) if (entity != results.entity).any() else results


def _related(view: View, results: Results, added: Flags, first_round: Round) -> Results:
    relations = first_round.relations
    found = assert_relations(
        results, results.scored_relations, relations.decisions[view.mode], relations.exclusive
    )
    # A template may have waited for one of the added mentions to fill a further slot.
    mentions, entity = results.mentions, results.entity
    slots = template_qualifiers(mentions, entity, entity_classes(mentions, entity))
    added = added | np.isin(np.arange(len(added)), slots.relations.source[added[slots.value]])
    return with_relations_of(added, results, found)
