"""The tables above tokens that features are computed on: spans, mentions, pairs and results."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, Values, locate, ranges
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.keys import among
from iobie_py.preprocess.tokens import TokenTable


def span_ids(first: Ints, end: Ints) -> Ints:
    """Numbers that sort spans by first token, a span before those that it contains."""
    return (first << 31) - end


@dataclass(eq=False)
class Spans:
    """Runs of tokens that are, or may be, mentions. Nothing here changes between rounds."""

    tokens: TokenTable
    knowledge: Knowledge
    first: Ints
    end: Ints
    characters: Ints  # span x (start, end), which may lie inside a token
    proposals: Floats | None = None  # span x token CRF; None where the spans were given
    cache: dict[str, Values] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def ids(self) -> Ints:
        return span_ids(self.first, self.end)

    @cached_property
    def document(self) -> Ints:
        return self.tokens.document[self.first]

    @cached_property
    def members(self) -> tuple[Ints, Ints]:
        """Each span's tokens, as parallel arrays of span and token."""
        return ranges(self.first, self.end)

    def count(self, flags: Flags) -> Ints:
        """How many of each span's tokens are flagged."""
        running = np.concatenate([[0], np.cumsum(flags)])
        return running[self.end] - running[self.first]

    @cached_property
    def head(self) -> Ints:
        """The word nearest to the root; the last of them if there are several."""
        tokens = self.tokens
        cost = (tokens.depth + 1000 * among(tokens["pos"], "PUNCT")) * len(tokens) - tokens.index
        best = np.full(len(self), np.iinfo(np.int64).max)
        np.minimum.at(best, self.members[0], cost[self.members[1]])
        return -best % max(len(tokens), 1)

    @cached_property
    def overlaps(self) -> tuple[Ints, Ints]:
        """Every pair of spans that share a token, the earlier row first."""
        return ranges(np.arange(1, len(self) + 1), np.searchsorted(self.first, self.end))


@dataclass(eq=False)
class Mentions:
    """Some of the spans, as one round sees them. A `type` indexes the schema's classes, or is -1."""

    spans: Spans
    rows: Ints
    type: Ints
    confidence: Floats
    previous: "Results | None"
    cache: dict[str, Values] = field(default_factory=dict)

    @classmethod
    def untyped(cls, spans: Spans, previous: "Results | None") -> "Mentions":
        size = len(spans)
        return cls(spans, np.arange(size), np.full(size, -1), np.ones(size), previous)

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Flags) -> "Mentions":
        return replace(
            self,
            rows=self.rows[kept],
            type=self.type[kept],
            confidence=self.confidence[kept],
            cache={},
        )

    @property
    def tokens(self) -> TokenTable:
        return self.spans.tokens

    @cached_property
    def first(self) -> Ints:
        return self.spans.first[self.rows]

    @cached_property
    def end(self) -> Ints:
        return self.spans.end[self.rows]

    @cached_property
    def head(self) -> Ints:
        return self.spans.head[self.rows]

    @cached_property
    def document(self) -> Ints:
        return self.spans.document[self.rows]

    @cached_property
    def sentence(self) -> Ints:
        return self.tokens.sentence[self.first]

    @cached_property
    def earlier(self) -> Ints:
        """Each mention's row in the previous round's results, or -1."""
        assert self.previous is not None
        return locate(self.previous.mentions.rows, self.rows)


@dataclass(eq=False)
class Pairs:
    """Neighbours in skip-mention sequences: `a` comes before `b` in the text."""

    mentions: Mentions
    a: Ints
    b: Ints
    skip: Ints  # the distance of the sequence that the pair belongs to
    cache: dict[str, Values] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.a)

    def only(self, kept: Flags) -> "Pairs":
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


class Links(NamedTuple):
    """Directed, scored edges between mention rows."""

    source: Ints
    target: Ints
    label: Ints
    confidence: Floats

    @classmethod
    def none(cls) -> "Links":
        return cls(*np.zeros((3, 0), np.int64), np.zeros(0))  # type: ignore[call-arg]

    def only(self, kept: Flags | Ints) -> "Links":
        return Links(self.source[kept], self.target[kept], self.label[kept], self.confidence[kept])


@dataclass(eq=False)
class Results:
    """What a round concluded, one row per mention; also how gold annotations are held."""

    mentions: Mentions
    entity: Ints  # the row of the first mention of the same entity
    relations: Links  # from subject to object, labelled with the schema's properties
    span_beliefs: Floats  # per span, whether it is a mention
    type_beliefs: Floats  # mention x corpus class
    antecedents: Links  # every pair weighed for coreference, earlier to later
    cache: dict[str, Values] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.mentions)


Table = TokenTable | Spans | Mentions | Pairs | Results
