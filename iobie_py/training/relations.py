"""Train one round's relations: between mentions, between entities, or both, as gold has them."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, join, locate
from iobie_py.config import FeatureSet, PairSettings
from iobie_py.crf import logistic
from iobie_py.crf.weights import Crf
from iobie_py.tables.edges import Edges, triples
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import EntityPairs, Pairs
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.assertion import (
    RelationParameters,
    assert_relations,
    denied,
    previous_relations,
    schema_valid,
)
from iobie_py.tasks.relations.facts import (
    FactParameters,
    entity_pairs,
    fact_edges,
    gated,
    previous_odds,
)
from iobie_py.tasks.relations.within_sentences import relation_edges, sentence_pairs
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter, Labelled
from iobie_py.training.selection import (
    Outcomes,
    best,
    pair_thresholds,
    select_threshold,
    standing_for,
)
from iobie_py.training.skip_mention import PairLabels, fit_pairs

_COST_OF_CAUTION = 0.003  # of F1 out of fold, up to which denied statements are left out
_TEACHING_MODES = Mode.TEXT, Mode.ENTITIES


def fit_relations(
    grouped: dict[View, Results], settings: FeatureSet, fitter: CrossFitter
) -> tuple[RelationParameters, dict[View, Results]]:
    """The parameters, and each view's results out of fold."""
    documents = next(iter(grouped)).batch.documents
    levels = {bool(r.mentions) for document in documents for r in document.relations}
    crfs, stated = _fit_pairs(grouped, settings.relations, fitter) if True in levels else ([], {})
    facts, pooled = _fit_facts(grouped, settings, fitter) if False in levels else (None, {})
    decisions, found, exclusive = {}, {}, levels == {True}
    for view, results in grouped.items():
        fresh = Edges.joined(stated.get(view, Edges.none()), pooled.get(view, Edges.none()))
        mentions = results.mentions
        previous = None if mentions.previous is None else previous_relations(mentions)
        decisions[view.mode], found[view] = decide_relations(
            view, results, fresh, previous, exclusive, settings
        )
    if all(decision.keep_previous for decision in decisions.values()):
        return RelationParameters(decisions, exclusive), found
    return RelationParameters(decisions, exclusive, crfs, facts), found


def decide_relations(
    view: View,
    grouped: Results,
    fresh: Edges,
    previous: Edges | None,
    exclusive: bool,
    settings: FeatureSet,
) -> tuple[Decision, Results]:
    classes = entity_classes(grouped.mentions, grouped.entity)

    def above(edges: Edges, threshold: float) -> Edges:
        return schema_valid(grouped, classes, edges.only(edges.confidence >= threshold), exclusive)

    scored, decision = select_threshold(
        fresh,
        previous,
        [settings.certainty] if settings.certainty else pair_thresholds(settings.relations),
        lambda edges, threshold: relation_outcomes(view, grouped, above(edges, threshold)).f1(),
    )
    edges = above(scored, decision.threshold)
    outcomes, stated = relation_outcomes(view, grouped, edges), ~denied(grouped.mentions, edges)
    drop = best(
        [True] if settings.certainty else [False, True],
        lambda drop: outcomes.f1(stated | (not drop)) + _COST_OF_CAUTION * drop,
    )
    curve = outcomes.calibration(edges.confidence, stated | (not drop))
    decision = replace(decision, drop_denied=drop, calibration=curve)
    return decision, assert_relations(grouped, scored, decision, exclusive)


def relation_outcomes(view: View, grouped: Results, edges: Edges) -> Outcomes:
    gold, mentions = view.batch.annotations, grouped.mentions
    by_mention = gold.states_relations

    def among(rows: Ints, wanted: Edges) -> Flags:
        found = triples(rows[edges.source], rows[edges.target], edges.label)
        return np.isin(found, triples(*wanted[:3]))

    def covered(mentions: Mentions, entities: Ints, edges: Edges) -> Floats:
        if not view.batch.coverage.is_weighted:
            return gold.has("relations")[mentions.document[edges.source]].astype(np.float64)
        table = view.batch.coverage.of_relations(mentions, edges.source, edges.target, entities)
        return table[np.arange(len(table)), edges.label]

    entities = gold.counterparts(mentions, grouped.entity)
    right = np.where(
        by_mention[mentions.document[edges.source]],
        among(gold.rows_of(mentions), gold.relations),
        among(entities, gold.facts),
    )
    wanted = covered(Mentions.untyped(gold.spans, None), gold.entity, gold.as_annotated)
    return Outcomes(right, covered(mentions, entities, edges), standing_for(wanted).sum())


