"""The last step for a document: literals, functional properties and inferred facts."""

import heapq
import math
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Relation
from iobie_py.knowledge.periods import Period
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.knowledge.schema.terms import reachable

Link = tuple[int, bool]  # a property, and whether it is followed from object to subject


class Triple(NamedTuple):
    """A negative `property` stands for the first links of a chain."""

    subject: str
    property: int
    object: str


class Join(NamedTuple):
    """`left`, then `right`, imply `conclusion`."""

    left: Link
    right: Link
    conclusion: int


class Proof(NamedTuple):
    """A `composite` fact follows by transitivity, or restates one that does."""

    confidence: float
    premises: list[int]
    composite: bool = False


class Axioms:
    """What each property implies, indexed once for all documents.

    A chain is a series of joins of two, so the work grows with the pairs of entities that each
    part of it connects, and not with the paths between them.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.implies: dict[int, list[Link]] = defaultdict(list)
        self.joins: dict[int, list[Join]] = defaultdict(list)  # under the property of either link
        self.unique: dict[int, list[bool]] = defaultdict(list)  # True: the subject is unique
        self._parts = 0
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
            if chain and all(step.property in naming.id_of_iri for step in chain)
        ]
        chains += [[(own, False), (own, False)]] * schema.has_trait(position, "Transitive")
        for chain in chains if position == own else ():
            self._index_chain(chain, own)

    def _index_chain(self, chain: list[Link], conclusion: int) -> None:
        left, *others = chain
        if not others:
            self.implies[left[0]].append((conclusion, left[1]))
        for place, right in enumerate(others, 1):
            self._parts += 1
            join = Join(left, right, conclusion if place == len(others) else -self._parts)
            for position in dict.fromkeys([left[0], right[0]]):
                self.joins[position].append(join)
            left = join.conclusion, False

    def restatements(self, fact: Triple) -> list[Triple]:
        """What the fact alone implies, in one step."""
        subject, position, target = fact
        return [
            Triple(target, implied, subject) if backwards else Triple(subject, implied, target)
            for implied, backwards in self.implies.get(position, ())
        ]

    def complete(self, document: Document) -> Document:
        if not (self.implies or self.joins or self.unique or self.schema.literal_class >= 0):
            return document
        return _Completion(self, document).run()


def _confidence(relation: Relation) -> float:
    return 1.0 if relation.confidence is None else relation.confidence


class _Completion:
    """Facts are taken most confident first, so each is derived once, from its best premises."""

    def __init__(self, axioms: Axioms, document: Document) -> None:
        self.axioms, self.schema, self.document = axioms, axioms.schema, document
        self.entities = {entity.id: entity for entity in document.entities}
        self.relations: list[Relation] = []
        self.fillers: dict[tuple[object, int, bool], set[tuple[object, Period]]] = defaultdict(set)
        # Under an entity, a link, and whether the fact is composite.
        self.neighbours: dict[tuple[str, Link, bool], list[tuple[str, Proof]]] = defaultdict(list)
        self.queue: list[tuple[float, int, Triple, Proof]] = []
        self.best_offer: dict[Triple, float] = {}
        self.ticket = count()

    def run(self) -> Document:
        stated = [(relation, self._fact(relation)) for relation in self.document.relations]
        accepted = {
            row
            for row, (relation, fact) in sorted(
                enumerate(stated), key=lambda s: -_confidence(s[1][0])
            )
            if not fact or self._occupy(fact, Period.of(relation, self.entities))
        }
        kept = [stated[row] for row in sorted(accepted)]
        self.relations = [relation for relation, _ in kept]
        row_of: dict[Triple, int] = {}
        for row in sorted(range(len(kept)), key=lambda row: -_confidence(self.relations[row])):
            if fact := kept[row][1]:
                row_of.setdefault(fact, row)
        self.best_offer = dict.fromkeys(row_of, math.inf)
        for fact, row in row_of.items():
            self._propagate(fact, Proof(_confidence(self.relations[row]), [row]))
        while self.queue:
            _, _, fact, proof = heapq.heappop(self.queue)
            if self.best_offer[fact] < math.inf:
                self.best_offer[fact] = math.inf
                self._accept(fact, proof)
        return replace(self.document, relations=self.relations)

    def _accept(self, fact: Triple, proof: Proof) -> None:
        if fact.property < 0:
            self._propagate(fact, proof)
            return
        premises = [self.relations[row] for row in proof.premises]
        former = any(premise.status == "former" for premise in premises)
        period = (
            Period.of(premises[0], self.entities)
            if len(premises) == 1
            else Period(known=not former)
        )
        if self._is_legal(fact) and self._occupy(fact, period):
            self.relations.append(
                Relation(
                    self.schema.properties[fact.property],
                    fact.subject,
                    fact.object,
                    confidence=proof.confidence,
                    inferred=True,
                    premises=list(proof.premises),
                    status="former" if former else None,
                )
            )
            self._propagate(fact, proof._replace(premises=[len(self.relations) - 1]))

    def _fact(self, relation: Relation) -> Triple | None:
        if relation.type not in self.schema.property_ids:
            return None
        own = self.schema.property_terms.id_of_iri[self.schema.property_iri(relation.type)]
        return Triple(relation.subject, own, relation.object)

    def _entity(self, name: str) -> Entity:
        return self.entities.get(name) or Entity(name)

    def _identity(self, name: str) -> object:
        """Equal values, and entities linked to one individual, do not compete."""
        entity = self._entity(name)
        return (
            (entity.link or name)
            if entity.value is None
            else (entity.value, entity.datatype, entity.unit)
        )

    def _occupy(self, fact: Triple, period: Period) -> bool:
        """Take the places that functional properties have for the fact, unless another value has
        one of them at the same time."""
        wanted = {}
        for subject, position, target in reachable([fact], self.axioms.restatements):
            for backwards in self.axioms.unique.get(position, ()):
                owner, value = (target, subject) if backwards else (subject, target)
                wanted[self._identity(owner), position, backwards] = self._identity(value)
        free = not any(
            other != filler and period.overlaps(when)
            for place, filler in wanted.items()
            for other, when in self.fillers[place]
        )
        for place, filler in wanted.items() if free else ():
            self.fillers[place].add((filler, period))
        return free

    def _is_legal(self, fact: Triple) -> bool:
        schema, subject, target = self.schema, self._entity(fact.subject), self._entity(fact.object)
        if subject.value is not None or self._identity(subject.id) == self._identity(target.id):
            return False
        domain, kind = (schema.class_ids.get(e.type or "", -1) for e in (subject, target))
        if target.value is None:
            literal = schema.takes_literal(fact.property, kind)
            return not literal and schema.admits_one(fact.property, domain, kind)
        return schema.allows_value(fact.property) and schema.admits_one(fact.property, domain, -1)

    def _propagate(self, fact: Triple, proof: Proof) -> None:
        subject, position, target = fact
        self.neighbours[subject, (position, False), proof.composite].append((target, proof))
        self.neighbours[target, (position, True), proof.composite].append((subject, proof))
        for implied in self.axioms.restatements(fact):
            self._offer(implied, [proof], proof.composite)
        for left, right, conclusion in self.axioms.joins.get(position, ()):
            transitive = left == right == (conclusion, False)
            # Every path can be had by adding one plain fact at a time.
            kinds = (False,) if transitive and proof.composite else (False, True)
            if left[0] == position:
                start, middle = (target, subject) if left[1] else (subject, target)
                for end, other in self._next(middle, right, kinds):
                    self._offer(Triple(start, conclusion, end), [proof, other], transitive)
            if right[0] == position:
                middle, end = (target, subject) if right[1] else (subject, target)
                for start, other in self._next(middle, (left[0], not left[1]), kinds):
                    self._offer(Triple(start, conclusion, end), [other, proof], transitive)

    def _next(self, entity: str, link: Link, kinds: tuple[bool, ...]) -> list[tuple[str, Proof]]:
        return [found for kind in kinds for found in self.neighbours.get((entity, link, kind), ())]

    def _offer(self, fact: Triple, parts: list[Proof], composite: bool) -> None:
        confidence = math.prod(part.confidence for part in parts)
        if confidence > self.best_offer.get(fact, -1.0):
            self.best_offer[fact] = confidence
            proof = Proof(confidence, [row for part in parts for row in part.premises], composite)
            heapq.heappush(self.queue, (-confidence, next(self.ticket), fact, proof))
