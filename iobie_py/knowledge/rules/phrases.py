"""Finding phrases on token boundaries, however the tokeniser happens to split them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct

from iobie_py.arrays import Flags, Ints, Keys, ranges
from iobie_py.knowledge.loading.columns import Column, Postings
from iobie_py.tables.tokens import TokenTable

_BASE = 0x9E3779B97F4A7C15
_LOOK_ALIKES = str.maketrans("‘’ʼ“”‐‑–—−", "'''\"\"-----", "\u00ad\u200b\ufeff")
_FUSED_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_SPACE_BY_PUNCTUATION = re.compile(r"(?<![^\W_]) | (?![^\W_])")


def normalise(text: str) -> str:
    """Unify Unicode forms, quotes and dashes; keep a space only between letters or digits."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return _SPACE_BY_PUNCTUATION.sub("", " ".join(text.split()))


@lru_cache(maxsize=1 << 17)
def fold(text: str) -> str:
    """`normalise`, and drop case and the accents of Latin letters."""
    folded = normalise(text.casefold()).casefold()
    if folded.isascii():
        return folded
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", folded).translate(_FUSED_LETTERS))
    return unicodedata.normalize("NFC", bare)


class PhraseIndex(Struct):
    """Folded phrases by a polynomial hash, which extends by a token at a time.

    `phrases` has their positions in the list from which they came. `openings` holds every part of
    a phrase that ends before a space, so that a search stops at the first word that fits no phrase.
    """

    phrases: Postings
    openings: Column
    longest: int

    @classmethod
    def of(cls, texts: Iterable[str]) -> "PhraseIndex":
        hashes, lengths, openings = _hashes(list(map(fold, texts)))
        rows = np.flatnonzero(lengths)
        phrases = Postings.of(hashes[rows], rows.astype(np.int32))
        return cls(
            phrases, np.unique(np.append(openings, np.uint64(0))), int(lengths.max(initial=0))
        )

    def positions(self, text: str) -> list[int]:
        return list(self.phrases.under(_hashes([fold(text)])[0][0]).tolist())

    def find(self, tokens: TokenTable) -> Iterator[tuple[int, int, tuple[int, ...]]]:
        """Every match, ordered by first token and then by end token, with its positions."""
        if not self.longest or not len(tokens):
            return
        words, sizes, spaced, closed = _layout(tokens)
        first = np.flatnonzero(sizes)
        end, phrase, size = first + 1, words[first], sizes[first]
        powers, found = _powers(self.longest + 1), [np.zeros((4, 0), np.int64)]
        while len(first):
            low, high = self.phrases.bounds(phrase)
            found.append(np.array([first, end, low, high])[:, low < high])
            opens = self.openings.take(self.openings.searchsorted(phrase), mode="clip") == phrase
            going_on = ~closed[end] & (size < self.longest) & (opens | ~spaced[end])
            first, end, phrase, size = (column[going_on] for column in (first, end, phrase, size))
            phrase += powers[size] * np.uint64(ord(" ")) * spaced[end]
            size += spaced[end]
            phrase += powers[size] * words[end]
            size, end = size + sizes[end], end + 1
        for start, stop, low, high in sorted(np.hstack(found).T.tolist()):
            yield start, stop, tuple(self.phrases.values[low:high].tolist())


def _powers(count: int) -> Keys:
    return np.cumprod(np.append(np.uint64(1), np.full(count, _BASE, np.uint64)), dtype=np.uint64)


def _hashes(texts: list[str]) -> tuple[Keys, Ints, Keys]:
    """Each text's hash and length, and the hashes of what precedes each space."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    owner, place = ranges(np.zeros_like(lengths), lengths)
    sums = np.append(np.uint64(0), np.cumsum(codes * _powers(lengths.max(initial=0))[place]))
    ends, spaces = np.cumsum(lengths), np.flatnonzero(codes == ord(" "))
    before = sums[ends - lengths]
    return sums[ends] - before, lengths, sums[spaces] - before[owner[spaces]]


def _layout(tokens: TokenTable) -> tuple[Keys, Ints, Flags, Flags]:
    """Each word's hash and length; whether a space counts before it; whether no phrase may run on
    into it."""
    folded = [fold(lexeme.word) for lexeme in tokens.lexemes]
    opens = np.array([word[:1].isalnum() for word in folded], bool)[tokens.lexeme]
    closes = np.array([word[-1:].isalnum() for word in folded], bool)[tokens.lexeme]
    spaced, closed = np.zeros(len(tokens) + 1, bool), np.ones(len(tokens) + 1, bool)
    spaced[1:-1] = closes[:-1] & opens[1:] & (tokens.start[1:] > tokens.end[:-1])
    closed[1:-1] = tokens.document[1:] != tokens.document[:-1]
    # A parser may end a sentence inside "St. Louis", so only a line break makes the end certain.
    for token in np.flatnonzero(tokens.opens_sentence & ~closed[:-1]).tolist():
        gap = tokens.texts[tokens.document[token]][tokens.end[token - 1] : tokens.start[token]]
        closed[token] = "\n" in gap
    hashes, lengths, _ = _hashes(folded)
    return hashes[tokens.lexeme], lengths[tokens.lexeme], spaced, closed
