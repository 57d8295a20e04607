"""What the name of a class says of its members, where the ontology says nothing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClassNames:
    """Each is the last word of a class's name, in lower case."""

    person_labels: tuple[str, ...] = ()  # besides the nouns that the lexicon has for people
    not_only_persons: tuple[str, ...] = ()  # nouns for people that ontologies use more widely
    things: tuple[str, ...] = ()  # whose members are never literal values
    values: tuple[str, ...] = ()
