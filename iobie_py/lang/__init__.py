"""What each language knows. A language is a folder named by its code, with a `LANGUAGE`."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from iobie_py.lang.language import Language

__all__ = ["Language", "language_of"]


@cache
def language_of(code: str) -> Language:
    """A language without a folder has only what holds in any."""
    name = f"{__name__}.{code}"
    known = len(code) <= 3 and code.isalpha() and find_spec(name)
    return import_module(name).LANGUAGE if known else Language(code)