def _fit_pairs(
    grouped: dict[View, Results], settings: PairSettings, fitter: CrossFitter
) -> tuple[list[Crf], dict[View, Edges]]:
    pairs = {view: sentence_pairs(results.mentions, settings) for view, results in grouped.items()}
    gold = {view: pair_labels(view, own) for view, own in pairs.items()}
    label_count = 2 * next(iter(grouped)).batch.knowledge.trained_properties + 1
    crfs, lattices = fit_pairs("relations", gold, label_count, settings, fitter)
    return crfs, {view: relation_edges(pairs[view], lattices[view], settings) for view in pairs}


def pair_labels(view: View, pairs: Pairs) -> PairLabels:
    gold, coverage, mentions = view.batch.annotations, view.batch.coverage, pairs.mentions
    subject, object_, label, weight = gold.relations
    rows = gold.rows_of(mentions)
    stated = np.append((subject << 32) + object_, (object_ << 32) + subject)
    found = locate(stated, (rows[pairs.a] << 32) | rows[pairs.b])
    labels = np.concatenate([2 * label + 1, 2 * label + 2, [0]])[found]
    known = gold.states_relations[mentions.document[pairs.a]] & (view.mode in _TEACHING_MODES)
    if not coverage.is_weighted:
        return PairLabels(pairs, np.where(known, labels, UNKNOWN))
    entities = gold.entities_of(mentions)
    ruled_out = np.zeros((len(pairs), 2 * view.batch.knowledge.trained_properties + 1))
    ruled_out[:, 1::2] = coverage.of_relations(mentions, pairs.a, pairs.b, entities)
    ruled_out[:, 2::2] = coverage.of_relations(mentions, pairs.b, pairs.a, entities)
    ruled_out[found >= 0] = np.tile(weight, 2)[found[found >= 0], None]
    return PairLabels(pairs, labels, ruled_out * known[:, None])


def _fit_facts(
    grouped: dict[View, Results], settings: FeatureSet, fitter: CrossFitter
) -> tuple[FactParameters, dict[View, Edges]]:
    pairs = {view: entity_pairs(found, settings.facts.distance) for view, found in grouped.items()}
    parts = [
        _labelled(view, own, view.mode in _TEACHING_MODES, any_label=True)
        for view, own in pairs.items()
    ]
    gate, lattices = fitter.fit("gate", settings.gate, 1, parts, logistic.train)
    pairs = {v: gated(pairs[v], own, settings.gate) for v, own in zip(pairs, lattices, strict=True)}
    # The costly first labels come from gold entities alone; their corrections are cheap.
    modes = _TEACHING_MODES if fitter.iterative else (Mode.ENTITIES,)
    offsets = {view: previous_odds(own) for view, own in pairs.items()}
    parts = [
        _labelled(view, own, view.mode in modes)._replace(offset=offsets[view])
        for view, own in pairs.items()
    ]
    count = next(iter(grouped)).batch.knowledge.trained_properties
    labels, lattices = fitter.fit("facts", settings.facts, count, parts, logistic.train)
    return FactParameters(gate, labels), {
        view: fact_edges(pairs[view], lattice, offsets[view])
        for view, lattice in zip(pairs, lattices, strict=True)
    }


def _labelled(
    view: View, pairs: EntityPairs, teaches: bool, *, any_label: bool = False
) -> Labelled:
    gold, coverage, mentions = view.batch.annotations, view.batch.coverage, pairs.grouped.mentions
    entities = gold.counterparts(mentions, pairs.grouped.entity)
    rows, facts = join(
        (entities[pairs.subject] << 32) | entities[pairs.object],
        (gold.facts.source << 32) | gold.facts.target,
    )
    count = 1 if any_label else view.batch.knowledge.trained_properties
    cells = rows, gold.facts.label[facts] * (not any_label)
    targets = np.zeros((len(pairs), count), bool)
    targets[cells] = True
    known, ruled_out = gold.has("relations")[mentions.document[pairs.subject]] & teaches, None
    if coverage.is_weighted:
        ruled_out = coverage.of_relations(mentions, *pairs.nearest_ends, entities)
        ruled_out = ruled_out.mean(axis=1, keepdims=True) if any_label else ruled_out
        ruled_out[cells] = gold.facts.confidence[facts]
        known &= ruled_out.any(axis=1)
    labels, anchor = np.where(known, 0, UNKNOWN), mentions.first[pairs.subject]
    return Labelled(Chains.singly(pairs), anchor, labels, targets, ruled_out=ruled_out)
