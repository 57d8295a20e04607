"""Numbers as English writes them, and as XML Schema spells them."""

import re
from collections.abc import Mapping
from decimal import Decimal

from iobie_py.knowledge.loading.iris import XSD

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_SMALL_NUMBERS = {name: number for number, name in enumerate(_SMALL.split())}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half"
_NUMBER_WORD = "|".join([_TENS, *_SCALES, *_SMALL_NUMBERS])
# What is matched but not understood keeps "five" from being read out of "twenty-five".
SHAPE = (
    rf"(?P<unclear_start>(?:{_TENS})[\s-]+)?"
    r"(?P<sign>[-−+])?(?:[$€£¥]\s?)?"
    rf"(?P<digits>\d+(?:[.,]\d+)*|\.\d+|{'|'.join(_SMALL_NUMBERS)})"
    rf"(?:\s+(?P<scale>{'|'.join(_SCALES)}))?(?:\s?%)?"
    rf"(?P<unclear_end>\s?(?:[kmb]|[mb]n|[-–]\s?\d[\d,.]*)|(?:[\s-]+(?:{_NUMBER_WORD}))+)?"
)
_PLAIN_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?")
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
DATATYPES = ("decimal", "double", "float", *_INTEGER_BOUNDS)


def read(parts: Mapping[str, str], datatype: str) -> tuple[str, str] | None:
    """The value and datatype, from the groups of `SHAPE`; None if unclear or out of range."""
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
