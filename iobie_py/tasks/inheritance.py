"""Layers that the training corpus lacked, taken from the model that training built on."""

from dataclasses import fields, replace

import numpy as np

from iobie_py.arrays import Ints, locate, ranges
from iobie_py.tasks.clustering import cluster
from iobie_py.tasks.entities import Found, entity_classes
from iobie_py.templates.tables import Links, Mentions, span_ids


def inherit_coreference(found: Found, *, add_anaphors: bool) -> tuple[Found, Ints]:
    """The base model links the mentions, and any of its own pronouns and phrases such as "the
    company" that refer to one of them. Returns all of these, and their entities."""
    own, spans = found.mentions, found.mentions.spans
    assert spans.base is not None
    taken = np.zeros(len(own.tokens), bool)
    taken[ranges(own.first, own.end)[1]] = True
    rows = locate(spans.ids, span_ids(*spans.base.anaphors))
    rows = rows[(rows >= 0) & add_anaphors]
    extra = Mentions.untyped(spans, own.previous).only(rows[spans.count(taken)[rows] == 0])
    extra.inherited[:] = True
    order = np.argsort(np.append(own.rows, extra.rows), kind="stable")
    columns = {
        column.name: np.append(getattr(own, column.name), getattr(extra, column.name))[order]
        for column in fields(own)
        if isinstance(getattr(own, column.name), np.ndarray)
    }
    both = replace(own, cache={}, **columns)  # type: ignore[arg-type]
    links = spans.base.link(both.first, both.end)
    # Names of different classes are different things, whatever the base model takes them for.
    a, b = both.likeness[links.source], both.likeness[links.target]
    entity = cluster(both, links.only((a == b) | (a < 0) | (b < 0)), one_antecedent=True)

    anchor = np.full(len(both), -1)
    anchor[entity[~both.inherited]] = np.flatnonzero(~both.inherited)
    borrowed, anchor = both.inherited, anchor[entity]
    both.type = np.where(borrowed, entity_classes(both, entity), both.type)
    both.likeness = np.where(borrowed, both.likeness[anchor], both.likeness)
    both.confidence = np.where(borrowed, both.confidence[anchor], both.confidence)
    beliefs = np.pad(found.type_beliefs, ((0, len(extra)), (0, 0)))[order]
    kept = anchor >= 0
    whole = Found(both, found.span_beliefs, beliefs, np.ones(len(both)))
    return whole.only(kept), locate(entity[kept], entity[kept])


def inherit_relations(mentions: Mentions) -> Links:
    """The base model's facts, between the mentions that have the same heads as its arguments."""
    assert mentions.spans.base is not None
    base = mentions.spans.base.results
    rows = locate(mentions.head, base.mentions.head)
    return base.relations.moved(rows)
