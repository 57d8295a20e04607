"""When a relation holds, as far as its qualifiers and its status say."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from iobie_py.document import Entity, Relation

TIME, START, END = "time", "start", "end"  # the qualifiers that any fact may have
_DATE = re.compile(r"(-?\d{4,})(?:-(\d\d))?(?:-(\d\d))?")
_Date = tuple[int, ...]  # a year, and any month and day
_ALWAYS_BEFORE, _NOW = (-(10**9),), (10**9,)


class Period(NamedTuple):
    """An undated relation holds now. A former one without dates has no known period."""

    start: _Date = _NOW
    end: _Date = _NOW
    known: bool = True

    @classmethod
    def of(cls, relation: Relation, entities: Mapping[str, Entity]) -> "Period":
        dates = {
            q.type: tuple(map(int, filter(None, found.groups())))
            for q in relation.qualifiers
            if q.object in entities and (found := _DATE.match(entities[q.object].value or ""))
        }
        if TIME in dates:
            return cls(dates[TIME], dates[TIME])
        if END in dates:
            return cls(dates.get(START, _ALWAYS_BEFORE), dates[END], known=START in dates)
        return cls(dates.get(START, _NOW), known=relation.status != "former")

    def overlaps(self, other: "Period") -> bool:
        """One that ends in the year in which the other starts has made way for it."""
        return self.known and other.known and not (self._precedes(other) or other._precedes(self))

    def _precedes(self, other: "Period") -> bool:
        shared = min(len(self.end), len(other.start))
        end, start = self.end[:shared], other.start[:shared]
        return end < start or (end == start != _NOW and self.start != self.end)
