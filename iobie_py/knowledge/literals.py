"""Finding values in text, and reading them as XML Schema literals.

Each kind of value is a `ValueKind`: patterns that find it, and a function that reads a match.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iobie_py.cleaning import CleanText, clean_name
from iobie_py.knowledge import dates, numerals
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.tables.tokens import TokenTable

_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_CONTEXT = 40  # characters on each side of a value


@dataclass(frozen=True)
class ValueKind:
    """`read` takes a match's named groups, in lower case, and the wanted datatype. It returns the
    value and the datatype that it has, or None if the words are ambiguous.

    `from_context` adds groups from the words before and after the match.
    """

    datatypes: Sequence[str]  # local names in XML Schema
    shapes: Sequence[str]
    read: Callable[[Mapping[str, str], str], tuple[str, str] | None]
    from_context: Callable[[str, str, str], dict[str, str]] = lambda *_: {}

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [
            re.compile(rf"(?<![\w.])(?<!\d[,/])(?:{shape})(?!\w|[.,/]\d)", re.IGNORECASE)
            for shape in self.shapes
        ]

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        """The leftmost longest matches."""
        found = [match for pattern in self._patterns for match in pattern.finditer(text)]
        covered = 0
        for match in sorted(found, key=lambda match: (match.start(), -match.end())):
            if match.start() >= covered:
                covered = match.end()
                yield match


_KINDS = {
    XSD + name: kind
    for kind in (
        ValueKind(dates.DATE_TYPES, dates.DATES, dates.read_date, dates.from_range),
        ValueKind(dates.DATE_TIME_TYPES, dates.DATE_TIMES, dates.read_date, dates.from_range),
        ValueKind(["time"], [dates.TIME], dates.read_time),
        ValueKind(numerals.DATATYPES, [numerals.SHAPE], numerals.read),
        ValueKind(
            ["boolean"],
            [f"(?P<truth>{'|'.join(_TRUTHS)})"],
            lambda parts, datatype: (_TRUTHS[parts["truth"]], datatype),
        ),
    )
    for name in kind.datatypes
}


def has_shape(datatype: str) -> bool:
    """Whether values of the datatype can be told from other text."""
    return datatype in _KINDS


def find_values(text: str, datatype: str) -> list[tuple[int, int]]:
    """The spans that look like values of the datatype, ambiguous ones included."""
    return [match.span() for match in _KINDS[datatype].matches(text)] if has_shape(datatype) else []


def value_spans(
    tokens: TokenTable, first: int, end: int, datatypes: Sequence[str]
) -> list[tuple[int, int]]:
    """The first and end token of each value in a run of tokens."""
    clean = CleanText.of(tokens.text(first, end))
    spans = [span for datatype in datatypes for span in find_values(clean.text, datatype)]
    start, stop = np.array(spans, np.int64).reshape(-1, 2).T
    documents, offset = np.full(len(spans), tokens.document[first]), tokens.start[first]
    start, stop = tokens.covering(
        documents, clean.start[start] + offset, clean.end[stop - 1] + offset
    )
    return [(a, b) for a, b in zip(start.tolist(), stop.tolist(), strict=True) if a < b]


def typed_value(
    text: str, datatypes: Sequence[str], span: tuple[int, int] | None = None
) -> tuple[str, str | None]:
    """The value and datatype that a text stands for; its words and None where that is unclear.

    With a `span`, only that part is the value, and the rest is its context: "1303" is a year BC in
    "1303-1213 BC".
    """
    start, end = span or (0, len(text))
    words = clean_name(text[start:end])
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    for datatype in filter(has_shape, datatypes):
        kind = _KINDS[datatype]
        matches = list(kind.matches(words))
        if len(matches) > 1:
            continue
        groups = kind.from_context(clean_name(before), words, clean_name(after))
        groups |= {name: part for m in matches for name, part in m.groupdict().items() if part}
        parts = {name: part.casefold() for name, part in groups.items()}
        try:
            if parts and (value := kind.read(parts, datatype)):
                return value
        except (ValueError, KeyError):  # 31 February, or a look-alike letter
            continue
    return words, None
