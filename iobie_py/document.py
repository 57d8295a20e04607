"""Documents and their annotations, exactly as the JSON Lines format spells them.

Offsets are code points into `Document.text`, end exclusive.
"""

import dataclasses
import re
import textwrap
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from iobie_py.fact import Argument, Fact
from iobie_py.fact import Span as Span
from iobie_py.fact import Status as Status

Layer = Literal["mentions", "coreference", "relations", "links"]
Given = Literal["boundaries", "mentions", "entities"]
Inference = Literal["rounds", "joint"]


class _Record(Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    pass


class Mention(_Record):
    """A stretch of text that refers to something. Without `entity`, it stands alone."""

    start: int
    end: int
    type: str | None = None
    entity: str | None = None
    confidence: float | None = None
    fragments: list[Span] | None = None
    page: int | None = None
    weight: float = 1.0  # as a label for training: how far it can be trusted, up to 1

    @property
    def span(self) -> Span:
        return self.start, self.end


class Entity(_Record):
    """What a chain of mentions refers to. With `value`, it is a literal such as a date;
    with `unit` too, an amount of that currency or measure."""

    id: str
    type: str | None = None
    name: str | None = None
    link: str | None = None
    value: str | None = None
    datatype: str | None = None
    unit: str | None = None


class Qualifier(_Record):
    """A further argument of a relation, such as its time or a price. `span` has its words."""

    type: str
    object: str
    span: Span | None = None
    confidence: float | None = None


class Relation(_Record):
    """One statement of a fact between two entities.

    `mentions` indexes the subject and object mentions that state it, and `premises` the
    relations from which it was inferred. The `type` of an `open` relation is the text's own words.
    `spans` stands in for `mentions` where a pronoun states it that is not among the mentions.
    """

    type: str
    subject: str
    object: str
    mentions: tuple[int, int] | None = None
    confidence: float | None = None
    inferred: bool = False
    premises: list[int] | None = None
    open: bool = False
    spans: tuple[Span, Span] | None = None
    qualifiers: list[Qualifier] = field(default_factory=list)
    status: Status | None = None
    weight: float = 1.0  # as a label for training: how far it can be trusted, up to 1


class Judged(_Record):
    """A part of a layer that was annotated in full: what it lacks there is not true.

    It may be narrowed to a `span` of the text, to some `types` of mention or relation, and to the
    relations of one `pair` of entities. `weight` is the share of true items that were annotated.
    """

    layer: Literal["mentions", "relations"]
    span: Span | None = None
    types: list[str] | None = None
    pair: tuple[str, str] | None = None
    weight: float = 1.0


@dataclasses.dataclass(eq=False)
class SourceFile:
    """One reading of a file, which all its documents share."""

    address: str  # an absolute path or a URL
    name: str  # the id of a document that states none, before any position
    positions: set[int] = dataclasses.field(default_factory=set)  # of those that state none
    finished: bool = False  # it was read to its end


class Origin(NamedTuple):
    """`position` is None where a document states its id, and 0 where it is the whole file."""

    file: SourceFile
    position: int | None


class Document(Struct, omit_defaults=True, kw_only=True, dict=True):
    """A text and what is known about it. A layer missing from `layers` is unknown, not empty.

    `relations` hold or once held, and `claims` are only planned or alleged. `pages` holds the
    offset at which each page starts. With `judged`, the annotation is partial: outside those
    regions, a mention or relation that is not listed may still be true.
    """

    id: str = ""
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    tokens: list[Span] | None = None
    sentences: list[Span] | None = None
    pages: list[int] | None = None
    layers: list[Layer] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    claims: list[Relation] = field(default_factory=list)
    judged: list[Judged] | None = None
    rejected_mentions: list[Mention] = field(default_factory=list)
    rejected_relations: list[Relation] = field(default_factory=list)

    def __repr__(self) -> str:
        counts = {name: len(getattr(self, name)) for name in ("mentions", "relations", "claims")}
        held = "".join(f", {count} {name}" for name, count in counts.items() if count)
        return f"<Document {self.id!r}: {textwrap.shorten(self.text[:200], 50)!r}{held}>"

    @property
    def facts(self) -> list[Fact]:
        """The `relations`, with their names and words."""
        return _facts(self.with_anaphors(), claimed=False)

    @property
    def claimed_facts(self) -> list[Fact]:
        """The `claims`, with their names and words."""
        return _facts(self.with_anaphors(), claimed=True)

    def with_anaphors(self) -> "Document":
        """With a mention for the words in each relation's `spans`, after the other mentions."""
        if not any(relation.spans for relation in self.relations + self.claims):
            return self
        mentions, types = list(self.mentions), {e.id: e.type for e in self.entities}
        rows = {(m.span, m.entity): row for row, m in enumerate(mentions)}

        def row(span: Span, entity: str) -> int:
            if rows.setdefault((span, entity), len(mentions)) == len(mentions):
                mentions.append(Mention(*span, types.get(entity), entity))
            return rows[span, entity]

        def stated(r: Relation) -> Relation:
            if r.spans is None:
                return r
            ends = row(r.spans[0], r.subject), row(r.spans[1], r.object)
            return replace(r, mentions=ends, spans=None)

        relations, claims = list(map(stated, self.relations)), list(map(stated, self.claims))
        return replace(self, mentions=mentions, relations=relations, claims=claims)

    def occurrences(self, words: str) -> list[Span]:
        """Where the text has these whole words, whatever space parts them."""
        pattern = r"\s+".join(map(re.escape, words.split()))
        return [m.span() for m in re.finditer(rf"(?<!\w){pattern}(?!\w)", self.text) if m[0]]

    def unannotated(self) -> "Document":
        return Document(
            id=self.id,
            text=self.text,
            meta=self.meta,
            tokens=self.tokens,
            sentences=self.sentences,
            pages=self.pages,
        )

    @cached_property
    def origin(self) -> Origin | None:
        """Where `read` found it. Being no field, it is never written, compared or copied."""
        return None

    @cached_property
    def extractor(self) -> object:
        """The model that extracted it, whose terms its RDF has. Nor is this a field."""
        return None


def _facts(document: Document, *, claimed: bool) -> list[Fact]:
    text, entities = document.text, {entity.id: entity for entity in document.entities}
    firsts = {mention.entity: mention for mention in reversed(document.mentions)}

    def argument(id: str, span: Span | None) -> Argument:
        entity, first = entities.get(id) or Entity(id), firsts.get(id) or Mention(0, 0)
        name = entity.name or text[first.start : first.end] or entity.value or id
        words = text[slice(*span)] if span else None
        kind = entity.type or first.type
        return Argument(name, kind, words, span, entity.link, entity.value, entity.unit)

    def ends(relation: Relation) -> list[Span]:
        return [document.mentions[row].span for row in relation.mentions or ()]

    def evidence(relation: Relation, seen: frozenset[int] = frozenset()) -> list[str]:
        if spans := ends(relation):
            spans += [qualifier.span for qualifier in relation.qualifiers if qualifier.span]
            return [text[min(spans)[0] : max(end for _, end in spans)]]
        premises = [row for row in relation.premises or () if row not in seen]
        return [
            words for row in premises for words in evidence(document.relations[row], seen | {row})
        ]

    return [
        Fact(
            argument(r.subject, first),
            r.type,
            argument(r.object, second),
            [(q.type, argument(q.object, q.span)) for q in r.qualifiers],
            r.status,
            r.confidence,
            " … ".join(dict.fromkeys(evidence(r))),
            r.inferred,
        )
        for r in (document.claims if claimed else document.relations)
        for first, second in [ends(r) or (None, None)]
    ]


def labels(documents: Sequence[Document]) -> tuple[list[str], list[str]]:
    """The mention types and the relation types that occur, sorted."""
    return (
        sorted({m.type for document in documents for m in document.mentions if m.type}),
        sorted({r.type for document in documents for r in document.relations + document.claims}),
    )


def qualifier_labels(documents: Sequence[Document]) -> list[str]:
    """The types of qualifier that occur, sorted."""
    return sorted({q.type for d in documents for r in d.relations + d.claims for q in r.qualifiers})
