"""Decide types, coreference and relations together, from the beliefs of a round."""

from dataclasses import dataclass, replace

import numpy as np

from iobie_py.arrays import Floats, Ints
from iobie_py.config import FeatureSet, JointSettings
from iobie_py.crf.calibration import Calibration
from iobie_py.crf.weights import Crf
from iobie_py.pipeline.joint.graph import (
    Graph,
    Task,
    build_graph,
    coreference_rows,
    pinned,
    relation_rows,
)
from iobie_py.pipeline.joint.propagation import propagate
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.coreference.resolution import entities
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.relations.assertion import assert_relations


@dataclass(frozen=True)
class JointDecisions:
    """For one mode, as chosen out of fold."""

    strength: float  # the exponent of the messages to types
    mentions: Calibration
    coreference: Decision
    relations: Decision


@dataclass(frozen=True)
class JointParameters:
    """The factors of a task are None where the corpus did not teach it."""

    decisions: dict[Mode, JointDecisions]
    exclusive: bool  # a pair of mentions holds one relation at most
    coreference: Crf | None = None
    relations: Crf | None = None


def infer_jointly(
    view: View, start: Results, parameters: JointParameters, settings: FeatureSet
) -> Results:
    decisions = parameters.decisions[view.mode]
    graph = factor_graph(view, start, parameters)
    types, edges = marginals(graph, settings.joint, decisions.strength)
    mentions = calibrated(start, retyped(view, start, types), decisions.mentions)
    entity, antecedents = start.entity, start.antecedents
    if "coreference" in edges:
        if not decisions.coreference.keep_previous:
            antecedents = edges["coreference"]
        threshold = decisions.coreference.threshold
        entity = entities(mentions, antecedents, threshold, settings.coreference)
    grouped = regrouped(view, start, mentions, types, entity, antecedents)
    scored = start.scored_relations
    if not decisions.relations.keep_previous:
        scored = edges.get("relations", scored)
    return assert_relations(grouped, scored, decisions.relations, parameters.exclusive)


def factor_graph(view: View, start: Results, parameters: JointParameters) -> Graph:
    scored = []
    if parameters.coreference and not view.mode.has_entities:
        rows = coreference_rows(start)
        scored.append((rows, view.batch.decode(parameters.coreference, rows.chains)))
    if parameters.relations:
        rows = relation_rows(start, view.mode, parameters.exclusive)
        scored.append((rows, view.batch.decode(parameters.relations, rows.chains)))
    return build_graph(start, scored)


def marginals(
    graph: Graph, settings: JointSettings, strength: float
) -> tuple[Floats, dict[Task, Edges]]:
    """Of each mention's types, and of each task's candidates."""
    coupled = [task for task in graph.factors if task in settings.coupled]
    apart = [task for task in graph.factors if task not in coupled]
    families = [graph.factors[task] for task in coupled]
    types, chances = propagate(
        graph.priors, families, settings.iterations, settings.threshold, strength
    )
    if apart:
        tagged = np.eye(types.shape[1])[graph.priors.argmax(axis=1)]
        chances += propagate(tagged, [graph.factors[task] for task in apart], 0, 1)[1]
    return types, {
        task: graph.candidates[task]._replace(confidence=chance)
        for task, chance in zip(coupled + apart, chances, strict=True)
    }


def types_are_open(view: View) -> bool:
    return not view.mode.has_types and view.batch.knowledge.trained_classes > 0


def retyped(view: View, start: Results, beliefs: Floats) -> Mentions:
    mentions = replace(start.mentions, previous=start)
    if not types_are_open(view):
        return mentions
    kept, best = pinned(start), beliefs.argmax(axis=1)
    joint = start.span_beliefs[mentions.rows] * beliefs.max(axis=1)
    return replace(
        mentions,
        type=np.where(kept, mentions.type, best),
        trained_type=np.where(kept, mentions.trained_type, best),
        confidence=np.where(kept, mentions.confidence, joint),
    )


def calibrated(start: Results, mentions: Mentions, calibration: Calibration) -> Mentions:
    raw = mentions.confidence
    return replace(mentions, confidence=np.where(pinned(start), raw, calibration(raw)))


def regrouped(
    view: View, start: Results, mentions: Mentions, types: Floats, entity: Ints, antecedents: Edges
) -> Results:
    types = types[:, : start.type_beliefs.shape[1]]
    return view.link(Results(mentions, entity, start.span_beliefs, types, antecedents))
