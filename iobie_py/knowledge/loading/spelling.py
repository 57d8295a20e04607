"""Terms that look as if they belonged to a known vocabulary, but do not."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.graph import Graph
from iobie_py.knowledge.loading.iris import (
    IOBIE,
    OWL,
    RDF,
    RDFS,
    SKOS,
    STANDARD_PREFIXES,
    XSD,
    local_name,
)

_STANDARD_TERMS = {
    RDF: """Alt Bag HTML JSON List PlainLiteral Property Seq Statement XMLLiteral first langString
        nil object predicate rest subject type value""",
    RDFS: """Class Container ContainerMembershipProperty Datatype Literal Resource comment domain
        isDefinedBy label member range seeAlso subClassOf subPropertyOf""",
    OWL: """AllDifferent AllDisjointClasses AllDisjointProperties Annotation AnnotationProperty
        AsymmetricProperty Axiom Class DataRange DatatypeProperty DeprecatedClass DeprecatedProperty
        FunctionalProperty InverseFunctionalProperty IrreflexiveProperty NamedIndividual
        NegativePropertyAssertion Nothing ObjectProperty Ontology OntologyProperty ReflexiveProperty
        Restriction SymmetricProperty Thing TransitiveProperty allValuesFrom annotatedProperty
        annotatedSource annotatedTarget assertionProperty backwardCompatibleWith bottomDataProperty
        bottomObjectProperty cardinality complementOf datatypeComplementOf deprecated differentFrom
        disjointUnionOf disjointWith distinctMembers equivalentClass equivalentProperty hasKey
        hasSelf hasValue imports incompatibleWith intersectionOf inverseOf maxCardinality
        maxQualifiedCardinality members minCardinality minQualifiedCardinality onClass onDataRange
        onDatatype onProperties onProperty oneOf priorVersion propertyChainAxiom
        propertyDisjointWith qualifiedCardinality rational real sameAs someValuesFrom
        sourceIndividual targetIndividual targetValue topDataProperty topObjectProperty unionOf
        versionIRI versionInfo withRestrictions""",
    SKOS: """Collection Concept ConceptScheme OrderedCollection altLabel broadMatch broader
        broaderTransitive changeNote closeMatch definition editorialNote exactMatch example
        hasTopConcept hiddenLabel historyNote inScheme mappingRelation member memberList narrowMatch
        narrower narrowerTransitive notation note prefLabel related relatedMatch scopeNote
        semanticRelation topConceptOf""",
    XSD: """ENTITY ID IDREF NCName NMTOKEN NOTATION Name QName anyURI base64Binary boolean byte date
        dateTime dateTimeStamp dayTimeDuration decimal double duration float fractionDigits gDay
        gMonth gMonthDay gYear gYearMonth hexBinary int integer language length long maxExclusive
        maxInclusive maxLength minExclusive minInclusive minLength negativeInteger
        nonNegativeInteger nonPositiveInteger normalizedString pattern positiveInteger short string
        time token totalDigits unsignedByte unsignedInt unsignedLong unsignedShort
        yearMonthDuration""",
}
_PREFIX_OF = {namespace: prefix for prefix, namespace in STANDARD_PREFIXES.items()}


@cache
def _vocabularies() -> dict[str, list[str]]:
    content = files("iobie_py.ontology").joinpath("vocabulary.ttl").read_text("utf-8")
    graph = Graph([OntologyFile(IOBIE, "vocabulary.ttl", content)])
    own = [iri.removeprefix(IOBIE) for iri, _, _ in graph.links(RDF + "type") if iri != IOBIE]
    return {IOBIE: own} | {namespace: text.split() for namespace, text in _STANDARD_TERMS.items()}


def misspellings(graph: Graph) -> Iterator[Finding]:
    """A wrong iobie: term is an error. Published ontologies do hold wrong standard ones."""
    used = {predicate: said[0][2] for predicate, said in graph.by_predicate.items()}
    kinds = graph.links(RDF + "type", RDFS + "range", RDFS + "domain", RDFS + "subClassOf")
    used |= {iri: source for _, iri, source in kinds}
    declared = graph.prefixes.get("iobie", IOBIE)
    for iri, source in used.items():
        name, file = local_name(iri), graph.files[source]
        namespace = iri.removesuffix(name)
        if namespace not in _vocabularies():
            if declared != IOBIE and iri.startswith(declared) and name in _vocabularies()[IOBIE]:
                problem = f"the prefix iobie: stands for <{declared}>, so its rules are ignored"
                fix = f"declare it as `@prefix iobie: <{IOBIE}> .`"
                yield Finding("error", problem, fix, *place(file, declared))
        elif name not in _vocabularies()[namespace] and not name.startswith("_"):
            yield Finding(
                "error" if namespace == IOBIE else "warning",
                f"there is no term {_PREFIX_OF[namespace]}:{name}",
                _suggestion(namespace, name),
                *place(file, name),
            )


def _suggestion(namespace: str, name: str) -> str:
    own = _vocabularies()[namespace]
    homes = [home for home, names in _vocabularies().items() if name in names]
    if homes:
        return f"write {_PREFIX_OF[homes[0]]}:{name}"
    if close := get_close_matches(name, own, n=1):
        return f"write {_PREFIX_OF[namespace]}:{close[0]}"
    return (
        f"use one of {', '.join(own)}" if namespace == IOBIE else "remove it, or use your own term"
    )
