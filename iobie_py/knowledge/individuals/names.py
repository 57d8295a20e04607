"""The things that an ontology names, and the forms in which a text may have their names."""

from collections import defaultdict
from typing import NamedTuple

from iobie_py.knowledge.loading.graph import Graph, is_blank
from iobie_py.knowledge.loading.iris import OBO, OBO_IN_OWL, OWL, RDF, RDFS, SCHEMAS, SKOS, SKOSXL
from iobie_py.knowledge.rules.definitions import RuleReader, Wording
from iobie_py.knowledge.rules.phrases import fold
from iobie_py.knowledge.schema.terms import CONCEPT, Terms, is_language_term, reachable
from iobie_py.lang import languages

_HIDDEN_LABELS = SKOS + "hiddenLabel", SKOSXL + "hiddenLabel"
LABELS = (  # the most preferred first
    *(SKOS + "prefLabel", SKOSXL + "prefLabel", RDFS + "label"),
    *(*(namespace + "name" for namespace in SCHEMAS), "http://xmlns.com/foaf/0.1/name"),
    *(SKOS + "altLabel", SKOSXL + "altLabel", OBO_IN_OWL + "hasExactSynonym"),
    *(namespace + "alternateName" for namespace in SCHEMAS),
    *_HIDDEN_LABELS,
)
_CONTAINERS = {OWL + "Ontology", *(SKOS + n for n in ("ConceptScheme", "Collection"))}
_UPPER_ONTOLOGY = OBO + "BFO_"  # "entity", "process", "role"


class Name(NamedTuple):
    """A `hidden` name is looked for, but never exported."""

    wording: Wording
    source: int
    hidden: bool


class Thing(NamedTuple):
    """An individual or a term. A `generic` one is named by common nouns, as a concept is."""

    iris: list[str]  # the one to export comes first
    classes: tuple[str, ...]
    names: list[Name]
    generic: bool


def read_things(graph: Graph, terms: Terms, reader: RuleReader) -> tuple[list[Thing], list[str]]:
    """Everything with a name and a class; and the IRIs that have a name but no class."""
    names, types = _names(graph, terms, reader), _types(graph)
    own_classes = _classes_of_terms(graph, terms)
    same: dict[str, list[str]] = defaultdict(list)
    replaced = [(old, new, 0) for old, new in graph.deprecated.items() if new in names]
    for one, other, _ in [*graph.links(OWL + "sameAs"), *replaced]:
        same[one].append(other or one)
        same[other or one].append(one)

    def preference(iri: str) -> tuple[bool, bool, int]:
        return (
            iri in graph.deprecated,
            iri not in names,
            -names[iri][0].source if iri in names else 0,
        )

    things, untyped, seen = [], [], set[str]()
    for iri, found in names.items():
        if iri in seen:
            continue
        iris = [iri]
        if iri in same:
            iris = sorted(reachable(iris, same.__getitem__), key=preference)
            seen.update(iris)
            found = [
                name._replace(hidden=name.hidden or member in graph.deprecated)
                for member in iris
                for name in names.get(member, ())
            ]
        stated = [kind for member in iris for kind in types.get(member, ())]
        classes = tuple(dict.fromkeys(kind for kind in stated if kind in terms.classes))
        generic = CONCEPT in classes or iris[0] in terms.classes
        if not classes and iris[0] in own_classes:
            classes = (own_classes[iris[0]],)
        if classes and not _CONTAINERS.intersection(stated):
            things.append(Thing(iris, classes, found, generic))
        elif not generic and set(stated) <= {OWL + "NamedIndividual", OWL + "Thing"}:
            untyped.append(iri)
    return _with_other_forms(things, graph), untyped


