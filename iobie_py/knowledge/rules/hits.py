"""What rules find, as parallel arrays. `rule` indexes `Knowledge.rules`.

A `weight` is NaN unless the ontology gives one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints
from iobie_py.knowledge.rules.definitions import Rule

GAZETTEER, PATTERN = 0, 1
Row = tuple[float, ...]

_DTYPES: dict[object, type] = {Ints: np.int64, Floats: np.float64, Flags: np.bool_}


class Bound(NamedTuple):
    """A rule, its index among all rules, and the id of its class or property."""

    position: int
    target: int
    rule: Rule

    @property
    def weight(self) -> float:
        return or_nan(self.rule.weight)


def or_nan(weight: float | None) -> float:
    return math.nan if weight is None else weight


def in_language(rules: Sequence[Bound], language: str) -> list[Bound]:
    return [bound for bound in rules if bound.rule.language in (None, language)]


@dataclass(frozen=True, eq=False)
class Hits:
    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        columns = list(zip(*rows, strict=True)) or [()] * len(fields(cls))
        typed = zip(columns, fields(cls), strict=True)
        return cls(*(np.array(column, _DTYPES[field.type]) for column, field in typed))

    def joined(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(np.append(getattr(self, n), getattr(other, n)) for n in names))

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Ints | Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class MentionHits(Hits):
    """In text order. A name that individuals of several classes share has a row for each class."""

    first: Ints
    end: Ints
    char_start: Ints
    char_end: Ints
    classes: Ints
    kind: Ints
    rule: Ints
    individual: Ints  # -1 for a pattern, or where nothing tells namesakes apart
    weight: Floats
    ambiguous: Flags
    plausible: Flags

    @property
    def decides(self) -> Flags:
        return np.isnan(self.weight) & ~self.ambiguous


@dataclass(frozen=True, eq=False)
class ClassHits(Hits):
    """Rules that speak for or against a class on the candidate span in `row`."""

    row: Ints
    classes: Ints
    rule: Ints
    weight: Floats


@dataclass(frozen=True, eq=False)
class SpanHits(Hits):
    """Spans that a rule proposes as mentions."""

    first: Ints
    end: Ints
    classes: Ints
    rule: Ints
    weight: Floats


@dataclass(frozen=True, eq=False)
class TriggerHits(Hits):
    """`subject` and `object` are rows of the mentions. A `denied` hit asserts nothing."""

    subject: Ints
    object: Ints
    properties: Ints
    rule: Ints
    weight: Floats
    denied: Flags
    predicate: Ints  # the token that heads the words of the rule
    veto: Ints  # the rule that silences the hit, or -1


@dataclass(frozen=True, eq=False)
class SlotHits(Hits):
    """The mention in row `value` fills a template's slot, which names the property `qualifier`."""

    subject: Ints
    object: Ints
    properties: Ints
    qualifier: Ints
    value: Ints


@dataclass(frozen=True, eq=False)
class VetoHits(Hits):
    """Rows of two mentions between which a property does not hold, in either order."""

    one: Ints
    other: Ints
    properties: Ints
    rule: Ints
