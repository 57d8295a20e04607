"""Finding phrases on token boundaries, however the tokeniser happens to split them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct

from iobie_py.preprocess.tokens import TokenTable

_LOOK_ALIKES = str.maketrans("‘’ʼ“”‐‑–—−", "'''\"\"-----", "\u00ad\u200b\ufeff")
_SPACE_BY_PUNCTUATION = re.compile(r"(?<![^\W_]) | (?![^\W_])")


def normalise(text: str) -> str:
    """Unify Unicode forms, quotes and dashes; keep a space only between letters or digits."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return _SPACE_BY_PUNCTUATION.sub("", " ".join(text.split()))


@lru_cache(maxsize=1 << 17)
def fold(text: str) -> str:
    return normalise(text.casefold()).casefold()


class PhraseIndex(Struct):
    """`phrases` maps a folded phrase to its positions in the list from which it was built.

    `openings` holds every part of a phrase that ends before a space, so that a search stops at
    the first word that no phrase continues with.
    """

    phrases: dict[str, tuple[int, ...]]
    openings: set[str]
    longest: int

    @classmethod
    def of(cls, texts: Iterable[str]) -> "PhraseIndex":
        positions: dict[str, list[int]] = {}
        for position, text in enumerate(texts):
            positions.setdefault(fold(text), []).append(position)
        openings = set()
        for phrase in positions:
            while phrase := phrase.rpartition(" ")[0]:
                openings.add(phrase)
        phrases = {phrase: tuple(found) for phrase, found in positions.items() if phrase}
        return cls(phrases, openings, max(map(len, phrases), default=0))

    def find(self, tokens: TokenTable) -> Iterator[tuple[int, int, tuple[int, ...]]]:
        """Every match, ordered by first token and then by end token, with its positions."""
        if not self.phrases:
            return
        phrases, openings, longest = self.phrases, self.openings, self.longest
        words, spaced, closed = _layout(tokens)
        for first, phrase in enumerate(words):
            end = first + 1
            while phrase:
                if phrase in phrases:
                    yield first, end, phrases[phrase]
                if closed[end] or len(phrase) >= longest:
                    break
                if spaced[end]:
                    if phrase not in openings:
                        break
                    phrase += " "
                phrase += words[end]
                end += 1


def _layout(tokens: TokenTable) -> tuple[list[str], list[bool], list[bool]]:
    """Folded words; whether a space counts before each; whether no phrase may run on into it."""
    folded = [fold(lexeme.word) for lexeme in tokens.lexemes]
    opens = np.array([word[:1].isalnum() for word in folded], bool)[tokens.lexeme]
    closes = np.array([word[-1:].isalnum() for word in folded], bool)[tokens.lexeme]
    spaced = closes[:-1] & opens[1:] & (tokens.start[1:] > tokens.end[:-1])
    closed = np.ones(len(tokens) + 1, bool)
    closed[1:-1] = tokens.document[1:] != tokens.document[:-1]
    # A parser may end a sentence inside "St. Louis", so only a line break makes the end certain.
    for token in np.flatnonzero(tokens.opens_sentence & ~closed[:-1]).tolist():
        gap = tokens.texts[tokens.document[token]][tokens.end[token - 1] : tokens.start[token]]
        closed[token] = "\n" in gap
    words = [folded[lexeme] for lexeme in tokens.lexeme.tolist()]
    return words, [False, *spaced.tolist()], closed.tolist()