def _names(graph: Graph, terms: Terms, reader: RuleReader) -> dict[str, list[Name]]:
    names: dict[str, list[Name]] = defaultdict(list)
    for predicate in LABELS:
        for iri, node, source in graph.stated(predicate):
            if iri not in terms.properties and not is_language_term(iri):
                for form in graph.objects(node, SKOSXL + "literalForm") or [node]:
                    if wording := reader.wording(iri, form):
                        names[iri].append(Name(wording, source, predicate in _HIDDEN_LABELS))
    return dict(names)


def _types(graph: Graph) -> dict[str, list[str]]:
    types: dict[str, list[str]] = defaultdict(list)
    for iri, kind, _ in graph.links(RDF + "type"):
        types[iri].append(kind)
    for iri, _ in graph.concepts():
        if iri not in types:
            types[iri].append(CONCEPT)
    return types


def _classes_of_terms(graph: Graph, terms: Terms) -> dict[str, str]:
    """The classes that are terms to be found, as in OBO, each with the class of its mentions.

    A term has an OBO IRI or annotation, or a synonym, or lies beside or below one that has. Its
    mentions get the nearest class that the schema uses, or else the top of its hierarchy.
    """
    classes = terms.classes
    used = {iri for iri, term in classes.items() if term.has_instances or term.corpus_labels}
    used.update(iri for iri, term in classes.items() if term.equivalents or term.disjoint)
    for prop in terms.properties.values():
        bounds = [*prop.domains, *prop.ranges, *(local.range for local in prop.local_ranges)]
        used.update(iri for bound in bounds for iri in bound.classes)
    annotations = [iri for iri in graph.by_predicate if iri.startswith(OBO_IN_OWL)]
    marked = {iri for iri, _, _ in graph.stated(*annotations)}
    marked |= {iri for iri, _, _ in graph.stated(SKOS + "altLabel")} - used
    marked = {iri for iri in classes if iri in marked or iri.startswith(OBO)}
    children: dict[str, list[str]] = defaultdict(list)
    for iri, term in classes.items() if marked else ():
        for parent in term.parents:
            children[parent].append(iri)
    homes = {classes[iri].home for iri in marked}
    parents = (p for iri in marked for p in classes[iri].parents if not p.startswith(OBO))
    near = reachable([c for parent in set(parents) for c in children[parent]], children.__getitem__)
    found = marked | {iri for iri in near if classes[iri].home in homes and iri not in used}

    def broader(iri: str) -> list[str]:
        return [p for p in classes[iri].parents if p in classes and not _is_upper(p)]

    def class_of(iri: str) -> str:
        lineage = reachable([iri], broader)
        stops = (c for c in lineage if c in used or classes[c].home != classes[iri].home)
        return next(stops, next((c for c in lineage if not broader(c)), iri))

    return {iri: class_of(iri) for iri in found if not _is_upper(iri)}


def _is_upper(iri: str) -> bool:
    return iri.startswith(_UPPER_ONTOLOGY) or is_blank(iri)


def _with_other_forms(things: list[Thing], graph: Graph) -> list[Thing]:
    """Add singulars and plurals. They, and deprecated things, yield to a current thing's name."""
    current: set[str] = set()

    def is_free(name: Name) -> bool:
        if not current:
            live = (thing for thing in things if thing.iris[0] not in graph.deprecated)
            current.update(fold(name.wording.text) for thing in live for name in thing.names)
        return fold(name.wording.text) not in current

    completed = []
    for thing in things:
        names = thing.names
        if thing.iris[0] in graph.deprecated:
            names = list(filter(is_free, names))
        inflected = [
            Name(Wording(text, language.code, wording.weight), source, hidden=True)
            for wording, source, _ in names
            for language in languages()
            if wording.language in (None, language.code)
            for text in language.names.inflect(wording.text, thing.generic)
        ]
        distinct: dict[Wording, Name] = {}
        for name in [*names, *filter(is_free, inflected)]:
            distinct.setdefault(name.wording, name)
        if distinct:
            completed.append(thing._replace(names=list(distinct.values())))
    return completed
