"""How the linker normalises names, context words and relation patterns before it compares them."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Matching:
    """Each function takes lower-case text."""

    fillers: frozenset[str]  # words that do not count in a name
    singular: Callable[[str], str]
    stem: Callable[[str], str]  # of a singular: the same for a noun and its adjective
    pattern_stems: Callable[[str], list[str]]  # of the content words of "was born in"
