"""Dates, numbers and truth values as English writes them, and as XML Schema spells them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from iobie_py.knowledge.iris import XSD

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_SMALL_NUMBERS = {name: number for number, name in enumerate(_SMALL.split())}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}

_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|(?:{'|'.join(_MONTH_NUMBERS)}|sept)(?:\s?\.)?)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_DATES = (  # the longest first
    rf"{_YEAR}(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
    r"(?:[T ](?P<time>(?:[01]\d|2[0-3]):[0-5]\d)(?P<seconds>:[0-5]\d)?(?P<zone>Z)?)?",
    rf"{_DAY}\s+(?:of\s+)?{_MONTH}(?:\s?,)?\s+{_YEAR}",
    rf"{_MONTH}\s+{_DAY}(?:\s?,)?\s+{_YEAR}",
    r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?:(?P<year>\d{4})|\d\d)",
    rf"{_MONTH}(?:\s?,|\s+of)?\s+{_YEAR}",
    rf"{_DAY}\s+(?:of\s+)?{_MONTH}",
    rf"{_MONTH}\s+{_DAY}",
    _YEAR,
)
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half"
_NUMBER_WORD = "|".join([_TENS, *_SCALES, *_SMALL_NUMBERS])
# What is matched but not understood keeps "five" from being read out of "twenty-five".
_NUMBER = (
    rf"(?P<unclear_start>(?:{_TENS})[\s-]+)?"
    r"(?P<sign>[-−+])?(?:[$€£¥]\s?)?"
    rf"(?P<digits>\d+(?:[.,]\d+)*|\.\d+|{'|'.join(_SMALL_NUMBERS)})"
    rf"(?:\s+(?P<scale>{'|'.join(_SCALES)}))?(?:\s?%)?"
    rf"(?P<unclear_end>\s?(?:[kmb]|[mb]n|[-–]\s?\d[\d,.]*)|(?:[\s-]+(?:{_NUMBER_WORD}))+)?"
)
_PLAIN_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?")
_SHAPES = {
    family: [
        re.compile(rf"(?<![\w.])(?<!\d[,/])(?:{shape})(?!\w|[.,/]\d)", re.IGNORECASE)
        for shape in shapes
    ]
    for family, shapes in {
        "date": _DATES,
        "number": [_NUMBER],
        "boolean": ["|".join(_TRUTHS)],
    }.items()
}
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
_FAMILIES = {
    XSD + name: family
    for family, names in {
        "date": ("date", "dateTime", "gYear", "gYearMonth"),
        "number": ("decimal", "double", "float", *_INTEGER_BOUNDS),
        "boolean": ("boolean",),
    }.items()
    for name in names
}


def has_shape(datatype: str) -> bool:
    """Whether values of the datatype can be told from other text."""
    return datatype in _FAMILIES


def find_values(text: str, datatype: str) -> list[tuple[int, int]]:
    """The spans that look like values of the datatype, ambiguous ones included."""
    return [match.span() for match in _matches(text, datatype)]


def typed_value(text: str, datatypes: Sequence[str]) -> tuple[str, str | None]:
    """The value and datatype that a text stands for; the text and None where that is unclear."""
    for datatype in datatypes:
        matches = list(_matches(text, datatype))
        if len(matches) == 1 and (value := _convert(matches[0], datatype)):
            return value
    return " ".join(text.split()), None


def _matches(text: str, datatype: str) -> Iterator[re.Match[str]]:
    shapes = _SHAPES.get(_FAMILIES.get(datatype, ""), [])
    found = [match for shape in shapes for match in shape.finditer(text)]
    covered = 0
    for match in sorted(found, key=lambda match: (match.start(), -match.end())):
        if match.start() >= covered:
            covered = match.end()
            yield match


def _convert(match: re.Match[str], datatype: str) -> tuple[str, str] | None:
    if _FAMILIES[datatype] == "boolean":
        return _TRUTHS[match[0].casefold()], datatype
    parts = {name: part.casefold() for name, part in match.groupdict().items() if part}
    try:
        return (_date if _FAMILIES[datatype] == "date" else _number)(parts, datatype)
    except (ValueError, KeyError):  # 31 February, or a look-alike letter
        return None


def _date(parts: dict[str, str], datatype: str) -> tuple[str, str] | None:
    """A date that is less precise than the range keeps its own precision."""
    if "year" not in parts:
        return None
    year = int(parts["year"])
    if datatype == XSD + "gYear" or parts.keys() == {"year"}:
        return f"{year:04}", XSD + "gYear"
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        if month != day <= len(_MONTH_NUMBERS):
            return None
    else:
        month = _MONTH_NUMBERS.get(parts["month"][:3]) or int(parts["month"])
        day = int(parts.get("day", 1))
    spelt = date(year, month, day).isoformat()
    if datatype == XSD + "gYearMonth" or not parts.keys() & {"day", "one"}:
        return spelt[:7], XSD + "gYearMonth"
    if datatype == XSD + "dateTime" and "time" in parts:
        clock = parts["time"] + parts.get("seconds", ":00") + parts.get("zone", "").upper()
        return f"{spelt}T{clock}", datatype
    return spelt, XSD + "date"


def _number(parts: dict[str, str], datatype: str) -> tuple[str, str] | None:
    digits = str(_SMALL_NUMBERS.get(parts["digits"], parts["digits"]))
    if not _PLAIN_DIGITS.fullmatch(digits) or parts.keys() & {"unclear_start", "unclear_end"}:
        return None
    sign = "-" if parts.get("sign", "+") != "+" else ""
    number = Decimal(f"{sign}{digits.replace(',', '')}e{_SCALES.get(parts.get('scale', ''), 0)}")
    if (name := datatype.removeprefix(XSD)) not in _INTEGER_BOUNDS:
        return f"{number:f}", datatype
    least, most = _INTEGER_BOUNDS[name]
    outside = (least is not None and number < least) or (most is not None and number > most)
    return None if outside or number != int(number) else (str(int(number)), datatype)
