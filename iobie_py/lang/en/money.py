"""Currencies: their English names from Unicode's CLDR, and the signs that the press uses."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

_SIGNS = {
    "USD": "US$ U.S.$ $US USD$ $U.S.",
    "AUD": "A$ AU$ AUS$ $A $AU AUD$",
    "CAD": "C$ CA$ CAN$ Can$ CDN$ Cdn$ CAD$ $C $CAN $CDN",
    "NZD": "NZ$ $NZ NZD$",
    "HKD": "HK$ $HK",
    "SGD": "S$ SG$",
    "TWD": "NT$ NTD",
    "BRL": "R$",
    "MXN": "MX$ Mex$",
    "GBP": "UK£ GB£ STG£ GBP£",
    "EGP": "E£",
    "EUR": "€ EUR€ Euro",
    "JPY": "JP¥",
    "CNY": "CN¥ RMB Rmb",
    "INR": "₹",
    "KRW": "₩",
    "RUB": "₽",
    "TRY": "₺",
    "ILS": "₪ NIS",
    "NGN": "₦",
    "PHP": "₱",
    "VND": "₫",
    "THB": "฿",
    "UAH": "₴",
    "IDR": "Rp Rp.",
    "MYR": "RM",
    "CHF": "SFr SFr. Sfr",
    "SEK": "SKr",
    "NOK": "NKr",
    "DKK": "DKr",
    "DEM": "DM",
    "ZAR": "R",
}
# Signs that several currencies share, with the word that those have in common.
SHARED_SIGNS = {"$": "dollar", "£": "pound", "¥": "yen", "Rs": "rupee", "Rs.": "rupee"}
SHARED_SIGNS |= {"₨": "rupee", "kr": "krone", "Kr": "krone"}
_USUAL = {"dollar": "USD", "pound": "GBP", "yen": "JPY", "ruble": "RUB", "won": "KRW"}
_FURTHER_NAMES = {
    "USD": "U.S. dollar, United States dollar, American dollar",
    "GBP": "pound sterling, pounds sterling, sterling, UK pound",
    "CNY": "renminbi, Chinese renminbi, yuan renminbi",
    "TWD": "Taiwan dollar, Taiwanese dollar",
    "RUB": "Russian rouble",
    "KRW": "Korean won",
    "BRL": "reais, Brazilian reais",
    "ILS": "Israeli shekel",
    "DEM": "Deutsche Mark, Deutschmark",
    "ISK": "Icelandic krona, Icelandic kronur",
}
_SPELLINGS = {"rouble": "ruble"} | dict.fromkeys(
    ["kroner", "krona", "kronor", "króna", "krónur", "kronur"], "krone"
)
# Names that are commoner as other words count only after their country's.
_ORDINARY = "gold mark real sol sole som kip lev lei lek lat colón colone leone sucre dobra tala"
_PLACES = {
    "USD": "US, U.S., USA, America, American, New York, Washington, Wall Street, California",
    "GBP": "UK, U.K., Britain, England, Scotland, London",
    "AUD": "Sydney, Melbourne, Canberra, Queensland, New South Wales",
    "CAD": "Toronto, Ottawa, Ontario, Quebec, Vancouver, Alberta, Montreal",
    "NZD": "Auckland, Wellington, NZ",
}
_SINCE = 1999  # currencies that were withdrawn before this year are left out


class Currencies(NamedTuple):
    signs: dict[str, str]  # a sign or an ISO code, as it is written, to the code
    names: dict[str, str]  # "swiss franc", in lower case, to the code
    nouns: dict[str, str]  # "francs" to "franc"
    families: dict[str, set[str]]  # "franc" to the codes of all francs
    places: dict[str, list[str]]  # a code to the names and adjectives of its countries


@cache
def currencies() -> Currencies:
    from babel import Locale
    from babel.core import get_global
    from babel.numbers import get_currency_name

    countries, used = Locale("en").territories, defaultdict[str, list[str]](list)
    for country, history in get_global("territory_currencies").items():
        for code, _, until, tender in history:
            if tender and (until is None or until[0] >= _SINCE):
                used[code] += [] if until else [countries.get(country, country)]
    table = Currencies({code: code for code in used}, {}, {}, defaultdict(set), {})
    for code, places in used.items():
        forms = [get_currency_name(code, count, "en") for count in (1, 2)]
        if "(" in forms[0]:  # an earlier currency of the same name
            continue
        table.names.update({form.lower(): code for form in forms})
        adjective, _, noun = forms[0].rpartition(" ")
        noun = _SPELLINGS.get(noun.lower(), noun.lower())
        if noun not in _ORDINARY.split():
            table.families[noun].add(code)
            table.nouns.update({form.split()[-1].lower(): noun for form in forms})
        own = places if len(places) < 3 else [p for p in places if p[:4] == adjective[:4]]
        table.places[code] = [*filter(None, [adjective, *own, *_PLACES.get(code, "").split(", ")])]
    table.places["USD"].append("United States")
    table.places["GBP"].append("United Kingdom")
    table.places["HKD"] = ["Hong Kong"]
    table.signs.update({sign: code for code, signs in _SIGNS.items() for sign in signs.split()})
    for code, names in _FURTHER_NAMES.items():
        table.names.update(dict.fromkeys(names.lower().split(", "), code))
    table.nouns.update(_SPELLINGS)
    for known in table.names, table.nouns:
        known.update({name + "s": meaning for name, meaning in known.items()} | known)
    return table


@cache
def _evidence(family: str) -> tuple[dict[str, str], dict[str, str]]:
    """What names each currency of a family, and what names its country."""
    table = currencies()
    members = table.families[family] | ({"CNY"} if family == "yen" else set())
    named = {name: code for name, code in table.names.items() if code in members}
    return named, {place: code for code in sorted(members) for place in table.places[code]}


class SharedNames:
    """Which currency a document means by "$", "pesos" or "Rs".

    `stated` has the codes of the currencies in which it gives amounts unmistakably.
    """

    def __init__(self, text: str, stated: set[str]) -> None:
        self._text, self._stated = text, stated
        self.named, self.candidates = cache(self._named), cache(self._candidates)

    def _named(self, family: str) -> set[str]:
        names, lower = _evidence(family)[0], self._text.lower()
        found = {*names.values()} & self._stated
        nouns = {noun for noun in {name.split()[-1] for name in names} if noun in lower}
        return found | {
            c for name, c in names.items() if name.split()[-1] in nouns and name in lower
        }

    def _candidates(self, family: str) -> set[str]:
        """The currencies of the family that the text names, else those of its main countries."""
        named, usual, counts = self.named(family), _USUAL.get(family), Counter[str]()
        if named - {usual}:
            return named
        for place, code in _evidence(family)[1].items():
            if place in self._text:
                counts[code] += len(re.findall(rf"{re.escape(place)}(?![\w$])", self._text))
        # A country that is named in passing does not unseat the usual currency.
        floor = max(counts[usual], 1) if usual else 0
        return named | {code for code, n in counts.items() if n > floor or (code == usual and n)}

    def code(self, family: str, usual: str | None = None) -> str | None:
        """None where it is ambiguous. `usual` holds unless the text suggests another."""
        members = currencies().families[family]
        if len(members) == 1 and family != "yen":
            return min(members)
        usual, found = usual or _USUAL.get(family), self.candidates(family)
        if usual and found <= {usual}:
            return usual
        return min(found) if len(found) == 1 and family not in _USUAL else None
