"""A mention's head word as Universal Dependencies would choose it, estimated without a parse."""

from collections.abc import Sequence

# What follows a noun phrase's head: prepositions, conjunctions, clauses and punctuation.
_AFTER_HEAD = frozenset(
    """about across after against along among and around as at before behind between by called
    during for from in including inside into like named near of on or outside over such than that
    through to toward towards under when where which who whom whose why with within without
    i you he she it we they is are was were , ; : ( [ – — --""".split()  # noqa: SIM905
)
_POSSESSIVES = ("'s", "’s")
_PERSONS = ("per", "person", "peop")


def head(words: Sequence[str], type: str | None) -> int:
    """The last word before any postmodifier, counted from 0; of a person's name, the first."""
    end = next((i for i, word in enumerate(words) if i and word in _AFTER_HEAD), len(words))
    nouns = [i for i in range(end) if words[i] not in _POSSESSIVES and words[i][0].isalnum()]
    place = nouns[-1] if nouns else 0
    if (type or "").lower() in _PERSONS and words[place][0].isupper():
        while place and words[place - 1][0].isupper() and words[place - 1] != "The":
            place -= 1
    return place
