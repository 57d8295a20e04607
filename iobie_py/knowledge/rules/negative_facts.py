"""The facts that an ontology denies with owl:NegativePropertyAssertion."""

from collections.abc import Iterator
from typing import NamedTuple

from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.graph import Graph, Text, is_blank
from iobie_py.knowledge.loading.iris import OWL, local_name
from iobie_py.knowledge.schema.terms import Terms, reachable


class NegativeFact(NamedTuple):
    """IRIs, but for an `object` that is a `literal`."""

    subject: str
    property: str
    object: str
    literal: bool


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
                    yield NegativeFact(subject, predicate, target.value, True)
                else:
                    yield from (NegativeFact(subject, predicate, o, False) for o in aliases(target))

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
