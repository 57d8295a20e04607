"""Train the factors of joint inference, on the out-of-fold results of the last round."""

from functools import cache, partial

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.config import FactorSettings, FeatureSet
from iobie_py.crf import factors
from iobie_py.crf.calibration import Calibration
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.pipeline.joint.decoding import (
    JointDecisions,
    JointParameters,
    calibrated,
    marginals,
    regrouped,
    retyped,
    types_are_open,
)
from iobie_py.pipeline.joint.graph import (
    FactorRows,
    Graph,
    build_graph,
    coreference_rows,
    relation_rows,
    type_priors,
)
from iobie_py.pipeline.rounds import Round
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import View
from iobie_py.tasks.coreference.resolution import entities
from iobie_py.tasks.decision import Decision
from iobie_py.training.coreference import coreference_labels, decide_coreference
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter, Labelled
from iobie_py.training.mentions import mention_outcomes
from iobie_py.training.relations import decide_relations, relation_outcomes
from iobie_py.training.selection import best

_WORTH_LEARNING = 0.02
_LEAST = 1e-6


def fit_joint(
    starts: dict[View, Results], first_round: Round, settings: FeatureSet, fitter: CrossFitter
) -> tuple[JointParameters, dict[View, Results]]:
    """Factors for the tasks that the first round learned, and each view's results out of fold."""
    scored: dict[View, list[tuple[FactorRows, Lattice]]] = {view: [] for view in starts}

    def fit(rows: dict[View, FactorRows], settings: FactorSettings) -> Crf:
        parts = [_labelled(view, starts[view], own) for view, own in rows.items()]
        view, own = next(iter(rows.items()))
        spread = own.basis(type_priors(starts[view]).shape[1])
        trainer = partial(factors.train, spread=spread)
        crf, lattices = fitter.fit(own.task, settings, len(spread), parts, trainer)
        for view, lattice in zip(rows, lattices, strict=True):
            scored[view].append((rows[view], lattice))
        return crf

    coreference = relations = None
    exclusive = first_round.relations.exclusive
    if first_round.coreference.crfs:
        rows = {
            v: coreference_rows(start) for v, start in starts.items() if not v.mode.has_entities
        }
        coreference = fit(rows, settings.joint.coreference)
    if first_round.relations.crfs or first_round.relations.facts:
        rows = {v: relation_rows(start, v.mode, exclusive) for v, start in starts.items()}
        relations = fit(rows, settings.joint.relations)
    decisions, found = {}, {}
    for view, start in starts.items():
        graph = build_graph(start, scored[view])
        decisions[view.mode], found[view] = _decide(view, start, graph, exclusive, settings)
    return JointParameters(decisions, exclusive, coreference, relations), found


def _gold(view: View, start: Results, rows: FactorRows) -> Ints:
    if rows.task == "coreference":
        return coreference_labels(view, rows.pairs)
    right, coverage, _ = relation_outcomes(view, start, rows.edges)
    factor = np.cumsum(rows.starts) - 1
    return np.where((coverage == 1) & (np.bincount(factor, right)[factor] <= 1), right, UNKNOWN)


def _labelled(view: View, start: Results, rows: FactorRows) -> Labelled:
    annotations, pairs, gold = view.batch.annotations, rows.pairs, _gold(view, start, rows)
    beliefs = np.log(type_priors(start).clip(_LEAST))
    count, a, b = beliefs.shape[1], beliefs[pairs.a], beliefs[pairs.b]
    # A mention that gold lacks, or leaves untyped, counts with the type that it was given.
    types = np.append(annotations.type, -1)[annotations.rows_of(start.mentions)]
    types = np.where((types >= 0) & (types < count), types, beliefs.argmax(axis=1))
    observed = factors.observed(gold == 1, types[pairs.a], types[pairs.b], count)
    return Labelled(
        rows.chains,
        start.mentions.first[pairs.b],
        np.where((gold >= 0) & (rows.related >= _WORTH_LEARNING), 0, UNKNOWN),
        observed @ rows.basis(count).T > 0,
        factors.channels(rows.odds, a, b, np.zeros_like(a)),
    )


def _decide(
    view: View, start: Results, graph: Graph, exclusive: bool, settings: FeatureSet
) -> tuple[JointDecisions, Results]:
    inferred, fallback = cache(partial(marginals, graph, settings.joint)), settings.joint.fallback
    strength = best(
        settings.joint.strengths,
        lambda strength: mention_outcomes(view, retyped(view, start, inferred(strength)[0])).f1(),
    )
    types, edges = inferred(strength)
    mentions, curve = retyped(view, start, types), Calibration()
    if types_are_open(view):
        curve = mention_outcomes(view, mentions).calibration(mentions.confidence)
    mentions = calibrated(start, mentions, curve)
    entity, antecedents, coreference = start.entity, start.antecedents, Decision()
    if "coreference" in edges:
        previous = antecedents if fallback else None
        antecedents, coreference = decide_coreference(
            view, mentions, edges["coreference"], previous, settings.coreference
        )
        entity = entities(mentions, antecedents, coreference.threshold, settings.coreference)
    grouped = regrouped(view, start, mentions, types, entity, antecedents)
    fresh, previous = (
        edges.get("relations", start.scored_relations),
        start.scored_relations if fallback else None,
    )
    relations, results = decide_relations(view, grouped, fresh, previous, exclusive, settings)
    return JointDecisions(strength, curve, coreference, relations), results
