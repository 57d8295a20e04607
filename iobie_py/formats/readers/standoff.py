"""Builds a document's annotations from labelled spans and the arrows between them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from iobie_py.document import Document, Entity, Mention, Relation, Span
from iobie_py.formats.layers import evident_layers
from iobie_py.formats.source import Source

UNTYPED = "Untyped"
"""Stands in for the type in formats that demand one."""
COREFERENCE = "Coreference"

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
    """A mention, and through `parent` its chain."""

    spans: tuple[Span, ...]
    type: str | None = None
    link: str | None = None
    parent: "_Node | None" = None

    def root(self) -> "_Node":
        node = self
        while node.parent:
            node.parent = node.parent.parent or node.parent
            node = node.parent
        return node


def _join(nodes: Sequence[_Node]) -> None:
    for node in nodes[1:]:
        if (root := node.root()) is not (first := nodes[0].root()):
            root.parent = first


def _reading_order(node: _Node) -> tuple[int, int]:
    return node.spans[0][0], -node.spans[-1][1]


class Standoff:
    """Mentions come first, each under the key by which the file refers to it."""

    def __init__(self, source: Source, document: Document) -> None:
        self._source, self._document, self._unused = source, document, source.unused
        self._by_key: dict[Hashable, _Node] = {}
        self._by_spans: dict[tuple[Span, ...], _Node] = {}
        self._relations: dict[tuple[str, _Node, _Node, bool], None] = {}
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

    def chain(self, keys: Iterable[Hashable]) -> None:
        _join(self._nodes(keys, "coreference links"))

    def joins(self, type: str) -> bool:
        """Whether a relation says that its arguments are one entity."""
        self._source.settings.relation_types.add(type)
        return folded(type) in self._same_entity

    def relate(self, type: str, subject: Hashable, object: Hashable, stated: bool = True) -> None:
        """Unless it is `stated`, the two mentions only stand for their entities."""
        if self.joins(type):
            pair = sorted(self._nodes([subject, object], "coreference links"), key=_reading_order)
            if len(pair) == 2 and pair[0] is not pair[1]:
                self._antecedents[pair[1]][pair[0]] = None
        elif folded(type) in _NO_RELATION:
            self.negated()
        elif subject in self._by_key and object in self._by_key:
            self._relations[type, self._by_key[subject], self._by_key[object], stated] = None
        else:
            self._unused["relations of something that is no mention"] += 1

    def negated(self) -> None:
        self._unused["negated relations"] += 1
        self._document.layers = ["relations"]

    def document(self) -> Document:
        document = self._document
        self._resolve_anaphors()
        nodes = sorted(self._by_spans.values(), key=_reading_order)
        names: dict[_Node, str] = {}
        links: dict[str, str] = {}
        for node in nodes:
            entity = names.setdefault(node.root(), f"e{len(names) + 1}")
            start, end = node.spans[0][0], node.spans[-1][1]
            fragments = list(node.spans) if len(node.spans) > 1 else None
            document.mentions.append(Mention(start, end, node.type, entity, None, fragments))
            if node.link and links.setdefault(entity, node.link) != node.link:
                self._unused["further links of one entity"] += 1
        document.entities = [Entity(entity, link=link) for entity, link in links.items()]
        place = {node: index for index, node in enumerate(nodes)}
        for type, head, tail, stated in self._relations:
            pair = (place[head], place[tail]) if stated else None
            document.relations.append(Relation(type, names[head.root()], names[tail.root()], pair))
        document.layers = evident_layers([document])
        return document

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
