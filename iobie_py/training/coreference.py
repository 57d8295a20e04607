"""Train one round's coreference."""

import numpy as np

from iobie_py.arrays import Flags, Ints, Keys, locate
from iobie_py.config import CoreferenceSettings
from iobie_py.crf.weights import Crf
from iobie_py.evaluation import conll_f1
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.coreference.resolution import (
    CoreferenceParameters,
    antecedent_edges,
    candidate_pairs,
    entities,
    previous_antecedents,
    sieved,
)
from iobie_py.tasks.decision import Decision
from iobie_py.templates.paths import column
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter
from iobie_py.training.selection import pair_thresholds, select_threshold
from iobie_py.training.skip_mention import PairLabels, fit_pairs

_SIEVE_RATE = 0.02
# F1 that a lower threshold must earn, per unit. A wrong link spreads to every fact of the entity,
# so noise on a small corpus must not buy unlikely ones.
_CAUTION = 0.01


def fit_coreference(
    mentions: dict[View, Mentions], settings: CoreferenceSettings, fitter: CrossFitter
) -> tuple[CoreferenceParameters, dict[View, tuple[Ints, Edges]]]:
    """The parameters, and each view's entities and scored pairs out of fold."""
    open_views = {view: table for view, table in mentions.items() if not view.mode.has_entities}
    crfs, sieves, scored = _fit_pairs(open_views, settings, fitter)
    decisions, found = {}, {}
    for view, table in mentions.items():
        if view in scored:
            previous = None if table.previous is None else previous_antecedents(table)
            edges, decision = decide_coreference(view, table, scored[view], previous, settings)
        else:
            edges, decision = Edges.none(), Decision(keep_previous=table.previous is not None)
        entity = (
            view.batch.annotations.entity
            if view.mode.has_entities
            else entities(table, edges, decision.threshold, settings)
        )
        decisions[view.mode], found[view] = decision, (entity, edges)
    if all(decision.keep_previous for decision in decisions.values()):
        return CoreferenceParameters(decisions), found
    return CoreferenceParameters(decisions, crfs, sieves), found


def _fit_pairs(
    mentions: dict[View, Mentions], settings: CoreferenceSettings, fitter: CrossFitter
) -> tuple[list[Crf], dict[Mode, Keys], dict[View, Edges]]:
    if not next(iter(mentions)).batch.annotations.has("coreference").any():
        return [], {}, {}
    sieves, gold = {}, {}
    for view, table in mentions.items():
        pairs = candidate_pairs(table, settings)
        if settings.sieve:
            sieves[view.mode] = _unlikely(
                column(pairs, settings.sieve), coreference_labels(view, pairs)
            )
            pairs = sieved(pairs, settings.sieve, sieves[view.mode])
        labels = coreference_labels(view, pairs)
        gold[view] = PairLabels(pairs, np.where(view.mode.has_types, UNKNOWN, labels))
    crfs, lattices = fit_pairs("coreference", gold, 2, settings, fitter)
    return crfs, sieves, {v: antecedent_edges(gold[v].pairs, lattices[v], settings) for v in gold}


def _unlikely(cells: Keys, labels: Ints) -> Keys:
    distinct, inverse = np.unique(cells[labels >= 0], return_inverse=True)
    rate = (np.bincount(inverse, labels[labels >= 0]) + 1) / (np.bincount(inverse) + 1)
    return np.union1d(np.zeros(1, np.uint64), distinct[rate < _SIEVE_RATE])


def decide_coreference(
    view: View,
    mentions: Mentions,
    fresh: Edges,
    previous: Edges | None,
    settings: CoreferenceSettings,
) -> tuple[Edges, Decision]:
    def quality(edges: Edges, threshold: float) -> float:
        found = _quality(view, mentions, entities(mentions, edges, threshold, settings))
        return found + _CAUTION * threshold

    return select_threshold(fresh, previous, pair_thresholds(settings), quality)


def coreference_labels(view: View, pairs: Pairs) -> Ints:
    """For each pair, 1 if it corefers, 0 if not, or UNKNOWN."""
    entity = view.batch.annotations.entities_of(pairs.mentions)
    linked = (entity[pairs.a] == entity[pairs.b]) & (entity[pairs.a] >= 0)
    judged = _judged(view, pairs.mentions)
    return np.where(judged[pairs.a] & judged[pairs.b], linked, UNKNOWN)


def _annotated(view: View) -> Flags:
    """The documents whose chains can judge those of this view's mentions."""
    gold = view.batch.annotations
    return gold.has("coreference") & (gold.has("mentions") | view.mode.has_spans)


def _judged(view: View, mentions: Mentions) -> Flags:
    """The mentions that gold has, or that it surely would have if they were any."""
    known = view.batch.annotations.rows_of(mentions) >= 0
    known |= view.batch.coverage.of_mentions(mentions) == 1
    return np.asarray(known & _annotated(view)[mentions.document])


def _quality(view: View, mentions: Mentions, entity: Ints) -> float:
    gold, annotated = view.batch.annotations, _annotated(view)
    rows = gold.rows_of(mentions)
    spurious = entity[(rows < 0) & _judged(view, mentions)]
    response = np.append(entity, -1)[locate(rows, np.arange(len(gold.spans)))]
    scored = annotated[gold.spans.document]
    key = np.append(gold.entity[scored], np.full(len(spurious), -1))
    return conll_f1(key, np.append(response[scored], spurious))
