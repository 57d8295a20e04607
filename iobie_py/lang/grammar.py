"""The function words and constructions that rules see through."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    """The defaults are those of a language that has no folder."""
