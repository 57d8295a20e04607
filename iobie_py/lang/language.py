"""All that the engine asks of a language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from iobie_py.lang.grammar import Grammar
from iobie_py.lang.lexicon import Lexicon
from iobie_py.lang.modality import Modality
from iobie_py.lang.values import Values


@dataclass(frozen=True, eq=False)
class Language:
    code: str = "xx"  # as spaCy names the language
    grammar: Grammar = field(default_factory=Grammar)
    modality: Modality = field(default_factory=Modality)
    values: Values = field(default_factory=Values)
    load_lexicon: Callable[[], Lexicon] = Lexicon

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.load_lexicon()

    @cached_property
    def stop_words(self) -> frozenset[str]:
        from spacy.util import get_lang_class  # slow to import, and readers need none of it

        return frozenset(get_lang_class(self.code).Defaults.stop_words)
