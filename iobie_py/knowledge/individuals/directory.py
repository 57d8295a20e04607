"""An index of known entities for linking: by their names' parts, their words and their ties."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from zlib import crc32

import numpy as np
from msgspec import Struct
from spacy.lang.en.stop_words import STOP_WORDS

from iobie_py.knowledge.loading.columns import Column, Postings

_WORD = re.compile(r"[^\W\d_]+|\d+")
_PLURAL = re.compile(r"(?<=\w{3})(?<![siu])s$")
_FILLERS = frozenset({"the", "of", "and", "for", "s"})
_AFFIX = 5


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """Without case, accents, plural endings and the like."""
    if not name.isascii():
        name = "".join(
            c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
        )
    words = _WORD.findall(name.casefold())
    return tuple(_PLURAL.sub("", word) for word in words if word not in _FILLERS) or tuple(words)


def word_key(word: str) -> int:
    """What a lower-case word counts as in a context; 0 if it tells nothing."""
    telling = len(word) > 2 and word.isalpha() and word not in STOP_WORDS
    return crc32(_PLURAL.sub("", word)[:6].encode()) if telling else 0


def word_keys(text: str) -> list[int]:
    return list(filter(None, map(word_key, _WORD.findall(text.lower()))))


def variant_block(words: Iterable[str]) -> int:
    return crc32(f"={''.join(sorted(words))}".encode())


def part_block(word: str) -> int:
    return crc32(f"@{word}".encode())


def acronym_block(letters: str) -> int:
    return crc32(f"^{letters}".encode())


def spelling_blocks(words: Iterable[str]) -> set[int]:
    """One slip of the pen leaves either the start or the end of a word intact."""
    sizes = ((word, min(_AFFIX, len(word) // 2 + 1)) for word in words)
    ends = (end for word, size in sizes for end in (f"<{word[:size]}", f">{word[-size:]}"))
    return {crc32(end.encode()) for end in ends}


def _blocks(name: str) -> Iterator[int]:
    words = name_words(name)
    yield variant_block(words)
    yield from spelling_blocks(words)
    if len(words) > 1:
        yield acronym_block("".join(word[0] for word in words))
        if name[0].isupper():
            yield from {part_block(words[0]), part_block(words[-1])}


class Directory(Struct):
    blocks: Postings  # rows of names
    words: Postings  # under each entity, the keys of the words that go with it
    weights: Column  # of those words, by TF-IDF, of unit length for each entity
    ties: Postings  # under each entity, the entities that it is known to go with

    @classmethod
    def of(
        cls, names: Iterable[str], contexts: Iterable[tuple[int, Mapping[int, int]]], ties: Column
    ) -> "Directory":
        """`contexts` are in order of entity, with a count for each word; `ties` is 2 x n."""
        blocks, rows, owners, words, counts = (array("I") for _ in range(5))
        for row, name in enumerate(names):
            blocks.extend(_blocks(name))
            rows.extend([row] * (len(blocks) - len(rows)))
        for entity, context in contexts:
            owners.extend([entity] * len(context))
            words.extend(context)
            counts.extend(context.values())
        _, word, spread = np.unique(words, return_inverse=True, return_counts=True)
        weights = np.log1p(counts) * np.log((len(set(owners)) + 1) / spread[word])
        weights /= np.sqrt(np.bincount(owners, weights**2))[np.array(owners)]
        both_ways = np.unique(np.hstack([ties, ties[::-1]]), axis=1).astype(np.uint32)
        return cls(
            Postings.of(np.array(blocks), np.array(rows)),
            Postings(np.array(owners), np.array(words)),
            weights.astype(np.float32),
            Postings(*both_ways),
        )

    def context(self, entity: int) -> dict[int, float]:
        rows = slice(*self.words.bounds(entity))
        return dict(zip(self.words.values[rows].tolist(), self.weights[rows].tolist(), strict=True))
