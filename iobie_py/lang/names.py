"""What stands before and after a name, and the forms of a term."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

_LEGAL_FORMS = "ltd", "inc", "corp", "llc", "plc", "gmbh"


@dataclass(frozen=True)
class Names:
    """The defaults are those that the text of any language may have."""

    # As written, without a full stop, and each with the gender that it implies or "".
    titles: Mapping[str, str] = field(default_factory=lambda: {"Dr": "", "Prof": ""})
    abbreviations: tuple[str, ...] = ("Dr", "Prof", "St")  # that take a full stop before a name
    # The next three are in lower case, without a full stop.
    legal_forms: tuple[str, ...] = _LEGAL_FORMS
    company_words: tuple[str, ...] = ()  # like legal forms, but they may also open a sentence
    generations: tuple[str, ...] = ("jr", "sr")
    possessives: tuple[str, ...] = ()  # clitics
    common_surnames: Callable[[], frozenset[str]] = frozenset
    # The other forms of a label, given whether it is of a concept and not of an individual.
    inflect: Callable[[str, bool], Iterable[str]] = lambda label, generic: ()

    @cached_property
    def affixes(self) -> tuple[str, ...]:
        """Titles and legal forms, as lower-case tokens: a name is the same with or without them."""
        words = *map(str.lower, self.titles), *self.legal_forms, *self.company_words
        return tuple(word + stop for word in words for stop in ("", "."))

    def titles_of(self, gender: str) -> list[str]:
        """As tokens, so with and without any full stop."""
        titles = [title for title, implied in self.titles.items() if implied == gender]
        return titles + [f"{title}." for title in titles if title in self.abbreviations]
