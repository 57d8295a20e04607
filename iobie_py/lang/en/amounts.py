"""Numbers with what stands around them: money, percentages, quantities, and ranges of those."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from iobie_py.lang.en.money import SHARED_SIGNS, SharedNames, currencies
from iobie_py.lang.en.numerals import Numeral, find_numerals, spell
from iobie_py.lang.en.units import DURATIONS, unit_at
from iobie_py.lang.values import Kind, Value

_SYMBOL = "[$£¥€₠-₿฿]"
_SIGN_BEFORE = re.compile(
    rf"(?<![^\W\d])(?:(?:(?P<code>[A-Z]{{2,3}}|U\.S\.) )?"
    rf"(?P<sign>(?P<letters>[A-Za-z.]{{0,4}}){_SYMBOL}[A-Z.]{{0,4}})|(?P<word>[A-Za-z]{{2,4}}\.?|R))"
    r"\s?[-−]?\Z"
)
_SIGN_AFTER = re.compile(
    rf"\s?(?P<open>\()?(?P<sign>[A-Z]{{0,3}}{_SYMBOL}|[A-Z]{{2,3}}|U\.S\.)(?(open)\))"
    rf"(?!\w|{_SYMBOL}|\s?{_SYMBOL}?\s?\d)"
)
_NAME = re.compile(r"[\s-]((?:U\.S\.|[^\W\d_]+)(?:\s[^\W\d_]+){0,3})")
_SHORT_SCALE = re.compile(r"(?:(?:mm|MM|[kKmMbBtT])|\s?(?:[mMB]|mil|bil|cr|Cr))(?![\w'’&]|-[A-Z])")
_SHORT_SCALES = {"k": 3, "m": 6, "c": 7, "b": 9, "t": 12}
_PERCENT = re.compile(r"\s?%|[\s-]?(?:per[\s-]?cent|pct)\b|pc\b", re.IGNORECASE)
_SUBUNIT = re.compile(r"[\s-](?:(?P<of>US|U\.S\.|euro)\s?)?cents?\b|\s?¢|(?P<pence>\spence\b)")
_PENCE = re.compile(r"p\b(?!\.m)")
_MINUS = re.compile(r"(?<![^\s(\[:=])(?:[-−]|minus )\Z")
_WEIGHT = re.compile(r"\b(?:weigh|heav|mass\b)[^.]*\Z")
_RANGE = re.compile(r"(?P<dash>\s?[-–—]\s?)|-to-|\s(?:to|or|(?P<and>and))\s")
_CHANGE = re.compile(
    r"\b(?:r[io]sen?|rising|f[ae]ll\w*|gr[eo]w\w*|up|down|by|lost|added|slid|sank"
    r"|(?:gain|drop|climb|jump|declin|[sd]l?ip|increas|decreas|advanc|surg|plung|tumbl)\w+)"
    r"(?: (?:about|nearly|almost|over|another|only|just|more than))? \Z"
)
_MARGIN = re.compile(r"\s?(?:±|\+/-)\s?")
_GROUPS_BEFORE = re.compile(r"(?<![\w.,:/-])\d{1,3}(?:[ \xa0]\d{3})*[ \xa0]\Z")
_GROUP_AFTER = re.compile(r"(?<!\.\d\d) \d{3}(?![\w%])")
_AGO = re.compile(r"\sago\b")
_WORDLIKE_CODES = "ALL BAM BOB CUP GEL MAD MOP PEN PHP SOS TOP TRY AMD SIT SAR ADP CDF CRC ESP ATS"
_UNCOUNTED = "won", "rand", "dong", "sterling"  # "the two won" and "in 2004 won" are no money


@dataclass
class _Amount:
    start: int
    end: int
    numeral: Numeral
    figure: Decimal | None
    scale: int
    kind: Kind = "number"
    unit: str | None = None
    family: str | None = None  # of currencies, where the rest of the text must say which
    signed: bool = False  # its currency stands before it
    whole: tuple[int, int] | None = None


def find_amounts(text: str) -> Iterator[Value]:
    found = [amount for numeral in find_numerals(text) if (amount := _read(text, numeral))]
    shared = SharedNames(text, {amount.unit or "" for amount in found if amount.kind == "money"})
    for low, high in pairwise(found):
        if _MARGIN.fullmatch(text, low.end, high.start):
            _join_margin(low, high)
        elif high.start - low.end < 6:
            _join_range(text, low, high)
    covered = 0
    for amount in found:
        if amount.family:
            _resolve(text, amount, shared)
        if amount.start < covered:
            continue
        covered, span = amount.end, (amount.start, amount.end)
        if amount.figure is None or not (amount.unit or amount.kind == "number"):
            yield Value(*span, amount.kind, whole=amount.whole)
        else:
            value = spell(amount.figure, amount.scale)
            yield Value(*span, amount.kind, value, "decimal", amount.unit, amount.whole)


def _read(text: str, numeral: Numeral) -> _Amount | None:
    amount = _Amount(numeral.start, numeral.end, numeral, numeral.figure, numeral.scale)
    if not numeral.spelt:
        _sign_before(text, amount)
    before = text[max(amount.start - 2, 0) : amount.start]
    if before[-1:].isalpha() or before[-1:] == "¢":
        return None
    # "COVID-19 years", "1/2 mile" and "10:30 hours" hold no amount of their own.
    if not amount.signed and re.fullmatch(r"\d[/:]|[A-Z]-", before):
        return None
    minus = _MINUS.search(text, max(amount.start - 6, 0), amount.start)
    if minus and not text[max(minus.start() - 3, 0) : minus.start()].strip("% ")[-1:].isdecimal():
        listed = text[minus.start() - 1 : minus.start()] == "\n" and minus[0] == "-"
        if amount.figure is not None and not listed:
            amount.start, amount.figure = minus.start(), amount.figure.copy_negate()
    short = not numeral.scale and not numeral.spelt and _SHORT_SCALE.match(text, amount.end)
    if amount.signed:
        if short:
            amount.end, amount.scale = short.end(), _SHORT_SCALES[short[0].strip()[0].lower()]
        _currency_after(text, amount, amount.end)
    elif short and (
        _currency_after(text, amount, short.end())
        or (short[0] in "mk" and _unit_after(text, amount, short.end(), scaled=True))
    ):
        amount.scale += _SHORT_SCALES[short[0].strip()[0].lower()]
    elif percent := _PERCENT.match(text, amount.end):
        amount.kind, amount.unit, amount.end = "percentage", "%", percent.end()
    else:
        read = _currency_after(text, amount, amount.end) or _unit_after(text, amount, amount.end)
        if short and not read:
            amount.end, amount.figure = short.end(), None
    # "1 781 km" may be one number or two.
    if (
        len(words := text[numeral.start : numeral.end]) == 3
        and words.isdecimal()
        and not amount.signed
    ):
        spaced = _GROUPS_BEFORE.search(text, max(amount.start - 12, 0), amount.start)
        amount.figure = None if spaced else amount.figure
    elif amount.signed and _GROUP_AFTER.match(text, numeral.end) and not amount.scale:
        amount.figure = None
    joined = text[amount.end : amount.end + 1].isalnum() and text[amount.end - 1].isalnum()
    if joined or re.match(r"[/:]\d", text[numeral.end : numeral.end + 2]):
        if not amount.signed:
            return None
        amount.figure = None
    return amount


def _sign_before(text: str, amount: _Amount) -> None:
    near = text[max(amount.start - 5, 0) : amount.start]
    if near.islower() and near.replace(" ", "").isalpha() and "kr" not in near:  # the usual case
        return
    match = _SIGN_BEFORE.search(text, max(amount.start - 12, 0), amount.start)
    if not match:
        return
    signs, start = currencies().signs, match.start("sign" if match["sign"] else "word")
    sign = match["sign"] or match["word"]
    if match["code"] and match["code"] + sign in signs:
        sign, start = match["code"] + sign, match.start()
    elif match["code"] in signs and sign in SHARED_SIGNS:
        sign, start = match["code"], match.start()
    elif match["letters"] and sign not in signs:
        if match["letters"] in signs:
            sign = match["letters"]
        elif not match["letters"].isupper():  # a space is missing
            sign, start = sign.removeprefix(match["letters"]), match.end("letters")
    if word := match["word"]:
        # "AMD 64", "Euro 2004" and "USD-1" are names.
        digits = text[amount.start : amount.end]
        plain = not amount.scale and not re.search(r",|\.\d\d", digits)
        plain = plain and not _SHORT_SCALE.match(text, amount.end)
        if word == "R" and (plain or "South Africa" not in text):
            return
        doubtful = word in _WORDLIKE_CODES.split() or word in ("Euro", "DM", "RM", "NIS")
        if (
            match[0][-1] == "-"
            or (doubtful and plain)
            or not (word in signs or word in SHARED_SIGNS)
        ):
            return
    if match[0][-1] in "-−" and amount.figure is not None:
        amount.figure = amount.figure.copy_negate()
    amount.start, amount.kind, amount.signed = start, "money", True
    amount.unit, amount.family = signs.get(sign), SHARED_SIGNS.get(sign)


def _currency_after(text: str, amount: _Amount, at: int) -> bool:
    table, unit, family, end = currencies(), None, None, 0
    if not amount.signed and (subunit := _SUBUNIT.match(text, at)):
        unit = "EUR" if subunit["of"] == "euro" else "USD" if subunit["of"] else None
        family, end = None if unit else "pound" if subunit["pence"] else "cent", subunit.end()
        amount.scale -= 2
    elif not amount.signed and (pence := _PENCE.match(text, at)) and "£" in text:
        if (amount.figure or 0) in (480, 720, 1080, 2160):  # lines of video
            return False
        family, end, amount.scale = "pound", pence.end(), amount.scale - 2
    elif name := _NAME.match(text, at):
        words = name[1].split()
        for count in range(len(words), 0, -1):
            phrase = " ".join(words[:count])
            unit, family = table.names.get(phrase.lower()), table.nouns.get(phrase.lower())
            if unit or family:
                end = name.start(1) + len(phrase)
                if count == 1 and not _counts_as_money(text, amount, phrase):
                    return False
                break
    if not end and (match := _SIGN_AFTER.match(text, at)):
        sign = match["sign"]
        unit, family = table.signs.get(sign), SHARED_SIGNS.get(sign)
        if amount.family == "dollar" and not unit:
            unit = table.signs.get(sign + "$")
        if (unit or family) and not (sign in _WORDLIKE_CODES.split() and not amount.scale):
            end = match.end()
    if not end:
        return False
    if amount.signed:  # the words may only say which dollars are meant
        meant = table.families[amount.family] if amount.family else {amount.unit}
        if not meant & (table.families[family] if family else {unit}):
            return False
        amount.end = end
        if unit:
            amount.unit, amount.family = unit, None
    else:
        amount.kind, amount.end, amount.unit = "money", end, unit
        amount.family = None if unit else family
    return True


def _counts_as_money(text: str, amount: _Amount, noun: str) -> bool:
    if amount.signed or amount.scale:
        return True
    digits = text[amount.start : amount.end]
    if noun in _UNCOUNTED:
        return "," in digits or "." in digits
    # "2012 Euro final", "two Dollar stores"
    return noun.islower() or (noun.endswith("s") and not amount.numeral.spelt)


def _unit_after(text: str, amount: _Amount, at: int, *, scaled: bool = False) -> bool:
    gap = text[at : at + 1].isspace() or text[at : at + 1] == "-"
    if not (found := unit_at(text, at + gap)) or (scaled and not gap):
        return False
    (code, end), numeral = found, amount.numeral
    name, digits = text[at + gap : end], text[numeral.start : numeral.end]
    if re.match(r"0\d", digits) or (name == "mo" and not gap):  # a code, such as "08W"
        return False
    if name == "m" and not _is_length(text, amount, end):
        return False
    if len(name) == 1 and (numeral.spelt or (name.isupper() and text[end : end + 1] in "-.&")):
        return False
    if code in DURATIONS:
        is_year = re.fullmatch(r"(?:19|20)\d\d", digits) and not name.endswith("s")
        ordinal = name == "second" and text[at] != "-" and amount.figure != 1
        if scaled or is_year or ordinal or _AGO.match(text, end):
            return False
        if digits.lower() == "one" and name == "day":
            return False
    amount.kind, amount.unit, amount.end = "quantity", code or None, end
    return True


def _is_length(text: str, amount: _Amount, end: int) -> bool:
    """Metres, as opposed to the millions of "5m people"."""
    if text[amount.end].isspace() and not re.match(r"\s[a-z]+(?:s|people)\b", text[end : end + 20]):
        return True
    return bool(re.match(r"\s(?:long|high|tall|wide|deep|thick|above|below|away)\b", text[end:]))


def _join_margin(mean: _Amount, margin: _Amount) -> None:
    """ "66.6 ± 10.9 mg" is one amount, of 66.6 mg."""
    if mean.kind == "number":
        mean.kind, mean.unit, mean.family = margin.kind, margin.unit, margin.family
        mean.scale = mean.scale or margin.scale
    mean.end = margin.end


def _join_range(text: str, low: _Amount, high: _Amount) -> None:
    """Give each end of "$5-6 million" what only the other has."""
    joint = _RANGE.fullmatch(text, low.end, high.start)
    if not joint or low.whole or low.figure is None or high.figure is None:
        return
    # "rose $2 to $5 billion" is a change and its result.
    if (
        low.kind != "number"
        and not joint["dash"]
        and _CHANGE.search(text, max(low.start - 30, 0), low.start)
    ):
        return
    before = text[max(low.start - 8, 0) : low.start].lower()
    rising, bare = low.figure < high.figure, low.end == low.numeral.end
    if (joint["and"] and before != "between ") or not (rising or before.endswith("from ")):
        if joint["dash"] and low.kind == high.kind == "number":
            low.whole = high.whole = low.start, high.end
        return
    is_year = re.fullmatch(r"(?:19|20)\d\d", text[low.start : low.end])
    if is_year and high.kind != "number" and (high.scale or not rising):
        return
    if low.signed and high.kind == "number" and (joint["dash"] or (rising and high.scale)):
        high.kind, high.unit, high.family = low.kind, low.unit, low.family
    elif low.kind == "number" and not high.signed:
        low.kind, low.unit, low.family = high.kind, high.unit, high.family
    elif low.kind != high.kind:
        return
    elif low.family and high.unit and not high.signed:
        low.unit, low.family = high.unit, None
    elif low.unit and high.family and high.signed:
        high.unit, high.family = low.unit, None
    # "from $500 to $2 million" does not start at 500 million.
    if bare and not low.scale and (high.scale < 0 or (rising and low.figure * 20 >= high.figure)):
        low.scale = high.scale
    if joint["dash"] or joint["and"] or not before.endswith(("from ", "by ")):
        low.whole = high.whole = low.start, high.end


def _resolve(text: str, amount: _Amount, shared: SharedNames) -> None:
    family, words = amount.family or "", text[amount.start : amount.end].lower()
    if family == "cent":
        euros = "€" in text or " euro" in text
        dollars = "$" in text or " dollar" in text
        amount.unit = "EUR" if euros and not dollars else None if euros else shared.code("dollar")
    elif family == "pound" and "pound" in words and not amount.signed:
        weighed = _WEIGHT.search(text, max(amount.start - 40, 0), amount.start)
        if weighed or re.match(r" of\b| \([\d.,]+ ?k", text[amount.end : amount.end + 15]):
            amount.kind, amount.unit = "quantity", "[lb_av]"
        elif not amount.scale and "£" not in text:  # money or weight
            amount.kind, amount.figure = "number", None
        elif "£" in text or shared.candidates(family):
            amount.unit = shared.code(family)
    elif family == "pound":  # its sign, or pence
        amount.unit = None if shared.named(family) - {"GBP"} else "GBP"
    elif family == "yen" and not amount.signed:
        amount.unit = "JPY"
    else:
        indian = family == "rupee" and re.search("cr|lakh", words)
        amount.unit = shared.code(family, "INR" if indian else None)
