"""What the graph says about a document. Every syntax is written from these descriptions."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Literal, Protocol, get_args

from iobie_py.document import Document, Entity
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.export.entities import complete_entities, entity_id
from iobie_py.export.identity import Nature, shared_names
from iobie_py.export.iris import DocumentIris, LocalNames, is_iri
from iobie_py.export.metadata import metadata
from iobie_py.export.notation import Description, NTriples, string
from iobie_py.formats.namespaces import NAMESPACES
from iobie_py.formats.pages import with_pages
from iobie_py.knowledge.loading.iris import open_iri

Evidence = Literal["none", "spans", "text"]

# Identifiers such as MESH:D003920 have the syntax of an IRI without being one.
_IRI_START = re.compile(r"[a-z][a-z0-9+.-]*://|(urn|tag|mailto|did|info):", re.IGNORECASE)
_STRING_TYPES = NAMESPACES["xsd"] + "string", NAMESPACES["rdf"] + "langString"


class Terms(Protocol):
    """The ontology's IRIs for the labels that documents carry."""

    @property
    def prefixes(self) -> Mapping[str, str]: ...

    def class_iri(self, label: str) -> str: ...

    def property_iri(self, label: str) -> str: ...

    def nature(self, label: str | None, /) -> Nature: ...


def serialised(
    documents: Iterable[Document],
    terms: Terms,
    notation: NTriples,
    evidence: Evidence,
    base: str | None,
    merge: bool = True,
    meta: Collection[str] = (),
) -> Iterator[bytes]:
    """The triples of one document after another."""
    if evidence not in get_args(Evidence):
        raise SettingsError(f"unknown evidence {evidence!r}", "use none, spans or text")
    iris, vocabulary = DocumentIris(base), _Vocabulary(terms, notation)
    for document in documents:
        graph = _DocumentGraph(with_pages(document), iris, vocabulary, merge)
        yield notation.text(graph.descriptions(evidence, meta)).encode()


class _Vocabulary:
    """The ontology's terms, each spelt once."""

    def __init__(self, terms: Terms, notation: NTriples) -> None:
        self.notation = notation
        self.class_term = cache(lambda label: notation.iri(terms.class_iri(label)))
        self.property_term = cache(lambda label: notation.iri(terms.property_iri(label)))
        self.open_term = cache(lambda pattern: notation.iri(open_iri(pattern)))
        self.nature = cache(terms.nature)
        self._namespaces = tuple(filter(None, terms.prefixes.values()))

    def individual(self, link: str) -> str | None:
        absolute = _IRI_START.match(link) or link.startswith(self._namespaces)
        return self.notation.iri(link) if absolute and is_iri(link) else None

    def literal(self, value: str, datatype: str | None) -> str:
        if datatype and datatype.startswith("xsd:"):
            datatype = NAMESPACES["xsd"] + datatype.removeprefix("xsd:")
        if not datatype or datatype in _STRING_TYPES:
            return string(value)
        if not is_iri(datatype):
            raise CorpusError(
                f"the datatype {datatype!r} of {value!r} is no IRI", "write one such as xsd:date"
            )
        return f"{string(value)}^^{self.notation.iri(datatype)}"


