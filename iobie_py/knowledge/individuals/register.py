"""The individuals of an ontology, their names and the facts between them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct

from iobie_py.arrays import Ints, ranges
from iobie_py.knowledge.individuals.directory import Directory
from iobie_py.knowledge.individuals.names import LABELS, Thing, read_things
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.loading.columns import Column, Postings, Strings
from iobie_py.knowledge.loading.graph import Graph, Node
from iobie_py.knowledge.loading.iris import SKOS, local_name, words_of
from iobie_py.knowledge.rules.definitions import Rule, RuleReader
from iobie_py.knowledge.rules.phrases import PhraseIndex
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.knowledge.schema.terms import BUILT_IN, PropertyTerm, Terms
from iobie_py.lang import DEFAULT_LANGUAGE


class Register(Struct):
    """Columns, because an object for each of a million names would be slow to load."""

    iris: Strings
    kind: Column  # per individual, into `kinds`
    kinds: list[tuple[str, ...]]  # the distinct sets of class IRIs
    generic: Column  # per individual: whether common nouns name it, as they do a concept
    owner: Column  # per name, ascending; an individual's preferred names come first
    text: Strings
    hidden: Column  # per name: a hidden label, a former name or an inflected form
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
    things, untyped = read_things(graph, terms, reader)
    number = {iri: row for row, thing in enumerate(things) for iri in thing.iris}
    names = [name for thing in things for name in thing.names]
    text = [name.wording.text for name in names]
    kinds: dict[tuple[str, ...], int] = {}
    kind = [kinds.setdefault(thing.classes, len(kinds)) for thing in things]
    styles: dict[tuple[str | None, float | None, int], int] = {}
    style = [styles.setdefault((*name.wording[1:], name.source), len(styles)) for name in names]
    facts = _read_facts(graph, terms, number)
    ties = np.concatenate([np.zeros(0, np.int32), *facts.values()]).reshape(-1, 2).T
    tags = Counter(name.wording.language or DEFAULT_LANGUAGE for name in names if not name.hidden)
    language = max(tags, key=tags.__getitem__, default=DEFAULT_LANGUAGE)
    return Register(
        Strings.of(thing.iris[0] for thing in things),
        np.array(kind, np.int32),
        list(kinds),
        np.array([thing.generic for thing in things], bool),
        np.array([row for row, thing in enumerate(things) for _ in thing.names], np.int32),
        Strings.of(text),
        np.array([name.hidden for name in names], bool),
        np.array(style, np.int32),
        list(styles),
        facts,
        untyped,
        PhraseIndex.of(text),
        Directory.of(text, _contexts(graph, terms, number, things, language), ties, language),
    )


def _contexts(
    graph: Graph, terms: Terms, number: dict[str, int], things: list[Thing], language: str
) -> Iterator[tuple[int, Counter[int]]]:
    """The words of each individual's texts, of its classes and of related individuals."""
    word_keys = normaliser_of(language).word_keys

    @lru_cache(maxsize=1 << 16)
    def words(node: Node) -> list[int]:
        if not isinstance(node, str):
            return word_keys(node.value)
        if node in terms.classes:
            return word_keys(" ".join(terms.classes[node].labels) or words_of(local_name(node)))
        return word_keys(things[number[node]].names[0].wording.text) if node in number else []

    found: dict[int, list[int]] = defaultdict(list)
    for subject, node, _ in graph.stated(*(p for p in graph.by_predicate if p not in LABELS)):
        if subject in number:
            found[number[subject]] += words(node)
            if isinstance(node, str) and node in number:
                found[number[node]] += words(subject)
    return ((individual, Counter(found[individual])) for individual in sorted(found))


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
        self.classes: Ints = schema.kind_classes[register.kind]

    def __len__(self) -> int:
        return len(self.iris)

    def name(self, individual: int, language: str = DEFAULT_LANGUAGE) -> str:
        """The name to export: one in this language if it can be, and never a hidden one."""
        register = self.register
        rows = [*self.names(individual, language), *self._rows(individual)]
        shown = (register.text[row] for row in rows if not register.hidden[row])
        return next(shown, None) or words_of(local_name(self.iris[individual]))

    def _rows(self, individual: int) -> range:
        owners = np.array([individual, individual + 1], np.int32)
        return range(*self.register.owner.searchsorted(owners))

    def names(self, individual: int, language: str) -> list[int]:
        """Its names in this language or in none; failing those, all of them."""
        register, rows = self.register, self._rows(individual)
        return [row for row in rows if register.language(row) in (None, language)] or list(rows)

    def rule(self, row: int) -> Rule:
        """One name, seen as a rule."""
        names = self.register
        iri = names.iris[names.owner.item(row)]
        return Rule("name", iri, names.text[row], *names.styles[names.style.item(row)])

    def facts_between(self, subjects: Ints, objects: Ints) -> tuple[Ints, Ints]:
        """For pairs of individuals: the pair's row and the property id of each stated fact."""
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
