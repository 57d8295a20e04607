"""What an ontology says of its classes and properties, as plain data."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import combinations, islice
from typing import TypeVar

from msgspec import Struct

from iobie_py.knowledge.loading.graph import Graph, Node, Text, is_blank
from iobie_py.knowledge.loading.iris import (
    DERIVED_IDENTITY,
    IOBIE,
    OWL,
    RDF,
    RDFS,
    SCHEMAS,
    SKOS,
    SKOSXL,
    XSD,
    local_name,
)

DERIVED = -1
BUILT_IN = (RDF, RDFS, OWL, XSD, SKOSXL, IOBIE)
CONCEPT = SKOS + "Concept"
CLASS_RULES = ("pattern", "precededBy", "followedBy", "never")
WORDED_RULES = ("trigger", "template", "unless")
PROPERTY_RULES = (*WORDED_RULES, "maxDistance")

_ANYTHING = {OWL + "Thing", RDFS + "Resource"}
_TRAITS = ("Object", "Datatype", "Functional", "InverseFunctional", "Symmetric", "Transitive")
_PROPERTY_TYPES = {RDF + "Property": ""} | {f"{OWL}{trait}Property": trait for trait in _TRAITS}
_DATATYPES = {
    RDFS + "Literal": "string",
    RDF + "langString": "string",
    RDF + "PlainLiteral": "string",
    OWL + "real": "decimal",
} | {
    namespace + name: datatype
    for namespace in SCHEMAS
    for name, datatype in {
        "Boolean": "boolean",
        "Date": "date",
        "DateTime": "dateTime",
        "Float": "double",
        "Integer": "integer",
        "Number": "decimal",
        "Text": "string",
        "Time": "time",
        "URL": "anyURI",
    }.items()
}


class Term(Struct):
    """`rank` is the position of the first file to use the term, or DERIVED for a corpus's own.

    `home` is that of the first file to declare it, else its rank. `equivalents` gives, for each,
    the last file that says so.
    """

    rank: int
    home: int = 0
    declared: bool = False
    deprecated: bool = False
    labels: list[str] = []
    corpus_labels: list[str] = []
    equivalents: dict[str, int] = {}
    parents: list[str] = []


class ClassTerm(Term):
    disjoint: list[str] = []
    has_instances: bool = False


class Restriction(Struct):
    """One domain or range statement: an argument must fit any one of its alternatives."""

    classes: list[str]
    datatypes: list[str]
    derived: bool = False


class LocalRange(Struct):
    """An owl:allValuesFrom: the range of a property where its subject is of class `owner`."""

    owner: str
    range: Restriction


class Step(Struct, frozen=True):
    """One step of a property chain."""

    property: str
    backwards: bool


class PropertyTerm(Term):
    domains: list[Restriction] = []
    ranges: list[Restriction] = []
    local_ranges: list[LocalRange] = []
    inverses: list[str] = []
    traits: list[str] = []
    chains: list[list[Step]] = []


class Terms(Struct):
    classes: dict[str, ClassTerm]
    properties: dict[str, PropertyTerm]
    prefixes: dict[str, str]
    unresolved_imports: list[str]


AnyTerm = TypeVar("AnyTerm", bound=Term)
Item = TypeVar("Item", bound=Hashable)


def reachable(starts: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """The starts and everything that they lead to, nearest first. Cycles are harmless."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for item in found:
        for neighbour in neighbours(item):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def read_terms(graph: Graph) -> Terms:
    return _Reader(graph).read()


def is_language_term(iri: str) -> bool:
    """Whether the IRI belongs to RDF, OWL or a list of datatypes, and not to a domain."""
    return iri.startswith((*BUILT_IN, "_:")) or iri in _DATATYPES


