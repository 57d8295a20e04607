"""From weighed relations to the ones that are asserted: constraints, a threshold, then rules."""

from functools import cache

import numpy as np

from iobie_py.arrays import Flags, Ints, rank_in_group
from iobie_py.tasks import relation_rules
from iobie_py.tasks.entities import entity_classes
from iobie_py.tasks.learning import Learner, Marks, View, settle
from iobie_py.tasks.settings import FeatureSet
from iobie_py.tasks.skip_mention import thresholds
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Links, Mentions, Pairs, triples

_COST_OF_CAUTION = 0.003  # of F1 out of fold, up to which denied statements are left out


def assert_relations(
    view: View,
    mentions: Mentions,
    entity: Ints,
    fresh: Links | None,
    learner: Learner,
    settings: FeatureSet,
) -> tuple[Links, Links]:
    """The relations that hold, and all that were weighed."""
    name, previous = view.setting("relations"), view.previous
    classes = entity_classes(mentions, entity)

    def lawful(links: Links) -> Links:
        # What is ruled out loses its probability rather than hand it to the next best relation.
        links = links.only(relation_rules.admitted(mentions, entity, classes, links))
        if learner.knows("facts") or not learner.knows("relations"):
            return links
        low, high = np.sort([links.source, links.target], axis=0)
        return links.only(rank_in_group((low << 32) + high, -links.confidence) == 0)

    def earlier() -> Links:
        assert previous is not None
        return mentions.carry(previous.weighed)

    def quality(links: Links, threshold: float) -> float:
        links = lawful(links.only(links.confidence >= threshold))
        return relation_marks(view, mentions, entity, links).f1(np.ones(len(links.label), bool))

    options = [settings.certainty] if settings.certainty else thresholds(settings.relations)
    weighed, threshold = settle(
        learner, name, fresh, None if previous is None else earlier, options, quality
    )
    links = lawful(weighed.only(weighed.confidence >= threshold))
    marks = cache(lambda: relation_marks(view, mentions, entity, links))
    stated = cache(lambda: ~_denied(mentions, links))
    cautious = learner.choose(
        f"cautious.{name}",
        [1] if settings.certainty else [0, 1],
        lambda cautious: marks().f1(stated() | (not cautious)) + _COST_OF_CAUTION * cautious,
    )
    kept = stated() if cautious else np.ones(len(links.label), bool)
    calibrated = learner.calibrate(
        name, links.confidence, lambda: marks()._replace(known=marks().known & kept)
    )
    asserted = links._replace(confidence=calibrated).only(kept)
    return relation_rules.apply(mentions, entity, classes, asserted, weighed, threshold), weighed


def _denied(mentions: Mentions, links: Links) -> Flags:
    return np.asarray(column(Pairs.between(mentions, links.source, links.target), "denied") != 0)


def relation_marks(view: View, mentions: Mentions, entity: Ints, links: Links) -> Marks:
    gold, document = view.gold, mentions.document[links.source]
    by_mention, annotated = gold.states_relations, gold.has("relations")

    def among(rows: Ints, wanted: Links) -> Flags:
        found = triples(rows[links.source], rows[links.target], links.label)
        return np.isin(found, triples(*wanted[:3]))

    right = np.where(
        by_mention[document],
        among(gold.rows_of(mentions), gold.relations),
        among(gold.counterparts(mentions, entity), gold.facts),
    )
    borrowed = mentions.inherited[links.source] | mentions.inherited[links.target]
    wanted = by_mention[gold.spans.document[gold.relations.source]].sum()
    wanted += (annotated & ~by_mention)[gold.spans.document[gold.facts.source]].sum()
    return Marks(right, annotated[document] & ~(borrowed & by_mention[document]), wanted)
