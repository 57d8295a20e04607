"""The individuals of an ontology, their names and the facts between them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct, field

from iobie_py.arrays import Ints, join
from iobie_py.knowledge.graph import Graph, Node, is_blank
from iobie_py.knowledge.iris import OWL, RDF, RDFS, SKOS, SKOSXL
from iobie_py.knowledge.phrases import PhraseIndex
from iobie_py.knowledge.rules import Rule, RuleReader, Wording
from iobie_py.knowledge.schema import Schema
from iobie_py.knowledge.terms import BUILT_IN, CONCEPT, PropertyTerm, Terms

_EXACT_SYNONYM = "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"
_LABELS = (  # the most preferred first
    *(SKOS + "prefLabel", SKOSXL + "prefLabel", RDFS + "label"),
    *(SKOS + "altLabel", SKOSXL + "altLabel", _EXACT_SYNONYM),
    *(SKOS + "hiddenLabel", SKOSXL + "hiddenLabel"),
)
_CONTAINERS = {OWL + "Ontology", *(SKOS + n for n in ("ConceptScheme", "Collection"))}


class Register(Struct):
    """Columns, because a struct for each of 100,000 names would be slow to load."""

    iris: list[str] = []
    kind: list[int] = []  # per individual, into `kinds`
    kinds: list[tuple[str, ...]] = []  # the distinct sets of class IRIs
    owner: list[int] = []  # per name, ascending; an individual's preferred names come first
    text: list[str] = []
    language: list[str | None] = []
    weight: list[float | None] = []
    source: list[int] = []
    facts: dict[str, list[int]] = {}  # per property: subject, object, subject, object, ...
    untyped: list[str] = []  # these have names but no class
    index: PhraseIndex = field(default_factory=lambda: PhraseIndex.of([]))


def read_register(graph: Graph, terms: Terms, reader: RuleReader) -> Register:
    """Adds to `terms` any property that is used between individuals but never declared."""
    types = _types(graph)
    names: dict[str, list[tuple[Wording, int]]] = defaultdict(list)
    for iri, node, source in graph.stated(*_LABELS):
        if iri not in terms.classes and iri not in terms.properties and not is_blank(iri):
            names[iri] += [(wording, source) for wording in _wordings(graph, reader, iri, node)]
    register = Register()
    kinds: dict[tuple[str, ...], int] = {}
    for iri, found in names.items():
        stated = types.get(iri, [])
        classes = tuple(kind for kind in stated if kind in terms.classes)
        if set(stated) <= {OWL + "NamedIndividual", OWL + "Thing"} and not iri.startswith(BUILT_IN):
            register.untyped.append(iri)
        if not found or not classes or _CONTAINERS.intersection(stated):
            continue
        for wording, source in dict(found).items():
            register.owner.append(len(register.iris))
            register.text.append(wording.text)
            register.language.append(wording.language)
            register.weight.append(wording.weight)
            register.source.append(source)
        register.iris.append(iri)
        register.kind.append(kinds.setdefault(classes, len(kinds)))
    register.kinds = list(kinds)
    register.index = PhraseIndex.of(register.text)
    _read_facts(graph, terms, register)
    return register


def _types(graph: Graph) -> dict[str, list[str]]:
    types: dict[str, list[str]] = defaultdict(list)
    for iri, kind, _ in graph.links(RDF + "type"):
        types[iri].append(kind)
    for iri, _ in graph.concepts():
        if iri not in types:
            types[iri].append(CONCEPT)
    return types


def _wordings(graph: Graph, reader: RuleReader, iri: str, node: Node) -> Iterator[Wording]:
    for form in graph.objects(node, SKOSXL + "literalForm") or [node]:
        if wording := reader.wording(iri, form):
            yield wording


def _read_facts(graph: Graph, terms: Terms, register: Register) -> None:
    number = {iri: position for position, iri in enumerate(register.iris)}
    for predicate in graph.by_predicate:
        if predicate in terms.properties or not predicate.startswith((*BUILT_IN, SKOS)):
            for subject, target, source in graph.links(predicate):
                if subject in number and target in number:
                    if predicate not in terms.properties:
                        terms.properties[predicate] = PropertyTerm(source)
                    register.facts.setdefault(predicate, []).extend(
                        (number[subject], number[target])
                    )


class Individuals:
    """The named individuals by index: `iris[i]`, `classes[i]` (a class id) and `name(i)`."""

    def __init__(self, register: Register, schema: Schema) -> None:
        self.register = register
        self.iris = register.iris
        self._schema = schema
        class_of_kind = np.array([self._best_class(kinds) for kinds in register.kinds], np.int64)
        self.classes: Ints = class_of_kind[register.kind]

    def __len__(self) -> int:
        return len(self.iris)

    def name(self, individual: int, language: str = "en") -> str:
        return self.register.text[self.names(individual, language)[0]]

    def is_concept(self, individual: int) -> bool:
        return CONCEPT in self.register.kinds[self.register.kind[individual]]

    def names(self, individual: int, language: str) -> list[int]:
        """Its names in this language or in none; failing those, all of them."""
        owner, languages = self.register.owner, self.register.language
        rows = range(bisect_left(owner, individual), bisect_left(owner, individual + 1))
        return [row for row in rows if languages[row] in (None, language)] or list(rows)

    def rule(self, row: int) -> Rule:
        """One name, seen as a rule."""
        names = self.register
        wording = names.text[row], names.language[row], names.weight[row]
        return Rule("name", names.iris[names.owner[row]], *wording, names.source[row])

    def facts_between(self, subjects: Ints, objects: Ints) -> tuple[Ints, Ints]:
        pairs, properties = self._facts
        asked = np.where((subjects >= 0) & (objects >= 0), subjects * len(self) + objects, -1)
        rows, facts = join(asked, pairs)
        return rows, properties[facts]

    @cached_property
    def _facts(self) -> tuple[Ints, Ints]:
        """Each fact's pair as one number, in order, and its property."""
        ids = self._schema.property_terms.id_of_iri
        facts = {
            (subject * len(self) + target, ids[iri])
            for iri, ends in self.register.facts.items()
            for subject, target in zip(ends[::2], ends[1::2], strict=True)
        }
        pairs, properties = np.array(sorted(facts), np.int64).reshape(-1, 2).T
        return pairs, properties

    def _best_class(self, iris: tuple[str, ...]) -> int:
        """Prefer a class that the model knows something of, and then the most specific."""
        schema = self._schema

        def merit(class_id: int) -> tuple[bool, bool, int]:
            lineage = schema.hierarchy.lineages[class_id]
            learnt = min(lineage) < schema.class_terms.label_count
            return learnt, schema.class_terms.iris[class_id] != CONCEPT, len(lineage)

        return max(schema.class_terms.ids(iris), key=merit)
