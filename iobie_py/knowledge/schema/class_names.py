"""What a class's name says of its members. Names carry no language tag, so all are asked."""

from iobie_py.knowledge.loading.iris import words_of
from iobie_py.lang import Language, languages


def head_word(name: str) -> str:
    return words_of(name).lower().rpartition(" ")[2]


def is_person_label(word: str) -> bool:
    return any(word.lower() in language.class_names.person_labels for language in languages())


def is_thing_label(word: str) -> bool:
    return any(word.lower() in language.class_names.things for language in languages())


def is_value_label(word: str) -> bool:
    return any(word.lower() in language.class_names.values for language in languages())


def names_persons(name: str) -> bool:
    """Whether its head is a usual label for people, or a noun such as "chemist"."""
    word = head_word(name)
    return is_person_label(word) or any(_is_person_noun(word, known) for known in languages())


def _is_person_noun(word: str, language: Language) -> bool:
    wider = word in language.class_names.not_only_persons
    return not wider and language.lexicon.noun_supersense(word) == "noun.person"