def _use(terms: dict[str, AnyTerm], kind: type[AnyTerm], iri: str, source: int) -> AnyTerm:
    """Find or register a term. RDF's and OWL's own terms get a record that is thrown away."""
    term = terms.get(iri) or kind(source)
    if not is_language_term(iri):
        term.rank = min(term.rank, source)
        terms[iri] = term
    return term


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.derived = [file.identity == DERIVED_IDENTITY for file in graph.files]
        self.classes: dict[str, ClassTerm] = {}
        self.properties: dict[str, PropertyTerm] = {}
        self.homes: dict[str, int] = {}

    def read(self) -> Terms:
        self.read_declarations()
        self.read_class_axioms()
        self.read_property_axioms()
        self.read_restrictions()
        self.read_local_ranges()
        self.read_labels()
        self.demote_borrowed_terms()
        for terms in self.classes, self.properties:
            self.merge_aliases(terms)
        graph = self.graph
        loaded = {iri for iri, kind, _ in graph.links(RDF + "type") if kind == OWL + "Ontology"}
        loaded |= {iri for _, iri, _ in graph.links(OWL + "versionIRI")}
        known = {iri.rstrip("/#") for iri in (*loaded, *BUILT_IN, SKOS)}
        imports = {iri for _, iri, _ in graph.links(OWL + "imports")}
        missing = sorted(iri for iri in imports if iri.rstrip("/#") not in known)
        return Terms(self.classes, self.properties, graph.prefixes, missing)

    def use_class(self, iri: str, source: int) -> ClassTerm:
        return _use(self.classes, ClassTerm, iri, source)

    def use_property(self, iri: str, source: int) -> PropertyTerm:
        return _use(self.properties, PropertyTerm, iri, source)

    def read_declarations(self) -> None:
        for iri, kind, source in self.graph.links(RDF + "type"):
            if kind in (OWL + "Class", RDFS + "Class"):
                self.declare(self.use_class(iri, source), iri, source)
            elif kind in _PROPERTY_TYPES:
                term = self.use_property(iri, source)
                self.declare(term, iri, source)
                term.traits += filter(None, [_PROPERTY_TYPES[kind]])
            else:
                self.use_class(kind, source).has_instances = True
        for _, source in islice(self.graph.concepts(), 1):
            self.use_class(CONCEPT, source)
        # A rule declares its subject, unless that is known to be something else.
        for iri, _, source in self.graph.stated(*(IOBIE + rule for rule in CLASS_RULES)):
            if iri in self.classes or not self.graph.objects(iri, RDF + "type"):
                self.declare(self.use_class(iri, source), iri, source)
        for iri, _, source in self.graph.stated(*(IOBIE + rule for rule in PROPERTY_RULES)):
            known = iri in self.classes or self.graph.objects(iri, RDF + "type")
            if iri in self.properties or not known:
                self.declare(self.use_property(iri, source), iri, source)

    def declare(self, term: Term, iri: str, source: int) -> None:
        term.declared = True
        self.homes[iri] = min(source, self.homes.get(iri, source))

    def read_class_axioms(self) -> None:
        graph = self.graph
        for iri, other, source in graph.links(OWL + "equivalentClass"):
            self.use_class(iri, source).equivalents[other] = source
            self.use_class(other, source).equivalents[iri] = source
        definitions = [said for said in graph.stated(OWL + "equivalentClass") if is_blank(said[1])]
        for iri, expression, source in [*graph.stated(RDFS + "subClassOf"), *definitions]:
            for parent in self.named(expression, OWL + "intersectionOf"):
                self.add_parent(iri, parent, source)
        for iri, expression, source in definitions:
            for child in self.named(expression, OWL + "unionOf"):
                self.add_parent(child, iri, source)
        for iri, head, source in graph.stated(OWL + "unionOf", OWL + "disjointUnionOf"):
            for member in graph.items(head):
                if isinstance(member, str) and not is_blank(iri):
                    self.add_parent(member, iri, source)
        for members, source in self.disjoint_sets():
            named = [member for member in members if isinstance(member, str)]
            for one, other in combinations(named, 2):
                self.use_class(one, source).disjoint.append(other)
                self.use_class(other, source).disjoint.append(one)

    def add_parent(self, child: str, parent: str, source: int) -> None:
        self.use_class(child, source).parents.append(parent)
        self.use_class(parent, source)

    def disjoint_sets(self) -> Iterator[tuple[list[Node], int]]:
        graph = self.graph
        for iri, expression, source in graph.stated(OWL + "disjointWith"):
            for other in self.named(expression, OWL + "unionOf"):
                yield [iri, other], source
        for _, head, source in graph.stated(OWL + "disjointUnionOf"):
            yield graph.items(head), source
        for node, head, source in graph.stated(OWL + "members"):
            if OWL + "AllDisjointClasses" in graph.objects(node, RDF + "type"):
                yield graph.items(head), source

    def read_property_axioms(self) -> None:
        graph = self.graph
        for iri, other, source in graph.links(OWL + "equivalentProperty"):
            self.use_property(iri, source).equivalents[other] = source
            self.use_property(other, source).equivalents[iri] = source
        for iri, parent, source in graph.links(RDFS + "subPropertyOf"):
            self.use_property(iri, source).parents.append(parent)
            self.use_property(parent, source)
        inverse_of = [OWL + "inverseOf", *(namespace + "inverseOf" for namespace in SCHEMAS)]
        for iri, other, source in graph.links(*inverse_of):
            self.use_property(iri, source).inverses.append(other)
            self.use_property(other, source).inverses.append(iri)
        for node, _, source in graph.stated(OWL + "inverseOf"):
            if is_blank(node):
                self.step(node, source)
        for iri, head, source in graph.stated(OWL + "propertyChainAxiom"):
            chain = [self.step(node, source) for node in graph.items(head)]
            self.use_property(iri, source).chains.append(chain)

    def step(self, node: Node, source: int) -> Step:
        inverses = self.graph.objects(node, OWL + "inverseOf") if is_blank(node) else []
        iri = str(inverses[0] if inverses else node)
        if not isinstance(node, Text):
            self.use_property(iri, source)
        return Step(iri, bool(inverses))

    def read_restrictions(self) -> None:
        for side in ("domain", "range"):
            found = [
                (iri, [part], source)
                for iri, expression, source in self.graph.stated(RDFS + side)
                for part in self.graph.listed(expression, OWL + "intersectionOf") or [expression]
            ]
            included: dict[str, tuple[list[Node], int]] = {}
            for iri, member, source in self.graph.stated(*(f"{n}{side}Includes" for n in SCHEMAS)):
                included.setdefault(iri, ([], source))[0].append(member)
            found += [(iri, members, source) for iri, (members, source) in included.items()]
            for iri, alternatives, source in found:
                term = self.use_property(iri, source)
                if restriction := self.restriction(alternatives, source):
                    (term.domains if side == "domain" else term.ranges).append(restriction)

    def read_local_ranges(self) -> None:
        graph = self.graph
        fillers = {node: filler for node, filler, _ in graph.stated(OWL + "allValuesFrom")}
        axioms = graph.stated(RDFS + "subClassOf", OWL + "equivalentClass") if fillers else ()
        for owner, expression, source in axioms:
            for node in self.operands(expression, OWL + "intersectionOf"):
                if isinstance(node, str) and node in fillers and not is_blank(owner):
                    allowed = self.restriction([fillers[node]], source)
                    for iri in graph.objects(node, OWL + "onProperty"):
                        if allowed and isinstance(iri, str):
                            self.use_class(owner, source)
                            term = self.use_property(iri, source)
                            term.local_ranges.append(LocalRange(owner, allowed))

    def restriction(self, alternatives: list[Node], source: int) -> Restriction | None:
        """None where an alternative is too wide or too intricate to rule anything out."""
        restriction = Restriction([], [], self.derived[source])
        for node in reachable(alternatives, self.alternatives):
            if is_blank(node) and self.alternatives(node):
                continue
            if isinstance(node, Text) or is_blank(node) or node in _ANYTHING:
                return None
            if datatype := self.datatype(node):
                restriction.datatypes.append(datatype)
            else:
                restriction.classes.append(node)
                self.use_class(node, source)
        return restriction

    def alternatives(self, node: Node) -> list[Node]:
        if not is_blank(node):
            return []
        graph = self.graph
        return graph.listed(node, OWL + "unionOf") + graph.objects(node, OWL + "onDatatype")

    def datatype(self, iri: str) -> str | None:
        if iri in _DATATYPES:
            return XSD + _DATATYPES[iri]
        custom = RDFS + "Datatype" in self.graph.objects(iri, RDF + "type")
        return iri if custom or iri.startswith(XSD) else None

    def operands(self, expression: Node, operator: str) -> list[Node]:
        """A class expression, and all that it joins with one operator, however it nests."""
        return reachable(
            [expression], lambda node: self.graph.listed(node, operator) if is_blank(node) else []
        )

    def named(self, expression: Node, operator: str) -> list[str]:
        nodes = self.operands(expression, operator)
        return [node for node in nodes if isinstance(node, str) and not is_blank(node)]

    def read_labels(self) -> None:
        for iri, text, source in self.graph.stated(IOBIE + "corpusLabel"):
            terms = self.terms_at(iri) or [
                self.use_class(iri, source),
                self.use_property(iri, source),
            ]
            for term in terms if isinstance(text, Text) else ():
                term.corpus_labels.append(text[0])
                if self.derived[source]:
                    term.rank = DERIVED
        for iri, text, _ in self.graph.stated(RDFS + "label", SKOS + "prefLabel"):
            if isinstance(text, Text):
                for term in self.terms_at(iri):
                    term.labels.append(text.value)

    def demote_borrowed_terms(self) -> None:
        """Vocabularies often declare, with no description, the foreign terms that they align to."""
        alignments = [RDFS + "subClassOf", RDFS + "subPropertyOf"]
        alignments += [OWL + "equivalentClass", OWL + "equivalentProperty"]
        for iri, other, _ in self.graph.links(*alignments):
            if not other.startswith(iri.removesuffix(local_name(iri))):
                for term in self.terms_at(other):
                    term.declared &= bool(term.labels or term.parents)

    def merge_aliases(self, terms: Mapping[str, Term]) -> None:
        """A term is the same as its replacement, and as its twin under schema.org's other IRI."""
        secure, plain = SCHEMAS
        for iri, term in terms.items():
            own = term.declared and term.rank != DERIVED
            term.home = self.homes.get(iri, term.rank) if own else term.rank
            term.deprecated = iri in self.graph.deprecated
            twin = secure + iri.removeprefix(plain) if iri.startswith(plain) else None
            for other, source in (twin, 0), (self.graph.deprecated.get(iri), term.home):
                if other and other in terms:
                    term.equivalents.setdefault(other, source)
                    terms[other].equivalents.setdefault(iri, source)

    def terms_at(self, iri: str) -> list[Term]:
        return [term for term in (self.classes.get(iri), self.properties.get(iri)) if term]
