"""Facts between entities, from the evidence of all their nearby mentions, across sentences.

Skip-mention pairs up to a distance are pooled by the entities that they join, so the work is
linear in a document's length. A cheap gate turns most directed pairs away; the rest get any
number of labels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, join, run_starts
from iobie_py.crf import logistic
from iobie_py.tasks import skip_mention
from iobie_py.tasks.entities import entity_classes
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.settings import FactSettings, FeatureSet, GateSettings
from iobie_py.templates.tables import EntityPairs, Links, Results

_WORTH_WEIGHING = 0.005
_FAR = 1023  # tokens; the gap between two mentions is packed into ten bits


def weigh_facts(
    views: Sequence[View], grouped: Sequence[Results], learner: Learner, settings: FeatureSet
) -> list[Links]:
    """For each view, every fact that is at all likely, between its nearest mentions."""
    tables = {
        view: candidates(results, settings.facts.distance)
        for view, results in zip(views, grouped, strict=True)
        if learner.knows("facts") and not learner.keeps(view.setting("relations"))
    }
    for view, beliefs in _beliefs("facts.gate", tables, learner, settings.gate).items():
        gated = replace(tables[view], gate=beliefs[:, 0])
        tables[view] = gated.only(beliefs[:, 0] >= settings.gate.threshold)
    found = {}
    for view, beliefs in _beliefs("facts", tables, learner, settings.facts).items():
        rows, label = np.nonzero(beliefs >= _WORTH_WEIGHING)
        subject, object_ = tables[view].nearest_ends
        found[view] = Links(subject[rows], object_[rows], label, beliefs[rows, label])
    return [found.get(view, Links.none()) for view in views]


def candidates(grouped: Results, distance: int) -> EntityPairs:
    mentions, entity = grouped.mentions, grouped.entity
    pairs = skip_mention.skip_pairs(mentions, np.arange(len(mentions)), mentions.document, distance)
    pairs = pairs.only(entity[pairs.a] != entity[pairs.b])
    low = np.minimum(entity[pairs.a], entity[pairs.b])
    high = entity[pairs.a] + entity[pairs.b] - low
    apart = mentions.sentence[pairs.a] != mentions.sentence[pairs.b]
    gap = np.clip(mentions.first[pairs.b] - mentions.end[pairs.a], 0, _FAR)
    order = np.lexsort((pairs.b, pairs.a, (low * len(mentions) + high << 11) + (apart << 10) + gap))
    low, high = low[order], high[order]
    start = np.flatnonzero(run_starts(low) | run_starts(high))
    shared = np.add.reduceat(~apart[order], start, dtype=np.int64) if len(start) else start
    both = EntityPairs(
        grouped,
        np.append(low[start], high[start]),
        np.append(high[start], low[start]),
        pairs.only(order),
        np.tile(start, 2),
        np.tile(shared, 2),
        np.ones(2 * len(start)),
    )
    return both.only(_relatable(grouped, both.subject, both.object))


def _relatable(grouped: Results, subjects: Ints, objects: Ints) -> Flags:
    knowledge = grouped.mentions.spans.knowledge
    classes, kind = np.unique(entity_classes(grouped.mentions, grouped.entity), return_inverse=True)
    properties = np.arange(knowledge.trained_properties)[:, None, None]
    admitted = knowledge.schema.admits(properties, classes[:, None], classes).sum(axis=0) > 0
    return np.asarray(admitted[kind[subjects], kind[objects]])


def _beliefs(
    name: str,
    tables: dict[View, EntityPairs],
    learner: Learner,
    settings: GateSettings | FactSettings,
) -> dict[View, Floats]:
    problems = []
    for view, pairs in tables.items():
        mentions, any_label = pairs.grouped.mentions, isinstance(settings, GateSettings)
        count = 1 if any_label else mentions.spans.knowledge.trained_properties
        alone, anchor = np.ones(len(pairs), bool), mentions.first[pairs.subject]
        problem = Problem(name, settings, pairs, alone, count, anchor, None, trainer=logistic.train)
        if view.previous is not None and not any_label:
            problem.offset = _earlier_scores(pairs, view.previous, count)
        if view.training:
            gold = view.gold
            known = gold.has("relations")[mentions.document[pairs.subject]]
            # The costly first labels come from gold entities alone; the rest is cheap.
            from_found = any_label or view.previous is not None
            teaches = view.teaches("entities") or (from_found and view.teaches(None))
            problem.gold = np.where(known & teaches, 0, UNKNOWN)
            same = gold.counterparts(mentions, pairs.grouped.entity)
            rows, facts = join(
                (same[pairs.subject] << 32) | same[pairs.object],
                (gold.facts.source << 32) | gold.facts.target,
            )
            problem.targets = np.zeros((len(pairs), count), bool)
            problem.targets[rows, gold.facts.label[facts] * (not any_label)] = True
        problems.append(problem)
    return {
        view: 1 / (1 + np.exp(-lattice.scores - (0 if posed.offset is None else posed.offset)))
        for view, posed, lattice in zip(tables, problems, learner.lattices(problems), strict=True)
    }


def _earlier_scores(pairs: EntityPairs, previous: Results, count: int) -> Floats:
    """Row x label: the log-odds that the previous round gave, which this one only corrects."""
    links = pairs.grouped.mentions.carry(previous.weighed).moved(pairs.grouped.entity)
    rows, found = join((pairs.subject << 32) + pairs.object, (links.source << 32) + links.target)
    beliefs = np.full((len(pairs), count), _WORTH_WEIGHING / 4)
    np.maximum.at(beliefs, (rows, links.label[found]), links.confidence[found].clip(max=0.999))
    return np.asarray(np.log(beliefs / (1 - beliefs)))
