"""All that the engine asks of a language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from iobie_py.lang.class_names import ClassNames
from iobie_py.lang.grammar import Grammar
from iobie_py.lang.lexicon import Lexicon, stop_words
from iobie_py.lang.matching import Matching
from iobie_py.lang.modality import Modality
from iobie_py.lang.names import Names
from iobie_py.lang.parsing import Parsing
from iobie_py.lang.phrases import Phrases
from iobie_py.lang.reference import Reference
from iobie_py.lang.values import Values


@dataclass(frozen=True, eq=False)
class Language:
    """Word lists and functions on strings, in parts. A folder may leave out any part."""

    code: str = "xx"  # as spaCy names the language
    name: str = ""
    grammar: Grammar = field(default_factory=Grammar)
    modality: Modality = field(default_factory=Modality)
    values: Values = field(default_factory=Values)
    parsing: Parsing = field(default_factory=Parsing)
    phrases: Phrases = field(default_factory=Phrases)
    names: Names = field(default_factory=Names)
    reference: Reference = field(default_factory=Reference)
    class_names: ClassNames = field(default_factory=ClassNames)
    matching: Matching | None = None  # without it, the linker uses the default language's
    load_lexicon: Callable[[], Lexicon] = Lexicon

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.load_lexicon()

    @property
    def stop_words(self) -> frozenset[str]:
        return stop_words(self.code)
