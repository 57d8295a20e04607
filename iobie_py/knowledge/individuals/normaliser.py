"""Names and context words in the form in which the linker compares them."""

import re
import unicodedata
from functools import cache, lru_cache
from zlib import crc32

from iobie_py.lang import DEFAULT_LANGUAGE, Language, language_of
from iobie_py.lang.matching import Matching

_WORD = re.compile(r"[^\W\d_]+|\d+")


class Normaliser:
    def __init__(self, language: Language, matching: Matching) -> None:
        self.language, self.matching = language, matching
        self.name_words = lru_cache(1 << 16)(self._name_words)
        self.stems = lru_cache(1 << 14)(self._stems)

    def _name_words(self, name: str) -> tuple[str, ...]:
        """Without case, accents, plural endings and filler words."""
        if not name.isascii():
            decomposed = unicodedata.normalize("NFKD", name)
            name = "".join(c for c in decomposed if not unicodedata.combining(c))
        words, matching = _WORD.findall(name.casefold()), self.matching
        content = (matching.singular(word) for word in words if word not in matching.fillers)
        return tuple(content) or tuple(words)

    def _stems(self, words: tuple[str, ...]) -> set[str]:
        return set(map(self.matching.stem, words))

    def word_key(self, word: str) -> int:
        """The hash of a lower-case context word's stem; 0 for a stop word or a short one."""
        content = len(word) > 2 and word.isalpha() and word not in self.language.stop_words
        return crc32(self.matching.singular(word)[:6].encode()) if content else 0

    def word_keys(self, text: str) -> list[int]:
        return list(filter(None, map(self.word_key, _WORD.findall(text.lower()))))


@cache
def normaliser_of(code: str) -> Normaliser:
    """A language with no rules for matching gets the default's; stored models hold those keys."""
    language = language_of(code)
    if language.matching is None:
        return normaliser_of(DEFAULT_LANGUAGE)
    return Normaliser(language, language.matching)
