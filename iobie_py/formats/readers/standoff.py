"""Builds a document's annotations from labelled spans and the arrows between them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Mention, Qualifier, Relation, Span, Status
from iobie_py.formats.layers import evident_layers
from iobie_py.formats.source import Source

UNTYPED = "Untyped"
"""Stands in for the type in formats that demand one."""
COREFERENCE = "Coreference"
Modality = Status | Literal["negated"] | None

_SAME_ENTITY = {"coref", "coreference", "corefers", "equiv", "equivalent", "sameas"}
_NO_RELATION = {"norelation", "none", "na"}
_NEGATION = re.compile("(is)?neg(ated|ation)?")


def folded(label: str) -> str:
    return re.sub(r"[\W_]", "", label.casefold()) or label


def is_negation(label: str) -> bool:
    return bool(_NEGATION.fullmatch(folded(label)))


def trimmed(text: str, start: int, end: int) -> Span | None:
    """The span without the white space that a selection often takes along."""
    words = text[start:end]
    start, end = end - len(words.lstrip()), start + len(words.rstrip())
    return (start, end) if start < end else None


@dataclass(eq=False)
class _Node:
    """A mention, and through `parent` its chain. Without spans, an entity that has no mention."""

    spans: tuple[Span, ...]
    type: str | None = None
    link: str | None = None
    parent: "_Node | None" = None
    about: Entity | None = None

    def root(self) -> "_Node":
        node = self
        while node.parent:
            node.parent = node.parent.parent or node.parent
            node = node.parent
        return node


class Argument(NamedTuple):
    """A qualifier's type and the key of its object, and its words if those are no mention."""

    type: str
    key: Hashable
    span: Span | None = None


class _Statement(NamedTuple):
    type: str
    subject: _Node
    object: _Node
    stated: bool
    modality: Modality
    qualifiers: tuple[tuple[str, _Node, Span | None], ...]


def _join(nodes: Sequence[_Node]) -> None:
    for node in nodes[1:]:
        if (root := node.root()) is not (first := nodes[0].root()):
            root.parent = first


def _extent(node: _Node) -> Span | None:
    return (node.spans[0][0], node.spans[-1][1]) if node.spans else None


def _reading_order(node: _Node) -> tuple[int, int]:
    return node.spans[0][0], -node.spans[-1][1]


