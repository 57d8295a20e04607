"""A mention's head word as Universal Dependencies would choose it, estimated without a parse."""

from collections.abc import Sequence

from iobie_py.lang import Language

_PUNCTUATION = frozenset({",", ";", ":", "(", "[", "–", "—", "--"})


def head(words: Sequence[str], type: str | None, language: Language) -> int:
    """The last word before any postmodifier, counted from 0; of a person's name, the first."""
    stops, possessives = language.phrases.after_head | _PUNCTUATION, language.names.possessives
    end = next((i for i, word in enumerate(words) if i and word in stops), len(words))
    nouns = [i for i in range(end) if words[i] not in possessives and words[i][0].isalnum()]
    place = nouns[-1] if nouns else 0
    if (type or "").lower() in language.class_names.person_labels and words[place][0].isupper():
        articles = [word.title() for word in language.reference.definite_articles]
        while place and words[place - 1][0].isupper() and words[place - 1] not in articles:
            place -= 1
    return place
