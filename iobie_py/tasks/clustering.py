"""From scored links between mentions to entities."""

from functools import cache

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.templates.tables import Links, Mentions


def cluster(mentions: Mentions, links: Links, *, one_antecedent: bool) -> Ints:
    """Merge along the links, likeliest first, but never into an entity of disjoint classes.

    Returns the row of the first mention of each mention's entity.
    """
    schema = mentions.spans.knowledge.schema
    leader = list(range(len(mentions)))
    resolved = [False] * len(mentions)
    present = np.unique(mentions.type)
    constrained = schema.disjoint(present[:, None], present).any()
    classes = [frozenset([c]) for c in mentions.type.tolist()] if constrained else []

    @cache
    def clash(these: frozenset[int], those: frozenset[int]) -> bool:
        return bool(schema.disjoint(np.array([*these])[:, None], np.array([*those])).any())

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = leader[leader[row]]
            row = leader[row]
        return row

    order = np.lexsort((-links.source, -links.confidence))
    for a, b in zip(links.source[order].tolist(), links.target[order].tolist(), strict=True):
        if one_antecedent and resolved[b]:
            continue
        first, second = sorted((find(a), find(b)))
        if constrained:
            if clash(classes[first], classes[second]):
                continue
            classes[first] |= classes[second]
        leader[second] = first
        resolved[b] = True
    entity = np.array(leader, np.int64)
    while (entity != entity[entity]).any():
        entity = entity[entity]
    return entity
