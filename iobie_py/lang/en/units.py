"""Units of measure as English writes them, with their codes in UCUM."""

import re
from functools import cache

_PREFIXES = {"n": "nano", "u": "micro", "m": "milli", "c": "centi", "d": "deci", "": ""}
_PREFIXES |= {"k": "kilo", "M": "mega", "G": "giga", "T": "tera", "P": "peta"}
# A code, the prefixes in common use ("_" is none), its symbols, and its names.
_METRIC = [
    ("m", "numc_k", "m", "metre, meter"),
    ("g", "num_k", "g", "gram, gramme"),
    ("L", "umcd_", "L l", "litre, liter"),
    ("s", "num_", "s", "second"),
    ("mol", "num_", "mol", "mole"),
    ("W", "m_kMGT", "W", "watt"),
    ("W.h", "_kMGT", "Wh", "watt hour, watt-hour"),
    ("J", "_kMG", "J", "joule"),
    ("V", "m_k", "V", "volt"),
    ("A", "m_", "A", "ampere, amp"),
    ("A.h", "m", "Ah", "amp hour, amp-hour"),
    ("Hz", "_kMG", "Hz", "hertz"),
    ("Pa", "_kMG", "Pa", "pascal"),
    ("Sv", "um_", "Sv", "sievert"),
    ("eV", "_kMGT", "eV", "electronvolt"),
    ("By", "_kMGTP", "B", "byte"),
    ("bit", "kMGT", "bit", "bit"),
    ("bit/s", "_kMG", "bps", ""),
]
_OTHERS = {
    "t": "tonne, metric ton, metric tonne",
    "ug": "mcg",
    "kg": "kilo, Kg",
    "kBy": "KB",
    "cm3": "cc",
    "[lb_av]": "lb",
    "[oz_av]": "oz, ounce",
    "[oz_tr]": "troy ounce",
    "[in_i]": "inch, inches",
    "[ft_i]": "ft, foot, feet",
    "[yd_i]": "yd, yard",
    "[mi_i]": "mi, mile",
    "[nmi_i]": "nautical mile",
    "[mi_i]/h": "mph",
    "km/h": "kph, kmh",
    "[kn_i]": "knot",
    "har": "ha, hectare",
    "[acr_us]": "acre",
    "[bbl_us]": "bbl, barrel",
    "[bbl_us]/d": "bpd",
    "[gal_us]": "US gallon, U.S. gallon",
    "[gal_br]": "imperial gallon",
    "[ston_av]": "short ton",
    "[lton_av]": "long ton",
    "[HP]": "hp, horsepower",
    "[psi]": "psi",
    "mm[Hg]": "mmHg, mm Hg",
    "cm[H2O]": "cm H2O, cmH2O",
    "[iU]": "IU",
    "[ppm]": "ppm",
    "kcal": "kcal, kilocalorie",
    "dB": "dB, decibel",
    "Cel": "°C, ° C, ºC, ℃, degree Celsius, degrees Celsius, degrees centigrade, degrees C",
    "[degF]": "°F, ° F, ºF, ℉, degree Fahrenheit, degrees Fahrenheit, degrees F",
    "K": "kelvin",
    "s": "sec",
    "min": "min, minute",
    "h": "h, hr, hour",
    "d": "d, day",
    "wk": "wk, week",
    "mo": "mo, month",
    "a": "yr, year",
    "": "ton, gallon",  # their sizes differ between countries
}
# After a number these are more often something else: "1990s", "Class 5A", "$3B", "Formula 1 V".
_UNSAFE = "s", "d", "A", "B", "J", "l"
_LENGTHS = "m", "mm", "cm", "km", "[in_i]", "[ft_i]", "[yd_i]", "[mi_i]"
DURATIONS = "s", "min", "h", "d", "wk", "mo", "a"

_WORD = re.compile(r"(?:cm)?H2O|[°º]?[^\W\d_]+[23]?(?!\w)|[°º℃℉]|U\.S\.")
_POWER = re.compile(r"(?:(?P<square>square|sq\.?)|cubic|cu\.?)[\s-]")
_EXPONENT = re.compile(r"\(([23])\)|\^([23])")
_PER = re.compile(r"(?:/|\sper\s)(?:(?P<count>\d+(?:\.\d+)?)\s?)?|\s(?P<article>an?)\s")
_TIMES = re.compile(r"[.·]?\s?(?:x\s)?")
_INVERSE = re.compile(r"\(?[-−]1\)?(?!\d)|⁻¹")


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = {}
    for code, prefixes, symbols, names in _METRIC:
        for prefix in (letter.strip("_") for letter in prefixes):
            for letter in "uµμ" if prefix == "u" else [prefix]:
                codes |= {letter + symbol: prefix + code for symbol in symbols.split()}
            for name in filter(None, names.split(", ")):
                codes[_PREFIXES[prefix] + name] = prefix + code
    codes |= {name: code for code, names in _OTHERS.items() for name in names.split(", ")}
    counted = [name for name in codes if len(name) > 2 or name in ("lb", "hr", "yr", "kg", "km")]
    codes = {name + "s": codes[name] for name in counted} | codes
    for name, code in list(codes.items()):
        if code in _LENGTHS and len(name) <= 2:
            codes |= {name + mark: code + power for mark, power in zip("²³23", "2323", strict=True)}
    return codes


@cache
def _first_words() -> frozenset[str]:
    return frozenset(re.split("[ -]", name)[0] for name in _codes())


def _simple_unit(text: str, start: int) -> tuple[str, int] | None:
    power = _POWER.match(text, start)
    word = _WORD.match(text, power.end() if power else start)
    if not word or word[0] not in _first_words():
        return None
    name, end = word[0], word.end()
    if (second := _WORD.match(text, end + 1)) and text[word.start() : second.end()] in _codes():
        name, end = text[word.start() : second.end()], second.end()
    if (code := _codes().get(name)) is None or (power and code not in _LENGTHS):
        return None
    if code in _LENGTHS and (exponent := _EXPONENT.match(text, end)):
        return code + (exponent[1] or exponent[2]), exponent.end()
    return code + ("" if not power else "2" if power["square"] else "3"), end


def unit_at(text: str, start: int) -> tuple[str, int] | None:
    """The code of the unit that starts here, empty if it is ambiguous, and where it ends."""
    found = _simple_unit(text, start)
    if not found or text[start : found[1]] in _UNSAFE:
        return None
    code, end = found
    while below := _divisor(text, end):
        code, end = code and below[0] and f"{code}/{below[0]}", below[1]
    return code, end


def _divisor(text: str, start: int) -> tuple[str, int] | None:
    """The unit in "/kg", " per 100 g", " a day" or " kg-1", and where it ends."""
    if (per := _PER.match(text, start)) and (below := _simple_unit(text, per.end())):
        code, end = below
        # "5 tonnes a year ago" is no rate, and "5 km/3 miles" says one thing twice.
        dated = text.startswith((" ago", " earlier", " later", " before", " after"), end)
        if per["article"] and (dated or code not in DURATIONS):
            return None
        if count := per["count"]:
            fits = count.isdecimal() and (code[-1:] in "gL" or int(count) in (24, 100))
            return (f"({count}.{code})", end) if fits else None
        return below
    gap = _TIMES.match(text, start)
    below = gap and _simple_unit(text, gap.end())
    inverse = below and _INVERSE.match(text, below[1])
    return (below[0], inverse.end()) if below and inverse else None
