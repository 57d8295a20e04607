"""Train one round's span and type CRFs."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Floats, locate
from iobie_py.config import FeatureSet
from iobie_py.crf.weights import Crf
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.spans import span_ids
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.detection import (
    MentionParameters,
    ScoredMentions,
    accept_mentions,
    compatible,
    previous_mentions,
    score_mentions,
    type_chains,
    worth_typing,
)
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter, Labelled
from iobie_py.training.selection import (
    WORTH_A_ROUND,
    Outcomes,
    best,
    select_threshold,
    standing_for,
)

_THRESHOLDS = [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
_WORTH_NEW_MENTIONS = 0.005  # of F1; more than usual, as dropped ones take their relations along


def fit_mentions(
    previous: dict[View, Results | None], settings: FeatureSet, fitter: CrossFitter
) -> tuple[MentionParameters, dict[View, ScoredMentions]]:
    """The parameters, and each view's mentions out of fold."""
    mentions = {view: view.candidates(results) for view, results in previous.items()}
    span_beliefs = {view: table.confidence for view, table in mentions.items()}
    [text] = (view for view in previous if view.mode is Mode.TEXT)
    spans, span_beliefs[text], nesting = _fit_spans(text, mentions[text], settings, fitter)
    mentions[text] = worth_typing(mentions[text], span_beliefs[text], nesting)
    types, type_beliefs = _fit_types(mentions, settings, fitter)
    decisions, found = {}, {}
    for view, table in mentions.items():
        fresh = score_mentions(view, table, span_beliefs[view], type_beliefs.get(view), nesting)
        decisions[view.mode], found[view] = _decide(view, fresh, previous[view])
    if all(decision.keep_previous for decision in decisions.values()):
        return MentionParameters(decisions), found
    return MentionParameters(decisions, spans, types, nesting), found


def mention_outcomes(view: View, mentions: Mentions) -> Outcomes:
    gold, coverage = view.batch.annotations, view.batch.coverage
    wanted = np.append(gold.type, -2)[gold.rows_of(mentions)]
    right = (wanted == mentions.type) | (wanted == UNKNOWN) | (mentions.type < 0) & (wanted >= 0)
    total = standing_for(coverage.tokens[gold.spans.first]).sum()
    return Outcomes(right, coverage.of_mentions(mentions), total)


def _fit_spans(
    view: View, candidates: Mentions, settings: FeatureSet, fitter: CrossFitter
) -> tuple[Crf, Floats, bool]:
    """The CRF, its belief in each span, and whether mentions nest."""
    outcomes = mention_outcomes(view, candidates)
    gold, (right, coverage, _) = view.batch.annotations, outcomes
    weight = np.append(gold.weight, 0)[gold.rows_of(candidates)] * (coverage > 0)
    part = Labelled.weighted(
        Chains.singly(candidates), candidates.first, 1 * right, np.column_stack([weight, coverage])
    )
    crf, [lattice] = fitter.fit("spans", settings.spans, 2, [part])
    beliefs = lattice.marginals[:, 1]

    def quality(nesting: bool) -> float:
        return outcomes.f1(compatible(candidates, beliefs, nesting) & (beliefs > 0.4))

    return crf, beliefs, best([False, True], quality)


def _fit_types(
    mentions: dict[View, Mentions], settings: FeatureSet, fitter: CrossFitter
) -> tuple[Crf | None, dict[View, Floats]]:
    """The CRF learns from the gold spans alone. Beliefs have shape (mentions, classes)."""
    if not (count := next(iter(mentions)).batch.knowledge.trained_classes):
        return None, {}

    def labelled(view: View, table: Mentions) -> Labelled:
        gold = view.batch.annotations
        types, weight = np.full(len(table), UNKNOWN), np.zeros(len(table))
        if view.mode.has_spans:
            types, weight = gold.type, gold.weight * (gold.type >= 0)
        ruled_out = np.repeat(weight[:, None], count, axis=1)
        spans, denied, weights = gold.rejected_spans
        rows = locate(span_ids(table.first, table.end), spans)
        typed = (rows >= 0) & (denied >= 0) & (denied < count) & (not view.mode.has_spans)
        types[rows[typed]] = (denied[typed] + 1) % count  # any other will do
        ruled_out[rows[typed], denied[typed]] = weights[typed]
        return Labelled.weighted(type_chains(table, settings), table.first, types, ruled_out)

    parts = {v: labelled(v, table) for v, table in mentions.items() if not v.mode.has_types}
    crf, lattices = fitter.fit("types", settings.types, count, list(parts.values()))
    return crf, {view: lattice.marginals for view, lattice in zip(parts, lattices, strict=True)}


def _decide(
    view: View, fresh: ScoredMentions, previous: Results | None
) -> tuple[Decision, ScoredMentions]:
    scored, decision = select_threshold(
        fresh,
        None if previous is None else previous_mentions(previous),
        _THRESHOLDS,
        lambda scored, t: mention_outcomes(view, scored.mentions).f1(scored.merit >= t),
        WORTH_A_ROUND if view.mode.has_spans else _WORTH_NEW_MENTIONS,
    )
    if decision.keep_previous:
        return decision, scored
    if not view.mode.has_types:
        curve = mention_outcomes(view, scored.mentions).calibration(
            scored.mentions.confidence, scored.merit >= decision.threshold
        )
        decision = replace(decision, calibration=curve)
    return decision, accept_mentions(scored, decision)
