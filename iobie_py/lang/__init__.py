"""What each language knows. A language is a folder named by its code, with a `LANGUAGE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from iobie_py.lang.language import Language

__all__ = ["DEFAULT_LANGUAGE", "Language", "language_of", "languages"]

DEFAULT_LANGUAGE = "en"  # of the bundled model, and of text whose language is not stated


@cache
def languages() -> tuple[Language, ...]:
    """Those that have a folder."""
    folders = (module.name for module in iter_modules(__path__) if module.ispkg)
    return tuple(import_module(f"{__name__}.{folder}").LANGUAGE for folder in folders)


@cache
def language_of(code: str) -> Language:
    """A language without a folder has only what holds in any."""
    return next((known for known in languages() if known.code == code), None) or Language(code)
