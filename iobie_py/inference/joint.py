"""Joint inference: decide types, links and relations together, from a round's beliefs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from iobie_py.arrays import Floats
from iobie_py.inference.graph import Graph, build_graphs, pinned
from iobie_py.inference.propagation import propagate
from iobie_py.tasks.assertion import assert_relations
from iobie_py.tasks.coreference import group
from iobie_py.tasks.entities import mention_marks
from iobie_py.tasks.learning import Learner, View
from iobie_py.tasks.settings import FeatureSet, JointSettings
from iobie_py.templates.tables import Links, Mentions, Results


def infer_jointly(views: Sequence[View], learner: Learner, settings: FeatureSet) -> list[Results]:
    """Each view's results, starting from those of its last round."""
    graphs = build_graphs(views, learner, settings.joint)
    return [
        _decide(view, graph, learner, settings) for view, graph in zip(views, graphs, strict=True)
    ]


def marginals(
    graph: Graph, settings: JointSettings, strength: float
) -> tuple[Floats, dict[str, Links]]:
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


def _decide(view: View, graph: Graph, learner: Learner, settings: FeatureSet) -> Results:
    start = view.previous
    assert start is not None
    view = replace(view, previous=start if settings.joint.fallback else None, stage="joint.")
    inferred = cache(partial(marginals, graph, settings.joint))

    def quality(strength: float) -> float:
        marks = mention_marks(view, _retyped(view, start, inferred(strength)[0]))
        return marks.f1(np.ones(len(start), bool))

    types, found = inferred(
        learner.choose(view.setting("strength"), settings.joint.strengths, quality)
    )
    mentions = _retyped(view, start, types)
    if _types_are_open(view, start):
        marks = partial(mention_marks, view, mentions)
        calibrated = learner.calibrate(view.setting("mentions"), mentions.confidence, marks)
        mentions.confidence = np.where(pinned(start), start.mentions.confidence, calibrated)
    entity, links = start.entity, start.antecedents
    if "coreference" in found:
        entity, links = group(view, mentions, found["coreference"], learner, settings.coreference)
    types = types[:, : start.type_beliefs.shape[1]]
    grouped = view.linked(Results(mentions, entity, start.span_beliefs, types, links))
    fresh = found.get("relations", start.weighed)
    grouped.relations, grouped.weighed = assert_relations(
        view, grouped.mentions, grouped.entity, fresh, learner, settings
    )
    return grouped


def _types_are_open(view: View, start: Results) -> bool:
    return view.given in (None, "boundaries") and start.type_beliefs.shape[1] > 0


def _retyped(view: View, start: Results, beliefs: Floats) -> Mentions:
    mentions = replace(start.mentions, previous=start, cache={})
    kept, best = pinned(start), beliefs.argmax(axis=1)
    if not _types_are_open(view, start):
        return mentions
    return replace(
        mentions,
        type=np.where(kept, mentions.type, best),
        likeness=np.where(kept, mentions.likeness, best),
        confidence=start.span_beliefs[mentions.rows] * beliefs.max(axis=1),
    )
