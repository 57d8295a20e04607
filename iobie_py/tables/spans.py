"""Runs of tokens that may be mentions, and what rules say of them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, Values, ranges
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.rules.triggers import Triggers
from iobie_py.tables.evidence import Scores
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable


def span_ids(first: Ints, end: Ints) -> Ints:
    """Numbers that sort spans by first token, a span before those that it contains."""
    return (first << 31) - end


def overlapping(first: Ints, end: Ints) -> tuple[Ints, Ints]:
    return ranges(np.arange(1, len(first) + 1), np.searchsorted(first, end))


class Votes(NamedTuple):
    """What rules say of spans. An infinite weight decides; minus infinity forbids."""

    row: Ints
    classes: Ints
    rule: Ints
    kind: Ints
    weight: Floats
    individual: Ints
    proposes: Flags  # it speaks for the span being a mention, not only for its class
    late: Flags  # it is cast after the rounds

    @classmethod
    def none(cls) -> "Votes":
        empty = np.zeros(0, np.int64)
        return cls(empty, empty, empty, empty, np.zeros(0), empty, empty > 0, empty > 0)

    def only(self, kept: Flags | Ints) -> "Votes":
        return Votes._make(column[kept] for column in self)


@dataclass(eq=False)
class Spans:
    """Runs of tokens that are, or may be, mentions. Nothing here changes between rounds."""

    tokens: TokenTable
    knowledge: Knowledge
    first: Ints
    end: Ints
    characters: Ints  # span x (start, end), which may lie inside a token
    proposals: Floats | None = None  # span x token CRF; None where the spans were given
    encoded: Scores | None = None  # (spans, 1 + classes), once an encoder was asked
    votes: Votes = field(default_factory=Votes.none)
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    @classmethod
    def over(cls, tokens: TokenTable, knowledge: Knowledge, first: Ints, end: Ints) -> "Spans":
        """Spans of whole tokens, in the order of `span_ids`."""
        characters = np.column_stack([tokens.start[first], tokens.end[end - 1]])
        return cls(tokens, knowledge, first, end, characters)

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def triggers(self) -> Triggers:
        """Spans of one batch may share them."""
        return self.knowledge.triggers_in(self.tokens)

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
        return np.asarray(running[self.end] - running[self.first])

    @cached_property
    def head(self) -> Ints:
        """The word nearest to the root; the last of them if there are several."""
        tokens = self.tokens
        cost = (tokens.depth + 1000 * among(tokens["pos"], "PUNCT")) * len(tokens) - tokens.index
        best = np.full(len(self), np.iinfo(np.int64).max)
        np.minimum.at(best, self.members[0], cost[self.members[1]])
        return np.asarray(-best % max(len(tokens), 1))

    @cached_property
    def overlaps(self) -> tuple[Ints, Ints]:
        """Every pair of spans that share a token, the earlier row first."""
        return overlapping(self.first, self.end)

    def clashes(self, nesting: bool) -> tuple[Ints, Ints]:
        """The overlaps that cannot both be mentions."""
        a, b = self.overlaps
        clash = (self.end[b] > self.end[a]) | (not nesting)
        return a[clash], b[clash]
