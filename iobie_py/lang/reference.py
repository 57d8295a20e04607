"""The words that refer back: pronouns and determiners."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple


class Pronoun(NamedTuple):
    base: str
    person: Literal[1, 2, 3]
    gender: Literal["male", "female", "neuter", ""]
    number: Literal["singular", "plural", ""]


@dataclass(frozen=True)
class Reference:
    """Words are in lower case. The defaults are those of a language that has no folder."""

    pronouns: Mapping[str, Pronoun] = field(default_factory=dict)  # personal ones, by form
    acronyms: tuple[str, ...] = ()  # in capitals: names that are spelt like a pronoun
    relatives: tuple[str, ...] = ()
    definite_articles: tuple[str, ...] = ()
    demonstratives: tuple[str, ...] = ()
    anaphoric_determiners: tuple[str, ...] = ()  # those of a noun phrase that has an antecedent
    possessive_tags: tuple[str, ...] = ()  # of possessive determiners

    @cached_property
    def gendered(self) -> tuple[str, ...]:
        """The base forms of the male and female pronouns."""
        return tuple({p.base for p in self.pronouns.values() if p.gender in ("male", "female")})

    @cached_property
    def speakers(self) -> tuple[str, ...]:
        """The base forms of the first and second person."""
        return tuple({p.base for p in self.pronouns.values() if p.person < 3})

    def is_pronoun(self, word: str) -> bool:
        """Of any kind: personal, demonstrative or relative."""
        return word in self.pronouns or word in self.demonstratives or word in self.relatives
