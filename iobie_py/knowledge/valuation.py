"""Giving a document's entities their values."""

from collections.abc import Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Qualifier, Relation, Span
from iobie_py.knowledge.literals import Typed, as_literal, document_date, read_literal, values_in
from iobie_py.knowledge.loading.iris import local_name, words_of
from iobie_py.knowledge.value_classes import DATATYPES, ValueClasses
from iobie_py.lang import language_of
from iobie_py.lang.values import Kind

_MOST_AROUND_DATE = (
    12  # characters: "Wednesday, 3 March" is a date, and a long name with a year not
)


def with_values(document: Document, classes: ValueClasses, language: str = "en") -> Document:
    """Give values to dates and amounts, and to the objects of datatype properties."""
    if classes.schema.literal_class < 0 and not classes.ids:
        return document
    return _Valuation(document, classes, language).run()


class _Valuation:
    def __init__(self, document: Document, classes: ValueClasses, language: str) -> None:
        self.document, self.classes, self.schema = document, classes, classes.schema
        self.language, self.today = language, document_date(document)
        self.entities = {entity.id: entity for entity in document.entities}
        self.mentions = list(document.mentions)
        self.given = {entity.id for entity in document.entities if entity.value is not None}
        self.taken: set[str] = set()  # by a fact, as its literal

    def run(self) -> Document:
        for entity in self.document.entities:
            if (kind := self.classes.kind_of.get(entity.type or "")) and entity.value is None:
                self._give_own_value(entity, kind)
        stated = [relation for relation in self.document.relations if not relation.inferred]
        relations, claims = list(self._valued(stated)), list(self._valued(self.document.claims))
        schema = self.schema
        literal = schema.classes[schema.literal_class] if schema.literal_class >= 0 else ""
        entities = [
            replace(e, value=self._words(e)) if e.type == literal and e.value is None else e
            for e in self.entities.values()
        ]
        return replace(
            self.document,
            mentions=self.mentions,
            entities=entities,
            relations=relations,
            claims=claims,
        )

    @cached_property
    def _spans(self) -> dict[str | None, Span]:
        """Each entity's longest mention."""
        mentions = sorted(self.document.mentions, key=lambda m: (m.end - m.start, -m.start))
        return {mention.entity: mention.span for mention in mentions}

    @cached_property
    def _things(self) -> set[str]:
        """The entities that must stay nodes."""
        things = {entity.id for entity in self.document.entities if entity.link}
        for fact in self.document.relations + self.document.claims:
            if not fact.inferred:
                parts: list[Relation | Qualifier] = [fact, *fact.qualifiers]
                things |= {fact.subject, *(p.object for p in parts if self._is_to_thing(p))}
        return things

    def _is_to_thing(self, fact: Relation | Qualifier) -> bool:
        # A qualifier that no ontology knows, such as a time, leaves its object what it is.
        known = isinstance(fact, Relation) or fact.type in self.schema.property_ids
        return known and self._datatype_property(fact) is None

    def _words(self, entity: Entity) -> str:
        return entity.name or self.document.text[slice(*self._spans.get(entity.id, (0, 0)))]

    def _place(self, entity: Entity, span: Span | None) -> tuple[str, Span | None]:
        span = span or self._spans.get(entity.id)
        return (self.document.text, span) if span else (self._words(entity), None)

    def _give_own_value(self, entity: Entity, kind: Kind) -> None:
        if kind == "date" and entity.id in self._things:
            return
        (text, span), datatype = self._place(entity, None), DATATYPES[kind]
        found = values_in(text, datatype, span, today=self.today, language=self.language)
        if len(found) != 1:
            return
        start, end = span or (0, len(text))
        rest = max(found[0].start - start, 0) + max(end - found[0].end, 0)
        fits = rest <= _MOST_AROUND_DATE if kind == "date" else found[0].kind == kind
        if fits and (typed := as_literal(found[0], datatype)):
            self._set(entity, typed)

    def _give_amount(self, qualifier: Qualifier) -> None:
        position = self.schema.property_ids.get(qualifier.type)
        for kind in () if position is None else self.classes.amounts_in_range(position):
            if (entity := self.entities.get(qualifier.object)) and entity.value is None:
                self._give_own_value(entity, kind)

    def _set(self, entity: Entity, typed: Typed) -> None:
        value, datatype, unit, _ = typed
        self.entities[entity.id] = replace(entity, value=value, datatype=datatype, unit=unit)

    def _valued(self, facts: list[Relation]) -> Iterator[Relation]:
        for fact in facts:
            rows = fact.mentions
            span = self.mentions[rows[1]].span if rows else fact.spans and fact.spans[1]
            if (target := self._object(fact, span)) is None:
                continue
            if rows and target != fact.object:  # the words become a mention of the new entity too
                self.mentions.append(replace(self.mentions[rows[1]], entity=target))
                rows = rows[0], len(self.mentions) - 1
            for qualifier in fact.qualifiers:
                self._give_amount(qualifier)
            qualifiers = [
                replace(qualifier, object=value)
                for qualifier in fact.qualifiers
                if (value := self._object(qualifier, qualifier.span)) is not None
            ]
            yield replace(fact, object=target, mentions=rows, qualifiers=qualifiers)

    def _datatype_property(self, fact: Relation | Qualifier) -> int | None:
        """Its property, if that takes this object as a literal."""
        position, entity = self.schema.property_ids.get(fact.type), self.entities.get(fact.object)
        if position is None or entity is None:
            return None
        kind = self.schema.class_ids.get(entity.type or "", -1)
        return position if self.schema.takes_literal(position, kind) else None

    def _object(self, fact: Relation | Qualifier, span: Span | None) -> str | None:
        """The entity that has the fact's value; None if the property cannot take it."""
        if fact.object in self.given or (position := self._datatype_property(fact)) is None:
            return fact.object
        entity = self.entities[fact.object]
        text, span = self._place(entity, span)
        read = partial(read_literal, today=self.today, language=self.language)
        typed = read(text, self.schema.datatypes[position], span)
        if typed.kind in self._unfit(position):
            return None
        if typed[:3] != (entity.value, entity.datatype, entity.unit):
            if entity.id in self.taken or entity.id in self._things:
                entity = Entity(f"{entity.id}-value{len(self.entities)}", entity.type, typed.value)
            self._set(entity, typed)
        self.taken.add(entity.id)
        return entity.id

    def _unfit(self, position: int) -> set[Kind]:
        """A price is never a percentage, though both are numbers. A label outranks the name."""
        naming, values = self.schema.property_terms, language_of(self.language).values
        labels = [label for term in naming.members[position] for label in term.labels]
        names = [*labels, words_of(local_name(naming.iris[position]))]
        return next(filter(None, (values.unfit(name.lower()) for name in names)), set())
