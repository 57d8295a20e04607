"""The tables above tokens that features are computed on: spans, mentions, pairs and results."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Flags, Floats, Ints, Keys, Values, locate, ranges
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.evidence import Scores
from iobie_py.preprocess.keys import among
from iobie_py.preprocess.tokens import TokenTable


def span_ids(first: Ints, end: Ints) -> Ints:
    """Numbers that sort spans by first token, a span before those that it contains."""
    return (first << 31) - end


def triples(source: Ints, target: Ints, label: Ints) -> Ints:
    """One number for each labelled edge between rows."""
    return (source << 40) + (target << 16) + label


def _overlaps(first: Ints, end: Ints) -> tuple[Ints, Ints]:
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
        return _overlaps(self.first, self.end)

    def clashes(self, nesting: bool) -> tuple[Ints, Ints]:
        """The overlaps that cannot both be mentions."""
        a, b = self.overlaps
        clash = (self.end[b] > self.end[a]) | (not nesting)
        return a[clash], b[clash]


@dataclass(eq=False)
class Mentions:
    """Some of the spans, as one round sees them. A `type` is a class of the schema, or -1."""

    spans: Spans
    rows: Ints
    type: Ints
    confidence: Floats
    likeness: Ints  # the trained class that stands for the type in features
    individual: Ints  # of the ontology, or -1
    ruled: Flags  # a rule gave it its type
    inherited: Flags  # it is an anaphor that only the base model found
    previous: "Results | None"
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    @classmethod
    def untyped(cls, spans: Spans, previous: "Results | None") -> "Mentions":
        size = len(spans)
        types, likeness, individual = np.full((3, size), -1)
        ruled, inherited = np.zeros((2, size), bool)
        rows, sure = np.arange(size), np.ones(size)
        return cls(spans, rows, types, sure, likeness, individual, ruled, inherited, previous)

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Flags | Ints) -> "Mentions":
        return replace(
            self,
            rows=self.rows[kept],
            type=self.type[kept],
            confidence=self.confidence[kept],
            likeness=self.likeness[kept],
            individual=self.individual[kept],
            ruled=self.ruled[kept],
            inherited=self.inherited[kept],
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

    def carry(self, links: "Links") -> "Links":
        """Those of the previous round's links whose ends are still mentions."""
        assert self.previous is not None
        return links.moved(locate(self.rows, self.previous.mentions.rows))

    @cached_property
    def members(self) -> tuple[Ints, Ints]:
        return ranges(self.first, self.end)

    @cached_property
    def overlaps(self) -> tuple[Ints, Ints]:
        return _overlaps(self.first, self.end)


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

    def moved(self, rows: Ints) -> "Links":
        """The links between new rows, given each old row's new one or -1."""
        links = self._replace(source=rows[self.source], target=rows[self.target])
        return links.only((links.source >= 0) & (links.target >= 0))

    @staticmethod
    def joined(*parts: "Links") -> "Links":
        return Links._make(np.concatenate(column) for column in zip(*parts, strict=True))


class Qualifiers(NamedTuple):
    """Further arguments of relations: row i qualifies `relations[i]`."""

    relations: Links
    label: Ints  # a property of the schema
    value: Ints  # a mention row
    confidence: Floats

    @classmethod
    def none(cls) -> "Qualifiers":
        empty = Links.none()
        return cls(empty, empty.label, empty.target, empty.confidence)

    def only(self, kept: Flags | Ints) -> "Qualifiers":
        relations, label, value, confidence = self
        return Qualifiers(relations.only(kept), label[kept], value[kept], confidence[kept])

    def moved(self, rows: Ints) -> "Qualifiers":
        """The qualifiers between new rows, given each old row's new one or -1."""
        ends = rows[np.array([self.relations.source, self.relations.target, self.value])]
        kept = self.only(ends.min(axis=0) >= 0)
        return kept._replace(relations=kept.relations.moved(rows), value=rows[kept.value])


@dataclass(eq=False)
class Results:
    """What a round concluded, one row per mention."""

    mentions: Mentions
    entity: Ints  # the row of the first mention of the same entity
    span_beliefs: Floats  # per span, whether it is a mention
    type_beliefs: Floats  # mention x corpus class
    antecedents: Links  # every pair weighed for coreference, earlier to later
    relations: Links = field(default_factory=Links.none)  # labelled with the schema's properties
    weighed: Links = field(default_factory=Links.none)  # the model's, before any threshold
    known: NDArray[np.object_] | None = None  # each mention's link, where there was linking
    qualifiers: Qualifiers = field(default_factory=Qualifiers.none)
    cache: dict[str, Values] = field(default_factory=dict, init=False)  # of templates

    def __len__(self) -> int:
        return len(self.mentions)

    def only(self, kept: Flags) -> "Results":
        rows = np.where(kept, np.cumsum(kept) - 1, -1)
        return Results(
            self.mentions.only(kept),
            locate(self.entity[kept], self.entity[kept]),
            self.span_beliefs,
            self.type_beliefs[kept],
            self.antecedents.moved(rows),
            self.relations.moved(rows),
            self.weighed.moved(rows),
            None if self.known is None else self.known[kept],
            self.qualifiers.moved(rows),
        )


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
    relations: Links  # the relation of each row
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


Table = TokenTable | Spans | Mentions | Pairs | Results | EntityPairs | Arguments
