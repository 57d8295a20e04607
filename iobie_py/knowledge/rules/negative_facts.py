"""The facts that an ontology denies with owl:NegativePropertyAssertion."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from iobie_py.document import Document, Relation
from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.graph import Graph, Text, is_blank
from iobie_py.knowledge.loading.iris import OWL, local_name
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.knowledge.schema.terms import Terms, reachable


class NegativeFact(NamedTuple):
    """IRIs, though the object may be a value."""

    subject: str
    property: str
    object: str


def read_negative_facts(graph: Graph, terms: Terms, findings: list[Finding]) -> list[NegativeFact]:
    """Each assertion under every IRI of its individuals. An incomplete one goes to `findings`."""
    same: dict[str, list[str]] = {}
    for one, other, _ in graph.links(OWL + "sameAs"):
        same.setdefault(one, []).append(other)
        same.setdefault(other, []).append(one)

    def aliases(iri: str) -> list[str]:
        return reachable([iri], lambda known: same.get(known, ()))

    def facts(node: str, predicate: str) -> Iterator[NegativeFact]:
        subjects = [s for s in graph.objects(node, OWL + "sourceIndividual") if isinstance(s, str)]
        targets = graph.objects(node, OWL + "targetIndividual")
        for target in targets + graph.objects(node, OWL + "targetValue"):
            for subject in (alias for iri in subjects for alias in aliases(iri)):
                if isinstance(target, Text):
                    yield NegativeFact(subject, predicate, target.value)
                else:
                    yield from (NegativeFact(subject, predicate, o) for o in aliases(target))

    found = []
    for node, predicate, source in graph.stated(OWL + "assertionProperty"):
        if isinstance(predicate, Text) or is_blank(predicate) or predicate not in terms.properties:
            fault, fix = "names no known property", "give owl:assertionProperty a declared one"
        elif own := list(facts(node, predicate)):
            found += own
            continue
        else:
            fault = f"of {local_name(predicate)} lacks an argument"
            fix = "give it an owl:sourceIndividual, and an owl:targetIndividual or owl:targetValue"
        where = place(graph.files[source], "assertionProperty")
        findings.append(Finding("warning", f"a negative assertion {fault}", fix, *where))
    return found


def implying(schema: Schema, property_id: int) -> list[tuple[int, bool]]:
    """The properties whose facts imply one of this, and whether with their arguments swapped."""

    def narrower(fact: tuple[int, bool]) -> Iterator[tuple[int, bool]]:
        label, swapped = fact
        for other, lineage in enumerate(schema.property_lineages):
            if label in lineage:
                yield other, swapped
        yield from ((inverse, not swapped) for inverse in schema.inverses(label))
        if schema.has_trait(label, "Symmetric"):
            yield label, not swapped

    return reachable([(property_id, False)], narrower)


class NegativeFacts:
    """The assertions, and the facts that would contradict one."""

    def __init__(self, stated: Sequence[NegativeFact], schema: Schema) -> None:
        self.stated, self._schema = stated, schema
        ids = schema.property_terms.id_of_iri
        narrower = {iri: implying(schema, ids[iri]) for iri in {fact.property for fact in stated}}
        self._denied = {
            (fact.object, label, fact.subject) if swapped else (fact.subject, label, fact.object)
            for fact in stated
            for label, swapped in narrower[fact.property]
        }

    def denies(self, subject: str | None, property_id: int, target: str | None) -> bool:
        """The arguments are IRIs; the target may also be a value."""
        return (subject, property_id, target) in self._denied

    def removed_from(self, document: Document) -> Document:
        """Without the denied facts that typed values or inference show, and what rests on them."""
        if not self._denied:
            return document
        entities = {entity.id: entity for entity in document.entities}

        def is_denied(relation: Relation) -> bool:
            subject, target = entities[relation.subject], entities[relation.object]
            label = self._schema.property_ids.get(relation.type, -1)
            return self.denies(subject.link, label, target.link or target.value)

        rows: dict[int, int] = {}
        kept: list[Relation] = []
        for row, relation in enumerate(document.relations):
            if not is_denied(relation) and rows.keys() >= {*(relation.premises or ())}:
                rows[row] = len(kept)
                premises = relation.premises and [rows[premise] for premise in relation.premises]
                kept.append(replace(relation, premises=premises))
        claims = [claim for claim in document.claims if not is_denied(claim)]
        return replace(document, relations=kept, claims=claims)
