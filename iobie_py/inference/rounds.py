"""The iteration: every round runs all tasks, each seeing what the last round concluded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from iobie_py.tasks.assertion import assert_relations
from iobie_py.tasks.coreference import Coreference
from iobie_py.tasks.entities import find_mentions
from iobie_py.tasks.facts import weigh_facts
from iobie_py.tasks.inheritance import inherit_coreference, inherit_relations
from iobie_py.tasks.learning import Learner, View
from iobie_py.tasks.relations import Relations
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Links, Mentions, Results

TASKS = "mentions", "coreference", "relations"


def iterate(
    views: Sequence[View], learner_of: Callable[[int], Learner], settings: FeatureSet, rounds: int
) -> Iterator[list[Results]]:
    """Yield each round's results, one for each view."""
    for number in range(1, rounds + 1):
        learner = learner_of(number)
        if not all(learner.keeps(view.setting(task)) for view in views for task in TASKS):
            for view, results in zip(views, _round(views, learner, settings), strict=True):
                view.previous = results
        yield [view.previous for view in views if view.previous is not None]


def _round(views: Sequence[View], learner: Learner, settings: FeatureSet) -> list[Results]:
    tasks = []
    for view, found in zip(views, find_mentions(views, learner, settings), strict=True):
        _recall_individuals(found.mentions)
        entity = view.gold.entity if view.given == "entities" else None
        if entity is None and learner.knows("inherited coreference"):
            found, entity = inherit_coreference(found, add_anaphors=view.given is None)
        coreference = Coreference(view, found.mentions, learner, settings.coreference, entity)
        relations = Relations(view, found.mentions, learner, settings.relations)
        tasks.append((found, coreference, relations))
    # Posed together, so that both tasks train at once.
    problems = [problem for _, one, other in tasks for problem in one.problems + other.problems]
    lattices = iter(learner.lattices(problems))
    grouped, stated = [], []
    for view, ((mentions, *beliefs, _), coreference, relations) in zip(views, tasks, strict=True):
        entity, antecedents = coreference.resolve(list(islice(lattices, len(coreference.problems))))
        grouped.append(view.linked(Results(mentions, entity, beliefs[0], beliefs[1], antecedents)))
        stated.append(relations.weigh(list(islice(lattices, len(relations.problems)))))
    facts = weigh_facts(views, grouped, learner, settings)
    return [
        _with_relations(view, results, Links.joined(*weighed), learner, settings)
        for view, results, *weighed in zip(views, grouped, stated, facts, strict=True)
    ]


def _recall_individuals(mentions: Mentions) -> None:
    """What the last round linked is an identity for clustering, and brings its known facts."""
    if mentions.previous is not None:
        earlier = np.append(mentions.previous.mentions.individual, -1)[mentions.earlier]
        mentions.individual = np.where(earlier >= 0, earlier, mentions.individual)


def _with_relations(
    view: View, grouped: Results, weighed: Links, learner: Learner, settings: FeatureSet
) -> Results:
    fresh = None if learner.keeps(view.setting("relations")) else weighed
    if learner.knows("inherited relations"):
        fresh = inherit_relations(grouped.mentions)
    relations, weighed = assert_relations(
        view, grouped.mentions, grouped.entity, fresh, learner, settings
    )
    return replace(grouped, relations=relations, weighed=weighed, cache={})
