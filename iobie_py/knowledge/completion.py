"""The last step for a document: literals, functional properties and inferred facts."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Relation
from iobie_py.knowledge.literals import typed_value
from iobie_py.knowledge.schema import Schema
from iobie_py.knowledge.terms import reachable

Link = tuple[int, bool]  # a property, and whether it is followed from object to subject


class Fact(NamedTuple):
    subject: str
    property: int
    object: str


class Axioms:
    """What each property implies, indexed once for all documents."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.implies: dict[int, list[Link]] = defaultdict(list)
        # For each property: the chains it is a link of, its place there, and what they conclude.
        self.chains: dict[int, list[tuple[list[Link], int, int]]] = defaultdict(list)
        self.unique: dict[int, list[bool]] = defaultdict(list)  # True: the subject is unique
        for position in range(len(schema.properties)):
            self._index(position)

    def _index(self, position: int) -> None:
        schema, naming = self.schema, self.schema.property_terms
        own = naming.id_of_iri[naming.iris[position]]
        terms = naming.members[position]
        parents = naming.ids(iri for term in terms for iri in term.parents)
        mirrors = schema.inverses(position) + [own] * schema.has_trait(position, "Symmetric")
        if links := [(p, False) for p in parents if p != own] + [(m, True) for m in mirrors]:
            self.implies[position] = links
        for backwards, trait in enumerate(("Functional", "InverseFunctional")):
            if schema.has_trait(position, trait):
                self.unique[position].append(bool(backwards))
        chains = [
            [(naming.id_of_iri[step.property], step.backwards) for step in chain]
            for term in terms
            for chain in term.chains
            if all(step.property in naming.id_of_iri for step in chain)
        ]
        chains += [[(own, False), (own, False)]] * schema.has_trait(position, "Transitive")
        for chain in chains if position == own else ():
            for place, (link, _) in enumerate(chain):
                self.chains[link].append((chain, place, own))

    def restatements(self, fact: Fact) -> list[Fact]:
        """What the fact alone implies, in one step."""
        subject, position, target = fact
        return [
            Fact(target, implied, subject) if backwards else Fact(subject, implied, target)
            for implied, backwards in self.implies.get(position, ())
        ]

    def complete(self, document: Document) -> Document:
        if not (self.implies or self.chains or self.unique or self.schema.literal_class >= 0):
            return document
        return _Completion(self, _with_literals(document, self.schema)).run()


def _with_literals(document: Document, schema: Schema) -> Document:
    """Give the objects of datatype properties their values."""
    entities = {entity.id: entity for entity in document.entities}
    texts = {m.entity: document.text[m.start : m.end] for m in reversed(document.mentions)}
    relations = [relation for relation in document.relations if not relation.inferred]
    values: dict[int, tuple[str, str | None]] = {}
    for row, relation in enumerate(relations):
        position, entity = schema.property_ids.get(relation.type), entities.get(relation.object)
        if position is None or entity is None or entity.value is not None:
            continue
        if schema.takes_literal(position, schema.class_ids.get(entity.type or "", -1)):
            text = entity.name or texts.get(entity.id, "")
            if relation.mentions:
                text = document.text[slice(*document.mentions[relation.mentions[1]].span)]
            values[row] = typed_value(text, schema.datatypes[position])
    things = {relation.subject for relation in relations}
    things |= {relation.object for row, relation in enumerate(relations) if row not in values}
    things |= {entity.id for entity in document.entities if entity.link}
    for row, (value, datatype) in values.items():
        entity = entities[relations[row].object]
        taken = entity.value is not None and (entity.value, entity.datatype) != (value, datatype)
        if taken or entity.id in things:
            entity = Entity(f"{entity.id}-value{row}", entity.type, value)
            relations[row] = replace(relations[row], object=entity.id)
        entities[entity.id] = replace(entity, value=value, datatype=datatype)
    for entity in list(entities.values()):
        literal = schema.literal_class >= 0 and entity.type == schema.classes[schema.literal_class]
        if literal and entity.value is None:
            entities[entity.id] = replace(entity, value=entity.name or texts.get(entity.id, ""))
    return replace(document, entities=list(entities.values()), relations=relations)


def _confidence(relation: Relation) -> float:
    return 1.0 if relation.confidence is None else relation.confidence


