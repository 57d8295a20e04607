"""Classes and properties as integer ids, with the constraints between them."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.hierarchy import Hierarchy, lineages
from iobie_py.knowledge.iris import DEFAULT_BASE, OPEN, RDFS, XSD, local_name, mint_names, words_of
from iobie_py.knowledge.naming import Naming
from iobie_py.knowledge.terms import Restriction, Terms, reachable
from iobie_py.preprocess.lexicon import lexicon

DOMAIN, RANGE = 0, 1
UNLIMITED = 1 << 30

_PERSON_NAMES = "person", "per", "people", "human", "q5"
_THING_NAME = re.compile(
    "agent|animal|company|fac|facility|gpe|human|loc|location|org|organi[sz]ation|per|person|place"
)
_VALUE_NAME = re.compile(
    "amount|cardinal|date|duration|money|num|number|ordinal|percent|price|quantity|time|value|year"
)


class Schema:
    """An id is a position in `classes` or `properties`. Class -1 is unknown.

    `literal_class` is the class of values that only a datatype property's trigger found; it is
    -1 where the ontology has no datatype property.
    """

    def __init__(
        self,
        terms: Terms,
        class_labels: Sequence[str],
        property_labels: Sequence[str],
        max_distances: Mapping[str, int],
    ) -> None:
        defaults = [DEFAULT_BASE + name for name in mint_names([*class_labels, *property_labels])]
        self.class_terms = Naming(terms.classes, class_labels, defaults[: len(class_labels)])
        self.property_terms = Naming(
            terms.properties, property_labels, defaults[len(class_labels) :]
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
        self.hierarchy = Hierarchy(self.class_terms, len(self.classes))

    def class_iri(self, name: str) -> str:
        known = name in self.class_ids
        return self._class_iris[self.class_ids[name]] if known else _default_iri(name)

    def property_iri(self, name: str) -> str:
        known = name in self.property_ids
        return self.property_terms.iris[self.property_ids[name]] if known else _default_iri(name)

    @cached_property
    def is_person(self) -> Flags:
        """For each class, and the unknown one: whether its name, or an ancestor's, is of people."""
        known = lexicon()

        def personal(name: str) -> bool:
            word = words_of(name).lower().rpartition(" ")[2]
            senses = [
                known.supersense_names[known.supersense[s]] for s in known.ancestry(word, "n")
            ]
            return word in _PERSON_NAMES or (word != "agent" and senses[-1:] == ["noun.person"])

        own = [
            personal(n) or personal(local_name(i))
            for n, i in zip(self.classes, self._class_iris, strict=True)
        ]
        return np.array(
            [any(own[c] for c in lineage) for lineage in [*self.hierarchy.lineages, []]]
        )

    def nature(self, name: str | None) -> Literal["person", "value", "thing"]:
        if (
            self.is_person[self.class_ids.get(name or "", -1)]
            or (name or "").lower() in _PERSON_NAMES
        ):
            return "person"
        return "value" if _VALUE_NAME.fullmatch((name or "").lower()) else "thing"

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
        rows, fits = self._admission
        in_domain: Flags = fits[rows[properties, DOMAIN], subjects]
        in_range: Flags = fits[rows[properties, RANGE], objects]
        return in_domain & in_range

    def fitting(self, properties: Ints, count: int) -> tuple[Flags, Flags]:
        """Property x class, for the first `count` classes: which may be its subject; its object."""
        rows, fits = self._admission
        return fits[rows[properties, DOMAIN], :count], fits[rows[properties, RANGE], :count]

    def admits_one(self, property_id: int, subject: int, target: int) -> bool:
        rows, fits = self._admission
        domain, extent = rows[property_id]
        return bool(fits[domain, subject] and fits[extent, target])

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
        return any(trait in term.traits for term in self.property_terms.members[property_id])

    def inverses(self, property_id: int) -> list[int]:
        terms = self.property_terms.members[property_id]
        return self.property_terms.ids(iri for term in terms for iri in term.inverses)

    def restrictions(self, property_id: int, side: int) -> list[Restriction]:
        """All that binds one argument, including what super-properties and inverses say."""

        def implied(argument: tuple[int, int]) -> list[tuple[int, int]]:
            position, end = argument
            above = [(parent, end) for parent in self.property_lineages[position]]
            return above + [(inverse, 1 - end) for inverse in self.inverses(position)]

        found = [
            (position, restriction)
            for position, end in reachable([(property_id, side)], implied)
            for term in self.property_terms.members[position]
            for restriction in (term.domains, term.ranges)[end]
        ]
        # What was merely observed in a corpus yields to what the user states, and binds only
        # the property on which it was observed.
        stated = [restriction for _, restriction in found if not restriction.derived]
        own = [restriction for position, restriction in found if position == property_id]
        return stated or own or [restriction for _, restriction in found]

    def _datatypes(self, property_id: int) -> list[str]:
        ranges = self.restrictions(property_id, RANGE)
        stated = [datatype for restriction in ranges for datatype in restriction.datatypes]
        return stated or ([XSD + "string"] if self.has_trait(property_id, "Datatype") else [])

    @cached_property
    def _admission(self) -> tuple[Ints, Flags]:
        """For each property and side, a row of a table that says which classes fit there."""
        distinct: dict[bytes, int] = {}
        rows = np.zeros((len(self.properties), 2), np.int64)
        for position, side in np.ndindex(rows.shape):
            fits = np.append(self._fitting(position, side), True)
            rows[position, side] = distinct.setdefault(fits.tobytes(), len(distinct))
        return rows, np.frombuffer(b"".join(distinct), bool).reshape(-1, len(self.classes) + 1)

    def _fitting(self, property_id: int, side: int) -> Flags:
        datatypes = self.datatypes[property_id] if side == RANGE else []
        fits = np.ones(len(self.classes), bool)
        for restriction in self.restrictions(property_id, side):
            allowed = np.zeros(len(self.classes), bool)
            for required in self.class_terms.ids(restriction.classes):
                allowed |= self.hierarchy.compatible(required)
            if restriction.datatypes:
                any_text = not restriction.classes and XSD + "string" in restriction.datatypes
                allowed |= any_text | ~self._things
            fits &= allowed
        if self.literal_class >= 0:
            fits[self.literal_class] = bool(datatypes)
        return fits

    @cached_property
    def _things(self) -> Flags:
        """Classes that are clearly not values: by name, or as the stated domain of a property."""
        things = np.zeros(len(self.classes), bool)
        values = things.copy()
        for terms in self.property_terms.members:
            for restriction in (r for term in terms for r in term.domains if not r.derived):
                for position in self.class_terms.ids(restriction.classes):
                    things[self.hierarchy.descendants[position]] = True
        for position, names in enumerate(zip(self.classes, self._class_iris, strict=True)):
            heads = {words_of(local_name(name)).lower().rpartition(" ")[2] for name in names}
            if any(map(_VALUE_NAME.fullmatch, heads)):
                values[self.hierarchy.descendants[position]] = True
            elif any(map(_THING_NAME.fullmatch, heads)):
                things[self.hierarchy.descendants[position]] = True
        return things & ~values


def _default_iri(name: str) -> str:
    return DEFAULT_BASE + mint_names([name])[0]
