"""All that the engine asks of a language."""

from dataclasses import dataclass, field

from iobie_py.lang.grammar import Grammar
from iobie_py.lang.modality import Modality
from iobie_py.lang.values import Values


@dataclass(frozen=True)
class Language:
    grammar: Grammar = field(default_factory=Grammar)
    modality: Modality = field(default_factory=Modality)
    values: Values = field(default_factory=Values)
