"""Classes and properties as integer ids, with the constraints between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.loading.iris import (
    DEFAULT_BASE,
    OPEN,
    RDFS,
    XSD,
    local_name,
    mint_names,
)
from iobie_py.knowledge.schema.class_names import (
    head_word,
    is_person_label,
    is_thing_label,
    is_value_label,
    names_persons,
)
from iobie_py.knowledge.schema.hierarchy import Hierarchy, lineages
from iobie_py.knowledge.schema.intersections import Intersections
from iobie_py.knowledge.schema.naming import Naming
from iobie_py.knowledge.schema.natures import Nature
from iobie_py.knowledge.schema.terms import DERIVED, PropertyTerm, Restriction, Terms, reachable

DOMAIN, RANGE = 0, 1
UNLIMITED = 1 << 30

_UNIQUE = frozenset({"Functional", "InverseFunctional"})


class Schema:
    """An id is a position in `classes` or `properties`. Class -1 is unknown.

    `literal_class` is the class of values that only a datatype property's trigger found; it is
    -1 where the ontology has no datatype property. After it come the `Intersections`, which repeat
    the name of their leading class. `kinds` are the sets of classes that individuals or rules give,
    and `kind_classes` has the id of each. `natures` are what a corpus showed of its labels.
    """

    def __init__(
        self,
        terms: Terms,
        class_labels: Sequence[str],
        property_labels: Sequence[str],
        max_distances: Mapping[str, int],
        kinds: Sequence[tuple[str, ...]] = (),
        natures: Mapping[str, Nature] | None = None,
    ) -> None:
        self._natures = natures or {}
        defaults = [DEFAULT_BASE + name for name in mint_names([*class_labels, *property_labels])]
        self.class_terms = Naming(terms.classes, class_labels, defaults[: len(class_labels)])
        self.hierarchy = Hierarchy(self.class_terms)
        self.property_terms = Naming(
            terms.properties, property_labels, defaults[len(class_labels) :], self._can_hold_facts
        )
        self.classes = list(self.class_terms.names)
        self.properties = self.property_terms.names
        self.unmapped = self.class_terms.unmapped + self.property_terms.unmapped
        self.prefixes: Mapping[str, str] = {"open": OPEN} | terms.prefixes
        self.unresolved_imports = terms.unresolved_imports
        self.property_lineages = lineages(self.property_terms)
        self.datatypes = [self._datatypes(position) for position in range(len(self.properties))]
        limits = np.full(len(self.properties), UNLIMITED)
        for iri, limit in max_distances.items():
            limits[self.property_terms.id_of_iri[iri]] = min(limit, UNLIMITED)
        self.max_distance: Ints = np.array(
            [limits[lineage].min() for lineage in self.property_lineages], np.int64
        )

        self._class_iris = list(self.class_terms.iris)
        self.literal_class = len(self.classes) if any(self.datatypes) else -1
        if self.literal_class >= 0:
            self.classes.append(RDFS + "Literal" if "Literal" in self.classes else "Literal")
            self._class_iris.append(RDFS + "Literal")
        self.class_ids = {name: position for position, name in enumerate(self.classes)}
        self.property_ids = {name: position for position, name in enumerate(self.properties)}

        intersections = Intersections(self.class_terms, self.hierarchy, len(self.classes))
        self.kind_classes: Ints = np.array([intersections.of(iris) for iris in kinds], np.int64)
        self._with_trained = intersections.with_trained(self.kind_classes.tolist())
        self.classes += [self.classes[parts[0]] for parts in intersections.parts]
        self._class_iris += [self._class_iris[parts[0]] for parts in intersections.parts]
        literal: list[tuple[int, ...]] = [()] * (self.literal_class >= 0)
        self.hierarchy = Hierarchy(self.class_terms, [*literal, *intersections.parts])

    def _can_hold_facts(self, own: PropertyTerm, namesake: PropertyTerm) -> bool:
        """Whether a property of the same name can hold the facts of a model's own.

        What a corpus showed yields to what the user states, so there it need only hold some.
        """
        found = [
            position
            for position, terms in enumerate(self.class_terms.members)
            if position < self.class_terms.label_count
            or any(term.has_instances and term.rank <= own.rank for term in terms)
        ]
        sides = [
            (self._admitted(ours)[found], self._admitted(theirs)[found])
            for ours, theirs in ((own.domains, namesake.domains), (own.ranges, namesake.ranges))
        ]
        sides = sides[:1] if _takes_values(namesake) else sides
        if own.rank == DERIVED:
            return all((ours & theirs).any() or not ours.any() for ours, theirs in sides)
        return (
            _takes_values(own) == _takes_values(namesake)
            and not namesake.local_ranges
            and _UNIQUE.intersection(namesake.traits) <= set(own.traits)
            and not any((ours & ~theirs).any() for ours, theirs in sides)
        )

    def also_trained(self, classes: Ints, trained: Ints) -> Ints:
        """Each class, narrowed to a trained one where it is neither below nor apart from those."""
        pairs = zip(classes.tolist(), trained.tolist(), strict=True)
        return np.array([self._with_trained.get(pair, pair[0]) for pair in pairs], np.int64)

    def class_iri(self, name: str) -> str:
        known = name in self.class_ids
        return self._class_iris[self.class_ids[name]] if known else _default_iri(name)

    def property_iri(self, name: str) -> str:
        known = name in self.property_ids
        return self.property_terms.iris[self.property_ids[name]] if known else _default_iri(name)

    @cached_property
    def is_person(self) -> Flags:
        """For each class, and the unknown one: whether it, or an ancestor, is of persons."""
        own = [
            self._natures.get(label) == "person" or any(map(names_persons, names))
            for label, names in zip(self.classes, self._class_names, strict=True)
        ]
        return np.array(
            [any(own[c] for c in lineage) for lineage in [*self.hierarchy.lineages, []]]
        )

    @property
    def _class_names(self) -> list[set[str]]:
        """For each class, the local names of all its terms. An intersection has none of its own."""
        naming = self.class_terms
        named = zip(naming.names, naming.groups, strict=True)
        names = [set(map(local_name, [name, *group])) for name, group in named]
        return names + [set()] * (len(self.classes) - len(names))

    def nature(self, name: str | None) -> Nature:
        if self.is_person[self.class_ids.get(name or "", -1)] or is_person_label(name or ""):
            return "person"
        value = is_value_label(name or "") or self._natures.get(name or "") == "value"
        return "value" if value else "thing"

    def parents(self, name: str) -> list[str]:
        """The IRIs of a class's ancestors (else a property's), nearest first."""
        if name in self.class_ids:
            iris = [self._class_iris[c] for c in self.hierarchy.lineages[self.class_ids[name]]]
        elif name in self.property_ids:
            lineage = self.property_lineages[self.property_ids[name]]
            iris = [self.property_terms.iris[position] for position in lineage]
        else:
            return []
        return list(dict.fromkeys(iris))[1:]

    def admits(self, properties: Ints, subjects: Ints, objects: Ints) -> Flags:
        """Whether each fact respects its property's domain and range. The arguments broadcast."""
        rows, fits, slots, local = self._admission
        admitted: Flags = (
            fits[rows[properties, DOMAIN], subjects] & fits[rows[properties, RANGE], objects]
        )
        if len(local) > 1:
            admitted = admitted & fits[local[slots[properties, RANGE], subjects], objects]
            admitted = admitted & fits[local[slots[properties, DOMAIN], objects], subjects]
        return admitted

    def fitting(self, properties: Ints, count: int) -> tuple[Flags, Flags]:
        """Two arrays of shape (properties, count): which classes may be subject, and object."""
        rows, fits, _, _ = self._admission
        return fits[rows[properties, DOMAIN], :count], fits[rows[properties, RANGE], :count]

    def admits_one(self, property_id: int, subject: int, target: int) -> bool:
        return bool(self.admits(property_id, subject, target))  # type: ignore[arg-type]

    def takes_literal(self, property_id: int, class_id: int) -> bool:
        """Whether an object of this class is a value. A range may mix classes with datatypes."""
        if not self.datatypes[property_id]:
            return False
        ranges = [bound for bound in self.restrictions(property_id, RANGE) if bound.datatypes]
        required = self.class_terms.ids(iri for bound in ranges for iri in bound.classes)
        return class_id < 0 or not any(self.hierarchy.compatible(c)[class_id] for c in required)

    def allows_value(self, property_id: int) -> bool:
        """Whether nothing says that the property's objects are things."""
        things = self.has_trait(property_id, "Object") or self.restrictions(property_id, RANGE)
        return bool(self.datatypes[property_id]) or not things

    def disjoint(self, a: Ints, b: Ints) -> Flags:
        """Whether the classes, or ancestors of theirs, are declared disjoint."""
        return self.hierarchy.disjoint(a, b)

    def is_subclass(self, a: Ints, b: Ints) -> Flags:
        """Whether `a` is `b` or lies below it. The unknown class is related to nothing."""
        return self.hierarchy.is_subclass(a, b)

    def has_trait(self, property_id: int, trait: str) -> bool:
        """Whether the property is, say, "Symmetric": an owl:SymmetricProperty."""
        naming = self.property_terms
        terms = naming.members if trait in ("Symmetric", "Transitive") else naming.binding
        return any(trait in term.traits for term in terms[property_id])

    def inverses(self, property_id: int) -> list[int]:
        terms = self.property_terms.members[property_id]
        return self.property_terms.ids(iri for term in terms for iri in term.inverses)

    def _constraining(self, property_id: int, side: int) -> list[tuple[int, int, PropertyTerm]]:
        """The properties, sides and terms that bind one argument: its own, those of
        super-properties, and the other side of inverses."""
        naming = self.property_terms

        def implied(argument: tuple[int, int]) -> Iterator[tuple[int, int]]:
            position, end = argument
            for term in naming.binding[position]:
                yield from ((parent, end) for parent in naming.ids(term.parents))
                yield from ((inverse, 1 - end) for inverse in naming.ids(term.inverses))

        return [
            (position, end, term)
            for position, end in reachable([(property_id, side)], implied)
            for term in naming.binding[position]
        ]

    def restrictions(self, property_id: int, side: int) -> list[Restriction]:
        """All that binds one argument, including what super-properties and inverses say."""
        found = [
            (position, restriction)
            for position, end, term in self._constraining(property_id, side)
            for restriction in (term.domains, term.ranges)[end]
        ]
        # What was merely observed in a corpus yields to what the user states, and binds only
        # the property on which it was observed.
        stated = [restriction for _, restriction in found if not restriction.derived]
        own = [restriction for position, restriction in found if position == property_id]
        return stated or own or [r for _, r in found] or self._of_members(property_id, side)

    def _of_members(self, property_id: int, side: int) -> list[Restriction]:
        terms = self.property_terms.members[property_id]
        return [restriction for term in terms for restriction in (term.domains, term.ranges)[side]]

    def _datatypes(self, property_id: int) -> list[str]:
        ranges = self.restrictions(property_id, RANGE) or [
            local.range
            for term in self.property_terms.binding[property_id]
            for local in term.local_ranges
        ]
        stated = [datatype for restriction in ranges for datatype in restriction.datatypes]
        return stated or ([XSD + "string"] if self.has_trait(property_id, "Datatype") else [])

    @cached_property
    def _admission(self) -> tuple[Ints, Flags, Ints, Ints]:
        """`rows`, `fits`, `slots` and `local`.

        `fits` has a row for each distinct set of admitted classes, and `rows`, (properties, 2),
        says which applies. For owl:allValuesFrom, `local[slots[property, side], class]` is
        the row that applies as well where the other argument has that class. Row 0 admits all.
        """
        width = len(self.classes) + 1
        distinct = {np.ones(width, bool).tobytes(): 0}

        def row_of(fits: Flags) -> int:
            return distinct.setdefault(np.append(fits, True).tobytes(), len(distinct))

        rows, slots = np.zeros((2, len(self.properties), 2), np.int64)
        local = [np.zeros(width, np.int64)]
        for position, side in np.ndindex(rows.shape):
            rows[position, side] = row_of(self._fitting(position, side))
            if ranges := self._local_ranges(position, side):
                slots[position, side] = len(local)
                local.append(np.zeros(width, np.int64))
                for owners, bounds in ranges:
                    local[-1][owners] = row_of(self._admitted(bounds))
        fits = np.frombuffer(b"".join(distinct), bool).reshape(-1, width)
        return rows, fits, slots, np.array(local)

    def _local_ranges(
        self, property_id: int, side: int
    ) -> list[tuple[list[int], list[Restriction]]]:
        """Classes of the other argument, and what they require of this one."""
        stated = [
            local
            for _, end, term in self._constraining(property_id, side)
            for local in term.local_ranges
            if end == RANGE and not local.range.datatypes
        ]
        inherited, owners = defaultdict(list), defaultdict(list)
        for number, local in enumerate(stated):
            for owner in self.class_terms.ids([local.owner]):
                for below in self.hierarchy.descendants[owner]:
                    inherited[below].append(number)
        for below, numbers in inherited.items():
            owners[tuple(numbers)].append(below)
        return [(found, [stated[n].range for n in numbers]) for numbers, found in owners.items()]

    def _fitting(self, property_id: int, side: int) -> Flags:
        naming = self.property_terms
        fits = self._admitted(self.restrictions(property_id, side), self._things)
        if len(naming.binding[property_id]) < len(naming.members[property_id]):
            # A term that does not bind the model's facts still admits its own classes.
            for restriction in self._of_members(property_id, side):
                for required in self.class_terms.ids(restriction.classes):
                    fits |= self.hierarchy.compatible(required) & self._untrained
        if self.literal_class >= 0:
            fits[self.literal_class] = side == RANGE and bool(self.datatypes[property_id])
        return fits

    @cached_property
    def _untrained(self) -> Flags:
        """The classes that lie neither below nor above a trained one."""
        related = np.zeros(len(self.classes), bool)
        for trained in range(self.class_terms.label_count):
            related |= self.hierarchy.compatible(trained)
        return ~related

    def _admitted(self, restrictions: list[Restriction], things: Flags | None = None) -> Flags:
        """The classes that fit some restriction that no other narrows, and that none rules out.

        A thing may have several classes, so unrelated restrictions do not exclude each other.
        `things` are the classes that a datatype does not admit; by default, all.
        """
        hierarchy, ids = self.hierarchy, np.arange(self.hierarchy.size)
        fits, within = np.zeros((2, len(restrictions), len(ids)), bool)
        possible = np.ones(len(ids), bool)
        for row, restriction in enumerate(restrictions):
            required = self.class_terms.ids(restriction.classes)
            for class_id in required:
                fits[row] |= hierarchy.compatible(class_id)
                within[row, hierarchy.descendants[class_id]] = True
            if restriction.datatypes and things is not None:
                fits[row] |= ~things | (not required and XSD + "string" in restriction.datatypes)
                within[row] = fits[row]
            elif required and len(restrictions) > 1:
                possible &= ~hierarchy.disjoint(np.array(required)[:, None], ids).all(axis=0)
        inside = ~(within[:, None] & ~within).any(axis=2)
        narrowest = ~(inside & ~inside.T).any(axis=0)
        return fits[narrowest].any(axis=0) & possible if restrictions else possible

    @cached_property
    def _things(self) -> Flags:
        """Classes that are clearly not values: by their mentions, name or use as a domain."""
        things = np.zeros(len(self.classes), bool)
        values = things.copy()
        for terms in self.property_terms.members:
            for restriction in (r for term in terms for r in term.domains if not r.derived):
                for position in self.class_terms.ids(restriction.classes):
                    things[self.hierarchy.descendants[position]] = True
        for position, names in enumerate(self._class_names):
            heads = {head_word(name) for name in names}
            observed = self._natures.get(self.classes[position])
            if observed == "value" or any(map(is_value_label, heads)):
                values[self.hierarchy.descendants[position]] = True
            elif observed or any(is_thing_label(head) or is_person_label(head) for head in heads):
                things[self.hierarchy.descendants[position]] = True
        return things & ~values


def _takes_values(term: PropertyTerm) -> bool:
    """Whether its objects are literals, and only those."""
    ranges = term.ranges
    return "Datatype" in term.traits or any(r.datatypes and not r.classes for r in ranges)


def _default_iri(name: str) -> str:
    return DEFAULT_BASE + mint_names([name])[0]
