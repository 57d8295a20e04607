"""Numbers as English writes them: "1,250.5", "2.5bn", "twenty-five", "half a million"."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from text_to_num import text2num  # type: ignore[import-untyped]

from iobie_py.lang.values import matches_from

_SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
_SCALES |= {"trillion": 12, "bn": 9, "bln": 9, "mn": 6, "mln": 6, "tn": 12, "trn": 12}
_DIGIT = "one|two|three|four|five|six|seven|eight|nine"
_WORD = (
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:thir|four|fif|six|seven|eigh|nine)teen"
    f"|zero|{_DIGIT}|ten|eleven|twelve"
)
_LARGE = "hundred|thousand|[mb]illion"
_SCALE = rf"(?:{'|'.join(_SCALES)}|crores|lakhs)\b"
_JOINT = r"(?:[^\S\n]{1,2}|-|[^\S\n]?\n[^\S\n]*)"
_NUMERAL = re.compile(
    rf"""(?:
        (?<![\d.,])(?P<digits>\d+(?:[.,]\d+)*
            (?:(?<!\d{{4}})(?:[\xa0\u2009\u202f]|\ (?=0|\d{{3}}\ 0))\d{{3}}(?!\d))*)
        (?:\ ?(?P<vulgar>[¼½¾])|\ (?P<ratio>[1-7]/[2-8])(?![\d/]))?
      | (?<=\.)(?<![\w.]\.)(?P<point>\d+)
      | \b(?: (?P<part>half|(?:a|one)[ -]quarter(?:\ of)?|three[ -]quarters\ of)
              {_JOINT}an?\b(?={_JOINT}(?:{_SCALE}|per\ ?cent))
            | (?P<words>(?:{_WORD}|a(?={_JOINT}(?:{_SCALE})))\b
                (?:(?:{_JOINT}(?:{_LARGE}))+(?:\ and)?{_JOINT}(?:{_WORD})\b
                  |(?<=ty){_JOINT}(?:{_DIGIT})\b){{0,8}})
              (?:\ point(?P<decimals>(?:\ (?:zero|{_DIGIT})\b)+))? ))
      (?P<half>[ -]and[ -]a[ -]half)?
      (?P<scales>(?:{_JOINT}?{_SCALE}){{0,3}})""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENINGS = (
    b"zero one two thr four fiv six seven eigh nine ten elev twe thir forty fif half".split()
)
_OPENINGS += [b"a " + word[:3].encode() for word in (*_SCALES, "quarter")]
# Groups of three, or of two as in India.
_PLAIN_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?")
_FRACTION = re.compile(r"[ -](?:third|quarter|fourth|fifth|sixth|eighth|tenth|hal[fv]e?)s?\b")


class Numeral(NamedTuple):
    """It stands for `figure` times ten to the `scale`. An unclear one has no figure."""

    start: int
    end: int
    figure: Decimal | None
    scale: int
    spelt: bool


def find_numerals(text: str) -> Iterator[Numeral]:
    for match in matches_from(_NUMERAL, text, _OPENINGS):
        try:
            figure, scale = _read(match)
        except (ValueError, KeyError):  # words that make no number, or a look-alike letter
            figure, scale = None, 0
        yield Numeral(
            match.start() - bool(match["point"]), match.end(), figure, scale, match[0][0].isalpha()
        )


def _read(match: re.Match[str]) -> tuple[Decimal | None, int]:
    if not match["scales"]:
        return _figure(match), 0
    scales = [_SCALES[word.removesuffix("s")] for word in _words(match["scales"])]
    words = _words(match["words"] or "")
    if any(_SCALES.get(word, 0) >= scales[0] for word in words):  # "two thousand five hundred"
        return Decimal(_spelt(match[0])), 0
    return _figure(match), sum(scales)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _spelt(words: str) -> int:
    return int(text2num(re.sub(r"^a\b", "one", " ".join(_words(words))), "en"))


def _figure(match: re.Match[str]) -> Decimal | None:
    if part := match["part"]:
        return Decimal({"h": "0.5", "t": "0.75"}.get(part[0].lower(), "0.25"))
    if words := match["words"]:
        if _FRACTION.match(match.string, match.end()):
            return None
        digits = str(_spelt(words))
        if decimals := match["decimals"]:
            digits += "." + "".join(str(_spelt(word)) for word in decimals.split())
    else:
        digits = ",".join((match["digits"] or "." + match["point"]).split())
        if not _PLAIN_DIGITS.fullmatch(digits):
            return None
    figure = Decimal(digits.replace(",", ""))
    if match["ratio"]:
        return figure + Decimal(match["ratio"][0]) / Decimal(match["ratio"][2])
    if fraction := match["vulgar"] or (match["half"] and "½"):
        return figure + Decimal(unicodedata.numeric(fraction))
    return figure


def spell(figure: Decimal, scale: int) -> str:
    """As xsd:decimal, with no rounding."""
    return f"{Decimal(f'{figure:f}e{scale}'):f}"
