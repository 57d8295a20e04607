"""Titles, common surnames, and the singular and plural of a term."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.names import Names

_LAST_WORD = re.compile(r"(?<![^\s-])[^\W\d_]{3,}$")
_PLURAL_ENDINGS = [
    (re.compile(singular + "$"), plural)
    for singular, plural in [("(?<=[^aeiou])y", "ies"), ("(?<=[sxz])|(?<=[cs]h)$", "es"), ("", "s")]
]


def _other_number(name: str, generic: bool) -> Iterator[str]:
    """The plural of a singular noun phrase, or the reverse. A proper name has neither."""
    if not (last := _LAST_WORD.search(name)):
        return
    word, known = last[0], load_lexicon()
    lower, nouns = word.lower(), known.senses["n"]
    if word.isupper():
        yield from [name + "s"] * generic
        return
    if not (word.islower() or (generic and word.istitle() and known.is_common_word(lower))):
        return
    singular = known.lemma(lower, "NNS")
    if singular != lower and (singular in nouns or not lower.endswith(("ss", "us", "is"))):
        # "Arms" and "news" are words of their own.
        forms = [] if lower in nouns and not last.start() else [singular]
    else:
        ending, plural = next(pair for pair in _PLURAL_ENDINGS if pair[0].search(lower))
        forms = [ending.sub(plural, lower, count=1), *_irregular_plurals().get(lower, ())]
        forms += [lower[:-3] + "men"] * lower.endswith("man")
    yield from (name[: last.start()] + word[0] + form[1:] for form in forms)


@cache
def _irregular_plurals() -> dict[str, list[str]]:
    plurals = defaultdict(list)
    for plural, singular in load_lexicon().irregular["n"].items():
        plurals[singular].append(plural)
    return plurals


@cache
def _common_surnames() -> frozenset[str]:
    listed = files("iobie_py").joinpath("data/surnames.txt").read_text("utf-8")
    return frozenset(w for line in listed.splitlines() if line[:1] != "#" for w in line.split())


NAMES = Names(
    titles={"Mr": "male", "Mrs": "female", "Ms": "female", "Miss": "female"}
    | dict.fromkeys(["Dr", "Prof", "Professor", "Sir", "Dame"], ""),
    abbreviations=("Mr", "Mrs", "Ms", "Dr", "Prof", "St"),
    company_words=("co", "corporation"),
    possessives=("'s", "’s"),
    common_surnames=_common_surnames,
    inflect=_other_number,
)
