"""The classes that mentions can have: those of the ontology, and intersections of them."""

from collections.abc import Iterable

import numpy as np

from iobie_py.knowledge.schema.hierarchy import Hierarchy
from iobie_py.knowledge.schema.naming import Naming
from iobie_py.knowledge.schema.terms import CONCEPT, ClassTerm


class Intersections:
    """Gives a class id to each set of classes that one thing may have at once.

    Those are the classes of an individual; and a class that only rules give, with a trained class
    that the model sees in the same words. Ids count from `first`. `parts` lists the classes of
    each, led by the one under whose name it is exported.
    """

    def __init__(self, naming: Naming[ClassTerm], named: Hierarchy, first: int) -> None:
        self._naming, self._named, self._first = naming, named, first
        self._ids: dict[tuple[int, ...], int] = {}

    @property
    def parts(self) -> list[tuple[int, ...]]:
        return list(self._ids)

    def of(self, iris: Iterable[str]) -> int:
        """The class of an individual that has all of these. Of disjoint ones, the best is kept."""
        kept: list[int] = []
        for found in sorted(set(self._naming.ids(iris)), key=self._preference, reverse=True):
            if not any(found in self._named.lineages[k] or self._disjoint(found, k) for k in kept):
                kept.append(found)
        return self._id(kept)

    def with_trained(self, classes: Iterable[int]) -> dict[tuple[int, int], int]:
        """The intersection of each class that lies below no trained class with each trained one."""
        found, parts, trained = {}, self.parts, self._naming.label_count
        for own in sorted(set(classes)):
            members = parts[own - self._first] if own >= self._first else (own,)
            if not any(self._is_trained(member) for member in members):
                for other in range(trained):
                    if not any(self._disjoint(member, other) for member in members):
                        found[own, other] = self._id([*members, other])
        return found

    def _id(self, classes: list[int]) -> int:
        if len(classes) == 1:
            return classes[0]
        return self._ids.setdefault(tuple(classes), self._first + len(self._ids))

    def _disjoint(self, one: int, other: int) -> bool:
        return bool(self._named.disjoint(np.array(one), np.array(other)))

    def _is_trained(self, class_id: int) -> bool:
        return min(self._named.lineages[class_id]) < self._naming.label_count

    def _preference(self, class_id: int) -> tuple[bool, bool, int, int]:
        """Prefer a class that the model knows something of, and then the most specific."""
        depth = len(self._named.lineages[class_id])
        return self._is_trained(class_id), self._naming.iris[class_id] != CONCEPT, depth, -class_id
