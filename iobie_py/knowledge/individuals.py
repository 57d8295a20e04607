"""The individuals of an ontology, their names and the facts between them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct

from iobie_py.arrays import Ints, ranges
from iobie_py.knowledge.columns import Column, Postings, Strings
from iobie_py.knowledge.directory import Directory, word_keys
from iobie_py.knowledge.graph import Graph, Node, is_blank
from iobie_py.knowledge.iris import OWL, RDF, RDFS, SKOS, SKOSXL, local_name, words_of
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
    """Columns, because an object for each of a million names would be slow to load."""

    iris: Strings
    kind: Column  # per individual, into `kinds`
    kinds: list[tuple[str, ...]]  # the distinct sets of class IRIs
    owner: Column  # per name, ascending; an individual's preferred names come first
    text: Strings
    style: Column  # per name, into `styles`
    styles: list[tuple[str | None, float | None, int]]  # language, weight and file
    facts: dict[str, Column]  # per property: subject, object, subject, object, ...
    untyped: list[str]  # these have names but no class
    index: PhraseIndex
    directory: Directory

    def language(self, name: int) -> str | None:
        return self.styles[int(self.style[name])][0]

    def weight(self, name: int) -> float | None:
        return self.styles[int(self.style[name])][1]


def read_register(graph: Graph, terms: Terms, reader: RuleReader) -> Register:
    """Adds to `terms` any property that is used between individuals but never declared."""
    types = _types(graph)
    names: dict[str, list[tuple[Wording, int]]] = defaultdict(list)
    for iri, node, source in graph.stated(*_LABELS):
        if iri not in terms.classes and iri not in terms.properties and not is_blank(iri):
            names[iri] += [(wording, source) for wording in _wordings(graph, reader, iri, node)]
    number: dict[str, int] = {}
    kinds: dict[tuple[str, ...], int] = {}
    styles: dict[tuple[str | None, float | None, int], int] = {}
    kind, owner, text, style, untyped = [], [], [], [], []
    for iri, found in names.items():
        stated = types.get(iri, [])
        classes = tuple(kind for kind in stated if kind in terms.classes)
        if set(stated) <= {OWL + "NamedIndividual", OWL + "Thing"} and not iri.startswith(BUILT_IN):
            untyped.append(iri)
        if not found or not classes or _CONTAINERS.intersection(stated):
            continue
        for wording, source in dict(found).items():
            owner.append(len(number))
            text.append(wording.text)
            style.append(styles.setdefault((*wording[1:], source), len(styles)))
        number[iri] = len(number)
        kind.append(kinds.setdefault(classes, len(kinds)))
    facts = _read_facts(graph, terms, number)
    ties = np.concatenate([np.zeros(0, np.int32), *facts.values()]).reshape(-1, 2).T
    return Register(
        Strings.of(number),
        np.array(kind, np.int32),
        list(kinds),
        np.array(owner, np.int32),
        Strings.of(text),
        np.array(style, np.int32),
        list(styles),
        facts,
        untyped,
        PhraseIndex.of(text),
        Directory.of(text, _contexts(graph, terms, number, names), ties),
    )


def _contexts(
    graph: Graph, terms: Terms, number: dict[str, int], names: dict[str, list[tuple[Wording, int]]]
) -> Iterator[tuple[int, Counter[int]]]:
    """The words of each individual's texts, of its classes and of the things that it is tied to."""

    @lru_cache(maxsize=1 << 16)
    def words(node: Node) -> list[int]:
        if not isinstance(node, str):
            return word_keys(node.value)
        if node in terms.classes:
            return word_keys(" ".join(terms.classes[node].labels) or words_of(local_name(node)))
        return word_keys(names[node][0][0].text) if node in number else []

    found: dict[int, list[int]] = defaultdict(list)
    for subject, node, _ in graph.stated(*(p for p in graph.by_predicate if p not in _LABELS)):
        if subject in number:
            found[number[subject]] += words(node)
            if isinstance(node, str) and node in number:
                found[number[node]] += words(subject)
    return ((individual, Counter(found[individual])) for individual in sorted(found))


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


def _read_facts(graph: Graph, terms: Terms, number: dict[str, int]) -> dict[str, Column]:
    facts: dict[str, list[int]] = defaultdict(list)
    for predicate in graph.by_predicate:
        if predicate in terms.properties or not predicate.startswith((*BUILT_IN, SKOS)):
            for subject, target, source in graph.links(predicate):
                if subject in number and target in number:
                    if predicate not in terms.properties:
                        terms.properties[predicate] = PropertyTerm(source)
                    facts[predicate] += number[subject], number[target]
    return {predicate: np.array(ends, np.int32) for predicate, ends in facts.items()}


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
        register = self.register
        rows = range(*register.owner.searchsorted(np.array([individual, individual + 1], np.int32)))
        return [row for row in rows if register.language(row) in (None, language)] or list(rows)

    def rule(self, row: int) -> Rule:
        """One name, seen as a rule."""
        names = self.register
        iri = names.iris[names.owner.item(row)]
        return Rule("name", iri, names.text[row], *names.styles[names.style.item(row)])

    def facts_between(self, subjects: Ints, objects: Ints) -> tuple[Ints, Ints]:
        asked = np.where((subjects >= 0) & (objects >= 0), subjects * len(self) + objects, -1)
        rows, facts = ranges(*self._facts.bounds(asked))
        found = np.unique([rows, self._facts.values[facts]], axis=1)
        return found[0], found[1]

    @cached_property
    def _facts(self) -> Postings:
        """Each fact's property, under its pair as one number."""
        ids, facts = self._schema.property_terms.id_of_iri, self.register.facts
        ends = np.concatenate([np.zeros(0, np.int64), *facts.values()])
        properties = np.array([ids[iri] for iri in facts], np.int64)
        sizes = np.array([len(pairs) // 2 for pairs in facts.values()], np.int64)
        return Postings.of(ends[::2] * len(self) + ends[1::2], properties.repeat(sizes))

    def _best_class(self, iris: tuple[str, ...]) -> int:
        """Prefer a class that the model knows something of, and then the most specific."""
        schema = self._schema

        def merit(class_id: int) -> tuple[bool, bool, int]:
            lineage = schema.hierarchy.lineages[class_id]
            learnt = min(lineage) < schema.class_terms.label_count
            return learnt, schema.class_terms.iris[class_id] != CONCEPT, len(lineage)

        return max(schema.class_terms.ids(iris), key=merit)
