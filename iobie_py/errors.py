"""Mistakes that the user can mend. The command line prints them and exits with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike


@dataclass(eq=False)
class IobieError(ValueError):
    """What is wrong, how to fix it and, where they are known, the file and the line."""

    problem: str
    fix: str
    path: str | PathLike[str] | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place + ': ' if place else ''}{self.problem}\n  fix: {self.fix}"

    def __reduce__(self) -> tuple[type["IobieError"], tuple[object, ...]]:
        # Errors cross process boundaries when work runs in parallel.
        return type(self), (self.problem, self.fix, self.path, self.line)


class CorpusError(IobieError):
    """An input document or corpus cannot be used."""


class OntologyError(IobieError):
    """An ontology, or a rule in it, cannot be used."""


class SettingsError(IobieError):
    """An option or a feature set cannot be used."""


class ModelError(IobieError):
    """A stored model cannot be opened."""


class OutputError(IobieError):
    """A result cannot be written."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of an optional dependency."""
    try:
        yield
    except ImportError as error:
        problem = f"{purpose} needs {error.name}, which is not installed"
        fix = f"in iobie's checkout, run `pip install '.[{extra}]'`"
        raise SettingsError(problem, fix) from None
