"""An entity's class, by the vote of its mentions."""

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.tables.mentions import Mentions
from iobie_py.tasks.mentions import rules as mention_rules


def entity_classes(mentions: Mentions, entity: Ints) -> Ints:
    """For each mention, its entity's class: the vote of the mentions, weighted by confidence.

    Rules outvote the model, and a subclass refines the winner.
    """
    typed = np.flatnonzero(mentions.type >= 0)
    ballots, inverse = np.unique((entity[typed] << 32) + mentions.type[typed], return_inverse=True)
    weights = np.bincount(inverse, (mentions.confidence * (1 + 1000 * mentions.ruled))[typed])
    barred_rows, barred = mention_rules.forbidden(mentions)
    ballots = ballots[np.argsort(weights, kind="stable")]
    ballots = ballots[~np.isin(ballots, (entity[barred_rows] << 32) + barred)]
    voters, choices = ballots >> 32, ballots & 0xFFFFFFFF
    classes = np.full(len(mentions), -1)
    classes[voters] = choices  # the heaviest is written last
    schema = mentions.spans.knowledge.schema
    finer = ~schema.is_subclass(classes[voters], choices)
    finer &= schema.is_subclass(choices, classes[voters])
    classes[voters[finer]] = choices[finer]
    return classes[entity]
