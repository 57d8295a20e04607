"""Decide which proposed spans are mentions, and give each mention a type."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, run_starts, without_clashes
from iobie_py.config import FeatureSet
from iobie_py.crf.weights import Crf
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions import rules as mention_rules

_WORTH_TYPING = 0.2


@dataclass(frozen=True)
class MentionParameters:
    """A CRF is None where it is never needed: no mode uses it, or the corpus had no types."""

    decisions: dict[Mode, Decision]
    spans: Crf | None = None
    types: Crf | None = None
    nesting: bool = True


class ScoredMentions(NamedTuple):
    mentions: Mentions
    span_beliefs: Floats  # (spans,)
    type_beliefs: Floats  # (mentions, trained classes)
    merit: Floats  # (mentions,): what the threshold applies to

    def only(self, kept: Flags) -> "ScoredMentions":
        return ScoredMentions(
            self.mentions.only(kept), self.span_beliefs, self.type_beliefs[kept], self.merit[kept]
        )


def find_mentions(
    view: View, previous: Results | None, parameters: MentionParameters, settings: FeatureSet
) -> ScoredMentions:
    decision, decode = parameters.decisions[view.mode], view.batch.decode
    if previous is not None and decision.keep_previous:
        return previous_mentions(previous)
    mentions = view.candidates(previous)
    span_beliefs, type_beliefs = mentions.confidence, None
    if parameters.spans and not view.mode.has_spans:
        span_beliefs = decode(parameters.spans, Chains.singly(mentions)).marginals[:, 1]
        mentions = worth_typing(mentions, span_beliefs, parameters.nesting)
    if parameters.types and not view.mode.has_types:
        type_beliefs = decode(parameters.types, type_chains(mentions, settings)).marginals
    scored = score_mentions(view, mentions, span_beliefs, type_beliefs, parameters.nesting)
    return accept_mentions(scored, decision)


def previous_mentions(previous: Results) -> ScoredMentions:
    mentions = replace(previous.mentions, previous=previous)
    certain = np.ones(len(mentions))
    return ScoredMentions(mentions, previous.span_beliefs, previous.type_beliefs, certain)


def compatible(candidates: Mentions, beliefs: Floats, nesting: bool) -> Flags:
    """The likely spans, less those that a likelier one crosses or, without nesting, overlaps."""
    return without_clashes(beliefs >= _WORTH_TYPING, *candidates.spans.clashes(nesting), beliefs)


def worth_typing(candidates: Mentions, beliefs: Floats, nesting: bool) -> Mentions:
    kept, votes = compatible(candidates, beliefs, nesting), candidates.spans.votes
    kept[votes.row[votes.proposes & ~votes.late]] = True
    return replace(candidates, confidence=beliefs).only(kept)


def type_chains(mentions: Mentions, settings: FeatureSet) -> Chains:
    return Chains.of(mentions, run_starts(mentions.sentence), settings.types)


def score_mentions(
    view: View, mentions: Mentions, span_beliefs: Floats, type_beliefs: Floats | None, nesting: bool
) -> ScoredMentions:
    """Type the mentions by the CRF's marginals, if any, and let the ontology's rules vote."""
    given, sureness = view.mode.has_spans, np.ones(len(mentions))
    if type_beliefs is None:
        classes = np.arange(view.batch.knowledge.trained_classes)
        type_beliefs = 1.0 * (mentions.type[:, None] == classes)
    else:
        types, sureness = type_beliefs.argmax(axis=1), type_beliefs.max(axis=1)
        mentions = replace(mentions, type=types, trained_type=types)
    if len(view.spans.votes.row):
        if not view.mode.has_types:
            mentions, type_beliefs, sureness = mention_rules.apply(
                mentions, type_beliefs, sureness, nesting=nesting, given=given
            )
            span_beliefs = span_beliefs.copy()
            span_beliefs[mentions.rows] = mentions.confidence
        mentions = mention_rules.with_individuals(mentions)
    # A doubtful type counts half, as the mention may still be right for coreference and relations.
    merit = np.ones(len(mentions)) if given else mentions.confidence * np.sqrt(sureness)
    mentions = replace(mentions, confidence=mentions.confidence * sureness)
    return ScoredMentions(mentions, span_beliefs, type_beliefs, merit)


def accept_mentions(scored: ScoredMentions, decision: Decision) -> ScoredMentions:
    scored = scored.only(scored.merit >= decision.threshold)
    mentions = scored.mentions
    calibrated = decision.calibration(mentions.confidence)
    mentions.confidence = np.where(mentions.ruled, mentions.confidence, calibrated)
    return scored
