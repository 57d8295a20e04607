"""What a corpus's mentions show of a class: that it is of persons, named things or values."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from iobie_py.document import Document
from iobie_py.lang import Language, language_of

Nature = Literal["person", "value", "thing"]

_FEWEST_MENTIONS = 5
_VALUE_SENSES = "noun.time", "noun.quantity"


def observed_natures(documents: Iterable[Document], code: str) -> dict[str, Nature]:
    """For each class label whose mentions leave little doubt."""
    language, counts = language_of(code), defaultdict[str, Counter[str]](Counter)
    for document in documents:
        for mention in document.mentions:
            if mention.type and (words := document.text[mention.start : mention.end].split()):
                counts[mention.type].update(_signs(words, language))
    natures: dict[str, Nature] = {}
    for label, signs in sorted(counts.items()):
        if (total := signs["mention"]) < _FEWEST_MENTIONS:
            continue
        if signs["person"] >= total / 3:
            natures[label] = "person"
        elif signs["value"] >= total / 2:
            natures[label] = "value"
        elif signs["name"] >= total / 4 and signs["has number"] < total / 10:
            natures[label] = "thing"
    return natures


def _signs(words: list[str], language: Language) -> list[str]:
    first, last = words[0], words[-1]
    pronoun = language.reference.pronouns.get(first.lower()) if len(words) == 1 else None
    if pronoun:
        return ["mention", "person"] if pronoun.base in language.reference.gendered else []
    # A first name alone is as often a town's or a firm's.
    full_name = 1 < len(words) < 4 and first.istitle() and last.istitle()
    personal = first in language.lexicon.genders or first.rstrip(".") in language.names.titles
    numbers = [_is_numeric(word, language) for word in (first, last)]
    signs = {
        "mention": True,
        "person": full_name and personal,
        "name": not last.islower(),
        "value": all(numbers),
        "has number": any(numbers),
    }
    return [sign for sign, present in signs.items() if present]


def _is_numeric(word: str, language: Language) -> bool:
    """A number, or a word for a time or a unit."""
    digit = word.lstrip("$€£¥+-")[:1].isdecimal()
    return digit or language.lexicon.noun_supersense(word.lower()) in _VALUE_SENSES
