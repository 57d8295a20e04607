"""The values in a text, as XML Schema literals. How they are written is the language's matter."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from iobie_py.cleaning import CleanText, clean_name
from iobie_py.document import Document, Span
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.lang import language_of
from iobie_py.lang.values import Kind, Value, Values, standalone
from iobie_py.tables.tokens import TokenTable

DATE_TYPES = ("date", "gYear", "gYearMonth")
DATE_TIME_TYPES = ("dateTime", "dateTimeStamp")
_INTEGER_BOUNDS: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
}
for _name, _bits in {"Byte": 8, "Short": 16, "Int": 32, "Long": 64}.items():
    _INTEGER_BOUNDS[_name.lower()] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    _INTEGER_BOUNDS["unsigned" + _name] = (0, 2**_bits - 1)
# Each datatype that can be told from other text, with the one that is looked for in its place.
_SOUGHT = {XSD + name: name for name in (*DATE_TYPES, *DATE_TIME_TYPES, "time", "boolean")}
_SOUGHT |= {XSD + name: "decimal" for name in ("decimal", "double", "float", *_INTEGER_BOUNDS)}
_CACHED_CHARACTERS = 4_000_000


class Typed(NamedTuple):
    """What a span stands for. Where that is unclear, `value` is its words, with no datatype."""

    value: str
    datatype: str | None = None
    unit: str | None = None
    kind: Kind | None = None


class _Scans:
    """Several steps ask about the texts of a batch, so each is read once. A text is read whole,
    as its other words say which dollars or which year it means."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, str, date | None], list[Value]] = {}
        self._characters = 0

    def __call__(self, text: str, sought: str, language: str, today: date | None) -> list[Value]:
        key = text, sought, language, today if sought.startswith(("date", "g")) else None
        if (found := self._found.get(key)) is None:
            if self._characters > _CACHED_CHARACTERS + 4 * len(text):
                self._found, self._characters = {}, 0
            clean = CleanText.of(text)
            found = list(_scan(clean.text, sought, language_of(language).values, today))
            if clean.text != text:
                found = [_in_original(value, clean) for value in found]
            self._found[key] = found
            self._characters += len(text) + 100
        return found


_scans = _Scans()


def _scan(text: str, sought: str, values: Values, today: date | None) -> Iterable[Value]:
    if sought == "decimal":
        return values.amounts(text)
    if sought == "time":
        return values.times(text)
    if sought == "boolean":
        found = standalone("|".join(values.truths)).finditer(text)
        return (
            Value(*m.span(), "truth", values.truths.get(m[0].casefold()), sought) for m in found
        )
    return values.dates(text, sought, today)


def _in_original(value: Value, clean: CleanText) -> Value:
    def moved(start: int, end: int) -> Span:
        return int(clean.start[start]), int(clean.end[end - 1])

    start, end = moved(value.start, value.end)
    return value._replace(start=start, end=end, whole=value.whole and moved(*value.whole))


def document_date(document: Document) -> date | None:
    """The day in `meta.date`, if it gives one beyond doubt."""
    stated = str(document.meta.get("date") or "").strip()
    if not stated:
        return None
    for words in stated[:10], typed_value(stated, [XSD + "date"])[0]:
        try:
            return date.fromisoformat(words)
        except ValueError:
            continue
    return None


def has_shape(datatype: str) -> bool:
    """Whether values of the datatype can be told from other text."""
    return datatype in _SOUGHT


def values_in(
    text: str,
    datatype: str,
    span: Span | None = None,
    *,
    today: date | None = None,
    language: str = "en",
) -> list[Value]:
    """What looks like a value of the datatype, if it overlaps the span. Each end of a range is
    one, and so is an ambiguous value. Relative dates count if the text's date is given."""
    found = _scans(text, _SOUGHT[datatype], language, today) if has_shape(datatype) else []
    if span is None:
        return found
    low = bisect_right(found, span[0], key=lambda value: value.end)
    return found[low : bisect_left(found, span[1], key=lambda value: value.start)]


def find_values(text: str, datatype: str) -> list[Span]:
    """The spans that look like values of the datatype, ambiguous ones included."""
    return [(value.start, value.end) for value in values_in(text, datatype)]


def value_spans(
    tokens: TokenTable, first: int, end: int, datatypes: Sequence[str], *, today: date | None = None
) -> list[tuple[int, int]]:
    """The first and end token of each value that lies in a run of tokens."""
    document, run = tokens.document[first], (int(tokens.start[first]), int(tokens.end[end - 1]))
    text, language = tokens.texts[document], tokens.language
    spans = [
        (value.start, value.end)
        for datatype in datatypes
        for value in values_in(text, datatype, run, today=today, language=language)
        if run[0] <= value.start and value.end <= run[1]
    ]
    if not spans:
        return []
    start, stop = tokens.covering(np.full(len(spans), document), *np.array(spans).T)
    return [(a, b) for a, b in zip(start.tolist(), stop.tolist(), strict=True) if a < b]


def read_literal(
    text: str,
    datatypes: Sequence[str],
    span: Span | None = None,
    *,
    today: date | None = None,
    language: str = "en",
) -> Typed:
    """The one value in a span, as the first datatype that can hold it. The rest of the text is its
    context: "1303" is a year BC in "1303-1213 BC". A range of amounts is no single value."""
    start, end = span or (0, len(text))
    kind = None
    for datatype in datatypes:
        found = values_in(text, datatype, span, today=today, language=language)
        if found and found[0].whole:
            start, end = min(start, found[0].whole[0]), max(end, found[0].whole[1])
        elif len(found) == 1 and (typed := as_literal(found[0], datatype)):
            return typed
        kind = found[0].kind if found else kind
    return Typed(clean_name(text[start:end]), kind=kind)


def typed_value(
    text: str, datatypes: Sequence[str], span: Span | None = None, *, today: date | None = None
) -> tuple[str, str | None]:
    """The value and datatype that `read_literal` gives."""
    return read_literal(text, datatypes, span, today=today)[:2]


def as_literal(found: Value, datatype: str) -> Typed | None:
    """None if the value is ambiguous, or out of the datatype's range."""
    if found.value is None:
        return None
    if found.datatype != "decimal":
        return Typed(found.value, f"{XSD}{found.datatype}", None, found.kind)
    value = found.value
    if bounds := _INTEGER_BOUNDS.get(datatype.removeprefix(XSD)):
        (least, most), (value, _, fraction) = bounds, value.partition(".")
        number = Decimal(value)
        outside = (least is not None and number < least) or (most is not None and number > most)
        if outside or fraction.strip("0"):
            return None
    return Typed(value, datatype, found.unit, found.kind)
