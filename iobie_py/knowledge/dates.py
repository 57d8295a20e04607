"""Dates and times as English writes them, and as XML Schema spells them.

dateutil and dateparser are built on `datetime`, which has no years BC and no partial dates.
"""

import re
from collections.abc import Mapping
from datetime import date, time

from iobie_py.knowledge.loading.iris import XSD

DATE_TYPES = ("date", "gYear", "gYearMonth")
DATE_TIME_TYPES = ("dateTime", "dateTimeStamp")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_DAY_NUMBERS = {name: number for number, name in enumerate(_ORDINALS.split(), 1)}
_DAY_NUMBERS |= {f"twenty-{name}": 20 + n for name, n in _DAY_NUMBERS.items() if n < 10}
_DAY_NUMBERS |= {"thirtieth": 30, "thirty-first": 31}
_ZONES = {
    name: offset
    for offset, names in {
        "Z": "z utc gmt",
        "+01:00": "cet",
        "+02:00": "cest eet sast",
        "+03:00": "eest msk",
        "+08:00": "awst hkt sgt",
        "+09:00": "jst kst",
        "+09:30": "acst",
        "+10:00": "aest",
        "+11:00": "aedt",
        "+12:00": "nzst",
        "+13:00": "nzdt",
        "-04:00": "edt",
        "-05:00": "est cdt",
        "-06:00": "mdt",
        "-07:00": "mst pdt",
        "-08:00": "pst",
        "-10:00": "hst",
    }.items()
    for name in names.split()
}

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
# Zones that are matched but not in the table, such as "CST" or "Eastern Time", are ambiguous.
_ZONE = (
    r"(?:\s?(?P<bracket>\()?(?P<zone>(?-i:Z|UTC|MSK|[A-Z]{1,3}[SD]T|[A-Z]{1,2}T)"
    r"|(?:(?-i:[A-Z][a-z]+)\s){1,3}time)(?!\w|[-+−]\d)(?(bracket)\))"
    r"|(?:\s?(?:UTC|GMT)\s?(?=[-+−]\d)|\s?(?=\+\d\d:?\d\d)|(?<=:\d\d:\d\d)\s?(?=[-−]\d\d:?\d\d)"
    r"|(?<=T\d\d:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))"
    r"(?P<sign>[-+−])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?"
)
_HALF = r"[ap](?:m|\.\s?m\.?)(?!\w)"
TIME = (
    rf"(?:(?P<noon>(?:12\s)?noon)|(?P<hour>\d\d?)(?:(?::|\.(?=\d\d\s?{_HALF}))(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?|(?=\s?{_HALF}))(?:\s?(?P<half>{_HALF}))?){_ZONE}"
)
_ISO = r"(?P<year>\d{4})(?P<mark>[-/.‐‑–])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
_DAYS = (
    _ISO,
    rf"{_DAY}\s+(?:(?:day\s+)?of\s+)?{_MONTH}(?:\s?,)?\s+{_YEAR}",
    rf"{_SPELT_DAY}\s+(?:day\s+)?of\s+{_MONTH}(?:\s?,)?\s+{_YEAR}",
    rf"{_MONTH}\s+(?:the\s+)?{_DAY}(?:\s?,\s*|\s+){_YEAR}",
    rf"{_DAY}(?P<mark>[-/]){_MONTH}(?P=mark){_YEAR}",
    r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?:(?P<year>\d{4})|\d\d)",
)
DATES = (
    rf"{_ISO}T{TIME}",
    *_DAYS,
    rf"{_MONTH}(?:\s?,|\s+of)?\s+{_YEAR}",
    rf"{_DAY}\s+(?:of\s+)?{_MONTH}",
    rf"{_MONTH}\s+{_DAY}",
    _YEAR,
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
DATE_TIMES = (
    *(rf"{day}(?:\s?,)?\s+(?:at\s+)?{TIME}" for day in _DAYS),
    *(rf"{TIME},?\s+(?:on\s+)?(?:{_WEEKDAY},?\s+)?(?:the\s+)?{day}" for day in _DAYS),
    *DATES,
)
_RANGE_TO_BC = re.compile(rf"(?:[-–—]|to|and|or)\s?(?:c\.\s?)?(?:\d\d? \w+ )?\d+\s?{_BC}(?!\w)")
_RANGE_FROM_YEAR = re.compile(r"(?<!\d)(\d{4})\s?[-–—]$")


def from_range(before: str, words: str, after: str) -> dict[str, str]:
    """What one end of a range leaves to the other: the era of "100-44 BC", the century of
    "1901-80"."""
    if words[-1:].isdecimal() and _RANGE_TO_BC.match(after):
        return {"bc": "bc"} | ({"year": words} if words.isdecimal() else {})
    opening = _RANGE_FROM_YEAR.search(before)
    if opening and re.fullmatch(r"\d\d", words) and words > opening[1][2:]:
        return {"year": opening[1][:2] + words}
    return {}


def read_date(parts: Mapping[str, str], datatype: str) -> tuple[str, str] | None:
    """A date that is less precise than the datatype keeps its own precision."""
    if "year" not in parts or not (year := int(parts["year"].replace(",", ""))):
        return None
    if "bc" in parts:
        year = 1 - year  # XML Schema 1.1 counts 1 BC as the year 0
    spelt = f"{'-' * (year < 0)}{abs(year):04}"
    if datatype == XSD + "gYear" or not parts.keys() & {"month", "one"}:
        return spelt, XSD + "gYear"
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        if month != day <= len(_MONTH_NUMBERS):
            return None
    else:
        month = _MONTH_NUMBERS.get(parts["month"][:3]) or int(parts["month"])
        day = _DAY_NUMBERS.get(parts.get("day", "")) or int(parts.get("day", 1))
    checked = date(2000 + year % 400, month, day)  # the calendar repeats every 400 years
    if datatype == XSD + "gYearMonth" or not parts.keys() & {"day", "one"}:
        return f"{spelt}-{checked:%m}", XSD + "gYearMonth"
    spelt += f"-{checked:%m-%d}"
    if datatype == XSD + "date" or not parts.keys() & {"hour", "noon"}:
        return spelt, XSD + "date"
    if not (clock := read_time(parts, datatype)):
        return None
    zoned = parts.keys() & {"zone", "sign"}
    return f"{spelt}T{clock[0]}", datatype if zoned else XSD + "dateTime"


def read_time(parts: Mapping[str, str], datatype: str) -> tuple[str, str] | None:
    hour = int(parts.get("hour", 12))
    if "half" in parts:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + 12 * parts["half"].startswith("p")
    clock = time(hour, int(parts.get("minute", 0)), int(parts.get("second", 0)))
    if (zone := _zone(parts)) is None:
        return None
    return clock.isoformat() + parts.get("fraction", "") + zone, datatype


def _zone(parts: Mapping[str, str]) -> str | None:
    """The offset; empty if the text has none, and None if it is ambiguous."""
    if "sign" not in parts:
        return _ZONES.get(parts["zone"]) if "zone" in parts else ""
    offset = time(int(parts["zone_hours"]), int(parts.get("zone_minutes", 0)))
    return f"{'+' if parts['sign'] == '+' else '-'}{offset:%H:%M}" if offset <= time(14) else None