class Standoff:
    """Mentions come first, each under the key by which the file refers to it."""

    def __init__(self, source: Source, document: Document) -> None:
        self._source, self._document, self._unused = source, document, source.unused
        self._by_key: dict[Hashable, _Node] = {}
        self._by_spans: dict[tuple[Span, ...], _Node] = {}
        self._unmentioned: list[_Node] = []
        self._statements: dict[_Statement, None] = {}
        self._antecedents: defaultdict[_Node, dict[_Node, None]] = defaultdict(dict)
        self._same_entity = _SAME_ENTITY.union(map(folded, source.settings.coreference))

    def mention(
        self, key: Hashable, spans: Iterable[Span], type: str | None, line: int | None = None
    ) -> None:
        """Labels on one span make one mention, with the first type."""
        pieces = self._pieces(spans, line)
        if not pieces:
            self._unused["mentions of white space"] += 1
            return
        node = self._by_key[key] = self._by_spans.setdefault(pieces, _Node(pieces))
        if type and type != UNTYPED:
            self._unused["further types of one span"] += node.type not in (None, type)
            node.type = node.type or type

    def link(self, key: Hashable, link: str) -> None:
        for node in self._nodes([key], "links"):
            self._unused["further links of one entity"] += node.link not in (None, link)
            node.link = node.link or link

    def describe(self, key: Hashable, about: Entity) -> None:
        """Give a mention's entity this value, name or type. A new key makes one without mention."""
        if key not in self._by_key:
            self._unmentioned.append(self._by_key.setdefault(key, _Node(())))
        self._by_key[key].about = about

    def chain(self, keys: Iterable[Hashable]) -> None:
        _join(self._nodes(keys, "coreference links"))

    def joins(self, type: str) -> bool:
        """Whether a relation says that its arguments are one entity."""
        self._source.settings.relation_types.add(type)
        return folded(type) in self._same_entity

    def relate(
        self,
        type: str,
        subject: Hashable,
        object: Hashable,
        stated: bool = True,
        modality: Modality = None,
        qualifiers: Sequence[Argument] = (),
    ) -> None:
        """Unless it is `stated`, the two mentions only stand for their entities."""
        if self.joins(type):
            pair = sorted(self._nodes([subject, object], "coreference links"), key=_reading_order)
            if modality:
                self._unused["negated or doubted coreference links"] += 1
            elif len(pair) == 2 and pair[0] is not pair[1]:
                self._antecedents[pair[1]][pair[0]] = None
        elif folded(type) in _NO_RELATION:
            self.negated()
        elif subject in self._by_key and object in self._by_key:
            further = tuple(
                (q.type, node, q.span or _extent(node))
                for q in qualifiers
                for node in self._nodes([q.key], "qualifiers")
            )
            ends = self._by_key[subject], self._by_key[object]
            self._statements[_Statement(type, *ends, stated, modality, further)] = None
        else:
            self._unused["relations of something that is no mention"] += 1

    def negated(self) -> None:
        """Count a denial that names no relation."""
        self._unused["negated relations without a type"] += 1
        self._document.layers.append("relations")

    def document(self) -> Document:
        document = self._document
        self._resolve_anaphors()
        nodes = sorted(self._by_spans.values(), key=_reading_order)
        names: dict[_Node, str] = {}
        entities: dict[str, Entity] = {}
        for node in nodes + self._unmentioned:
            entity = names.setdefault(node.root(), f"e{len(names) + 1}")
            if span := _extent(node):
                fragments = list(node.spans) if len(node.spans) > 1 else None
                document.mentions.append(Mention(*span, node.type, entity, None, fragments))
            if node.about or node.link:
                listed = entities.setdefault(entity, replace(node.about or Entity(""), id=entity))
                listed.link = listed.link or node.link
                self._unused["further links of one entity"] += node.link not in (None, listed.link)
        document.entities = list(entities.values())
        self._add_relations(names, {node: index for index, node in enumerate(nodes)})
        document.layers = evident_layers([document])
        return document

    def _add_relations(self, names: dict[_Node, str], place: dict[_Node, int]) -> None:
        document, denied = self._document, []
        for type, head, tail, stated, modality, further in self._statements:
            pair = (place[head], place[tail]) if stated and head.spans and tail.spans else None
            relation = Relation(type, names[head.root()], names[tail.root()], pair)
            relation.qualifiers = [Qualifier(t, names[n.root()], span) for t, n, span in further]
            if modality == "negated":
                denied.append(relation)
            else:
                relation.status = modality
                holds = modality in (None, "former")
                (document.relations if holds else document.claims).append(relation)
        # A rejection covers the whole document, which may deny one event and state another.
        affirmed = {(r.type, r.subject, r.object) for r in document.relations + document.claims}
        for relation in denied:
            document.layers.append("relations")
            if (relation.type, relation.subject, relation.object) in affirmed:
                self._unused["negated relations that are also stated"] += 1
            else:
                document.rejected_relations.append(relation)

    def _resolve_anaphors(self) -> None:
        """An anaphor with several distinct antecedents stands for a group, and joins none."""
        for anaphor in sorted(self._antecedents, key=_reading_order):
            antecedents = list(self._antecedents[anaphor])
            fullest = max(antecedents, key=lambda node: len(self._words(node)))
            if all(
                node.root() is fullest.root() or self._words(node) <= self._words(fullest)
                for node in antecedents
            ):
                _join([anaphor, *antecedents])
            else:
                self._unused["split antecedents"] += len(antecedents)

    def _words(self, node: _Node) -> set[str]:
        text = self._document.text
        return {word for start, end in node.spans for word in text[start:end].casefold().split()}

    def _nodes(self, keys: Iterable[Hashable], what: str) -> Sequence[_Node]:
        nodes = [self._by_key.get(key) for key in keys]
        self._unused[f"{what} of something that is no mention"] += nodes.count(None)
        return [node for node in nodes if node]

    def _pieces(self, spans: Iterable[Span], line: int | None) -> tuple[Span, ...]:
        text = self._document.text
        pieces: list[Span] = []
        for start, end in sorted(spans):
            if not 0 <= start <= end <= len(text):
                raise self._source.error(
                    line,
                    f"{start}-{end} is no span of the text of {len(text)} characters",
                    "count characters from 0, and leave the text as it was annotated",
                )
            if not (span := trimmed(text, start, end)):
                continue
            gap = text[pieces[-1][1] : span[0]] if pieces else None
            # brat cuts a selection into fragments wherever it crosses a line end.
            if gap == "" or (gap and gap.isspace() and len(f"({gap})".splitlines()) > 1):
                pieces[-1] = pieces[-1][0], max(pieces[-1][1], span[1])
            else:
                pieces.append(span)
        return tuple(pieces)
