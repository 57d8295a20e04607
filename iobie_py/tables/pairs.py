"""Tables of several mentions: pairs, pairs of entities, and a relation with a further one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, Keys, Values, ranges
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.tokens import TokenTable


@dataclass(eq=False)
class Pairs:
    """Neighbours in skip-mention sequences: `a` comes before `b` in the text."""

    mentions: Mentions
    a: Ints
    b: Ints
    skip: Ints  # the distance of the sequence that the pair belongs to
    claim: Keys | None = None  # in a joint factor, what each row says of its pair
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    def __len__(self) -> int:
        return len(self.a)

    @classmethod
    def between(cls, mentions: Mentions, these: Ints, those: Ints) -> "Pairs":
        a, b = np.minimum(these, those), np.maximum(these, those)
        return cls(mentions, a, b, b - a - 1)

    def only(self, kept: Flags | Ints) -> "Pairs":
        return Pairs(self.mentions, self.a[kept], self.b[kept], self.skip[kept])

    @property
    def tokens(self) -> TokenTable:
        return self.mentions.tokens

    @cached_property
    def starts(self) -> Flags:
        """Where a chain begins: at each pair that does not carry on from the one before."""
        starts = np.ones(len(self), bool)
        starts[1:] = (self.a[1:] != self.b[:-1]) | (self.skip[1:] != self.skip[:-1])
        return starts

    @cached_property
    def path(self) -> "Paths":
        return _paths(self.tokens, self.mentions.head[self.a], self.mentions.head[self.b])


class Paths(NamedTuple):
    """Dependency paths between heads. Each arc is named by its dependent, in walking order."""

    top: Ints  # the common ancestor, or -1 where it is not near
    pair: Ints
    token: Ints
    rising: Flags


_MAX_ARCS = 8


def _paths(tokens: TokenTable, a: Ints, b: Ints) -> Paths:
    top = np.where(a == b, a, -1)
    pair = np.flatnonzero((tokens.sentence[a] == tokens.sentence[b]) & (a != b))
    a, b, arcs = a[pair], b[pair], []
    for step in range(_MAX_ARCS):
        rising = tokens.depth[a] >= tokens.depth[b]
        place = np.where(rising, step, 2 * _MAX_ARCS - step)
        arcs.append(np.stack([pair, place, np.where(rising, a, b)]))
        a, b = np.where(rising, tokens.head[a], a), np.where(rising, b, tokens.head[b])
        top[pair[a == b]] = a[a == b]
        pair, a, b = pair[a != b], a[a != b], b[a != b]
    pair, place, token = np.concatenate(arcs, axis=1)
    order = np.flatnonzero(top[pair] >= 0)
    order = order[np.argsort(pair[order] * 32 + place[order])]
    return Paths(top, pair[order], token[order], place[order] < _MAX_ARCS)


_MAX_STATED = 3


@dataclass(eq=False)
class EntityPairs:
    """Directed pairs of entities. The mention pairs of each are a run of `pool`, nearest first."""

    grouped: Results
    subject: Ints
    object: Ints
    pool: Pairs
    start: Ints
    shared: Ints  # how many of the run lie within one sentence
    gate: Floats
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    def __len__(self) -> int:
        return len(self.subject)

    def only(self, kept: Flags) -> "EntityPairs":
        subject, object_, start = self.subject[kept], self.object[kept], self.start[kept]
        return EntityPairs(
            self.grouped, subject, object_, self.pool, start, self.shared[kept], self.gate[kept]
        )

    @cached_property
    def nearest(self) -> Pairs:
        return self.pool.only(self.start)

    @cached_property
    def nearest_ends(self) -> tuple[Ints, Ints]:
        """The nearest two mentions: the subject's, and the object's."""
        a, b = self.nearest.a, self.nearest.b
        forward = self.grouped.entity[a] == self.subject
        return np.where(forward, a, b), np.where(forward, b, a)

    @cached_property
    def stated(self) -> tuple[Ints, Pairs]:
        """The nearest few mention pairs within a sentence, and the row that each belongs to."""
        rows, members = ranges(self.start, self.start + np.minimum(self.shared, _MAX_STATED))
        return rows, self.pool.only(members)


@dataclass(eq=False)
class Arguments:
    """For each relation, the other mentions of its sentence that are near it, in text order."""

    mentions: Mentions
    relations: Edges  # the relation of each row
    value: Ints  # a mention row
    starts: Flags  # where the sequence of another relation begins
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def with_subject(self) -> Pairs:
        return Pairs.between(self.mentions, self.relations.source, self.value)

    @cached_property
    def with_object(self) -> Pairs:
        return Pairs.between(self.mentions, self.relations.target, self.value)
