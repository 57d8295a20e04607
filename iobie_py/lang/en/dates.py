"""Dates as English writes them, alone and in ranges.

dateutil and dateparser are built on `datetime`, which has no years BC and no partial dates.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from iobie_py.lang.en.relative_dates import WEEKDAY, find_relative, implied_year
from iobie_py.lang.en.times import TIME, read_time
from iobie_py.lang.values import (
    ISO_DAY,
    NUMERIC_DAY,
    Kind,
    Reading,
    Value,
    calendar_date,
    groups,
    leftmost_longest,
    matches_from,
    standalone,
)

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_DAY_NUMBERS = {name: number for number, name in enumerate(_ORDINALS.split(), 1)}
_DAY_NUMBERS |= {f"twenty-{name}": 20 + n for name, n in _DAY_NUMBERS.items() if n < 10}
_DAY_NUMBERS |= {"thirtieth": 30, "thirty-first": 31}

_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|(?:{'|'.join(_MONTH_NUMBERS)}|sept)(?:\s?\.)?)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_SPELT_DAY = rf"(?P<day>{'|'.join(_DAY_NUMBERS)})"
_BC = r"(?-i:BCE?|B\.\s?C\.(?:\s?E\.)?)"
_AD = r"(?-i:AD|CE|A\.\s?D\.|C\.\s?E\.)"
# A year has four digits, unless it has an era.
_YEAR = (
    rf"(?:(?P<era_first>{_AD})\s?)?"
    rf"(?P<year>\d{{4}}|(?(era_first)\d{{1,3}}|(?:\d\d?,\d{{3}}|\d{{1,3}})(?=\s?(?:{_BC}|{_AD}))))"
    rf"(?:\s?(?:(?P<bc>{_BC})|{_AD}))?"
)
_DAYS = (
    ISO_DAY,
    rf"{_DAY}\s+(?:(?:day\s+)?of\s+)?{_MONTH}(?:\s?,)?\s+{_YEAR}",
    rf"{_SPELT_DAY}\s+(?:day\s+)?of\s+{_MONTH}(?:\s?,)?\s+{_YEAR}",
    rf"{_MONTH}\s+(?:the\s+)?{_DAY}(?:\s?,\s*|\s+(?:of\s+)?){_YEAR}",
    rf"{_DAY}(?P<mark>[-/]){_MONTH}(?P=mark){_YEAR}",
    NUMERIC_DAY,
)
_DATES = (
    rf"{ISO_DAY}T{TIME}",
    *_DAYS,
    rf"{_MONTH}(?:\s?,|\s+of)?\s+{_YEAR}",
    rf"{_DAY}\s+(?:of\s+)?(?-i:(?=[A-Z])){_MONTH}",
    rf"(?-i:(?=[A-Z])){_MONTH}\s+{_DAY}(?!\s?%|\s(?:per\s?cent|[mb]illion))",
    rf"(?-i:(?=[A-Z][a-z]))(?P<month>{_MONTHS.replace(' ', '|')})",
    _YEAR,
)
_DATE_TIMES = (
    *(rf"{day}(?:\s?,)?\s+(?:at\s+)?{TIME}" for day in _DAYS),
    *(rf"{TIME},?\s+(?:on\s+)?(?:{WEEKDAY},?\s+)?(?:the\s+)?{day}" for day in _DAYS),
    *_DATES,
)
# The shapes are slow, so they are tried only on runs of the words that dates are made of.
_PIECE = (
    rf"(?:\d+(?:st|nd|rd|th)?|\b(?:{_MONTHS.replace(' ', '|')}|{'|'.join(_MONTH_NUMBERS)}|sept)\b"
    rf"|(?:{_BC}|{_AD})(?![a-z]))"
)
_RUN = re.compile(
    rf"{_PIECE}(?:[\s,./‐‑–-]{{0,12}}(?:(?:day\s+)?of\s+|the\s+)?{_PIECE}){{0,12}}\.?",
    re.IGNORECASE,
)
_OPENINGS = [word.encode() for word in (*_MONTH_NUMBERS, "ad", "a.", "ce", "c.")]
_SPELT_BEFORE = re.compile(rf"\b{_SPELT_DAY}\s+(?:day\s+)?of\s+\Z", re.IGNORECASE)
_CLOCK_REACH = 45  # characters on each side of a date in which its time may stand

_TO = r"(?:\s?[-–—]\s?|\s(?:to|and|or|until|till|through)\s)(?:c\.\s?)?"
_JOINT = re.compile(_TO)
_NUMBER_BEFORE = re.compile(
    rf"(?<![\w.,:/$£€])(?P<end>(?P<number>\d{{1,3}})(?:st|nd|rd|th)?){_TO}\Z"
)
_DAY_AFTER = re.compile(
    rf"{_TO}(?P<end>{_DAY}(?:(?:\s?,)?\s(?P<year>\d{{4}}))?)(?![\w%:]|[.,]\d|\s(?:per|[ap]\.?m\b))"
)
_YEAR_AFTER = re.compile(r"(?P<mark>[-–—]|\s–\s)(?P<end>\d\d)(?![\w%]|[-–.,/]\d)")
_BEFORE_YEAR = re.compile(
    r"\b(?:in|since|until|till|during|early|late|mid|(?:end|start|quarter|half) of)[\s-]\Z",
    re.IGNORECASE,
)
_BEFORE_COUNT = re.compile(
    r"\b(?:over|(?:more|less|fewer) than|estimated|nearly|almost|some|other|another|at least"
    r"|(?:level|total|high|low) of|reach(?:ed)?) \Z"
)
_COUNTED = re.compile(r"\s(?!was|has|is|as|its|this|his)[a-z]+s\b")
_MODERN_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


class _Date(NamedTuple):
    start: int
    end: int
    parts: dict[str, str]  # the groups of a shape, with the month and the day as numbers
    ranged: bool = False


def find_dates(text: str, datatype: str, today: date | None) -> list[Value]:
    """A date that is less precise than the datatype keeps its own precision."""
    written = _written(text, datatype.startswith("dateTime"))
    found = [end for whole in written for end in _with_other_end(text, whole)]
    values = []
    for start, end, parts, ranged in _completed(text, found):
        if "month" in parts and "year" not in parts:
            implied = today and implied_year(text, start, end, parts, today)
            if implied:
                start, end, year = implied
                parts = parts | ({"year": str(year)} if year else {})
            elif "day" not in parts:
                continue
        kind: Kind = "year" if parts.keys() == {"year"} and not ranged else "date"
        if kind == "year" and text[start:end].isdecimal():
            cued = _BEFORE_YEAR.search(text, max(start - 12, 0), start)
            if cued and _MODERN_YEAR.fullmatch(parts["year"]) and not _COUNTED.match(text, end):
                kind = "date"
            elif not cued and _is_count(text, start, end):
                continue
        values.append(Value(start, end, kind, *_read(parts, datatype) or ()))
    if today:
        for start, end, parts in find_relative(text, today):
            values.append(Value(start, end, "date", *calendar_date(parts, datatype) or ()))
    return leftmost_longest(values)


def _is_count(text: str, start: int, end: int) -> bool:
    """Four digits, as in "5000 jobs", "more than 1700" and "0930"."""
    number, before = text[start:end], text[max(start - 16, 0) : start]
    if not "1000" <= number <= "2200":
        return len(text) > 4  # on its own it is whatever the caller says
    if _BEFORE_COUNT.search(before):
        recent = "1900" < number < "2100" and number != "2000"  # "since at least 2005"
        return not recent or bool(_COUNTED.match(text, end))
    modifies = re.search(r"(?:\b(?:[Tt]he|[Ii]ts|[Hh]is|[Hh]er|[Tt]heir)|['’]s) \Z", before)
    unlikely = number.endswith("00") or number < "1900"
    return unlikely and not modifies and bool(_COUNTED.match(text, end))


@cache
def _shapes(timed: bool) -> list[re.Pattern[str]]:
    return list(map(standalone, _DATE_TIMES if timed else _DATES))


@lru_cache(maxsize=4096)
def _in_run(run: str, timed: bool) -> list[_Date]:
    found = [match for shape in _shapes(timed) for match in shape.finditer(run)]
    dates: list[_Date] = []
    for match in sorted(found, key=lambda match: (match.start(), -match.end())):
        if not dates or match.start() >= dates[-1].end:
            parts = groups(match)
            if not parts.get("month", "1").isdecimal():
                parts["month"] = str(_MONTH_NUMBERS.get(parts["month"][:3], 0))
            if not parts.get("day", "1").isdecimal():
                parts["day"] = str(_DAY_NUMBERS.get(parts["day"], 0))
            dates.append(_Date(*match.span(), parts))
    return dates


def _written(text: str, timed: bool) -> Iterator[_Date]:
    covered = 0
    for run in matches_from(_RUN, text, _OPENINGS):
        start, end = run.span()
        words = run[0].rstrip(".")
        if len(words) < 3 or (len(words) != 4 and words.isdecimal()):
            continue
        if text[max(start - 3, 0) : start] == "of ":
            spelt = _SPELT_BEFORE.search(text, max(start - 30, 0), start)
            start = spelt.start() if spelt else start
        # The shapes look at what touches them, and at a percent sign or a scale after them.
        low, high = start, end
        if timed or text[end : end + 1] == "T":
            low, high = start - _CLOCK_REACH * timed, end + _CLOCK_REACH
        elif re.match(r"\w|\s?%|\s(?:per|[mb]illion)", text[end : end + 9]):
            high += 9
        low = max(low - (text[start - 1 : start].isalnum() or text[start - 1 : start] == "."), 0)
        for found in _in_run(text[low:high], timed):
            if covered <= low + found.start < end and low + found.end > start:
                covered = low + found.end
                yield _Date(low + found.start, covered, found.parts)


def _with_other_end(text: str, found: _Date) -> list[_Date]:
    """With the bare number that makes it a range: "3-5 March", "100-44 BC", "2001-05"."""
    start, end, parts, _ = found
    if "mark" in parts:
        return [found]
    if text[start].isdecimal() and parts.keys() & {"day", "bc"}:
        if other := _NUMBER_BEFORE.search(text, max(start - 18, 0), start):
            field, number = "day" if "day" in parts else "year", other["number"]
            difference = int(parts[field].replace(",", "")) - int(number)
            if difference > 0 if field == "day" else difference < 0:
                return [_Date(*other.span("end"), parts | {field: number}, True), found]
    elif parts.keys() == {"month", "day"} and (other := _DAY_AFTER.match(text, end)):
        spaced = text[end : other.start("end")].strip().isalpha()
        counted = spaced and not other["year"] and _COUNTED.match(text, other.end())
        if int(other["day"]) > int(parts["day"]) and not counted:
            closing = parts | {name: other[name] for name in ("day", "year") if other[name]}
            return [found, _Date(*other.span("end"), closing)]
    elif parts.keys() == {"year"} and (other := _YEAR_AFTER.match(text, end)):
        year, short = int(parts["year"]), int(other["end"])
        if other["mark"] == "-" and 1 <= short <= min(year % 100, 12):
            return [_Date(start, other.end(), parts | {"month": str(short)})]
        later = year + (short - year) % 100
        if later > year and (later // 100 == year // 100 or later - year < 30):
            last = _Date(*other.span("end"), {"year": str(later)}, True)
            return [found._replace(ranged=_MODERN_YEAR.fullmatch(parts["year"]) is not None), last]
    return [found]


def _completed(text: str, found: list[_Date]) -> list[_Date]:
    """The first end of a range takes the year or era that only the second has."""
    found = sorted(found, key=lambda one: (one.start, -one.end))
    for place, (first, last) in enumerate(pairwise(found)):
        if "year" not in last.parts or not _JOINT.fullmatch(text, first.end, last.start):
            continue
        if (
            "bc" in last.parts
            and text[first.end - 1].isdecimal()
            and "era_first" not in first.parts
        ):
            found[place] = first._replace(parts=first.parts | {"bc": "bc"})
        elif "year" not in first.parts and "month" in first.parts and "month" in last.parts:
            wraps = int(first.parts["month"]) > int(last.parts["month"])
            year = int(last.parts["year"].replace(",", "")) - wraps
            found[place] = first._replace(parts=first.parts | {"year": str(year)})
        elif all(_MODERN_YEAR.fullmatch(text, one.start, one.end) for one in (first, last)):
            rising = first.parts["year"] < last.parts["year"]
            if rising and not _COUNTED.match(text, last.end):
                found[place : place + 2] = first._replace(ranged=True), last._replace(ranged=True)
    return found


def _read(parts: Mapping[str, str], datatype: str) -> Reading | None:
    day = calendar_date(parts, datatype)
    if not day or not datatype.startswith("dateTime") or not parts.keys() & {"hour", "noon"}:
        return day
    if not (clock := read_time(parts)):
        return None
    return f"{day[0]}T{clock}", datatype if parts.keys() & {"zone", "sign"} else "dateTime"
