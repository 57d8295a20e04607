"""The triples of several ontology files, indexed by predicate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import pyoxigraph

from iobie_py.knowledge.loading.files import OntologyFile, statements
from iobie_py.knowledge.loading.iris import OBO, OWL, RDF, SCHEMAS, SKOS

_REPLACED_BY = (
    "http://purl.org/dc/terms/isReplacedBy",
    OBO + "IAO_0100001",
    *(namespace + "supersededBy" for namespace in SCHEMAS),
)


class Text(NamedTuple):
    """A literal. Every other node is a string: an IRI, or `_:` and a blank node's name."""

    value: str
    language: str | None


Node = str | Text
SourcedPair = tuple[str, Node, int]  # subject, object, and the position of the file that says so


def is_blank(node: Node) -> bool:
    return isinstance(node, str) and node.startswith("_:")


class Graph:
    """Statements keep the order of their files, so everything built from them is repeatable."""

    def __init__(self, files: Sequence[OntologyFile]) -> None:
        self.files = files
        self.prefixes: dict[str, str] = {}
        self.by_predicate: dict[str, list[SourcedPair]] = defaultdict(list)
        self._by_subject: dict[str, dict[str, list[Node]]] = {}
        for source, file in enumerate(files):
            for quad in statements(file.name, file.content, self.prefixes):
                subject, target = _node(quad.subject), _node(quad.object)
                if isinstance(subject, str) and target is not None:
                    self.by_predicate[quad.predicate.value].append((subject, target, source))

    def stated(self, *predicates: str) -> Iterator[SourcedPair]:
        for predicate in predicates:
            yield from self.by_predicate.get(predicate, ())

    def links(self, *predicates: str) -> Iterator[tuple[str, str, int]]:
        """The statements between two IRIs."""
        for subject, target, source in self.stated(*predicates):
            if isinstance(target, str) and not is_blank(subject) and not is_blank(target):
                yield subject, target, source

    def concepts(self) -> Iterator[tuple[str, int]]:
        """What only a SKOS concept can be the subject of; thesauri often leave the type out."""
        for iri, _, source in self.links(
            SKOS + "inScheme", SKOS + "topConceptOf", SKOS + "broader"
        ):
            yield iri, source

    @cached_property
    def deprecated(self) -> dict[str, str | None]:
        """Each deprecated IRI, with its replacement if it has exactly one."""
        found: dict[str, set[str]] = defaultdict(set)
        for iri, flag, _ in self.stated(OWL + "deprecated"):
            if isinstance(flag, Text) and flag.value.lower() in ("true", "1"):
                found[iri] = set()
        for iri, kind, _ in self.links(RDF + "type"):
            if kind in (OWL + "DeprecatedClass", OWL + "DeprecatedProperty"):
                found[iri] = set()
        for iri, new, _ in self.stated(*_REPLACED_BY):
            # OBO files also give the replacement as text, such as "GO:0005575".
            found[iri].add(OBO + new.value.replace(":", "_") if isinstance(new, Text) else new)
        return {iri: new.pop() if len(new) == 1 else None for iri, new in found.items()}

    def objects(self, subject: Node, predicate: str) -> list[Node]:
        if predicate not in self._by_subject:
            index = self._by_subject[predicate] = {}
            for owner, target, _ in self.stated(predicate):
                index.setdefault(owner, []).append(target)
        return self._by_subject[predicate].get(subject, []) if isinstance(subject, str) else []

    def items(self, head: Node) -> list[Node]:
        """The members of an RDF list."""
        members: list[Node] = []
        seen = set()
        while head not in seen and (first := self.objects(head, RDF + "first")):
            seen.add(head)
            members.append(first[0])
            head = next(iter(self.objects(head, RDF + "rest")), head)
        return members

    def listed(self, subject: Node, predicate: str) -> list[Node]:
        """The members of the lists that are objects of this predicate."""
        return [item for head in self.objects(subject, predicate) for item in self.items(head)]


def _node(term: object) -> Node | None:
    if type(term) is pyoxigraph.NamedNode:
        return term.value
    if type(term) is pyoxigraph.Literal:
        return Text(term.value, term.language)
    return "_:" + term.value if type(term) is pyoxigraph.BlankNode else None