class _Completion:
    """Facts are taken most confident first, so each is derived once, from its best premises."""

    def __init__(self, axioms: Axioms, document: Document) -> None:
        self.axioms, self.schema, self.document = axioms, axioms.schema, document
        self.entities = {entity.id: entity for entity in document.entities}
        self.relations: list[Relation] = []
        self.row_of: dict[Fact, int] = {}
        self.fillers: dict[tuple[object, int, bool], object] = {}
        self.neighbours: dict[tuple[str, Link], list[tuple[str, int]]] = defaultdict(list)
        self.queue: list[tuple[float, int, Fact, list[int]]] = []
        self.best_offer: dict[Fact, float] = {}
        self.ticket = count()

    def run(self) -> Document:
        stated = [(relation, self._fact(relation)) for relation in self.document.relations]
        ranked = sorted(stated, key=lambda pair: -_confidence(pair[0]))
        accepted = {fact for _, fact in ranked if fact and self._claim(fact)}
        kept = [(relation, fact) for relation, fact in stated if not fact or fact in accepted]
        self.relations = [relation for relation, _ in kept]
        for row in sorted(range(len(kept)), key=lambda row: -_confidence(self.relations[row])):
            if fact := kept[row][1]:
                self.row_of.setdefault(fact, row)
        for fact in list(self.row_of):
            self._propagate(fact)
        while self.queue:
            doubt, _, fact, premises = heapq.heappop(self.queue)
            if fact not in self.row_of and self._is_legal(fact) and self._claim(fact):
                self.row_of[fact] = len(self.relations)
                name = self.schema.properties[fact.property]
                self.relations.append(
                    Relation(name, fact.subject, fact.object, None, -doubt, True, premises)
                )
                self._propagate(fact)
        return replace(self.document, relations=self.relations)

    def _fact(self, relation: Relation) -> Fact | None:
        if relation.type not in self.schema.property_ids:
            return None
        own = self.schema.property_terms.id_of_iri[self.schema.property_iri(relation.type)]
        return Fact(relation.subject, own, relation.object)

    def _entity(self, name: str) -> Entity:
        return self.entities.get(name) or Entity(name)

    def _identity(self, name: str) -> object:
        """Equal values, and entities linked to one individual, do not compete."""
        entity = self._entity(name)
        return (entity.link or name) if entity.value is None else (entity.value, entity.datatype)

    def _claim(self, fact: Fact) -> bool:
        """Take the places that functional properties have for the fact, unless one is taken."""
        wanted = {}
        for subject, position, target in reachable([fact], self.axioms.restatements):
            for backwards in self.axioms.unique.get(position, ()):
                owner, filler = (target, subject) if backwards else (subject, target)
                wanted[self._identity(owner), position, backwards] = self._identity(filler)
        free = all(self.fillers.get(place, filler) == filler for place, filler in wanted.items())
        if free:
            self.fillers.update(wanted)
        return free

    def _is_legal(self, fact: Fact) -> bool:
        schema, subject, target = self.schema, self._entity(fact.subject), self._entity(fact.object)
        if subject.value is not None or self._identity(subject.id) == self._identity(target.id):
            return False
        domain, kind = (schema.class_ids.get(e.type or "", -1) for e in (subject, target))
        if target.value is None:
            literal = schema.takes_literal(fact.property, kind)
            return not literal and schema.admits_one(fact.property, domain, kind)
        return schema.allows_value(fact.property) and schema.admits_one(fact.property, domain, -1)

    def _propagate(self, fact: Fact) -> None:
        row = self.row_of[fact]
        self.neighbours[fact.subject, (fact.property, False)].append((fact.object, row))
        self.neighbours[fact.object, (fact.property, True)].append((fact.subject, row))
        for implied in self.axioms.restatements(fact):
            self._offer(implied, [row])
        for chain, place, conclusion in self.axioms.chains.get(fact.property, ()):
            near, far = (
                (fact.object, fact.subject) if chain[place][1] else (fact.subject, fact.object)
            )
            back = [(link, not backwards) for link, backwards in reversed(chain[:place])]
            for subject, before in self._walk(near, back):
                for target, after in self._walk(far, chain[place + 1 :]):
                    self._offer(Fact(subject, conclusion, target), [*before[::-1], row, *after])

    def _walk(self, start: str, links: list[Link]) -> Iterator[tuple[str, list[int]]]:
        if not links:
            yield start, []
            return
        for neighbour, row in self.neighbours.get((start, links[0]), ()):
            for last, rows in self._walk(neighbour, links[1:]):
                yield last, [row, *rows]

    def _offer(self, fact: Fact, premises: list[int]) -> None:
        if fact in self.row_of:
            return
        confidence = math.prod(_confidence(self.relations[row]) for row in premises)
        if confidence > self.best_offer.get(fact, -1.0):
            self.best_offer[fact] = confidence
            heapq.heappush(self.queue, (-confidence, next(self.ticket), fact, premises))