class _DocumentGraph:
    def __init__(
        self, document: Document, iris: DocumentIris, vocabulary: _Vocabulary, merge: bool
    ) -> None:
        document = document.with_anaphors()
        self.document, self.vocabulary, self.term = document, vocabulary, vocabulary.notation
        iri = iris.mint(document)
        self.node = f"<{iri}>"
        self.before, self.after = self.term.enter(iri + iris.separator)
        self.names = LocalNames()
        self.entities: dict[str, Description] = {}
        self.literals: dict[str, str] = {}
        subjects = {relation.subject for relation in document.relations}
        entities = complete_entities(document)
        self.iris, self.merge = iris, merge
        self.shared = shared_names(document, entities, vocabulary.nature) if merge else {}
        for entity in entities:
            if entity.value is not None:
                self.literals[entity.id] = vocabulary.literal(entity.value, entity.datatype)
            if entity.value is None or entity.id in subjects:  # a literal cannot be a subject
                self.entities[entity.id] = self._entity(entity)

    def descriptions(self, evidence: Evidence, meta: Collection[str]) -> Iterator[Description]:
        """The knowledge comes first, and the evidence for it after."""
        facts = [
            (
                relation.subject,
                (self.vocabulary.open_term if relation.open else self.vocabulary.property_term)(
                    relation.type
                ),
                self.literals.get(relation.object) or self.entities[relation.object][0],
            )
            for relation in self.document.relations
        ]
        for subject, predicate, object in dict.fromkeys(facts):
            self.entities[subject][1].append((predicate, object))
        yield from (description for description in self.entities.values() if description[1])
        if evidence != "none":
            yield from self._statements(facts)
            yield from self._mentions()
        about = list(metadata(self.document.meta, meta, self.term))
        if evidence != "none" or about:
            yield self._source(evidence, about)

    def _entity(self, entity: Entity) -> Description:
        term, pairs = self.term, []
        individual = entity.link and self.vocabulary.individual(entity.link)
        if entity.type and self.vocabulary.class_term(entity.type) != individual:
            pairs.append((term.is_a, self.vocabulary.class_term(entity.type)))
        if entity.name:
            pairs.append((term["rdfs:label"], string(entity.name)))
        if entity.link and not individual:
            pairs.append((term["dcterms:identifier"], string(entity.link)))
        if entity.id in self.literals:
            pairs.append((term["rdf:value"], self.literals[entity.id]))
        names = [("id", entity.link)] if entity.link and self.merge else self.shared.get(entity.id)
        if names and not individual:
            individual, *others = (term.iri(self.iris.shared(name)) for name in names)
            pairs += [(term["owl:sameAs"], other) for other in others]
        return individual or self._local(self.names.mint(entity.name or entity.id)), pairs

    def _local(self, name: str) -> str:
        return f"{self.before}{name}{self.after}"

    def _phrase(self, start: int, end: int) -> str:
        return f"{self.before}offset_{start}_{end}{self.after}"

    def _statement(self, index: int) -> str:
        return self._local(f"fact_{index + 1}")

    def _statements(self, facts: list[tuple[str, str, str]]) -> Iterator[Description]:
        term, mentions = self.term, self.document.mentions
        for index, (subject, predicate, object) in enumerate(facts):
            relation = self.document.relations[index]
            pairs = [
                (term.is_a, term["rdf:Statement"]),
                (term["rdf:subject"], self.entities[subject][0]),
                (term["rdf:predicate"], predicate),
                (term["rdf:object"], object),
            ]
            if relation.confidence is not None:
                confidence = term.bare(f"{relation.confidence:.3f}", "xsd:decimal")
                pairs.append((term["iobie:confidence"], confidence))
            if relation.mentions:
                first, second = (self._phrase(*mentions[i].span) for i in relation.mentions)
                pairs += (
                    (term["iobie:subjectMention"], first),
                    (term["iobie:objectMention"], second),
                )
            if relation.inferred:
                pairs.append((term["iobie:inferred"], term.bare("true", "xsd:boolean")))
            pairs += [(term["iobie:premise"], self._statement(i)) for i in relation.premises or ()]
            pairs.append((term["prov:wasDerivedFrom"], self.node))
            yield self._statement(index), pairs

    def _mentions(self) -> Iterator[Description]:
        # The hot loop of an export, so its terms are looked up beforehand.
        term, text, class_term = self.term, self.document.text, self.vocabulary.class_term
        kind, context = (term.is_a, term["nif:Phrase"]), (term["nif:referenceContext"], self.node)
        anchor, begin, finish = term["nif:anchorOf"], term["nif:beginIndex"], term["nif:endIndex"]
        refers_to, has_class = term["itsrdf:taIdentRef"], term["itsrdf:taClassRef"]
        confidence = term["itsrdf:taConfidence"]
        offset = term["xsd:nonNegativeInteger"]

        def phrase(start: int, end: int) -> Description:
            return self._phrase(start, end), [
                kind,
                (anchor, string(text[start:end])),
                (begin, f'"{start}"^^{offset}'),
                (finish, f'"{end}"^^{offset}'),
                context,
            ]

        for mention in self.document.mentions:
            node, pairs = phrase(mention.start, mention.end)
            if entity := self.entities.get(entity_id(mention)):
                pairs.append((refers_to, entity[0]))
            else:
                pairs.append((term["rdf:value"], self.literals[entity_id(mention)]))
            if mention.type and entity:
                pairs.append((has_class, class_term(mention.type)))
            if mention.confidence is not None:
                pairs.append((confidence, term.bare(f"{mention.confidence:.3f}", "xsd:decimal")))
            if mention.page is not None:
                pairs.append((term["iobie:page"], term.bare(str(mention.page), "xsd:integer")))
            for span in mention.fragments or ():
                pairs.append((term["iobie:fragment"], self._phrase(*span)))
                yield phrase(*span)
            yield node, pairs

    def _source(self, evidence: Evidence, about: list[tuple[str, str]]) -> Description:
        term, document = self.term, self.document
        pairs = [(term.is_a, term["prov:Entity"])]
        if evidence != "none":
            pairs.append((term.is_a, term["nif:Context"]))
        if document.id:
            pairs.append((term["dcterms:identifier"], string(document.id)))
        pairs += about
        if evidence == "text":
            offset = term["xsd:nonNegativeInteger"]
            pairs += [
                (term["nif:beginIndex"], f'"0"^^{offset}'),
                (term["nif:endIndex"], f'"{len(document.text)}"^^{offset}'),
                (term["nif:isString"], string(document.text)),
            ]
        return self.node, pairs
