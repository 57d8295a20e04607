"""Mentions of a kind that the model never saw, which rules add after the rounds.

Among the model's own mentions they would change its sequences and features, and so cost facts.
"""

from dataclasses import replace

import numpy as np

from iobie_py.pipeline.extension import with_relations_of, with_spans
from iobie_py.pipeline.rounds import Round
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import View
from iobie_py.tasks.coreference.clustering import cluster
from iobie_py.tasks.mentions import rules as mention_rules
from iobie_py.tasks.relations.assertion import assert_relations


def add_late_mentions(view: View, own: Results, first_round: Round) -> Results:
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
    relations = first_round.relations
    found = assert_relations(
        results, results.scored_relations, relations.decisions[view.mode], relations.exclusive
    )
    return with_relations_of((voted & mentions.ruled)[kept], results, found)
