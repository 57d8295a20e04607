"""How dates, numbers and amounts are written."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

# A "year" is four digits that may as well be a count.
Kind = Literal["money", "percentage", "quantity", "number", "date", "year", "time", "truth"]
Reading = tuple[str, str]  # a lexical form, and the local name of its datatype in XML Schema

ISO_DAY = r"(?P<year>\d{4})(?P<mark>[-/.‐‑–])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
NUMERIC_DAY = r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?:(?P<year>\d{4})|\d\d)"
_DIGITS = re.compile(r"\d+")


class Value(NamedTuple):
    """Words that state a value. `value` is None where they are ambiguous."""

    start: int
    end: int
    kind: Kind
    value: str | None = None
    datatype: str | None = None  # its local name in XML Schema
    unit: str | None = None  # a code of ISO 4217 or of UCUM
    whole: tuple[int, int] | None = None  # the range of amounts of which it is one end


def standalone(shape: str) -> re.Pattern[str]:
    """The shape, where it is no part of a longer word or number."""
    return re.compile(rf"(?<![\w.])(?<!\d[,/])(?:{shape})(?!\w|[.,/]\d)", re.IGNORECASE)


def matches_from(
    pattern: re.Pattern[str], text: str, openings: Iterable[bytes], *, digits: bool = True
) -> Iterator[re.Match[str]]:
    """As `finditer` but far faster, for a pattern whose matches start with a digit, or with a word
    that has one of the openings in lower case."""
    lower = text.encode("ascii", "replace").lower()  # of the text's length
    starts = [match.start() for match in _DIGITS.finditer(text)] if digits else []
    for opening in openings:
        start = -1
        while (start := lower.find(opening, start + 1)) >= 0:
            if not lower[start - 1 : start].isalpha():
                starts.append(start)
    covered = 0
    for start in sorted(starts):
        if start >= covered and (match := pattern.match(text, start)):
            covered = match.end()
            yield match


def leftmost_longest(values: Iterable[Value]) -> list[Value]:
    kept: list[Value] = []
    for value in sorted(values, key=lambda value: (value.start, -value.end)):
        if not kept or value.start >= kept[-1].end:
            kept.append(value)
    return kept


def groups(match: re.Match[str]) -> dict[str, str]:
    return {name: part.casefold() for name, part in match.groupdict().items() if part}


def calendar_date(parts: Mapping[str, str], datatype: str) -> Reading | None:
    """A date from the numbers that a text gives for it, no more precise than the datatype.

    `one` and `other` are a day and a month in unknown order; `bc` is present for a year BC.
    """
    if "year" not in parts or not (year := int(parts["year"].replace(",", ""))):
        return None
    if "bc" in parts:
        year = 1 - year  # XML Schema 1.1 counts 1 BC as the year 0
    spelt = f"{'-' * (year < 0)}{abs(year):04}"
    if datatype == "gYear" or not parts.keys() & {"month", "one"}:
        return spelt, "gYear"
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        if month != day <= 12:
            return None
    else:
        month, day = int(parts["month"]), int(parts.get("day", 1))
    try:
        date(2000 + year % 400, month, day)  # the calendar repeats every 400 years
    except ValueError:
        return None
    if datatype == "gYearMonth" or not parts.keys() & {"day", "one"}:
        return f"{spelt}-{month:02}", "gYearMonth"
    return f"{spelt}-{month:02}-{day:02}", "date"


def _numeric_dates(text: str, datatype: str, _today: date | None) -> list[Value]:
    def read(match: re.Match[str]) -> Value:
        reading = calendar_date(groups(match), datatype)
        return Value(*match.span(), "year" if match[0].isdecimal() else "date", *reading or ())

    shapes = map(standalone, [ISO_DAY, NUMERIC_DAY, r"(?P<year>\d{4})"])
    return leftmost_longest(read(match) for shape in shapes for match in shape.finditer(text))


def _plain_numbers(text: str) -> Iterator[Value]:
    """Whether "1,200" or "1.200" is over a thousand depends on the language."""
    for match in standalone(r"[-−+]?\d+(?:[.,]\d+)*").finditer(text):
        number = match[0].replace("−", "-").replace(",", ".").lstrip("+")
        clear = number.count(".") < 2 and len(number.partition(".")[2]) != 3
        yield Value(*match.span(), "number", *((number, "decimal") if clear else ()))


@dataclass(frozen=True)
class Values:
    """Each function finds the values in a document's text, in order and without overlaps.

    The defaults are those of a language that has no folder: digits alone.
    """

    amounts: Callable[[str], Iterable[Value]] = _plain_numbers  # and plain numbers
    # Also takes the most precise datatype that is wanted, and the document's date.
    dates: Callable[[str, str, date | None], Iterable[Value]] = _numeric_dates
    times: Callable[[str], Iterable[Value]] = lambda _: ()
    truths: Mapping[str, str] = field(default_factory=lambda: {"true": "true", "false": "false"})
    # What a property cannot take, going by the words of its name or of a label, in lower case.
    unfit: Callable[[str], set[Kind]] = lambda _: set()
