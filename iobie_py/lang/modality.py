"""The words that deny a statement, or mark it as former, planned or alleged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Modality:
    """The defaults are those of a language that has no folder."""
