"""From scored links between mentions to entities."""

from functools import cache

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.preprocess.keys import combine, number_keys
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Links, Mentions


def cluster(mentions: Mentions, links: Links, *, one_antecedent: bool) -> Ints:
    """Merge along the links, likeliest first, but never two individuals or disjoint classes.

    Returns the row of the first mention of each mention's entity.
    """
    schema, identities = mentions.spans.knowledge.schema, _identities(mentions)
    identity = identities.tolist()
    leader = np.where(identities < 0, np.arange(len(mentions)), identities).tolist()
    resolved = [False] * len(mentions)
    present = np.unique(mentions.type)
    constrained = schema.disjoint(present[:, None], present).any()
    classes = [frozenset([c]) for c in mentions.type.tolist()] if constrained else []
    if schema.literal_class >= 0:
        thing = mentions.type != schema.literal_class
        links = links.only(thing[links.source] & thing[links.target])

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
        first, second = find(a), find(b)
        if first > second:
            first, second = second, first
        if 0 <= identity[first] != identity[second] >= 0:
            continue
        if constrained:
            if clash(classes[first], classes[second]):
                continue
            classes[first] |= classes[second]
        identity[first] = max(identity[first], identity[second])
        leader[second] = first
        resolved[b] = True
    entity = np.array(leader, np.int64)
    while (entity != entity[entity]).any():
        entity = entity[entity]
    return entity


def _identities(mentions: Mentions) -> Ints:
    """For a mention that rules identify, the document's first mention of the same thing; else -1.

    The model knows nothing of a class that only rules find, so there the text is the identity.
    """
    found = np.full(len(mentions), -1)
    ancestors = mentions.spans.knowledge.trained_ancestors
    foreign = mentions.ruled & (ancestors[mentions.type] < 0)
    rows = np.flatnonzero(foreign | (mentions.individual >= 0))
    if len(rows):
        by_text = column(mentions, "text & type")[rows]
        individual = mentions.individual[rows]
        things = np.where(individual >= 0, number_keys(individual), by_text)
        things = combine(number_keys(mentions.document[rows]), things)
        found[rows] = rows[locate(things, things)]
    return found
