"""What the graph says about a document. Every syntax is written from these descriptions."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Qualifier, Relation, Span
from iobie_py.errors import SettingsError
from iobie_py.export.entities import complete_entities, entity_id
from iobie_py.export.identity import shared_names
from iobie_py.export.iris import DocumentIris, LocalNames
from iobie_py.export.metadata import metadata
from iobie_py.export.notation import Description, NTriples, string
from iobie_py.export.vocabulary import Terms, Vocabulary
from iobie_py.formats.pages import with_pages

__all__ = ["Evidence", "Terms", "serialised"]

Evidence = Literal["none", "spans", "text"]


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
    iris, vocabulary = DocumentIris(base), Vocabulary(terms, notation)
    for document in documents:
        graph = _DocumentGraph(with_pages(document), iris, vocabulary, merge)
        yield notation.text(graph.descriptions(evidence, meta)).encode()


class _Object(NamedTuple):
    """A node or a literal. `unit` is that of an amount written as a literal, which has none."""

    term: str
    unit: str | None = None


class _DocumentGraph:
    def __init__(
        self, document: Document, iris: DocumentIris, vocabulary: Vocabulary, merge: bool
    ) -> None:
        document = document.with_anaphors()
        self.document, self.vocabulary, self.term = document, vocabulary, vocabulary.notation
        iri = iris.mint(document)
        self.node = f"<{iri}>"
        self.before, self.after = self.term.enter(iri + iris.separator)
        self.names = LocalNames()
        self.entities: dict[str, Description] = {}
        self.literals: dict[str, str] = {}
        self.amounts: dict[str, Entity] = {}
        self.bare_values: set[str] = set()  # nodes of amounts and dates that no statement uses
        relations = document.relations + document.claims
        subjects = {relation.subject for relation in relations}
        self.quoted = {q.span: q.object for r in relations for q in r.qualifiers if q.span}
        words = {entity: document.text[slice(*span)] for span, entity in self.quoted.items()}
        entities = [
            replace(e, name=" ".join(words[e.id].split())) if not e.name and e.id in words else e
            for e in complete_entities(document)
        ]
        self.iris, self.merge = iris, merge
        self.shared = shared_names(document, entities, vocabulary.nature) if merge else {}
        for entity in entities:
            if entity.value is not None:
                self.literals[entity.id] = vocabulary.literal(entity)
                if entity.unit:
                    self.amounts[entity.id] = entity
            # A literal can be no subject, and has no place for a unit.
            if entity.value is None or entity.id in subjects or entity.unit:
                self.entities[entity.id] = self._entity(entity)
            is_value = entity.unit or vocabulary.nature(entity.type) == "value"
            if is_value and not entity.link and entity.id not in subjects:
                self.bare_values.add(entity.id)

    def descriptions(self, evidence: Evidence, meta: Collection[str]) -> Iterator[Description]:
        """The knowledge comes first, and the evidence for it after."""
        document, with_evidence = self.document, evidence != "none"
        facts = [
            (r.subject, self._predicate(r), self._object(r.type, r.object).term)
            for r in document.relations
        ]
        for subject, predicate, object in dict.fromkeys(facts):
            self.entities[subject][1].append((predicate, object))
        statements = [
            description
            for kind, relations in (("fact", document.relations), ("claim", document.claims))
            for index, relation in enumerate(relations)
            for description in self._statement(relation, kind, index, with_evidence)
        ]
        for name, description in self.entities.items():
            if description[1] and (with_evidence or name not in self.bare_values):
                yield description
        yield from statements
        if with_evidence:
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
        if entity.id in self.amounts:
            pairs += self.vocabulary.amount(entity.value or "", entity.unit or "")
        elif entity.id in self.literals:
            pairs.append((term["rdf:value"], self.literals[entity.id]))
        names = [("id", entity.link)] if entity.link and self.merge else self.shared.get(entity.id)
        if names and not individual:
            individual, *others = (term.iri(self.iris.shared(name)) for name in names)
            pairs += [(term["owl:sameAs"], other) for other in others]
        node = individual or self._local(self.names.mint(entity.name or entity.id))
        return node, list(dict.fromkeys(pairs)) if entity.unit else pairs

    def _local(self, name: str) -> str:
        return f"{self.before}{name}{self.after}"

    def _phrase(self, start: int, end: int) -> str:
        return f"{self.before}offset_{start}_{end}{self.after}"

    def _predicate(self, relation: Relation) -> str:
        vocabulary = self.vocabulary
        return (vocabulary.open_term if relation.open else vocabulary.property_term)(relation.type)

    def _object(self, label: str, entity: str) -> _Object:
        """An amount is a node, except as the object of a datatype property."""
        amount = self.amounts.get(entity)
        if amount and self.vocabulary.takes_literal(label, amount.type):
            return _Object(self.literals[entity], amount.unit)
        if entity in self.literals and not amount:
            return _Object(self.literals[entity])
        self.bare_values.discard(entity)
        return _Object(self.entities[entity][0])

    def _statement(
        self, relation: Relation, kind: str, index: int, with_evidence: bool
    ) -> Iterator[Description]:
        """Without evidence, there is a statement only where it says more than the triple."""
        term, name = self.term, f"{kind}_{index + 1}"
        object = self._object(relation.type, relation.object)
        is_claim = kind == "claim"
        if not (with_evidence or is_claim or relation.qualifiers or relation.status or object.unit):
            return
        pairs = [(term.is_a, term["rdf:Statement"])]
        if is_claim:
            pairs.append((term.is_a, term["iobie:Claim"]))
        pairs += (
            (term["rdf:subject"], self.entities[relation.subject][0]),
            (term["rdf:predicate"], self._predicate(relation)),
            (term["rdf:object"], object.term),
        )
        if object.unit:
            pairs.append((term["iobie:unit"], string(object.unit)))
        if relation.status:
            pairs.append((term["iobie:status"], string(relation.status)))
        details = []
        for number, qualifier in enumerate(relation.qualifiers, start=1):
            predicate = self.vocabulary.qualifier_term(qualifier.type)
            value = self._object(qualifier.type, qualifier.object)
            if (predicate, value.term) not in pairs:
                pairs.append((predicate, value.term))
            about = [(term["iobie:unit"], string(value.unit))] if value.unit else []
            about += self._qualifier_evidence(qualifier) if with_evidence else []
            if about:
                node = self._local(f"{name}_{number}")
                pairs.append((term["iobie:qualifier"], node))
                which = [(term["iobie:property"], predicate), (term["rdf:value"], value.term)]
                details.append((node, which + about))
        pairs += self._evidence(relation) if with_evidence else self._inference(relation)
        yield self._local(name), pairs
        yield from details

    def _confidence(self, confidence: float | None) -> list[tuple[str, str]]:
        if confidence is None:
            return []
        return [(self.term["iobie:confidence"], self.term.bare(f"{confidence:.3f}", "xsd:decimal"))]

    def _inference(self, relation: Relation) -> list[tuple[str, str]]:
        if not relation.inferred:
            return []
        return [(self.term["iobie:inferred"], self.term.bare("true", "xsd:boolean"))]

    def _evidence(self, relation: Relation) -> list[tuple[str, str]]:
        term, mentions = self.term, self.document.mentions
        pairs = self._confidence(relation.confidence)
        if relation.mentions:
            first, second = (self._phrase(*mentions[i].span) for i in relation.mentions)
            pairs += (term["iobie:subjectMention"], first), (term["iobie:objectMention"], second)
        pairs += self._inference(relation)
        for index in relation.premises or ():
            pairs.append((term["iobie:premise"], self._local(f"fact_{index + 1}")))
        return [*pairs, (term["prov:wasDerivedFrom"], self.node)]

    def _qualifier_evidence(self, qualifier: Qualifier) -> list[tuple[str, str]]:
        span = qualifier.span
        words = [(self.term["iobie:mention"], self._phrase(*span))] if span else []
        return self._confidence(qualifier.confidence) + words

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
        if self.quoted:
            written: set[Span] = {mention.span for mention in self.document.mentions}
            yield from (phrase(*span) for span in self.quoted if span not in written)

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
