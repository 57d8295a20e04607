"""How dates, numbers and amounts are written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Values:
    """The defaults are those of a language that has no folder."""
